// The page, as a person uses it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { command, EASY, HARD, launch, serve } from "./support.js";

const [browser, server] = [await launch(), await serve("site")];
after(() => Promise.all([browser.close(), server.close()]));

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
const linkTo = (board, goal = "last") => `#goal=${goal}&board=${board.replaceAll(" ", ",")}`;

/** Opens the page for one test, which fails if the page throws or breaks its content policy. */
async function open(t, fragment = "", settings = {}) {
  const [page, errors] = [await browser.newPage(settings), []];
  page.on("pageerror", (error) => errors.push(error));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(server.url + fragment);
  await page.locator("#board button").first().waitFor();
  return {
    page,
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    choose: (name, label) => page.getByLabel(name, { exact: true }).selectOption({ label }),
    tile: (number) => page.getByRole("button", { name: new RegExp(`^${number}, row`) }),
    sees: (id, hasText) => page.locator(`#${id}`, { hasText }).waitFor(),
    /** The board as a screen reader is told it. */
    async board() {
      const labels = await page.$$eval("#board button", (all) => all.map((it) => it.ariaLabel));
      const cell = (label) => (label.endsWith("column 1") ? "/" : " ") + (parseInt(label) || 0);
      return labels.map(cell).join("").slice(1);
    },
    async paste(what, text) {
      const form = page.locator("details", { hasText: `Paste a ${what}` });
      if (!(await form.locator("textarea").isVisible())) await form.locator("summary").click();
      await form.locator("textarea").fill(text);
      await form.getByRole("button").click();
    },
    /** Waits for an action to begin another game. */
    async begins(action) {
      const old = await page.$("#board button");
      await action();
      await old.waitForElementState("hidden");
    },
  };
}

test("tiles slide by click and by arrow key, the distance follows, and undo goes back", async (t) => {
  const { page, press, tile, sees, board } = await open(t, linkTo(EASY));
  await sees("distance", /^\s*9 moves to go/);
  await tile(13).click();
  await sees("spoken", "Slid 13. 8 moves to go");
  await page.keyboard.press("ArrowLeft");
  await sees("distance", /^\s*9 moves/);
  assert.equal(await board(), "5 1 2 4/9 6 3 8/10 0 7 11/13 14 15 12");
  await tile(4).click({ force: true });
  await tile(11).click();
  await page.keyboard.press("ArrowLeft");
  await sees("played", "4 played");
  await press("Undo");
  await page.keyboard.press("Control+z");
  assert.equal(await board(), "5 1 2 4/9 6 3 8/10 0 7 11/13 14 15 12");
  await press("Restart");
  assert.equal(await board(), EASY);
});

