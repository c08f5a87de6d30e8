/** Numbers and messages, for people. */

/** `1 move`, `9 moves`. */
export function counted(count: number, noun = "move"): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** One of the solver's messages, as a sentence. */
export function sentence(message: string): string {
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
}
