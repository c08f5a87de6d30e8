// Times the page and the package in headless Chromium, on seeded boards. `make bench-web` runs it.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { HARD, install, launch, serve } from "./support.js";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const print = (what, figure) => console.log(`${what.padEnd(58)}${figure}`);
const printTimes = (what, times) =>
  print(what, `median ${median(times).toFixed(1)} ms, most ${Math.max(...times).toFixed(0)} ms`);

const { folder, archive } = install();
const [site, installed] = [await serve("site"), await serve(folder)];
const files = readdirSync("site").map((name) => gzipSync(readFileSync(`site/${name}`)).length);
print("The package's archive", `${(statSync(archive).size / 1e3).toFixed(0)} kB`);
print("The whole page, gzipped", `${(files.reduce((a, b) => a + b) / 1e3).toFixed(0)} kB`);

const browser = await launch();
const page = await browser.newPage();
await page.goto(installed.url);
await page.evaluate(async () => (window.solver = await (await import("taquin")).createSolver()));

/** What the tab's process holds that no other shares. This needs Linux. */
async function printMemory(what) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const privateBytes = ({ id }) =>
    1024 * readFileSync(`/proc/${id}/status`, "utf8").match(/RssAnon:\s*(\d+)/)[1];
  const bytes = Math.max(
    ...processInfo.filter(({ type }) => type === "renderer").map(privateBytes),
  );
  print(what, `${(bytes / 1e6).toFixed(0)} MB`);
}
const scramble = (size, count) =>
  page.evaluate(async (request) => (await window.solver.scramble(request)).boards, {
    size,
    count,
    seed: 1,
  });
const time = (method, requests) =>
  page.evaluate(
    async ([method, requests]) => {
      const times = [];
      for (const request of requests) {
        const began = performance.now();
        const { status, message } = await window.solver[method](request);
        if (status === "error") throw new Error(message);
        times.push(performance.now() - began);
      }
      return times;
    },
    [method, requests],
  );

const [fours, fives] = [await scramble("4x4", 200), await scramble("5x5", 50)];
printTimes("A hint, on 200 uniform 4x4 boards", await time("hint", fours));
const quick = fives.map((board) => ({ board, effort: 3 }));
printTimes("A solution at effort 3, on 50 of 5x5", await time("solve", quick));
await printMemory("The tab's own resident memory after those");
printTimes("A proof of 80 moves", await time("solve", [HARD]));
await time("solve", [{ board: fives[0], effort: 9 }]);
await time("compare", [fours[0]]);
await printMemory("The same after effort 9 and a comparison, at the ceiling");
await page.close();

const firstHints = [];
for (const board of fours.slice(0, 9)) {
  const fresh = await browser.newPage();
  await fresh.goto(`${site.url}#board=${board.replaceAll(" ", ",")}`);
  await fresh.locator("#board button").first().waitFor();
  await fresh.keyboard.press("h");
  await fresh.locator(".hinted").waitFor();
  firstHints.push(await fresh.evaluate(() => performance.now()));
  await fresh.close();
}
printTimes("From loading the page to its first hint, 9 times", firstHints);
await Promise.all([browser.close(), site.close(), installed.close()]);
