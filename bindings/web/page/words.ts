/** Formats counts and the solver's messages for display. */

/** A count followed by its noun in the singular or plural: `1 move`, `9 moves`. */
export function counted(count: number, noun = "move"): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Turns a message from the solver into a sentence, with a capital letter and a full stop. */
export function sentence(message: string): string {
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
}
