/** The worker's script, with the WebAssembly inside it. The build fills it in. */

declare const WORKER_SCRIPT: string;

export const script: string = WORKER_SCRIPT;
