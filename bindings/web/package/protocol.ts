/** The types of the requests and answers in taquin's JSON protocol. */

/**
 * One cell of a board: a tile's number, or 0, `null` or `"x"` for the blank. In a goal, `"?"` is
 * any tile.
 */
export type Cell = number | string | null;

/** A board, as text such as `"1 2 3/4 0 5"`, as cells that are flat or in rows, or with its width. */
export type Board = string | Cells | readonly Cells[] | FlatBoard;

/** A board's width, and its cells row by row, with 0 for the blank and `NaN` for a goal's `?`. */
export interface FlatBoard {
  cells: ArrayLike<number>;
  width: number;
}

/** The cells of a whole board or of one row, as an array or a typed array. */
export type Cells = readonly Cell[] | ArrayBufferView;

/**
 * How moves are written. `U` means that the blank goes up in `"blank"`, and that a tile goes up in
 * `"tile"`. `"numbers"` lists the tiles that move.
 */
export type Notation = "blank" | "tile" | "numbers";

/** How moves are counted. Sliding several tiles of a line at once is one move only in `"multi"`. */
export type Metric = "single" | "multi";

/** The search algorithm that a request asks for: IDA*, which is the default, or A*. */
export type Algorithm = "ida" | "astar";

/** The estimate of the moves left that guides a search. The default is `"pdb"`: pattern tables. */
export type Heuristic = "pdb" | "linear-conflict" | "manhattan" | "misplaced" | "none";

/** Why a search stopped before it proved its answer. */
export type Reason = "effort" | "timeout" | "memory" | "length" | "cancelled";

/** The kind of error, in an answer whose status is `"error"`. */
export type ErrorCode =
  | "duplicate_tile"
  | "bad_tile"
  | "bad_cell"
  | "wrong_count"
  | "ragged_rows"
  | "unclosed"
  | "bad_size"
  | "no_board"
  | "ambiguous"
  | "bad_goal"
  | "goal_mismatch"
  | "bad_move"
  | "illegal_move"
  | "bad_request"
  | "bad_option"
  | "too_large"
  | "line_too_long"
  | "tables"
  | "internal";

/** The options shared by the requests of every method except `read`. */
export interface Conventions {
  /** Any JSON value that identifies the request. The answer repeats it. */
  id?: unknown;
  /**
   * The goal: `"last"` (the default: 1, 2, ..., then the blank), `"first"`, `"snail"`, or a board.
   * `"row"`, `"column"` and `"fringe"` are parts of `"last"`, and `?` leaves a board's cell open.
   */
  goal?: Board;
  /** For a board that is not given in rows: its width by height, as `"4x3"`, or a square's side. */
  size?: string | number;
  notation?: Notation;
  /** Whether repeated moves are written with counts, as in `R3U2` for `RRRUU`. */
  compact?: boolean;
  metric?: Metric;
  algorithm?: Algorithm;
  heuristic?: Heuristic;
  /** Settles for a short solution after a fixed amount of search, from 0 (least) to 9 (most). */
  effort?: number;
  /** The longest solution wanted. The search gives up once it proves that more moves are needed. */
  at_most?: number;
  /** The time allowed for the request, such as `"250ms"`. */
  timeout?: string;
}

/**
 * A request about one board, given either as `board` or as `scramble`: moves played from the goal.
 */
export type BoardRequest = Conventions &
  ({ board: Board; scramble?: never } | { scramble: string; board?: never });

export type SolveRequest = BoardRequest & {
  /** Whether to count the optimal solutions, and list the first `max_solutions` of them. */
  all?: boolean;
  max_solutions?: number;
};

export type StageKind = "row" | "fringe" | "auto";

export type CheckRequest = BoardRequest & {
  moves: string | readonly (string | number)[];
  /** Whether to also find the runs of `moves` that fewer moves could replace. */
  detours?: boolean;
  /** The stages to divide `moves` into. Above 4x4, `"auto"` is whichever kind they followed. */
  splits?: StageKind;
};

export interface ScrambleRequest extends Conventions {
  count?: number;
  /** The random seed. Repeating a request with the same seed gives the same boards. */
  seed?: number;
  /**
   * The length of each board's optimal solution, such as `30`, or a range: `"20-29"` or `[20, 29]`.
   * Without a distance, every solvable board is equally likely.
   */
  distance?: number | string | readonly [number, number];
  /** Whether to also return, for each board, moves that lead to it from the goal. */
  as_moves?: boolean;
}

/**
 * A request to read a board from pasted `text`. The other fields apply unless the text sets them.
 */
