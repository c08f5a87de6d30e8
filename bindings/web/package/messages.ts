/** The messages between a `Solver` and its worker. They carry requests and answers as JSON text. */

export type ToWorker =
  | { kind: "start"; memory: number }
  | { kind: "ask"; id: number; method: string; request: string }
  | { kind: "abort"; id: number };

export type FromWorker =
  | { kind: "started" }
  | { kind: "failed"; message: string }
  | { kind: "answer" | "progress"; id: number; json: string };
