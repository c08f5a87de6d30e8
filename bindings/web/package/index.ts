/** taquin: optimal solutions to the 15-puzzle, and short ones at any size, in a worker. */

import type { Report } from "./messages.js";
import type * as Protocol from "./protocol.js";
import { startThread } from "./thread.js";

export type * from "./protocol.js";

export interface SolverOptions {
  /** The ceiling on the worker's memory, in bytes. The default is 80 MiB. */
  memory?: number;
}

export interface CallOptions {
  /** Aborting stops the search, and rejects the call with the signal's reason. */
  signal?: AbortSignal;
  /** Called about five times a second during a long search. */
  onProgress?: (progress: Protocol.Progress) => void;
}

/** A bad request is answered with a refusal. A call rejects if it is aborted, or the solver closed. */
export type Method<Request, Result> = (
  request: Request,
  options?: CallOptions,
) => Promise<Result | Protocol.Refusal>;

export interface Solver {
  /** An optimal solution up to 16 cells. Above that, or with an `effort`, a short one. */
  solve: Method<Protocol.SolveRequest, Protocol.Solved | Protocol.Found>;
  /** The distance, and every move that shortens it. Without a proof, it answers as `solve` does. */
  hint: Method<Protocol.BoardRequest, Protocol.Hinted | Protocol.Found>;
  /** Whether some moves solve a board, and where they fall short of the optimum. */
  check: Method<Protocol.CheckRequest, Protocol.Reviewed>;
  /** Random solvable boards. */
  scramble: Method<Protocol.ScrambleRequest | void, Protocol.Scrambled>;
  /** The board and the goal in some pasted text. */
  read: Method<Protocol.ReadRequest, Protocol.Read>;
  /** The work of A* and IDA* with each heuristic, and its chart. `timeout` is for each row. */
  compare: Method<Protocol.BoardRequest, Protocol.Compared>;
  /** The graph of A*'s first steps. With `compact`, it is drawn without its boards. */
  trace: Method<Protocol.TraceRequest, Protocol.Traced>;
  /** Ends the worker and frees its memory. Calls that are unfinished reject. */
  close(): void;
}

interface Call extends CallOptions {
  resolve: (answer: never) => void;
  reject: (reason: unknown) => void;
  abort: () => void;
}

/** Starts a worker, and waits until it has built its tables. Make one solver and keep it. */
export async function createSolver({ memory = 80 << 20 }: SolverOptions = {}): Promise<Solver> {
  if (!(memory > 0)) throw new TypeError("memory is a number of bytes");
  const calls = new Map<number, Call>();
  let lastId = 0;
  let ending: Error | undefined;
  const thread = startThread((await import("./script.js")).script, listen);

  function listen(report: Report): void {
    if (report.kind === "started") take(0)?.resolve(undefined as never);
    else if (report.kind === "failed") end(new Error(`the solver failed: ${report.message}`));
    else if (report.kind === "answer") take(report.id)?.resolve(JSON.parse(report.json) as never);
    else calls.get(report.id)?.onProgress?.(JSON.parse(report.json) as Protocol.Progress);
  }

  function expect(id: number, options: CallOptions): Promise<never> {
    return new Promise((resolve, reject) => {
      const abort = (): void => {
        thread.post({ kind: "abort", id });
        take(id)?.reject(options.signal?.reason);
      };
      options.signal?.addEventListener("abort", abort);
      calls.set(id, { ...options, resolve, reject, abort });
      thread.setBusy(true);
    });
  }

  function take(id: number): Call | undefined {
    const call = calls.get(id);
    call?.signal?.removeEventListener("abort", call.abort);
    calls.delete(id);
    thread.setBusy(calls.size > 0);
    return call;
  }

  function end(reason: Error): void {
    ending ??= reason;
    for (const id of calls.keys()) take(id)?.reject(ending);
    thread.stop();
  }

  function method(name: string, fields = {}): Method<object | void, never> {
    return async (request, options = {}) => {
      options.signal?.throwIfAborted();
      if (ending) throw ending;
      const id = ++lastId;
      thread.post({ kind: "ask", id, method: name, request: written(request, fields) });
      return expect(id, options);
    };
  }

  thread.post({ kind: "start", memory });
  await expect(0, {});
  return {
    solve: method("solve", { op: "solve" }),
    hint: method("hint", { op: "hint" }),
    check: method("check", { op: "check" }),
    scramble: method("scramble", { op: "scramble" }),
    read: method("read"),
    compare: method("compare"),
    trace: method("trace"),
    close: () => end(new Error("the solver is closed")),
  };
}

/** As on the socket, a board alone is a request. */
function written(request: unknown, fields: object): string {
  const isBoard = typeof request === "string" || Symbol.iterator in Object(request);
  const whole = { ...(isBoard ? { board: request } : (request as object)), ...fields };
  return JSON.stringify(whole, function (this: Record<string, unknown>, key, value: unknown) {
    // `value` has been through any `toJSON`, which turns a Buffer into a plain object.
    const original = this[key];
    if (ArrayBuffer.isView(original)) return Array.from(original as Uint8Array);
    if (typeof value === "bigint")
      return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    // JSON would make these `null`, which leaves an option out.
    return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
  });
}
