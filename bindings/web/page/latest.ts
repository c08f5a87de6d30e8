/** Work of which only the latest matters. */

import { notify } from "./dom.js";

export class Latest {
  private controller = new AbortController();

  /** Aborts the work before this. A failure that is no abort is shown on the page. */
  start(work: (signal: AbortSignal) => Promise<void>): void {
    this.abort();
    const { signal } = (this.controller = new AbortController());
    work(signal).catch((error: unknown) => signal.aborted || notify(String(error)));
  }

  abort(): void {
    this.controller.abort();
  }
}
