/** Finding and making elements. Text only ever goes in as text. */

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

/** Unlike `disabled`, this lets a button keep the focus. Its action has to do nothing by itself. */
export function setAvailable(button: HTMLElement, isAvailable: boolean): void {
  button.setAttribute("aria-disabled", String(!isAvailable));
}

export function prefersStillness(): boolean {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/** Says something about the whole page, or with no words clears that. */
export function notify(words = ""): void {
  byId("notice").textContent = words;
}
