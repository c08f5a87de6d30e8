/**
 * Boards, read from and written as text such as `1 2 3/4 0 5`. A move says where the blank goes.
 */

import { cellsOf, play, textOf } from "taquin";

export type Move = "U" | "D" | "L" | "R";

export const OPPOSITE = { U: "D", D: "U", L: "R", R: "L" } as const;

export class Board {
  /** `tiles` lists the cells row by row, with 0 for the blank and `NaN` for a goal's `?` cell. */
  private constructor(
    readonly width: number,
    readonly tiles: readonly number[],
  ) {}

  static of(text: string): Board {
    const { cells, width } = cellsOf(text);
    return new Board(width, cells);
  }

  get height(): number {
    return this.tiles.length / this.width;
  }

  get size(): string {
    return `${this.width}x${this.height}`;
  }

  get blank(): number {
    return this.tiles.indexOf(0);
  }

  /** Whether the board is small enough that the solver finds an optimal solution by default. */
  get isSmall(): boolean {
    return this.tiles.length <= 16;
  }

  /** Whether a goal places every tile, and so has no `?` cell. */
  get isWhole(): boolean {
    return !this.tiles.includes(NaN);
  }

  row(cell: number): number {
    return Math.floor(cell / this.width);
  }

  column(cell: number): number {
    return cell % this.width;
  }

  /** The cell of the tile that `move` slides, or `undefined` if the blank would leave the board. */
  source(move: Move): number | undefined {
    const cell = this.blank + { U: -this.width, D: this.width, L: -1, R: 1 }[move];
    return cell in this.tiles && this.movesTo(cell)[0] === move ? cell : undefined;
  }

  /** The moves that take the blank straight to `cell`: none unless they share a row or a column. */
  movesTo(cell: number): Move[] {
    const down = this.row(cell) - this.row(this.blank);
    const right = this.column(cell) - this.column(this.blank);
    const move = down > 0 ? "D" : down < 0 ? "U" : right > 0 ? "R" : "L";
    return down && right ? [] : Array<Move>(Math.abs(down + right)).fill(move);
  }

  /** The board with the tiles `one` and `other` in each other's cells. The blank is tile 0. */
  exchanged(one: number, other: number): Board {
    const exchange = (tile: number): number => (tile === one ? other : tile === other ? one : tile);
    return new Board(this.width, this.tiles.map(exchange));
  }

  /** The board after `moves`, which must be legal. */
  after(moves: string): Board {
    return new Board(this.width, play({ cells: this.tiles, width: this.width }, moves).cells);
  }

  toString(): string {
    return textOf({ cells: this.tiles, width: this.width });
  }
}
