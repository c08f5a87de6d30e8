/** The worker's bundled source, WebAssembly included. `tools/build.js` defines `WORKER_SCRIPT`. */

declare const WORKER_SCRIPT: string;

export const script: string = WORKER_SCRIPT;
