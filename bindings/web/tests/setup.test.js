// Setting up a game on the page: scrambles, pasted boards and goals.

import assert from "node:assert/strict";
import { test } from "node:test";
import { command, EASY } from "./support.js";
import { linkTo, open, scrambled } from "./visitor.js";

/** The first of Korf's 100 (1985). It can reach the goal `first`, but not `last`. */
const KORF = "14 13 15 7/11 12 9 5/6 0 2 1/4 8 10 3";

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
  await begins(() => choose("Size", "3x3"));
  await choose("Letters in scrambles and solutions", "U moves a tile up");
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
  await paste("board", scrambled("21x20"));
  await sees("paste-error", "up to 400 cells");
  assert.equal(await board(), EASY);
});

test("difficulty counts on a large board, and with a partial goal", async (t) => {
  const { press, choose, length, begins } = await open(t);
  for (const [field, choice, leastIfHard] of [
    ["Size", "10x10", 400],
    ["Goal", "First row", 80],
    ["Goal", "Fringe", 150],
  ]) {
    await begins(() => choose(field, choice));
    const lengths = [];
    for (const difficulty of ["Easy", "Hard"]) {
      await choose("Difficulty", difficulty);
      await begins(() => press("Scramble"));
      lengths.push(await length());
    }
    const [easy, hard] = lengths;
    assert.ok(easy > 0 && easy < hard && hard > leastIfHard, `${choice}: ${lengths}`);
  }
});

test("a paste is read alike whatever is showing, and whatever was pasted before", async (t) => {
  const { page, choose, paste, sees, board, begins } = await open(t);
  const inRows = (board) => board.replaceAll("/", "\n");
  const pastes = async (text, expected) => {
    await begins(() => paste("board", text));
    assert.equal(await board(), expected);
  };
  await pastes(inRows(scrambled("6x6")), scrambled("6x6"));
  await begins(() => choose("Size", "3x3"));
  await pastes(inRows(scrambled("5x5")), scrambled("5x5"));
  for (const before of [`Start: ${KORF}\nGoal: first`, scrambled("8x2")]) {
    await begins(() => paste("board", before));
    await pastes(EASY.replaceAll("/", " "), EASY);
    await sees("distance", /^\s*9 moves/);
  }
  await page.getByText("0 or x for the gap").waitFor();
});

test("a paste has the goal in the menu after a reload, and never a refused one", async (t) => {
  const { page, choose, paste, sees, begins } = await open(t, linkTo("1 2 3/8 0 4/7 6 5", "snail"));
  await page.reload();
  await sees("distance", "Solved");
  await begins(() => paste("board", "2 8 3/1 6 4/7 0 5"));
  await sees("distance", /^\s*5 moves/);
  await paste("goal", "2 1 3/8 0 4/7 6 5");
  await sees("goal-error", "cannot reach that goal");
  await begins(() => paste("board", "1 2 3/8 4 0/7 6 5"));
  await sees("distance", /^\s*1 move/);
  await begins(() => choose("Goal", "Fringe"));
  await begins(() => page.goBack());
  await sees("chosen-goal", "Snail");
});

test("a move that is made while the goal is changing is kept", async (t) => {
  const { page, sees, begins } = await open(t, linkTo(EASY));
  await begins(() =>
    page.$eval("#goal", (menu) => {
      menu.value = "row";
      menu.dispatchEvent(new Event("change"));
      document.querySelector("#board [aria-disabled=false]").click();
    }),
  );
  await sees("played", "3 played");
});

test("an unsolvable paste leaves the game alone, and offers a goal that it can reach", async (t) => {
  const { press, play, paste, sees, board, begins } = await open(t, linkTo(EASY));
  await play("UU");
  const before = await board();
  await paste("board", KORF);
  await sees("paste-error", /cannot be solved.*two tiles may have been swapped.*goal "first"/);
  await sees("played", "2 played");
  assert.equal(await board(), before);
  await begins(() => press("Load it with the goal Blank first"));
  await sees("distance", /^\s*57 moves/);
});

test("a goal that the board cannot reach keeps the game, and can be passed over", async (t) => {
  const { page, press, play, choose, paste, ...visit } = await open(t, linkTo(EASY));
  await play("UU");
  const before = await visit.board();
  await page.getByLabel("Goal", { exact: true }).press("ArrowDown");
  await visit.sees("scramble-error", "cannot reach that goal");
  assert.ok(await visit.isInView("#scramble-error"));
  await visit.begins(() => page.keyboard.press("ArrowDown"));
  await page.getByRole("img", { name: "The goal: 1 2 3 4 / 12 13 14 5" }).waitFor();
  await visit.sees("played", "2 played");
  assert.equal(await visit.board(), before);

  await choose("Goal", "Blank first");
  await visit.begins(() => press("Scramble for that goal"));
  assert.match(command(["solve", "--goal", "first", await visit.board()]), /^26 /);
  await visit.begins(() => paste("board", KORF));
  await visit.sees("distance", /^\s*57 moves/);
});

test("a goal is named or pasted, whole or in part", async (t) => {
  const { choose, paste, sees, length, board, begins } = await open(t, linkTo(EASY));
  const needed = (goal) => parseInt(command(["solve", "--goal", goal, EASY]));
  for (const [goal, label] of Object.entries({ row: "First row", fringe: "Fringe" })) {
    await begins(() => choose("Goal", label));
    assert.equal(await length(), needed(goal));
  }
  const corner = "1 2 ? ?/? ? ? ?/? ? ? ?/? ? ? ?";
  await begins(() => paste("goal", corner));
  await begins(() => paste("board", EASY));
  assert.equal(await length(), needed(corner));
  await paste("goal", "1 1 2 3/? ? ? ?/? ? ? ?/? ? ? ?");
  await sees("goal-error", "twice");
  await begins(() => paste("goal", "1 2/? ?/? ?"));
  assert.equal((await board()).split("/").length, 3);
  await begins(() => paste("goal", "8 7 6\n5 4 3\n2 1 0"));
  assert.match(command(["solve", "--goal", "876543210", await board()]), /^16 /);
  await begins(() => paste("board", EASY));
  assert.equal(await length(), 9);
});

test("after the mouse has chosen from a menu, the arrow keys play", async (t) => {
  const { page, play, sees, begins } = await open(t);
  await page.locator("#size").click();
  await page.keyboard.press("ArrowUp");
  await begins(() => page.keyboard.press("Enter"));
  await play("UD");
  await sees("played", /^[12] played/);
  assert.equal(await page.inputValue("#size"), "4x3");
});
