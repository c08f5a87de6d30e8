/**
 * The state of the game being played: each position so far, and the best solution known from it.
 */

import { Board, type Move, OPPOSITE } from "./board.js";

/**
 * A solution, with a proven lower `bound` on any solution's length. It is optimal if it meets
 * `bound`.
 */
export interface Route {
  moves: string;
  bound: number;
}

export interface Position {
  board: Board;
  /** The move that led to this position. */
  move?: Move;
  /** The number of the tile that was slid to reach this position. */
  tile?: number;
  route?: Route;
  /**
   * How thoroughly the solver has searched this position. While unset, `route` only undoes moves
   * back to an earlier position's route. `"earlier"` means that the player is following an unproven
   * route found for an earlier position, whose lower bound has dropped by one with each move since.
   */
  searched?: "earlier" | "quickly" | "fully";
  /** The lower bound on this position's distance, as of a search's latest progress report. */
  bound?: number;
  /** The solver's message if it gave no solution for this position, as when it is unsolvable. */
  failure?: string;
}

export class Game {
  goal = Board.of("1 2/3 0");
  positions: Position[] = [{ board: this.goal }];
  private listeners: ((isNew: boolean) => void)[] = [];

  get now(): Position {
    return this.positions.at(-1)!;
  }

  get played(): number {
    return this.positions.length - 1;
  }

  /** The solution from the current position, once the solver has given one. */
  get route(): Route | undefined {
    return this.now.searched && this.now.route;
  }

  /** The `board` and `goal` of a solver request about a position, by default the current one. */
  request({ board }: Position = this.now): { board: string; goal: string } {
    return { board: String(board), goal: String(this.goal) };
  }

  /** Calls `listener` after each change to the game, with `isNew` true if a new game began. */
  watch(listener: (isNew: boolean) => void): void {
    this.listeners.push(listener);
  }

  begin(board: string, goal: string): void {
    this.goal = Board.of(goal);
    this.positions = [{ board: Board.of(board) }];
    this.changed(true);
  }

  /** Plays `moves` in order, and stops at the first that would take the blank off the board. */
  play(moves: Iterable<string>): void {
    const before = this.now;
    for (const move of moves as Iterable<Move>) {
      const { board, route, searched, bound, failure } = this.now;
      const cell = board.source(move);
      if (cell === undefined) break;
      const follows = route?.moves.startsWith(move);
      const kept = searched && route && !isOptimal(route) ? "earlier" : searched;
      this.positions.push({
        board: board.swapped(cell),
        move,
        tile: board.tiles[cell],
        route: route && {
          moves: follows ? route.moves.slice(1) : OPPOSITE[move] + route.moves,
          bound: Math.max(route.bound - 1, 0),
        },
        searched: follows || failure ? kept : undefined,
        bound: bound && bound - 1,
        failure,
      });
    }
    if (this.now !== before) this.changed();
  }

  /** Undoes moves until only the first `played` moves of the game remain. */
  rewind(played: number): void {
    if (played < 0 || played >= this.played) return;
    this.positions.length = played + 1;
    this.changed();
  }

  /**
   * Stores a search's solution, or its failure message, in the current position. A known route that
   * is shorter is kept, so that hints never go in circles. If the player is following a route, a
   * quick search only raises that route's lower bound.
   */
  recordSearch(searched: Position["searched"], found: Route | string): void {
    const { route: known, bound = 0 } = this.now;
    if (typeof found === "string") {
      this.now.failure = known ? undefined : found;
    } else {
      const isFollowed = this.now.searched === "earlier" && searched === "quickly";
      const isKept = known && (isFollowed || known.moves.length < found.moves.length);
      const { moves } = isKept ? known : found;
      this.now.route = { moves, bound: Math.max(found.bound, bound, known?.bound ?? 0) };
    }
    this.now.searched = searched;
    this.changed();
  }

  private changed(isNew = false): void {
    for (const listener of this.listeners) listener(isNew);
  }
}

export function isOptimal({ moves, bound }: Route): boolean {
  return moves.length === bound;
}
