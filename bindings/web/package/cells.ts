/** Plain functions on a board's cells, so that a game needs no parser and no worker for them. */

import type { FlatBoard, Notation } from "./protocol.js";

/** A `FlatBoard` whose cells are a plain array. */
export interface BoardCells extends FlatBoard {
  cells: number[];
}

/** For each letter of the notation `"blank"`, how far the blank goes down, and to the right. */
const STEPS = { U: [-1, 0], D: [1, 0], L: [0, -1], R: [0, 1] } as const;

/**
 * The cells of a board as answers write it, such as `"1 2 3/4 0 5"`. A goal's `?` becomes `NaN`. For
 * a board in any other form, use the solver's `read` first.
 */
export function cellsOf(board: string): BoardCells {
  const rows = board.split("/").map((row) => row.trim().split(/\s+/));
  const width = rows[0]!.length;
  const isRow = (row: string[]): boolean =>
    row.length === width && row.every((cell) => /^(\d+|\?)$/.test(cell));
  if (rows.length < 2 || !rows.every(isRow))
    throw new TypeError('a board is rows of numbers with "/" between them, as in "1 2 3/4 0 5"');
  return { cells: rows.flat().map(Number), width };
}

/** A board as answers write it. This is the inverse of `cellsOf`. */
export function textOf({ cells, width }: FlatBoard): string {
  const separator = (at: number): string => (at % width ? " " : at ? "/" : "");
  const words = Array.from(cells, (cell) => (Number.isNaN(cell) ? "?" : String(cell)));
  return words.map((word, at) => separator(at) + word).join("");
}

/**
 * The board after `moves`, which are written as in an answer with that `notation`. `board` is left
 * as it is, and may be text that `cellsOf` reads. A tile's number also slides any tiles between it
 * and the blank. A move that cannot be read or played throws a `RangeError`.
 */
export function play(
  board: FlatBoard | string,
  moves: string,
  notation: Notation = "blank",
): BoardCells {
  const { cells: given = [], width } = typeof board === "string" ? cellsOf(board) : board;
  const cells = Array.from(given);
  let blank = cells.indexOf(0);
  if (blank < 0 || !Number.isInteger(cells.length / width))
    throw new TypeError("a board is { cells, width }, in whole rows and with 0 for the blank");
  if (typeof moves !== "string" || !["blank", "tile", "numbers"].includes(notation))
    throw new TypeError('moves are text, in the notation "blank", "tile" or "numbers"');
  let played = 0;
  /** Slides the tiles from the blank up to `cell`, which must be in the blank's row or column. */
  const slide = (move: string, cell: number, isVertical: boolean): void => {
    const step = Math.sign(cell - blank) * (isVertical ? width : 1);
    const isInLine = isVertical || Math.floor(cell / width) === Math.floor(blank / width);
    played++;
    if (!(cell in cells) || !isInLine || step === 0)
      throw new RangeError(`move ${played} (${move}) cannot be played`);
    for (; blank !== cell; blank += step) cells[blank] = cells[blank + step]!;
    cells[blank] = 0;
  };
  const words = notation === "numbers" ? /(\d+)|[^\s,]/g : /([udlr])(\d*)|[^\s,]/gi;
  for (const [word, move, count] of moves.matchAll(words)) {
    if (!move) throw new RangeError(`"${word}" is no move in the notation "${notation}"`);
    if (notation === "numbers") {
      const cell = cells.indexOf(Number(move));
      slide(move, cell, cell % width === blank % width);
    } else {
      const [down, right] = STEPS[move.toUpperCase() as keyof typeof STEPS];
      const step = (down * width + right) * (notation === "tile" ? -1 : 1);
      for (let left = Number(count || 1); left > 0; left--) slide(move, blank + step, down !== 0);
    }
  }
  return { cells, width };
}