export interface ReadRequest {
  text: string;
  goal?: string;
  size?: string;
  notation?: Notation;
}

export type TraceRequest = BoardRequest & {
  /** How many steps of A* to draw at most, from 1 to 2000. The default is 200. */
  steps?: number;
};

/** The fields of every answer about one board. Boards are written as `"1 2 3/4 0 5"`. */
export interface AboutBoard {
  id?: unknown;
  board: string;
  goal: string;
}

/** The fields of every answer that took a search: the search's settings, node counts and time. */
export interface Searched extends AboutBoard {
  notation: Notation;
  metric: Metric;
  algorithm: Algorithm | "astar+ida" | "beam+ida" | "bfs";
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

/** An answer with a solution that is proven optimal. */
export interface Solved extends Searched {
  status: "solved";
  length: number;
  moves: string;
  count?: number;
  solutions?: string[];
}

/** The answer to `hint`: the proven distance from the goal, and every move that shortens it. */
export interface Hinted extends Searched {
  status: "solved";
  length: number;
  best: string[];
}

/** An answer whose solution is not proven optimal. No solution is shorter than `lower_bound`. */
export interface Found extends Searched {
  status: "found";
  length: number;
  moves: string;
  lower_bound: number;
  reason: Reason;
  message: string;
}

/**
 * A wasteful run of moves, `first` to `last` counted from 1, which the moves `better` could
 * replace.
 */
export interface Detour {
  first: number;
  last: number;
  moves: string;
  better: string;
  saved: number;
  loop?: [number, number];
}

/** One stage of a solve, such as `"row 1"`, which took `length` moves and ended at move `last`. */
export interface Stage {
  stage: string;
  last: number;
  length: number;
  /** The fewest moves that were found for the stage, which are `best_moves`. */
  best: number;
  best_moves: string;
  /** Whether `best` is proven optimal. */
  proven: boolean;
}

/** The answer to `check`. Values that are not proven are left out, and `reason` then says why. */
export interface Reviewed extends Searched {
  status: "finished" | "unfinished";
  length: number;
  optimal?: number;
  excess?: number;
  remaining?: number;
  /** The numbers, counted from 1, of the moves that led no nearer to the goal. */
  mistakes?: number[];
  /**
   * For each of `mistakes`, a move that leads nearer, or `null` if the board was already solved.
   */
  better?: (string | null)[];
  lower_bound?: number;
  upper_bound?: number;
  /** The solution whose length is `upper_bound`. */
  shortest?: string;
  detours?: Detour[];
  splits?: Stage[];
  single_length?: number;
  multi_length?: number;
  reason?: Reason;
  message?: string;
}

/** The answer to `estimate`: the value of a heuristic, which no solution is shorter than. */
export interface Estimated extends AboutBoard {
  status: "estimated";
  estimate: number;
  heuristic: Heuristic;
  metric: Metric;
}

export interface Scrambled {
  status: "scrambled";
  id?: unknown;
  goal: string;
  boards: string[];
  seed: number;
  /** Whether every board was drawn uniformly. Boards very far from the goal are not. */
  uniform: boolean;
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
  /** One answer for each search: A* with every heuristic, and then IDA* with every heuristic. */
  rows: (Solved | (Limit & Searched))[];
  /** If the board does not tell the heuristics apart, words that say why. */
  tie?: string;
  svg: string;
}

export interface Traced {
  status: "ok";
  steps: number;
  /** The length of the solution that A* found. Absent if the steps ran out before the goal. */
  length?: number;
  svg: string;
}

export interface Unsolvable extends AboutBoard {
  status: "unsolvable";
  message: string;
}

/**
 * The answer when a search hit a limit. For `scramble`, the answer holds the boards made so far.
 */
export interface Limit extends Partial<Searched>, Partial<Omit<Scrambled, "status">> {
  status: "limit";
  reason: Reason;
  lower_bound?: number;
  message: string;
}

/** The answer to a request that is invalid, or that this package does not support. */
export interface Mistake {
  status: "error";
  id?: unknown;
  /** The kind of error, for programs to test. `message` explains the error to people. */
  code: ErrorCode;
  message: string;
}

/** An answer with no result: the board is unsolvable, a limit was hit, or the request was bad. */
export type Refusal = Unsolvable | Limit | Mistake;

/** How far a long search has got. */
export interface Progress {
  /** How many moves the board is so far proven to need, or `null` if no bound is known yet. */
  lower_bound: number | null;
  /** The length of the shortest solution found so far, or `null` if none has been found. */
  length: number | null;
  generated: number;
}
