/**
 * The state of the game being played: each position so far, and the best solution known from it.
 */

import { Board, type Move, OPPOSITE } from "./board.js";

/** All that is needed to begin a game, or to resume one. */
export interface GameRecord {
  start: Board;
  goal: Board;
  /** The goal's name, such as `"last"`, if it has one that the page offers. */
  goalName?: string;
  /** The moves that have been played from `start`. */
  moves: string;
}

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
   * How thoroughly the solver has searched this position. While unset, `route` only leads to a
   * neighbouring position's route. `"earlier"` means that the player is following an unproven route
   * found for an earlier position, whose lower bound has dropped by one with each move since.
   */
  searched?: "earlier" | "quickly" | "fully";
}

export class Game {
  goal = Board.of("1 2/3 0");
  goalName?: string;
  /** The start, and the position after each move. It is empty until the first game begins. */
  positions: Position[] = [];
  /** Set when the player stops a proof. For the rest of the game, moves start no proofs. */
  private skipsProofs = false;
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

  /** Whether each position's distance is to be proven, without the player asking. */
  get wantsProofs(): boolean {
    return this.goal.isSmall && !this.skipsProofs;
  }

  /** Whether the current position has a quick solution, which a proof is about to replace. */
  get awaitsProof(): boolean {
    return this.wantsProofs && this.now.searched !== undefined && this.now.searched !== "fully";
  }

  get record(): GameRecord {
    const moves = this.positions.map(({ move }) => move).join("");
    return { start: this.positions[0]!.board, goal: this.goal, goalName: this.goalName, moves };
  }

  /** The `board` and `goal` of a solver request about a position, by default the current one. */
  request({ board }: Position = this.now): { board: string; goal: string } {
    return { board: String(board), goal: String(this.goal) };
  }

  /** Calls `listener` after each change, with `isNew` true if one game has replaced another. */
  watch(listener: (isNew: boolean) => void): void {
    this.listeners.push(listener);
  }

  begin({ start, goal, goalName, moves }: GameRecord): void {
    this.goal = goal;
    this.goalName = goalName;
    this.skipsProofs = false;
    this.positions = [{ board: start }];
    this.append(moves);
    this.changed(true);
  }

  /** Begins a new game with only this one's first `played` moves. */
  restart(played: number): void {
    if (this.truncate(played)) this.changed(true);
  }

  /** Plays `moves` in order, and stops at the first that would take the blank off the board. */
  play(moves: Iterable<string>): void {
    const before = this.now;
    this.append(moves);
    if (this.now !== before) this.changed();
  }

  /** Undoes moves until only the first `played` moves of the game remain. */
  rewind(played: number): void {
    if (this.truncate(played)) this.changed();
  }

  /**
   * Stores what a search found in the current position. A known route that is as short is kept, so
   * that hints never go in circles. If the player is following a route, a quick search only raises
   * that route's lower bound.
   */
  recordSearch(searched: Position["searched"], found: Route): void {
    const { now } = this;
    const isFollowed = now.searched === "earlier" && searched === "quickly";
    now.route = better(now.route, isFollowed ? { ...now.route!, bound: found.bound } : found);
    now.searched = searched;
    this.changed();
  }

  stopProofs(): void {
    this.skipsProofs = true;
    this.changed();
  }

  private append(moves: Iterable<string>): void {
    for (const move of moves as Iterable<Move>) {
      const { board, route, searched } = this.now;
      const cell = board.source(move);
      if (cell === undefined) break;
      const kept = searched && route && !isOptimal(route) ? "earlier" : searched;
      this.positions.push({
        board: board.after(move),
        move,
        tile: board.tiles[cell],
        route: route && after(move, route),
        searched: route?.moves.startsWith(move) ? kept : undefined,
      });
    }
  }

  /**
   * Drops the positions after the first `played` moves, and says whether there were any. Each hands
   * its route back to the position before it, so that no search's result is lost.
   */
  private truncate(played: number): boolean {
    if (played < 0 || played >= this.played) return false;
    while (this.played > played) {
      const { move, route } = this.positions.pop()!;
      if (route) this.now.route = better(this.now.route, after(OPPOSITE[move!], route));
    }
    return true;
  }

  private changed(isNew = false): void {
    for (const listener of this.listeners) listener(isNew);
  }
}

export function isOptimal({ moves, bound }: Route): boolean {
  return moves.length === bound;
}

/** What a position's route says about the position that `move` leads to. */
function after(move: Move, { moves, bound }: Route): Route {
  return {
    moves: moves.startsWith(move) ? moves.slice(1) : OPPOSITE[move] + moves,
    bound: Math.max(bound - 1, 0),
  };
}

/** The shorter moves and the higher bound of two routes from one position. `known` wins a tie. */
function better(known: Route | undefined, found: Route): Route {
  const { moves } = known && known.moves.length <= found.moves.length ? known : found;
  return { moves, bound: Math.max(found.bound, known?.bound ?? 0) };
}
