// What the page's tests share: a visitor, who opens the page and acts on it as a person would.

import assert from "node:assert/strict";
import { after } from "node:test";
import { command, launch, serve } from "./support.js";

export const [browser, server] = [await launch(), await serve("site")];
after(() => Promise.all([browser.close(), server.close()]));

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
export const linkTo = (board, goal = "last") => `#goal=${goal}&board=${board.replaceAll(" ", ",")}`;

/** Opens the page for one test, which fails if the page throws or breaks its content policy. */
export async function open(t, fragment = "", settings = {}) {
  const context = await browser.newContext(settings);
  const [page, errors] = [await context.newPage(), []];
  page.on("pageerror", (error) => errors.push(error));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  t.after(async () => {
    await context.close();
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
    /** Plays moves of the blank, such as `"UL"`, with the arrow keys. */
    async play(moves) {
      const keys = { U: "ArrowDown", D: "ArrowUp", L: "ArrowRight", R: "ArrowLeft" };
      for (const move of moves) await page.keyboard.press(keys[move]);
    },
    /** The length of the solution that the page has, once the solver has answered. */
    async length() {
      await page.locator("#distance[aria-busy=false]").waitFor();
      return Number((await page.textContent("#figure")).split("–").at(-1));
    },
    /** Whether all of an element is on the screen. */
    isInView: (selector) =>
      page.$eval(selector, (element) => {
        const { top, left, bottom, right } = element.getBoundingClientRect();
        return top > -1 && left > -1 && bottom < innerHeight + 1 && right < innerWidth + 1;
      }),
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
      await form.getByRole("button", { name: /^(Load board|Set goal)$/ }).click();
    },
    /** Waits for an action to begin another game. */
    async begins(action) {
      const old = await page.$("#board button");
      await action();
      await old.waitForElementState("hidden");
    },
  };
}

export const scrambled = (size) => command(["scramble", "--size", size, "--seed", "1"]).trim();
