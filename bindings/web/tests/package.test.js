// The package as its users get it, against the command.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { command, EASY, HARD, install, launch, launchFirefox, serve } from "./support.js";

const { folder, archive } = install();
const { cellsOf, createSolver, play, textOf } = await import(
  pathToFileURL(join(folder, "reexport.mjs"))
);
const solver = await createSolver();
after(() => solver.close());

const lines = (text) => text.split("\n").filter((line) => line && !line.startsWith("#"));
const scramble = (size, count = 1) =>
  lines(command(["scramble", "--seed", "17", "--size", size, "--count", String(count)]));

/** Random boards: the reference ones where they are at hand, and otherwise seeded ones. */
const REFERENCE = "../../../shared/boards/random2000.txt";
const boards = existsSync(REFERENCE)
  ? lines(readFileSync(REFERENCE, "utf8"))
      .slice(0, 200)
      .map((line) => line.split("#")[0].trim())
  : scramble("4x4", 200);

/** An answer without what depends on the tables, the clock or the place in a file. */
function essence(answer) {
  const passed = ["estimate", "generated", "expanded", "seconds", "line", "message"];
  return Object.fromEntries(Object.entries(answer).filter(([name]) => !passed.includes(name)));
}

function commandAnswers(requests) {
  const input = requests.map((request) => JSON.stringify(request)).join("\n");
  return lines(command(["solve", "--json"], input)).map((line) => essence(JSON.parse(line)));
}

const expected = commandAnswers(boards.map((board) => ({ board })));

function runInFolder(name, script) {
  writeFileSync(join(folder, name), script);
  return execFileSync(process.execPath, [name], { cwd: folder, encoding: "utf8", timeout: 60_000 });
}

test("in Node, 200 random boards get the command's moves", async () => {
  const answers = await Promise.all(boards.map((board) => solver.solve({ board })));
  assert.equal(answers.filter(({ status }) => status === "solved").length, 200);
  assert.deepEqual(answers.map(essence), expected);
});

for (const [name, launchBrowser] of Object.entries({ Chromium: launch, Firefox: launchFirefox })) {
  test(`in ${name} they do too, with nothing fetched but the package`, async (t) => {
    const [browser, server] = [await launchBrowser(), await serve(folder)];
    t.after(() => Promise.all([browser.close(), server.close()]));
    const [page, fetched] = [await browser.newPage(), []];
    page.on("request", (request) => fetched.push(request.url()));
    await page.goto(server.url);
    const { answers, aborted } = await page.evaluate(
      async ([boards, hard]) => {
        const solver = await (await import("taquin")).createSolver();
        const signal = AbortSignal.timeout(50);
        const aborted = await solver.solve({ board: hard }, { signal }).catch(({ name }) => name);
        return {
          aborted,
          answers: await Promise.all(boards.map((board) => solver.solve({ board }))),
        };
      },
      [boards, HARD],
    );
    assert.deepEqual(answers.map(essence), expected);
    assert.equal(aborted, "TimeoutError");
    const isOwn = (url) => /^(blob|data):|\/$|\/node_modules\/taquin\/dist\/[\w-]+\.js$/.test(url);
    assert.deepEqual(fetched.filter(isOwn), fetched);
  });
}

test("every other kind of request gets the command's answer", async () => {
  const large = ["5x4", "5x5", "6x6", "2x30", "3x12", "12x12"].map((size) => scramble(size)[0]);
  const requests = [
    ...large.flatMap((board) => [0, 3].map((effort) => ({ board, effort }))),
    { board: scramble("64x64")[0], effort: 0, compact: true },
    { board: large[2] },
    { op: "hint", board: large[1], effort: 2 },
    { op: "hint", scramble: "U4L4D2", size: "10x10" },
    { op: "hint", board: boards[0], notation: "numbers", id: { any: ["value"] } },
    { op: "estimate", board: large[2], heuristic: "manhattan" },
    { op: "check", board: EASY, moves: "RLUUURRDDRDLR", detours: true },
    { op: "check", board: large[1], moves: "", effort: 1 },
    { op: "check", board: EASY, moves: "RLUUURRDDRDLR", splits: "row" },
    { board: large[5], goal: "fringe", effort: 2 },
    { board: boards[2], goal: "1 2 3 4/5 6 7 8/9 10 ? ?/13 14 ? ?" },
    { op: "scramble", seed: 2 ** 53 - 1, count: 3, size: "7x5" },
    { op: "scramble", seed: 1, count: 4, distance: [20, 23], as_moves: true, goal: "snail" },
    { op: "scramble", seed: 1, distance: 40, size: "5x5" },
    { board: "7 2 4/5 0 6/8 3 1", goal: "first", all: true, max_solutions: 3 },
    { board: scramble("4x3")[0], metric: "multi" },
    { board: scramble("5x3")[0] },
    { board: boards[1], goal: "1 2 3 4/? ? ? ?/? ? ? ?/? ? ? ?" },
    { board: large[1], goal: `1 2 3 4 5${"/? ? ? ? ?".repeat(4)}` },
    { board: boards[2], at_most: 50 },
    { board: boards[3], goal: "first" },
    { board: "1 1/2 0" },
    { board: EASY, efort: 3 },
    { board: EASY, effort: 10 },
    { op: "scramble", count: 10_001 },
    { op: "scramble", distance: 32, size: "3x3" },
  ];
  const answers = [];
  for (const request of requests) answers.push(await solver[request.op ?? "solve"](request));
  assert.deepEqual(answers.map(essence), commandAnswers(requests));
});

