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
  return hasNodeThreads() ? inNode(script, listen) : inBrowser(script, listen);
}

/**
 * Whether Node's worker threads can be started, as in Node, Deno and Bun. The last two also have a
 * global `Worker`, but Deno's takes no classic script, and cannot let an idle process end.
 */
function hasNodeThreads(): boolean {
  const host = globalThis.process as { getBuiltinModule?: unknown; type?: string } | undefined;
  // Electron's pages and web workers may have Node's modules, but cannot start its threads.
  const isInElectronPage = host?.type === "renderer" || host?.type === "worker";
  return host?.getBuiltinModule !== undefined && !isInElectronPage;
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
