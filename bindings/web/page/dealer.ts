/** Makes the start of a game, from text or by scrambling. */

import type { ReadRequest, ScrambleRequest, Solver } from "taquin";
import { Board } from "./board.js";
import { QUICK_EFFORT } from "./distance.js";
import type { GameRecord } from "./game.js";

/** The most cells that the page shows. A larger board's tiles would be too small to read or tap. */
const MAX_CELLS = 400;
const WHOLE_GOALS = ["last", "first", "snail"];
const NAMED_GOALS = [...WHOLE_GOALS, "row", "fringe"];

/** One way to get a game. */
export type Deal = (dealer: Dealer) => Promise<GameRecord>;

/** The reason that a game cannot begin. */
export class Refused extends Error {
  /** Games that the player could have instead, each with the words for its button. */
  offers: [words: string, Deal][] = [];

  /** `unsolvable` is the board, if it was read but cannot reach its goal. */
  constructor(
    message: string,
    readonly unsolvable?: string,
  ) {
    super(message);
  }
}

/** Asks the solver for new games, until `signal` aborts. Its methods throw `Refused`. */
export class Dealer {
  constructor(
    private solver: Solver,
    private signal: AbortSignal,
  ) {}

  /** The game that begins with the board in `request`. */
  async read(request: ReadRequest): Promise<GameRecord> {
    const answer = await this.solver.read(request, { signal: this.signal });
    if (answer.status !== "ok" && answer.status !== "unsolvable") throw new Refused(answer.message);
    const start = Board.of(answer.board);
    if (start.tiles.length > MAX_CELLS) {
      throw new Refused(`this page shows boards of up to ${MAX_CELLS} cells, not ${start.size}`);
    }
    if (answer.status === "unsolvable") throw new Refused(answer.message, answer.board);
    // On small boards two names can mean one goal, so the name that was asked for goes first.
    const isAsked = (name: string): number => Number(name === request.goal);
    const names = NAMED_GOALS.toSorted((one, other) => isAsked(other) - isAsked(one));
    const goals = await this.goalsReached(answer.board, names);
    const goalName = names[goals.indexOf(answer.goal)];
    return { start, goal: Board.of(answer.goal), goalName, moves: "" };
  }

  /** The names of the whole goals that `board` can reach. */
  async goalsWithinReach(board: string): Promise<string[]> {
    const goals = await this.goalsReached(board, WHOLE_GOALS);
    return WHOLE_GOALS.filter((_, at) => goals[at]);
  }

  /** The size of a goal that is written as a board. */
  async sizeOf(goal: string): Promise<string> {
    const request = { scramble: "", goal, effort: 0 };
    const answer = await this.solver.solve(request, { signal: this.signal });
    if (answer.status !== "solved") throw new Refused(answer.message);
    return Board.of(answer.goal).size;
  }

  /** A random game, whose `difficulty` is from 0 for easy to 2 for hard, or 3 for any board. */
  async scramble(goal: string, size: string, difficulty: number): Promise<GameRecord> {
    const any = await this.anyBoard(goal, size);
    const cells = any.start.tiles.length;
    if (difficulty === 3) return any;
    if (any.goal.isSmall && any.goal.isWhole) {
      const distances = cells <= 6 ? [2, 4, 6] : cells <= 9 ? [8, 16, 24] : [12, 26, 40];
      return this.atDistance(any, distances[difficulty]!);
    }
    // Exact distances are slow to find on large boards, and the solver has none for a partial goal.
    // So take the board that has a share of a random board's solution still to go.
    const request = { board: String(any.start), goal, effort: QUICK_EFFORT };
    const answer = await this.solver.solve(request, { signal: this.signal });
    if (answer.status !== "solved" && answer.status !== "found") throw new Refused(answer.message);
    const toGo = Math.ceil(answer.length * [0.2, 0.45, 0.75][difficulty]!);
    return { ...any, start: any.start.after(answer.moves.slice(0, answer.length - toGo)) };
  }

  /** A game for the whole goal of `record`, from a random board that needs `distance` moves. */
  async atDistance(record: GameRecord, distance: number): Promise<GameRecord> {
    const start = await this.draw({ goal: String(record.goal), distance });
    return { ...record, start, moves: "" };
  }

  /** A game from a uniformly random board that can reach `goal`. */
  private async anyBoard(goal: string, size: string): Promise<GameRecord> {
    const board = await this.draw({ size });
    // Exchanging two tiles turns a board that cannot reach a goal into one that can.
    return this.read({ text: `${size}: ${String(board)}`, goal }).catch(() =>
      this.read({ text: `${size}: ${String(board.exchanged(1, 2))}`, goal }),
    );
  }

  private async draw(request: ScrambleRequest): Promise<Board> {
    const made = await this.solver.scramble(request, { signal: this.signal });
    if (made.status !== "scrambled") throw new Refused(made.message);
    return Board.of(made.boards[0]!);
  }

  /** For each of `names`, that goal as a board, or `undefined` if `board` cannot reach it. */
  private goalsReached(board: string, names: string[]): Promise<(string | undefined)[]> {
    return Promise.all(
      names.map(async (goal) => {
        const answer = await this.solver.read({ text: board, goal }, { signal: this.signal });
        return answer.status === "ok" ? answer.goal : undefined;
      }),
    );
  }
}