test("play follows an answer's moves to its goal, however they are written", async () => {
  for (const notation of ["blank", "tile", "numbers"])
    for (const options of [{}, { compact: true }, { metric: "multi" }]) {
      const answer = await solver.solve({ board: scramble("4x3")[0], notation, ...options });
      assert.deepEqual(play(cellsOf(answer.board), answer.moves, notation), cellsOf(answer.goal));
    }
  assert.equal((await solver.estimate({ board: EASY, heuristic: "misplaced" })).estimate, 9);
});

test("a game can play a hint and ask again, on a board that is not square", async () => {
  for (const goal of ["1 2 3 4/5 6 7 8/9 10 11 0", "1 2 3 4/? ? ? ?/? ? ? ?"]) {
    assert.equal(textOf(cellsOf(goal)), goal);
    let board = scramble("4x3")[0];
    const ask = () => solver.hint({ board, goal: cellsOf(goal) });
    for (let left = (await solver.solve({ board, goal })).length; left > 0; left--) {
      const { length, best } = await ask();
      assert.equal(length, left);
      board = play(board, best[0]);
    }
    assert.equal((await ask()).length, 0);
  }
  const small = { cells: Uint8Array.of(1, 2, 0, 3), width: 2 };
  assert.equal((await solver.solve({ board: small })).moves, "R");
  for (const width of [0, 1, 4, NaN])
    assert.equal(
      (await solver.solve({ board: { cells: [1, 2, 3, 4, 0, 5], width } })).status,
      "error",
    );
  assert.throws(() => play([1, 2, 0, 3], "R"), /\{ cells, width \}/);
});

test("play and cellsOf throw on what they cannot do, and change no board", () => {
  const board = cellsOf("1 2 0/4 5 3");
  assert.deepEqual(board, { cells: [1, 2, 0, 4, 5, 3], width: 3 });
  for (const moves of ["R", "U", "DD", "L3", "DLLL", "X", "1"])
    assert.throws(() => play(board, moves), RangeError, moves);
  for (const moves of ["4", "0", "9", "L"])
    assert.throws(() => play(board, moves, "numbers"), RangeError, moves);
  assert.throws(() => play(board, "R", "Tile"), TypeError);
  assert.deepEqual(play(board, "l, d").cells, [1, 5, 2, 4, 0, 3]);
  assert.deepEqual(board.cells, [1, 2, 0, 4, 5, 3]);
  for (const text of ["", "1 2 3 0", "1 2/3", "1 x/2 3"])
    assert.throws(() => cellsOf(text), TypeError);
});

test("a board may be rows, a typed array, or the whole request", async () => {
  const cells = [1, 2, 3, 4, 0, 5, 7, 8, 6];
  const rows = [Uint8Array.of(1, 2, 3), [4, null, 5], ["7", "8", "6"]];
  for (const request of [{ board: rows }, { board: Int32Array.from(cells) }, cells, "123405786"]) {
    assert.equal((await solver.solve(request)).moves, "RD");
  }
  assert.equal((await solver.scramble()).boards.length, 1);
  assert.equal((await solver.solve(BigInt64Array.from(cells, BigInt))).moves, "RD");
  assert.match((await solver.solve({ board: cells, effort: NaN })).message, /^effort/);
  assert.equal((await solver.solve()).code, "bad_request");
});

test("a Buffer is a typed array, wherever cells or moves go", async () => {
  const board = Buffer.of(1, 2, 3, 4, 0, 5, 7, 8, 6);
  const rows = [0, 3, 6].map((start) => board.subarray(start, start + 3));
  for (const request of [board, { board }, { board: rows }]) {
    assert.equal((await solver.solve(request)).moves, "RD");
  }
  assert.equal((await solver.solve({ board: "123456780", goal: board })).moves, "UL");
  const review = await solver.check({ board, moves: Buffer.of(5, 6), notation: "numbers" });
  assert.equal(review.status, "finished");
});

test("what needs stored tables is refused, and 5x5 ends without its proof", async () => {
  const { status, message } = await solver.solve({ board: EASY, metric: "multi" });
  assert.deepEqual(
    [status, message],
    ["error", "the multi-tile metric needs a stored table on 4x4"],
  );
  const found = await solver.solve({ board: scramble("5x5")[0] });
  assert.deepEqual([found.status, found.reason], ["found", "effort"]);
});

