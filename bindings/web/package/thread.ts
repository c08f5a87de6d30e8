/** A worker, in a browser or in Node. Its script is a string, so no bundler has to find a file. */

import type { Order, Report } from "./messages.js";

export interface Thread {
  post(order: Order): void;
  /** In Node, only a busy worker keeps the process alive. */
  setBusy(isBusy: boolean): void;
  stop(): void;
}

type Listener = (report: Report) => void;

export function startThread(script: string, listen: Listener): Thread {
  return typeof Worker === "undefined" ? inNode(script, listen) : inBrowser(script, listen);
}

function inNode(script: string, listen: Listener): Thread {
  const threads = globalThis.process.getBuiltinModule("node:worker_threads");
  const worker = new threads.Worker(script, { eval: true, execArgv: [] });
  worker.on("message", listen);
  worker.on("error", ({ message }) => listen({ kind: "failed", message }));
  return {
    post: (order) => worker.postMessage(order),
    setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
    stop: () => void worker.terminate(),
  };
}

function inBrowser(script: string, listen: Listener): Thread {
  const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(address, { name: "taquin" });
  worker.onmessage = ({ data }: MessageEvent<Report>) => listen(data);
  worker.onerror = ({ message }) =>
    listen({ kind: "failed", message: message || "the page does not allow its worker" });
  return {
    post: (order) => worker.postMessage(order),
    setBusy: () => {},
    stop: () => {
      worker.terminate();
      URL.revokeObjectURL(address);
    },
  };
}
