/** The game being played: its positions so far, and what is known of the way on from each. */

import { Board, type Move, OPPOSITE } from "./board.js";

/** A solution, and the length that is proven necessary. It is optimal if they are equal. */
export interface Route {
  moves: string;
  bound: number;
}

export interface Position {
  board: Board;
  /** The move that led here, and the tile that it slid. */
  move?: Move;
  tile?: number;
  route?: Route;
  /**
   * How hard the solver has looked. Until it has, a route is only the way back to the last one. A
   * route with no proof that was found `earlier` has a bound that wears away with each move.
   */
  searched?: "earlier" | "quickly" | "fully";
  /** What a search had proven when it was last heard from. */
  bound?: number;
  /** Why there is no route. */
  obstacle?: string;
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

  /** The route from here, once the solver has given one. */
  get route(): Route | undefined {
    return this.now.searched && this.now.route;
  }

  /** The fields of a request about a position. */
  request({ board }: Position = this.now): { board: string; goal: string } {
    return { board: String(board), goal: String(this.goal) };
  }

  /** Has `listener` called after each change, and told whether that began another game. */
  watch(listener: (isNew: boolean) => void): void {
    this.listeners.push(listener);
  }

  begin(board: string, goal: string): void {
    this.goal = Board.of(goal);
    this.positions = [{ board: Board.of(board) }];
    this.changed(true);
  }

  /** Plays moves, up to any that would take the blank off the board. */
  play(moves: Iterable<string>): void {
    const before = this.now;
    for (const move of moves as Iterable<Move>) {
      const { board, route, searched, bound, obstacle } = this.now;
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
        searched: follows || obstacle ? kept : undefined,
        bound: bound && bound - 1,
        obstacle,
      });
    }
    if (this.now !== before) this.changed();
  }

  /** Goes back to the position after so many moves. */
  rewind(played: number): void {
    if (played < 0 || played >= this.played) return;
    this.positions.length = played + 1;
    this.changed();
  }

  /**
   * Takes in a search. The shorter route is kept, so that hints never go in circles, and one that is
   * being followed gets only a better bound.
   */
  learn(searched: Position["searched"], found: Route | string): void {
    const { route: known, bound = 0 } = this.now;
    if (typeof found === "string") {
      this.now.obstacle = known ? undefined : found;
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
