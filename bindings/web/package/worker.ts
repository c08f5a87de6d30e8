/**
 * The worker's script. It runs requests in short time slices, and reads messages between slices.
 */

import instantiate, { Engine, type Question } from "../generated/taquin_web.js";
import gzipped from "../generated/taquin.wasm.gz";
import type { ToWorker, FromWorker } from "./messages.js";

/** How many requests run at once, so that one long search does not block others. The rest queue. */
const MAX_RUNNING = 4;
const TIME_SLICE_MS = 4;
const PROGRESS_MS = 200;

const node = globalThis.process?.getBuiltinModule?.("node:worker_threads");
const port = (node?.parentPort ?? self) as unknown as MessagePort;
const report = (message: FromWorker): void => port.postMessage(message);

const waiting = new Map<number, ToWorker & { kind: "ask" }>();
const running = new Map<number, { question: Question; reportAt: number }>();
let engine: Engine;
let isWorking = false;

port.onmessage = ({ data: message }: MessageEvent<ToWorker>) => {
  handle(message).catch((error: Error) => report({ kind: "failed", message: error.message }));
};

async function handle(message: ToWorker): Promise<void> {
  if (message.kind === "start") {
    await instantiate({ module_or_path: await unzipped() });
    engine = new Engine(message.memory);
    report({ kind: "started" });
  } else if (message.kind === "abort") {
    forget(message.id);
  } else {
    waiting.set(message.id, message);
    if (isWorking) return;
    for (isWorking = true; waiting.size + running.size > 0; await readMessages()) runTimeSlices();
    isWorking = false;
  }
}

async function unzipped(): Promise<BufferSource> {
  if (node) return process.getBuiltinModule("node:zlib").gunzipSync(gzipped);
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

function runTimeSlices(): void {
  for (const { id, method, request } of waiting.values()) {
    if (running.size === MAX_RUNNING) break;
    waiting.delete(id);
    const question = engine.ask(method, request);
    running.set(id, { question, reportAt: performance.now() + PROGRESS_MS });
  }
  for (const [id, task] of running) {
    const json = task.question.advance(TIME_SLICE_MS);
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

/**
 * Yields to the event loop once, so that waiting messages are delivered. `setTimeout` is avoided
 * because browsers delay it by 4 ms, or more in a hidden tab.
 */
function readMessages(): Promise<unknown> {
  return new Promise((resume) => {
    if (node) return void setImmediate(resume);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resume(port1.close());
    port2.postMessage(null);
  });
}
