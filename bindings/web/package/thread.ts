/**
 * Starts a worker in a browser or in Node. Its script is a string, so bundlers need find no file.
 */

import type { ToWorker, FromWorker } from "./messages.js";

export interface Thread {
  post(message: ToWorker): void;
  /**
   * Says whether the worker has calls to answer. In Node, only a busy worker keeps the process
   * alive.
   */
  setBusy(isBusy: boolean): void;
  stop(): void;
}

type Listener = (report: FromWorker) => void;

export function startThread(script: string, listen: Listener): Thread {
  return hasNodeThreads() ? inNode(script, listen) : inBrowser(script, listen);
}

/**
 * Whether Node's worker threads can be started, as in Node, Deno and Bun. Deno and Bun also have
 * the web's `Worker`, but Deno's runs only modules, and keeps an idle process from ending.
 */
function hasNodeThreads(): boolean {
  const host = globalThis.process as { getBuiltinModule?: unknown; type?: string } | undefined;
  // Electron's pages and web workers may have Node's modules, but cannot start Node's threads.
  const isInElectronPage = host?.type === "renderer" || host?.type === "worker";
  return host?.getBuiltinModule !== undefined && !isInElectronPage;
}

function inNode(script: string, listen: Listener): Thread {
  const threads = globalThis.process.getBuiltinModule("node:worker_threads");
  const worker = new threads.Worker(script, { eval: true, execArgv: [] });
  worker.on("message", listen);
  worker.on("error", ({ message }) => listen({ kind: "failed", message }));
  return {
    post: (message) => worker.postMessage(message),
    setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
    stop: () => void worker.terminate(),
  };
}

function inBrowser(script: string, listen: Listener): Thread {
  const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(address, { name: "taquin" });
  worker.onmessage = ({ data }: MessageEvent<FromWorker>) => listen(data);
  worker.onerror = ({ message }) =>
    listen({ kind: "failed", message: message || "the page does not allow its worker" });
  return {
    post: (message) => worker.postMessage(message),
    setBusy: () => {},
    stop: () => {
      worker.terminate();
      URL.revokeObjectURL(address);
    },
  };
}
