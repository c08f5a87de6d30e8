/** Helpers that find and make DOM elements. Strings are always inserted as text, never as HTML. */

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * Marks a button as available or not with `aria-disabled`, which unlike `disabled` lets it keep the
 * focus. An unavailable button still gets clicks, so its handler must then do nothing.
 */
export function setAvailable(button: HTMLElement, isAvailable: boolean): void {
  button.setAttribute("aria-disabled", String(!isAvailable));
}

export function isDialogOpen(): boolean {
  return document.querySelector("dialog[open]") !== null;
}

export function prefersReducedMotion(): boolean {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/** Shows a message in the page's notice area. With no argument, clears the notice. */
export function notify(words = ""): void {
  byId("notice").textContent = words;
}

export function valueOf(id: string): string {
  return byId<HTMLInputElement>(id).value;
}

/** Scrolls the board into view, and as much as fits of the elements with `ids`, the last first. */
export function scrollToBoard(...ids: string[]): void {
  for (const id of [...ids, "board"]) byId(id).scrollIntoView({ block: "nearest" });
}

export function button(words: string, onclick: () => unknown): HTMLElement {
  return Object.assign(make("button", { type: "button" }, words), { onclick });
}

/** A table whose first row is `headings`. Numbers get commas between their thousands. */
export function table(headings: string[], rows: (string | number | undefined)[][]): HTMLElement {
  const line = (tag: "th" | "td", cells: (typeof rows)[0]): HTMLElement =>
    make("tr", {}, ...cells.map((cell) => make(tag, {}, cell?.toLocaleString("en") ?? "")));
  const body = make("tbody", {}, ...rows.map((cells) => line("td", cells)));
  return make("table", {}, make("thead", {}, line("th", headings)), body);
}
