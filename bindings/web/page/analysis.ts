/**
 * The analysis panel: a review of the player's moves, a comparison of heuristics, or an A* graph.
 */

import type { Solver } from "taquin";
import { byId } from "./dom.js";
import type { Game } from "./game.js";
import { LatestTask } from "./latest.js";
import { review } from "./review.js";
import { compare, trace } from "./searches.js";

/** The content of the analysis panel: a summary sentence, then the elements shown below it. */
export type Findings = [summary: string, ...details: Node[]];

export type Analysis = (game: Game, solver: Solver, signal: AbortSignal) => Promise<Findings>;

const ANALYSES: [id: string, title: string, Analysis][] = [
  ["review", "Your moves", review],
  ["compare", "Heuristics compared", compare],
  ["trace", "The graph of an A* search", trace],
];

export function initAnalysisPanel(game: Game, solver: Solver): void {
  const [panel, dismiss, latest] = [byId("analysis"), byId("dismiss"), new LatestTask()];
  let opener: HTMLElement | undefined;
  let subject = game.now;

  function show(button: string, ...[summary, ...details]: Findings): void {
    for (const image of panel.querySelectorAll("img")) URL.revokeObjectURL(image.src);
    dismiss.textContent = button;
    byId("summary").textContent = summary;
    byId("findings").replaceChildren(...details);
    panel.hidden = false;
    panel.scrollIntoView({ block: "nearest" });
  }

  function close(): void {
    latest.abort();
    panel.hidden = true;
  }

  for (const [id, title, analysis] of ANALYSES) {
    byId(id).onclick = () => {
      [opener, subject] = [byId(id), game.now];
      byId("outdated").hidden = true;
      byId("analysis-title").textContent = title;
      show("Cancel", "Searching…");
      byId("analysis-title").focus();
      latest.start(async (signal) => show("Close", ...(await analysis(game, solver, signal))));
    };
  }
  dismiss.onclick = () => {
    close();
    opener?.focus();
  };
  game.watch((isNew) => {
    if (isNew) close();
    byId("outdated").hidden = subject === game.now;
  });
}