test("on a phone they slide by tap and by swipe", async (t) => {
  const { page, tile, sees, board } = await open(t, linkTo(EASY), PHONE);
  await tile(13).tap();
  const [{ x, y }, screen] = [
    await tile(9).boundingBox(),
    await page.context().newCDPSession(page),
  ];
  for (const [type, down] of Object.entries({ touchStart: [10], touchMove: [70], touchEnd: [] })) {
    const touchPoints = down.map((down) => ({ x: x + 10, y: y + down }));
    await screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await sees("distance", /^\s*7 moves/);
  assert.equal(await board(), "5 1 2 4/0 6 3 8/9 10 7 11/13 14 15 12");
});

test("a scramble has the size and the difficulty that were chosen", async (t) => {
  const { press, choose, sees, board, begins } = await open(t);
  await sees("distance", /^\s*26 moves/);
  await begins(() => choose("Size", "3x3"));
  for (const [difficulty, length] of Object.entries({ Easy: 8, Hard: 24 })) {
    await choose("Difficulty", difficulty);
    await begins(() => press("Scramble"));
    await sees("distance", `${length} moves`);
    assert.match(command(["solve", "--size", "3x3", await board()]), new RegExp(`^${length} `));
  }
  await begins(() => choose("Size", "10x10"));
  assert.equal((await board()).split(/[ /]/).length, 100);
});

test("a board is pasted in any form, whatever the size was", async (t) => {
  const { choose, paste, sees, board, begins } = await open(t);
  const pastes = [
    ["U2 L", "1 2 3 4/5 6 0 7/9 10 11 8/13 14 15 12"],
    ["My puzzle\r\n\r\n5;1;2;4\r\n9;6;3;8\r\n13;10;7;11\r\nX;14;15;12\r\n", EASY],
    ["a = np.array([[1, 2, 3],\n [4, 0, 5]])", "1 2 3/4 0 5"],
    ["123405786", "1 2 3/4 0 5/7 8 6"],
    ["Start: 7 2 4 5 0 6 8 3 1\nGoal: 0 1 2 3 4 5 6 7 8", "7 2 4/5 0 6/8 3 1"],
  ];
  for (const [text, expected] of pastes) {
    await begins(() => paste("board", text));
    assert.equal(await board(), expected);
  }
  await sees("distance", /^\s*26 moves/);
  await choose("What the letters of a scramble move", "U moves a tile up");
  await begins(() => paste("board", "U"));
  assert.equal(await board(), "3 1 2/0 4 5/6 7 8");
});

test("a bad paste gets the reader's error as text, and leaves the game alone", async (t) => {
  const { page, paste, sees, board } = await open(t, linkTo(EASY));
  await paste("board", "1 2 3\n4 4 5\n7 8 0");
  await sees("paste-error", "Tile 4 appears twice and 6 is missing.");
  await paste("board", "1 2 3 4 <b>5</b> 6 7 8 0");
  await sees("paste-error", "<b>");
  assert.equal(await page.locator("main b").count(), 0);
  await paste("board", command(["scramble", "--size", "21x20"]));
  await sees("paste-error", "up to 400 cells");
  assert.equal(await board(), EASY);
});

test("a goal is chosen or pasted, whole or in part", async (t) => {
  const { choose, paste, sees, board, begins } = await open(t);
  // The first of Korf's 100 (1985).
  await paste("board", "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3");
  await sees("paste-error", "it can reach the goal first");
  await choose("Goal", "Blank first");
  await sees("distance", /^\s*57 moves/);
  await choose("Goal", "Snail");
  await sees("notice", "could not reach this goal");
  await sees("distance", /^\s*26 moves/);

  const row = "1 2 3 4/? ? ? ?/? ? ? ?/? ? ? ?";
  await begins(() => paste("goal", row));
  await begins(() => paste("board", EASY));
  await sees(
    "distance",
    new RegExp(`^\\s*${parseInt(command(["solve", "--goal", row, EASY]))} moves`),
  );
  await paste("goal", "1 1 2 3/? ? ? ?/? ? ? ?/? ? ? ?");
  await sees("goal-error", "twice");
  await begins(() => paste("goal", "1 2/? ?/? ?"));
  assert.equal((await board()).split("/").length, 3);
  await begins(() => paste("goal", "8 7 6\n5 4 3\n2 1 0"));
  assert.match(command(["solve", "--goal", "876543210", await board()]), /^16 /);
});

test("hints lead to the goal, with a proof or without", async (t) => {
  for (const start of [EASY, command(["scramble", "--size", "5x4", "--seed", "1"]).trim()]) {
    const { page, sees } = await open(t, linkTo(start), { reducedMotion: "reduce" });
    await sees("distance", "moves to go");
    const length = Number((await page.textContent("#figure")).split("–").at(-1));
    for (let move = 0; move < length; move++) {
      if (move === length - 2) await sees("distance", /^\s*2 moves to go/);
      await page.keyboard.press("h");
      const [, direction] = (await page.textContent("#spoken")).match(/^Hint: slide \d+ (\w+)/);
      await page.keyboard.press(`Arrow${direction[0].toUpperCase()}${direction.slice(1)}`);
    }
    await sees("distance", `Solved in ${length} moves`);
    assert.equal(await page.evaluate(() => document.getAnimations().length), 0);
  }
});

test("the solution is labelled optimal, and is stepped through or played", async (t) => {
  const { page, press, tile, sees, board } = await open(t, linkTo(EASY));
  await press("Solution");
  await sees("verdict", "9 moves: optimal");
  await sees("letters", "UUURRDDRD");
  for (const button of ["Forward", "Forward", "Back"]) await press(button);
  assert.equal(await board(), "5 1 2 4/9 6 3 8/0 10 7 11/13 14 15 12");
  await page.getByRole("slider").fill("4");
  await sees("distance", /^\s*5 moves/);
  await tile(6).click();
  await sees("verdict", "6 moves: optimal");
  await press("Play");
  await sees("distance", "Solved in 11 moves");
});

test("a solution without a proof is labelled with its bound, and can be improved", async (t) => {
  const start = command(["scramble", "--size", "5x5", "--seed", "1"]).trim();
  const { press, sees } = await open(t, linkTo(start));
  await press("Solution");
  for (const effort of ["3", "7"]) {
    const [, length, bound] = command(["solve", "--effort", effort, start]).split(" ");
    await sees("verdict", `${length} moves: not proven optimal, and at least ${bound} are needed`);
    if (effort === "3") await press("Search longer");
  }
});

test("a long search leaves the page alive, and can be stopped", async (t) => {
  const { page, press, sees } = await open(t, linkTo(HARD));
  await sees("distance", /at least \d+/);
  await page.keyboard.press("ArrowLeft");
  await sees("played", "1 played");
  await sees("distance", /at least 7\d/);
  await press("Stop");
  await sees("distance", /^\s*7\d–\d+ moves to go/);
  await press("Compare heuristics");
  await press("Cancel");
  assert.ok(await page.locator("#analysis").isHidden());
});

test("a review names the moves that were lost", async (t) => {
  const { press, tile, sees } = await open(t, linkTo("1 2 3/4 0 5/7 8 6"));
  for (const number of [2, 2, 5, 6]) await tile(number).click();
  await press("Review my moves");
  await sees("summary", "Solved in 4 moves. The fewest possible is 2, so you lost 2.");
  await sees("findings", "Move 1 slid 2, where 5 was better.");
  await sees("findings", "Moves 1 to 2 came back to where they began");
  await press("Undo");
  await sees("outdated", "earlier position");
});

test("the comparison and the graph are the command's pictures", async (t) => {
  const start = "4 1 3/7 2 6/0 5 8";
  const { page, press, choose } = await open(t, linkTo(start));
  async function picture() {
    const saving = page.waitForEvent("download");
    await page.getByRole("link", { name: "Save as SVG" }).click();
    await page.$eval("#findings img", (image) => image.decode());
    return Buffer.concat(await (await (await saving).createReadStream()).toArray()).toString();
  }
  await press("Compare heuristics");
  assert.equal(await picture(), command(["compare", "--format", "svg", start]));
  assert.equal(await page.getByRole("row").count(), 11);
  await choose("Heuristic of the graph", "Misplaced");
  await press("Draw the A* graph");
  const words = ["trace", "--format", "svg", "--heuristic", "misplaced", start];
  assert.equal(await picture(), command(words));
});

test("a link gives the position and its goal", async (t) => {
  const goal = "1,2,3/?,?,?/?,?,?";
  const permissions = ["clipboard-read", "clipboard-write"];
  const first = await open(t, linkTo("7 2 4/5 0 6/8 3 1", goal), { permissions });
  await first.tile(2).click();
  await first.press("Share a link");
  await first.sees("link-label", "copied");
  const link = await first.page.evaluate(() => navigator.clipboard.readText());
  const second = await open(t, new URL(link).hash);
  assert.equal(await second.board(), "7 0 4/5 2 6/8 3 1");
  await second.page.getByRole("img", { name: "The goal: 1 2 3 / ? ? ? / ? ? ?" }).waitFor();
});

test("a damaged link says so, as text, and a new board is dealt", async (t) => {
  const { page, sees, begins } = await open(t);
  const whole = "#goal=last&board=3x3:1,2,3/4,0,5/7,8,6";
  const damaged = [10, 19, 26, 32, 36, 37].map((length) => whole.slice(0, length));
  for (const fragment of [...damaged, "#%E0%A4%A", "#goal=<b>x</b>&board=123405786"]) {
    await begins(() => page.evaluate((fragment) => (location.hash = fragment), fragment));
    await sees("notice", "This link could not be read");
    await sees("distance", /^\s*26 moves/);
  }
  await sees("notice", "<b>x</b>");
  assert.equal(await page.locator("main b").count(), 0);
});

test("at each size and in each scheme, all of it fits and passes axe's checks", async (t) => {
  for (const settings of [{ colorScheme: "light" }, { ...PHONE, colorScheme: "dark" }]) {
    const { page, press, paste, sees } = await open(t, linkTo("4 1 3/7 2 6/0 5 8"), settings);
    await paste("board", "1 2 3");
    for (const button of ["Hint", "Solution", "Share a link", "Compare heuristics"]) {
      await press(button);
    }
    await sees("findings", "Generated");
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
    assert.deepEqual(violations, []);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.equal(width, page.viewportSize().width);
  }
});
