/** taquin: optimal solutions to the 15-puzzle, and short ones at any size, on a worker thread. */

import { textOf } from "./cells.js";
import type { FromWorker } from "./messages.js";
import type * as Protocol from "./protocol.js";
import { startThread } from "./thread.js";

export { type BoardCells, cellsOf, play, textOf } from "./cells.js";
export type * from "./protocol.js";

export interface SolverOptions {
  /** The most memory that the solver's worker may use, in bytes. The default is 80 MiB. */
  memory?: number;
}

export interface CallOptions {
  /** Aborting this signal stops the search, and rejects the call with the signal's reason. */
  signal?: AbortSignal;
  /** Called with the search's progress about five times a second during a long search. */
  onProgress?: (progress: Protocol.Progress) => void;
}

/**
 * A method of `Solver`. A bad request does not reject the promise, but resolves it to a `Refusal`.
 * The promise rejects if the call is aborted or the solver is closed.
 */
export type Method<Request, Result> = (
  request: Request,
  options?: CallOptions,
) => Promise<Result | Protocol.Refusal>;

export interface Solver {
  /**
   * Solves a board: optimally up to 16 cells, and with a short solution if larger or given
   * `effort`.
   */
  solve: Method<Protocol.SolveRequest, Protocol.Solved | Protocol.Found>;
  /**
   * Finds a board's distance from the goal, and every move that shortens it. If the distance is not
   * proven, the answer is the best solution found, as from `solve`.
   */
  hint: Method<Protocol.BoardRequest, Protocol.Hinted | Protocol.Found>;
  /** Checks whether `moves` solve a board, and which of them led no nearer to the goal. */
  check: Method<Protocol.CheckRequest, Protocol.Reviewed>;
  /** Gives a heuristic's value for a board, with no search. No solution is shorter. */
  estimate: Method<Protocol.BoardRequest, Protocol.Estimated>;
  /** Makes random solvable boards. */
  scramble: Method<Protocol.ScrambleRequest | void, Protocol.Scrambled>;
  /** Reads the board and the goal from pasted text, without searching. */
  read: Method<Protocol.ReadRequest, Protocol.Read>;
  /**
   * Solves a board by A* and by IDA* with each heuristic, and returns each search's node counts and
   * a chart of them. `timeout` applies to each search separately.
   */
  compare: Method<Protocol.BoardRequest, Protocol.Compared>;
  /** Draws the first steps of an A* search as a graph. `compact` leaves the boards out of it. */
  trace: Method<Protocol.TraceRequest, Protocol.Traced>;
  /** Ends the solver's worker and frees its memory. Unfinished calls reject. */
  close(): void;
}

interface Call extends CallOptions {
  resolve: (answer: never) => void;
  reject: (reason: unknown) => void;
  abort: () => void;
}

/**
 * Starts a solver in a worker, and waits until its tables are built. Make one solver and keep it.
 */
export async function createSolver({ memory = 80 << 20 }: SolverOptions = {}): Promise<Solver> {
  if (!(memory > 0)) throw new TypeError("memory is a number of bytes");
  const calls = new Map<number, Call>();
  let lastId = 0;
  let closeReason: Error | undefined;
  const thread = startThread((await import("./script.js")).script, listen);

  function listen(report: FromWorker): void {
    if (report.kind === "started") removeCall(0)?.resolve(undefined as never);
    else if (report.kind === "failed") end(new Error(`the solver failed: ${report.message}`));
    else if (report.kind === "answer")
      removeCall(report.id)?.resolve(JSON.parse(report.json) as never);
    else calls.get(report.id)?.onProgress?.(JSON.parse(report.json) as Protocol.Progress);
  }

  function awaitReply(id: number, options: CallOptions): Promise<never> {
    return new Promise((resolve, reject) => {
      const abort = (): void => {
        thread.post({ kind: "abort", id });
        removeCall(id)?.reject(options.signal?.reason);
      };
      options.signal?.addEventListener("abort", abort);
      calls.set(id, { ...options, resolve, reject, abort });
      thread.setBusy(true);
    });
  }

  function removeCall(id: number): Call | undefined {
    const call = calls.get(id);
    call?.signal?.removeEventListener("abort", call.abort);
    calls.delete(id);
    thread.setBusy(calls.size > 0);
    return call;
  }

  function end(reason: Error): void {
    closeReason ??= reason;
    for (const id of calls.keys()) removeCall(id)?.reject(closeReason);
    thread.stop();
  }

  function method(name: string, fields = {}): Method<object | void, never> {
    return async (request, options = {}) => {
      options.signal?.throwIfAborted();
      if (closeReason) throw closeReason;
      const id = ++lastId;
      thread.post({ kind: "ask", id, method: name, request: requestJson(request, fields) });
      return awaitReply(id, options);
    };
  }

  thread.post({ kind: "start", memory });
  await awaitReply(0, {});
  return {
    solve: method("solve", { op: "solve" }),
    hint: method("hint", { op: "hint" }),
    check: method("check", { op: "check" }),
    estimate: method("estimate", { op: "estimate" }),
    scramble: method("scramble", { op: "scramble" }),
    read: method("read"),
    compare: method("compare"),
    trace: method("trace"),
    close: () => end(new Error("the solver is closed")),
  };
}

/** Writes a request as JSON, with `fields` added. A bare board is short for `{ board }`. */
function requestJson(request: unknown, fields: object): string {
  const isBoard = typeof request === "string" || Symbol.iterator in Object(request);
  const whole = { ...(isBoard ? { board: request } : (request as object)), ...fields };
  return JSON.stringify(whole, function (this: Record<string, unknown>, key, value: unknown) {
    // Look at the original value: in `value`, `toJSON` has already made a Buffer a plain object.
    const original = this[key];
    if (ArrayBuffer.isView(original)) return Array.from(original as Uint8Array);
    if ((key === "board" || key === "goal") && isFlatBoard(value)) return textOf(value);
    if (typeof value === "bigint")
      return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    // Send NaN and Infinity as text. JSON would make them `null`, which means "use the default".
    return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
  });
}

function isFlatBoard(value: unknown): value is Protocol.FlatBoard {
  return "cells" in Object(value) && "width" in Object(value);
}
