/**
 * The analysis dialog: a review of the player's moves, a comparison of heuristics, or an A* graph.
 */

import type { Solver } from "taquin";
import { byId } from "./dom.js";
import type { Game } from "./game.js";
import { LatestTask } from "./latest.js";
import { review } from "./review.js";
import { compare, trace } from "./searches.js";

/** The content of the analysis dialog: a summary sentence, then the elements shown below it. */
export type Findings = [summary: string, ...details: Node[]];

export type Analysis = (game: Game, solver: Solver, signal: AbortSignal) => Promise<Findings>;

const ANALYSES: [id: string, title: string, Analysis][] = [
  ["review", "Your moves", review],
  ["compare", "Heuristics compared", compare],
  ["trace", "The graph of an A* search", trace],
];

export function initAnalysisDialog(game: Game, solver: Solver): void {
  const [dialog, dismiss] = [byId<HTMLDialogElement>("analysis"), byId("dismiss")];
  const latest = new LatestTask();

  function show(button: string, ...[summary, ...details]: Findings): void {
    for (const image of dialog.querySelectorAll("img")) URL.revokeObjectURL(image.src);
    dismiss.textContent = button;
    byId("summary").textContent = summary;
    byId("findings").replaceChildren(...details);
  }

  function run(analysis: Analysis): void {
    show("Cancel", "Searching…");
    latest.start(async (signal) => show("Close", ...(await analysis(game, solver, signal))));
  }

  function close(): void {
    latest.abort();
    dialog.close();
  }

  for (const [id, title, analysis] of ANALYSES) {
    byId(id).onclick = () => {
      byId("analysis-title").textContent = title;
      byId("graph-options").hidden = analysis !== trace;
      run(analysis);
      dialog.showModal();
    };
  }
  byId("graph-options").onchange = () => run(trace);
  dismiss.onclick = dialog.oncancel = close;
  game.watch((isNew) => isNew && close());
}
