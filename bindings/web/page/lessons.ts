/** The panel that shows a review, a comparison or a graph. */

import type { Solver } from "taquin";
import { byId } from "./dom.js";
import type { Game } from "./game.js";
import { Latest } from "./latest.js";
import { review } from "./review.js";
import { compare, trace } from "./searches.js";

/** A sentence, and what stands under it. */
export type Findings = [summary: string, ...details: Node[]];

export type Lesson = (game: Game, solver: Solver, signal: AbortSignal) => Promise<Findings>;

const LESSONS: [id: string, title: string, Lesson][] = [
  ["review", "Your moves", review],
  ["compare", "Heuristics compared", compare],
  ["trace", "The graph of an A* search", trace],
];

export function offerLessons(game: Game, solver: Solver): void {
  const [panel, dismiss, latest] = [byId("lesson"), byId("dismiss"), new Latest()];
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

  for (const [id, title, lesson] of LESSONS) {
    byId(id).onclick = () => {
      [opener, subject] = [byId(id), game.now];
      byId("outdated").hidden = true;
      byId("lesson-title").textContent = title;
      show("Cancel", "Searching…");
      byId("lesson-title").focus();
      latest.start(async (signal) => show("Close", ...(await lesson(game, solver, signal))));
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
