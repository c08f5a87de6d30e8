// What the tests and the benchmark share: a browser, a server, and the installed package.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { context } from "esbuild";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";

/** One of the 17 boards that need 80 moves (Korf and Schultze 2005). Its proof takes seconds. */
export const HARD = "0 12 9 13/15 11 10 14/3 7 2 5/4 8 6 1";
/** The goal, transposed. The tables underestimate it so far that its proof outlasts any test. */
export const STUBBORN = "1 5 9 13/2 6 10 14/3 7 11 15/4 8 12 0";
export const EASY = "5 1 2 4/9 6 3 8/13 10 7 11/0 14 15 12";

/** The program that the environment's `variable` names, or else `name` on the path. */
function program(variable, name) {
  const onPath = () => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" });
  return process.env[variable] ?? onPath().trim();
}

export function launch() {
  const executablePath = program("CHROMIUM", "chromium");
  return chromium.launch({ executablePath, args: ["--disable-quic"] });
}

/** Playwright drives only its own build of Firefox, so Puppeteer drives the system's. */
export function launchFirefox() {
  return puppeteer.launch({ browser: "firefox", executablePath: program("FIREFOX", "firefox") });
}

export async function serve(folder) {
  const server = await context({});
  const { port } = await server.serve({ host: "127.0.0.1", port: 0, servedir: folder });
  return { url: `http://127.0.0.1:${port}/`, close: () => server.dispose() };
}

/** Packs the package and installs it in a new folder, with a page that can import it. */
export function install() {
  const folder = mkdtempSync(join(tmpdir(), "taquin-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const npm = (...words) => execFileSync("npm", [...words, "--silent"], { encoding: "utf8" });
  const archive = join(folder, npm("pack", "--pack-destination", folder).trim());
  npm("install", "--offline", "--prefix", folder, archive);
  const imports = { taquin: "./node_modules/taquin/dist/index.js" };
  const head = `<!doctype html><link rel="icon" href="data:,">`;
  const page = `${head}<script type="importmap">${JSON.stringify({ imports })}</script>`;
  writeFileSync(join(folder, "index.html"), page);
  writeFileSync(join(folder, "reexport.mjs"), `export * from "taquin";`);
  return { folder, archive };
}

/** What the command prints. */
export function command(words, input = "") {
  const run = spawnSync(process.env.TAQUIN, words, { input, encoding: "utf8", maxBuffer: 1 << 26 });
  if (run.error) throw run.error;
  return run.stdout;
}
