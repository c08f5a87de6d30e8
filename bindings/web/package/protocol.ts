/** Requests and answers. They are the objects of taquin's JSON protocol. */

/** A tile's number. The blank is 0, `null` or `"x"`, and in a goal `"?"` is any tile. */
export type Cell = number | string | null;

/** Text in any usual form, such as `"1 2 3/4 0 5"`, or cells, flat or in rows. */
export type Board = string | Cells | readonly Cells[];

/** An array or a typed array. */
export type Cells = readonly Cell[] | ArrayBufferView;

/** What `U` means: the blank goes up, or a tile does. `numbers` names the tiles that move. */
export type Notation = "blank" | "tile" | "numbers";

/** Whether sliding several tiles of a line is one move. */
export type Metric = "single" | "multi";

export type Heuristic = "pdb" | "linear-conflict" | "manhattan" | "misplaced" | "none";

/** What ended a search before its proof. */
export type Reason = "effort" | "timeout" | "memory" | "length" | "cancelled";

/** What any request may say. */
export interface Conventions {
  /** Any JSON value, which the answer echoes. */
  id?: unknown;
  /** `"last"`, which is the default, `"first"`, `"snail"`, or a board. */
  goal?: Board;
  /** Width by height, such as `"4x3"`, for a board that does not show its shape. */
  size?: string;
  notation?: Notation;
  /** Whether letters are written with counts, as in `R3U2`. */
  compact?: boolean;
  metric?: Metric;
  algorithm?: "ida" | "astar";
  heuristic?: Heuristic;
  /** Settles for a short solution after a fixed amount of work, from 0 to 9. */
  effort?: number;
  /** Gives up once more moves than this are proven necessary. */
  at_most?: number;
  /** Such as `"250ms"`. */
  timeout?: string;
}

/** A board, or the goal after the moves of a `scramble`. */
export type BoardRequest = Conventions &
  ({ board: Board; scramble?: never } | { scramble: string; board?: never });

export type SolveRequest = BoardRequest & {
  /** Counts the optimal solutions, and lists the first `max_solutions`. */
  all?: boolean;
  max_solutions?: number;
};

export type CheckRequest = BoardRequest & {
  moves: string | readonly (string | number)[];
  /** Also finds the stretches that fewer moves could replace. */
  detours?: boolean;
};

export interface ScrambleRequest extends Conventions {
  count?: number;
  /** The same seed gives the same boards. */
  seed?: number;
  /** The optimal length: `30`, `"20-29"` or `[20, 29]`. Without it, boards are uniform. */
  distance?: number | string | readonly [number, number];
  /** Also gives moves that set each board up. */
  as_moves?: boolean;
}

/** Text as a person pasted it, and what holds where it does not say. */
export interface ReadRequest {
  text: string;
  goal?: string;
  size?: string;
  notation?: Notation;
}

export type TraceRequest = BoardRequest & {
  /** From 1 to 2000. The default is 200. */
  steps?: number;
};

/** An answer about a board. Boards are written as `"1 2 3/4 0 5"`. */
export interface AboutBoard {
  id?: unknown;
  board: string;
  goal: string;
}

/** An answer that took a search. */
export interface Searched extends AboutBoard {
  notation: Notation;
  metric: Metric;
  algorithm: "ida" | "astar" | "astar+ida" | "beam+ida" | "bfs";
  heuristic: Heuristic;
  generated: number;
  expanded: number;
  seconds: number;
  estimate?: number;
  branching_factor?: number;
  peak_open?: number;
  peak_closed?: number;
  memory?: number;
}

/** A solution that is proven optimal. */
export interface Solved extends Searched {
  status: "solved";
  length: number;
  moves: string;
  count?: number;
  solutions?: string[];
}

/** The proven distance from the goal, and every move that shortens it. */
export interface Hinted extends Searched {
  status: "solved";
  length: number;
  best: string[];
}

/** A solution with no proof. None is shorter than `lower_bound`. */
export interface Found extends Searched {
  status: "found";
  length: number;
  moves: string;
  lower_bound: number;
  reason: Reason;
  message: string;
}

/** Moves `first` to `last`, counted from 1, could have been `better`. */
export interface Detour {
  first: number;
  last: number;
  better: string;
  saved: number;
  loop?: [number, number];
}

/** A review of some moves. What is not proven is left out, with a `reason`. */
export interface Reviewed extends Searched {
  status: "finished" | "unfinished";
  length: number;
  optimal?: number;
  excess?: number;
  remaining?: number;
  /** The moves that led no nearer to the goal, counted from 1, and a `better` one for each. */
  mistakes?: number[];
  better?: (string | null)[];
  lower_bound?: number;
  upper_bound?: number;
  detours?: Detour[];
  single_length?: number;
  multi_length?: number;
  reason?: Reason;
  message?: string;
}

export interface Scrambled {
  status: "scrambled";
  id?: unknown;
  goal: string;
  boards: string[];
  seed: number;
  scrambles?: string[];
  notation?: Notation;
  length?: number;
  lengths?: number[];
}

export interface Read extends AboutBoard {
  status: "ok";
}

export interface Compared {
  status: "ok";
  /** A* and then IDA*, each with every heuristic. */
  rows: (Solved | (Limit & Searched))[];
  svg: string;
}

export interface Traced {
  status: "ok";
  steps: number;
  /** That of the solution, unless the steps ran out first. */
  length?: number;
  svg: string;
}

export interface Unsolvable extends AboutBoard {
  status: "unsolvable";
  message: string;
}

/** A search that was stopped. For `scramble`, it has the boards so far. */
export interface Limit extends Partial<Searched>, Partial<Omit<Scrambled, "status">> {
  status: "limit";
  reason: Reason;
  lower_bound?: number;
  message: string;
}

/** A request that was wrong, or that this package cannot take. */
export interface Mistake {
  status: "error";
  id?: unknown;
  /** Such as `duplicate_tile`. */
  code: string;
  message: string;
}

/** Why there is no result. */
export type Refusal = Unsolvable | Limit | Mistake;

/** How far a long search has got. */
export interface Progress {
  /** No solution is shorter than this. */
  lower_bound: number | null;
  /** That of the shortest solution so far. */
  length: number | null;
  generated: number;
}
