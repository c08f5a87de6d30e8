// Playing on the page: moves, distances, hints and solutions.

import assert from "node:assert/strict";
import { test } from "node:test";
import { command, EASY, STUBBORN } from "./support.js";
import { browser, linkTo, open, scrambled, server } from "./visitor.js";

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

test("hints lead to the goal, with a proof or without", async (t) => {
  for (const start of [EASY, scrambled("5x4")]) {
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
  const { page, press, choose, tile, sees, board } = await open(t, linkTo(EASY));
  await press("Solution");
  await sees("verdict", "9 moves: optimal");
  await sees("moves", "13U 9U 5U 1R 2R 3D 7D 11R 12D");
  await choose("Letters in scrambles and solutions", "U moves a tile up");
  await sees("moves", "13D 9D 5D 1L 2L 3U 7U 11L 12U");
  await sees("solution", "says where the tile goes");
  assert.equal(await page.locator("#moves > span").count(), 2);
  for (const button of ["Next", "Next", "Back"]) await press(button);
  assert.equal(await board(), "5 1 2 4/9 6 3 8/0 10 7 11/13 14 15 12");
  await page.getByRole("slider").fill("4");
  await sees("distance", /^\s*5 moves/);
  await tile(6).click();
  await sees("verdict", "6 moves: optimal");
  await press("Play");
  await sees("distance", "Solved in 11 moves");
});

test("a solution that is playing pauses behind a dialog", async (t) => {
  const { press, sees } = await open(t, linkTo(scrambled("4x4")));
  await press("Solution");
  await sees("verdict", "optimal");
  await press("Play");
  await press("Review my moves");
  await sees("run", "Play");
  await sees("distance", "to go");
});

test("a solution without a proof is labelled with its bound, and can be improved", async (t) => {
  const start = scrambled("5x5");
  const { press, sees } = await open(t, linkTo(start));
  await press("Solution");
  for (const effort of ["3", "7"]) {
    const [, length, bound] = command(["solve", "--effort", effort, start]).split(" ");
    await sees("verdict", `${length} moves: not proven`);
    await sees("figure", `${bound}–${length}`);
    if (effort === "3") await press("Search longer");
  }
});

test("during a long proof there are moves and hints, and it can be stopped", async (t) => {
  const { page, press, play, sees } = await open(t, linkTo(STUBBORN));
  await sees("stop", "Stop");
  await play("L");
  await sees("played", "1 played");
  await press("Hint");
  await sees("spoken", "Hint: slide");
  assert.ok(await page.locator("#stop").isVisible());
  await press("Solution");
  await sees("verdict", "Stop gives the best so far");
  await press("Stop");
  await sees("verdict", "not proven");
  await sees("distance", /^\s*\d+–\d+ moves to go/);
  await sees("deepen", "Search longer");
});

test("after a wrong move, the old distance is gone at once", async (t) => {
  const { page, tile, sees } = await open(t, linkTo(EASY));
  await sees("figure", /^9$/);
  const figure = await tile(14).evaluate((tile) => {
    tile.click();
    return document.getElementById("figure").textContent;
  });
  assert.equal(figure, "8–10");
  await page.locator("#figure", { hasText: /^10$/ }).waitFor();
});

test("Undo and Restart keep what a longer search found", async (t) => {
  const { press, sees, length } = await open(t, linkTo(scrambled("6x6")));
  await length();
  await press("Solution");
  await press("Next");
  await press("Next");
  const quick = await length();
  await press("Search longer");
  const shorter = await length();
  assert.ok(shorter < quick);
  await press("Undo");
  assert.ok((await length()) <= shorter + 1);
  await press("Restart");
  await sees("played", "0 played");
  assert.ok((await length()) <= shorter + 2);
});

test("if a script cannot be fetched, the page says so and does not blame the browser", async (t) => {
  for (const [script, words] of [
    ["main.js", "script has not loaded"],
    ["script-*.js", "could not be downloaded"],
  ]) {
    const page = await browser.newPage();
    t.after(() => page.close());
    await page.route(`**/${script}`, (route) => route.abort());
    await page.goto(server.url);
    await page.getByText(words).waitFor();
  }
});
