// What the page teaches: the review, the comparison and the graph.

import assert from "node:assert/strict";
import { test } from "node:test";
import { command, EASY, STUBBORN } from "./support.js";
import { linkTo, open, PHONE, scrambled } from "./visitor.js";

/** Saves the picture that is showing, and gives its file's name and its text. */
async function savedPicture(page) {
  const saving = page.waitForEvent("download");
  await page.getByRole("link", { name: "Save as SVG" }).click();
  await page.$eval("#findings img", (image) => image.decode());
  const file = await saving;
  const bytes = Buffer.concat(await (await file.createReadStream()).toArray());
  return { name: file.suggestedFilename(), svg: bytes.toString() };
}

test("a review names the moves that were lost, and shows where each was played", async (t) => {
  const { page, press, tile, sees, board, begins } = await open(t, linkTo("1 2 3/4 0 5/7 8 6"));
  for (const number of [5, 3, 3, 6]) await tile(number).click();
  await press("Review my moves");
  await sees("summary", "Solved in 4 moves. The fewest possible is 2, so you lost 2.");
  await sees("findings", "Moves 2 to 3 came back to where they began");
  await page.getByText("Move 2 slid 3, where 6 was better.").click();
  await page.getByRole("img", { name: "Before move 2: 1 2 3 / 4 5 0 / 7 8 6" }).waitFor();
  await press("Play from here");
  assert.equal(await board(), "1 2 3/4 5 0/7 8 6");
  await begins(() => page.goBack());
  await sees("distance", "Solved in 4 moves");
});

test("a review has the command's splits", async (t) => {
  const [start, moves] = ["2 3 6/1 7 5/4 8 0", "LURULLDDRR"];
  const { page, press, play, sees } = await open(t, linkTo(start));
  await play(moves);
  await press("Review my moves");
  await sees("findings", "Splits");
  const splits = await page.$$eval("tbody tr", (rows) =>
    rows.map(({ cells }) => `${cells[2].textContent}/${cells[3].textContent}`).join(" "),
  );
  const expected = command(["check", "--splits", "row", start, moves]);
  assert.equal(`finished 10 10 ${splits}\n`, expected);
});

test("a review with no proof says why it lists no single moves, and what was lost", async (t) => {
  const start = scrambled("5x5");
  const { press, play, sees } = await open(t, linkTo(start));
  await play(command(["solve", "--effort", "0", start]).trim().split(" ").at(-1));
  await press("Review my moves");
  await sees("summary", /so you lost at least \d+/);
  await sees("findings", /Single moves cannot be judged.*Splits/);
});

test("the comparison and the graph are the command's pictures, each in a file of its own", async (t) => {
  const start = "4 1 3/7 2 6/0 5 8";
  const { page, press, choose, sees } = await open(t, linkTo(start), { colorScheme: "dark" });
  await press("Compare heuristics");
  assert.deepEqual(await savedPicture(page), {
    name: "compare-4.1.3-7.2.6-0.5.8.svg",
    svg: command(["compare", "--format", "svg", start]),
  });
  await sees("findings", "Expanded counts the boards");
  assert.equal(await page.getByRole("row").count(), 11);
  await press("Close");

  await press("Draw the A* graph");
  await sees("summary", "in 7 steps");
  await choose("Heuristic", "No heuristic");
  await sees("summary", "first 30 steps do not reach");
  await choose("Most steps", "100");
  await sees("summary", "found a solution of 6 moves");
  const { name, svg } = await savedPicture(page);
  assert.equal(svg, command(["trace", "--format", "svg", "--heuristic", "none", start]));
  assert.match(name, /^trace-none-\d+-steps-4\.1\.3-/);
  // The legend names its colours, so dark mode must not change them.
  assert.equal(await page.$eval("#findings img", (it) => getComputedStyle(it).filter), "none");
});

test("heuristics that tie are explained, and a harder board tells them apart", async (t) => {
  const { page, press, sees, begins } = await open(t, linkTo(EASY));
  await press("Compare heuristics");
  await sees("findings", "tie, since each gives the exact distance of 9 moves");
  await begins(() => press("Compare them on a harder board"));
  await page.getByRole("row", { name: "A*, pdb 16" }).first().waitFor();
  assert.doesNotMatch(await page.textContent("#findings"), /heuristics tie/);
});

test("on a phone the graph opens in view, and Full size shows its start", async (t) => {
  const { page, press, isInView } = await open(t, linkTo(scrambled("4x4")), PHONE);
  await press("Draw the A* graph");
  const { svg } = await savedPicture(page);
  assert.ok(await isInView("#analysis"));
  assert.ok((await page.locator("#findings img").boundingBox()).y < PHONE.viewport.height - 100);
  await page.getByLabel("Full size").check();
  const startX = await page.evaluate((svg) => {
    const picture = new DOMParser().parseFromString(svg, "image/svg+xml");
    const start = [...picture.querySelectorAll("g")].find((it) => it.textContent.includes("#0,"));
    const left = document.querySelector("#findings img").getBoundingClientRect().x;
    return left + start.transform.baseVal[0].matrix.e;
  }, svg);
  assert.ok(startX > 0 && startX < PHONE.viewport.width - 100, String(startX));
});

test("on a phone a search that was stopped says so in view", async (t) => {
  const { page, press } = await open(t, linkTo(STUBBORN), PHONE);
  await press("Stop");
  await press("Compare heuristics");
  const stopped = page.getByRole("cell", { name: /^out of/ });
  await stopped.first().waitFor();
  assert.equal(await stopped.count(), 10);
  const { x, width } = await stopped.first().boundingBox();
  assert.ok(x > 0 && x + width < PHONE.viewport.width);
});

test("an analysis that is cancelled never comes back to disturb the game", async (t) => {
  const { page, press, play, sees } = await open(t, linkTo(scrambled("4x4")));
  await press("Compare heuristics");
  await play("UDLR");
  await sees("played", /^0 played/);
  await page.keyboard.press("Escape");
  assert.ok(await page.locator("#analysis").isHidden());
  await press("Review my moves");
  await sees("summary", "Slide some tiles first");
});
