/** What a solver and its worker say to each other. Requests and answers cross as JSON. */

export type Order =
  | { kind: "start"; memory: number }
  | { kind: "ask"; id: number; method: string; request: string }
  | { kind: "abort"; id: number };

export type Report =
  | { kind: "started" }
  | { kind: "failed"; message: string }
  | { kind: "answer" | "progress"; id: number; json: string };
