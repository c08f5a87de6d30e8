/** Runs one asynchronous task at a time: starting a task aborts the previous one. */

import { notify } from "./dom.js";

export class LatestTask {
  private controller = new AbortController();

  /**
   * Aborts the previous task and starts `work`. If `work` fails unaborted, the page shows the
   * error.
   */
  start(work: (signal: AbortSignal) => Promise<void>): void {
    this.abort();
    const { signal } = (this.controller = new AbortController());
    work(signal).catch((error: unknown) => signal.aborted || notify(String(error)));
  }

  abort(): void {
    this.controller.abort();
  }
}
