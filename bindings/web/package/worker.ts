/** The worker: it gives a few questions turns, and reads its messages in between. */

import instantiate, { Engine, type Question } from "../generated/taquin_web.js";
import gzipped from "../generated/taquin.wasm.gz";
import type { Order, Report } from "./messages.js";

/** A long search does not hold up the next few questions. More than these wait in order. */
const MOST_AT_ONCE = 4;
const TURN_MS = 4;
const PROGRESS_MS = 200;

const node = globalThis.process?.getBuiltinModule?.("node:worker_threads");
const port = (node?.parentPort ?? self) as unknown as MessagePort;
const report = (message: Report): void => port.postMessage(message);

const waiting = new Map<number, Order & { kind: "ask" }>();
const running = new Map<number, { question: Question; reportAt: number }>();
let engine: Engine;
let isWorking = false;

port.onmessage = ({ data: order }: MessageEvent<Order>) => {
  obey(order).catch((error: Error) => report({ kind: "failed", message: error.message }));
};

async function obey(order: Order): Promise<void> {
  if (order.kind === "start") {
    await instantiate({ module_or_path: await unzipped() });
    engine = new Engine(order.memory);
    report({ kind: "started" });
  } else if (order.kind === "abort") {
    forget(order.id);
  } else {
    waiting.set(order.id, order);
    if (isWorking) return;
    for (isWorking = true; waiting.size + running.size > 0; await readMessages()) takeTurns();
    isWorking = false;
  }
}

async function unzipped(): Promise<BufferSource> {
  if (node) return process.getBuiltinModule("node:zlib").gunzipSync(gzipped);
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

function takeTurns(): void {
  for (const { id, method, request } of waiting.values()) {
    if (running.size === MOST_AT_ONCE) break;
    waiting.delete(id);
    const question = engine.ask(method, request);
    running.set(id, { question, reportAt: performance.now() + PROGRESS_MS });
  }
  for (const [id, task] of running) {
    const json = task.question.advance(TURN_MS);
    if (json !== undefined) {
      report({ kind: "answer", id, json });
      forget(id);
    } else if (performance.now() >= task.reportAt) {
      report({ kind: "progress", id, json: task.question.progress() });
      task.reportAt = performance.now() + PROGRESS_MS;
    }
  }
}

function forget(id: number): void {
  running.get(id)?.question.free();
  running.delete(id);
  waiting.delete(id);
}

/** Returns to the event loop once. A timer would be slowed to 4 ms, or more in a hidden tab. */
function readMessages(): Promise<unknown> {
  return new Promise((resume) => {
    if (node) return void setImmediate(resume);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resume(port1.close());
    port2.postMessage(null);
  });
}
