// The page never loses a game: reloads, Back, and links.

import assert from "node:assert/strict";
import { test } from "node:test";
import { EASY } from "./support.js";
import { linkTo, open, server } from "./visitor.js";

/** What a visitor sees of a game. */
const seen = async ({ page, board }) => ({
  board: await board(),
  played: await page.textContent("#played"),
  goal: await page.locator("#goal-board [role=img]").getAttribute("title"),
});

test("a reload, or a later visit, resumes the game with all its moves", async (t) => {
  for (const fragment of ["", linkTo(EASY, "snail")]) {
    const visit = await open(t, fragment);
    const { page, press, sees } = visit;
    const start = await visit.board();
    await press("Solution");
    await sees("verdict", "optimal");
    for (let move = 0; move < 5; move++) await press("Next");
    const game = await seen(visit);
    assert.equal(game.played, "5 played");
    for (const comeBack of [() => page.reload(), () => page.goto(server.url)]) {
      await comeBack();
      await sees("played", "5 played");
      assert.deepEqual(await seen(visit), game);
    }
    await press("Restart");
    assert.equal(await visit.board(), start);
  }
});

test("other tabs and links leave a game as it was", async (t) => {
  const { page, play, sees } = await open(t, linkTo(EASY));
  await play("UUURR");
  const [address, other] = [page.url(), await page.context().newPage()];
  for (const [url, played] of [
    [server.url + linkTo(EASY), 0],
    [`${server.url}#board=1,2`, 5],
    [address, 5],
    [server.url, 5],
  ]) {
    await other.goto("about:blank");
    await other.goto(url);
    await other.locator("#played", { hasText: `${played} played` }).waitFor();
  }
  await other.keyboard.press("z");
  await page.reload();
  await sees("played", "5 played");
});

test("two tabs at one address each keep their own moves", async (t) => {
  const { page, play, sees } = await open(t, linkTo(EASY));
  await play("UUU");
  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.locator("#played", { hasText: "3 played" }).waitFor();
  await other.keyboard.press("z");
  await play("RR");
  await Promise.all([page.reload(), other.reload()]);
  await sees("played", "5 played");
  await other.locator("#played", { hasText: "2 played" }).waitFor();
});

test("hundreds of quick moves all survive a reload", async (t) => {
  const { page, play, sees } = await open(t, linkTo(EASY));
  await play("URDL".repeat(80));
  await page.reload();
  await sees("played", "320 played");
});

test("Back undoes whatever replaced the game, and Forward does it again", async (t) => {
  const visit = await open(t);
  const { page, press, choose, play, paste, begins } = visit;
  const games = [];
  for (const replace of [
    () => page.evaluate((link) => (location.hash = link), linkTo(EASY)),
    () => press("Restart"),
    () => choose("Goal", "Fringe"),
    () => press("Scramble"),
    () => paste("board", "123405786"),
    () => paste("goal", "1 2/? ?"),
  ]) {
    await page.locator("#hint").focus();
    await play("UDLR");
    games.push(await seen(visit));
    await begins(replace);
  }
  for (const game of games.toReversed()) {
    await begins(() => page.goBack());
    assert.deepEqual(await seen(visit), game);
  }
  await begins(() => page.goForward());
  assert.deepEqual(await seen(visit), games[1]);
});

test("with storage blocked, the page works and a reload keeps the board", async (t) => {
  const { page, sees, board } = await open(t);
  await page.addInitScript(() => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    });
  });
  const start = await board();
  await page.reload();
  await sees("distance", /^\s*26 moves/);
  assert.equal(await board(), start);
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

test("a link that cannot be used says why, as text, and the game stays", async (t) => {
  const { page, play, sees, board, begins } = await open(t, "#board=1,2,3");
  await sees("notice", "This link could not be used");
  await sees("distance", /^\s*26 moves/);
  await play("UDLR");
  const before = await board();
  const whole = "#goal=last&board=3x3:1,2,3/4,0,5/7,8,6";
  const damaged = [10, 19, 26, 32, 36, 37].map((length) => whole.slice(0, length));
  const others = ["#%E0%A4%A", linkTo("2 1/3 0"), "#goal=<b>x</b>&board=123405786"];
  for (const fragment of [...damaged, ...others]) {
    await begins(() => page.evaluate((fragment) => (location.hash = fragment), fragment));
    await sees("notice", "This link could not be used");
    assert.equal(await board(), before);
  }
  await sees("notice", "<b>x</b>");
  assert.equal(await page.locator("#notice b").count(), 0);
});
