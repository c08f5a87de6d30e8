// The page on a phone: fingers, small screens and large text.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { EASY, STUBBORN } from "./support.js";
import { linkTo, open, PHONE, scrambled } from "./visitor.js";

const ON_ITS_SIDE = { ...PHONE, viewport: { width: 640, height: 360 } };

const setTextSize = (page, size) =>
  page.evaluate((size) => (document.documentElement.style.fontSize = size), size);

/** Touches the middle of a tile with each of `fingers`, which are lists of [right, down] offsets. */
async function touch({ page, tile }, number, ...fingers) {
  const { x, y, width, height } = await tile(number).boundingBox();
  const screen = await page.context().newCDPSession(page);
  const send = (type, touchPoints) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  for (const step of fingers[0].keys()) {
    const points = fingers.flatMap((path, id) =>
      path[step] ? { id, x: x + width / 2 + path[step][0], y: y + height / 2 + path[step][1] } : [],
    );
    const isNew = fingers.some((path) => path[step] && !path[step - 1]);
    await send(isNew ? "touchStart" : "touchMove", points);
  }
  await send("touchEnd", []);
}

// prettier-ignore
test("a tap, a flick or a drag moves the tile under the finger, and no other", async (t) => {
  const visit = await open(t, linkTo(EASY), PHONE);
  const { tile, sees, board } = visit;
  await touch(visit, 10, [[0, 0], [0, 60]]);
  await touch(visit, 13, [[0, 0], [60, 0]]);
  assert.equal(await board(), EASY);
  await tile(13).tap();
  await touch(visit, 9, [[0, 0], [0, 20]]);
  await sees("played", "2 played");
  await touch(visit, 3, [[0, 0], [-30, 0], [-70, 5]]);
  await sees("played", "4 played");
  assert.equal(await board(), "5 1 2 4/6 3 0 8/9 10 7 11/13 14 15 12");
});

// prettier-ignore
test("two fingers play no move, even if the first has begun to drag", async (t) => {
  const visit = await open(t, linkTo(EASY), PHONE);
  await touch(visit, 13, [[0, 0], [0, 30], [0, 30], [0, 60]], [null, null, [80, -40], [120, -90]]);
  await touch(visit, 13, [[0, 0], [0, 0]], [[80, 0], [80, 0]]);
  assert.equal(await visit.board(), EASY);
});

test("a solution can be watched either way up, with its next move in view", async (t) => {
  for (const [settings, size] of [
    [PHONE, "100%"],
    [PHONE, "150%"],
    [ON_ITS_SIDE, "100%"],
  ]) {
    const { page, press, sees, isInView } = await open(t, linkTo(scrambled("5x5")), settings);
    await setTextSize(page, size);
    await sees("distance", "moves to go");
    await press("Solution");
    for (const at of ["0", "47", "90"]) {
      await page.$eval(
        "#progress",
        (it, at) => Object.assign(it, { value: at }).dispatchEvent(new Event("input")),
        at,
      );
      for (const part of ["#board", "#run", "#moves"]) assert.ok(await isInView(part), part);
      const list = await page.locator("#moves").boundingBox();
      const next = await page.locator("#moves [aria-current]").boundingBox();
      assert.ok(next.y > list.y - 1 && next.y + next.height < list.y + list.height + 1, at);
    }
  }
});

test("the board stays put when the score's line changes", async (t) => {
  for (const [settings, size] of [
    [PHONE, "100%"],
    [PHONE, "200%"],
    [ON_ITS_SIDE, "200%"],
  ]) {
    const { page, paste, press, sees, begins } = await open(t, linkTo(STUBBORN), settings);
    await setTextSize(page, size);
    const heights = new Set();
    const noteHeight = async () => heights.add(await page.$eval("#score", (it) => it.offsetHeight));
    await sees("stop", "Stop");
    await press("Stop");
    await noteHeight();
    for (const board of [EASY, "1 2/3 0", scrambled("10x10")]) {
      await begins(() => paste("board", board));
      await sees("distance", /moves|Solved/);
      await noteHeight();
    }
    assert.equal(heights.size, 1);
    assert.ok(await page.$eval("#distance", (it) => it.scrollWidth <= it.clientWidth), size);
  }
});

test("at each size, scheme and size of text, all of it fits and passes axe's checks", async (t) => {
  for (const [settings, textSize] of [
    [{ colorScheme: "light" }, "100%"],
    [{ ...ON_ITS_SIDE, colorScheme: "light" }, "100%"],
    [{ ...PHONE, colorScheme: "dark" }, "100%"],
    [PHONE, "150%"],
    [PHONE, "200%"],
  ]) {
    const { page, press, paste, sees } = await open(t, linkTo("4 1 3/7 2 6/0 5 8"), settings);
    await setTextSize(page, textSize);
    await page.evaluate(axe.source);
    async function assertFits() {
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
      assert.deepEqual(violations, []);
      const tooWide = await page.$$eval("html, dialog, button, th, td, #caption", (all) =>
        all.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.outerHTML),
      );
      assert.deepEqual(tooWide, [], textSize);
      assert.equal(await page.evaluate(() => innerWidth), page.viewportSize().width);
    }
    await paste("board", "2 1 3/4 5 6/7 8 0");
    for (const button of ["Hint", "Solution", "Share a link"]) await press(button);
    await assertFits();
    await press("Compare heuristics");
    await sees("findings", "Generated");
    await assertFits();
  }
});