test("read, compare and trace are the command's", async () => {
  const text = "Start:\n7 2 4\n5 _ 6\n8 3 1\n\nGoal: 012345678";
  const read = await solver.read({ text });
  assert.deepEqual(read, { status: "ok", board: "7 2 4/5 0 6/8 3 1", goal: "0 1 2/3 4 5/6 7 8" });
  assert.equal((await solver.read({ text: EASY, goal: "first" })).status, "unsolvable");
  assert.equal((await solver.read({ text: '{"op": "stop"}' })).code, "bad_request");

  const board = "4 1 3/7 2 6/0 5 8";
  const compared = await solver.compare({ board });
  assert.equal(compared.svg, command(["compare", "--format", "svg", board]));
  assert.deepEqual(
    compared.rows.map(({ length }) => length),
    Array(10).fill(6),
  );
  assert.match(compared.tie, /each gives the exact distance of 6 moves/);
  const traced = await solver.trace({ board, heuristic: "misplaced", compact: true });
  const words = ["trace", "--format", "svg", "--heuristic", "misplaced", "--compact", board];
  assert.deepEqual([traced.svg, traced.length], [command(words), 6]);
  assert.equal((await solver.trace({ board, steps: 0 })).code, "bad_request");
  assert.equal((await solver.compare({ board: scramble("5x5")[0] })).code, "too_large");
});

test("a long search reports progress, holds up no other, and is gone once aborted", async () => {
  const endless = { board: HARD, heuristic: "manhattan" };
  // These are more than the worker runs at once, so the last answer needs the others to be gone.
  for (let round = 0; round < 6; round++) {
    const controller = new AbortController();
    let call;
    const progress = await new Promise((onProgress) => {
      call = solver.solve(endless, { signal: controller.signal, onProgress });
    });
    assert.ok(progress.lower_bound >= 58 && progress.generated > 0);
    assert.equal((await solver.solve({ board: EASY })).length, 9);
    controller.abort();
    await assert.rejects(call, { name: "AbortError" });
  }
  await assert.rejects(solver.solve(endless, { signal: AbortSignal.abort("why") }), /why/);
  assert.equal((await solver.solve({ ...endless, timeout: "20ms" })).reason, "timeout");
});

test("closing rejects what is unfinished, and what comes later", async () => {
  const other = await createSolver();
  const call = other.solve({ board: HARD });
  other.close();
  await assert.rejects(call, /closed/);
  await assert.rejects(other.hint({ board: EASY }), /closed/);
});

test("a ceiling on memory ends a search, and one too low says what is needed", async (t) => {
  const small = await createSolver({ memory: 40 << 20 });
  t.after(() => small.close());
  assert.equal((await small.solve({ board: scramble("6x6")[0], effort: 9 })).reason, "memory");
  await assert.rejects(createSolver({ memory: 1000 }), /allow \d+MiB/);
  await assert.rejects(createSolver({ memory: "1GiB" }), TypeError);
});

test("a solver that is not closed lets Node end", () => {
  const script = `const solver = await (await import("taquin")).createSolver();
    console.log((await solver.solve("${EASY}")).moves);`;
  assert.equal(runInFolder("unclosed.mjs", script), "UUURRDDRD\n");
});

test("Node's threads are used even where there is a global Worker, as in Deno", () => {
  const script = `globalThis.Worker = class {
      constructor() { throw new Error("Classic workers are not supported."); }
    };
    const solver = await (await import("taquin")).createSolver();
    console.log((await solver.solve("${EASY}")).moves);`;
  assert.equal(runInFolder("global-worker.mjs", script), "UUURRDDRD\n");
});

test("a page uses a web worker even where there is a global process", async (t) => {
  const [browser, server] = [await launch(), await serve(folder)];
  t.after(() => Promise.all([browser.close(), server.close()]));
  const page = await browser.newPage();
  await page.goto(server.url);
  const moves = await page.evaluate(async (board) => {
    const bundlerShim = { env: {} };
    const electronRenderer = { type: "renderer", getBuiltinModule: () => ({}) };
    const moves = [];
    for (globalThis.process of [bundlerShim, electronRenderer]) {
      const solver = await (await import("taquin")).createSolver();
      moves.push((await solver.solve(board)).moves);
    }
    return moves;
  }, EASY);
  assert.deepEqual(moves, ["UUURRDDRD", "UUURRDDRD"]);
});

test("the manual's example prints what it says, and its types hold", () => {
  const example = readFileSync("../../docs/web.md", "utf8").match(/```js\n(.*?)```/s)[1];
  const said = [...example.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map((match) => match[1]);
  assert.ok(said.length > 0);
  assert.deepEqual(lines(runInFolder("example.mjs", example)), said);

  const misuse = `// @ts-expect-error\nawait solver.solve({ bored: "" });\n`;
  writeFileSync(join(folder, "example.mts"), example + misuse);
  const tsc = [resolve("node_modules/typescript/bin/tsc"), "--noEmit", "--strict", "example.mts"];
  execFileSync(process.execPath, [...tsc, "--module", "nodenext"], {
    cwd: folder,
    stdio: "inherit",
  });
});

test("the archive is under 1 MB", () => {
  assert.ok(statSync(archive).size < 1e6);
});
