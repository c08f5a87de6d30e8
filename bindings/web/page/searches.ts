/** Shows the pictures that `taquin compare` and `taquin trace` draw, for the current position. */

import type { Compared, Heuristic } from "taquin";
import type { Analysis } from "./analysis.js";
import { Dealer } from "./dealer.js";
import { button, byId, make, table, valueOf } from "./dom.js";
import type { Game } from "./game.js";
import { counted, sentence } from "./words.js";

/** A distance from the goal at which the heuristics differ, and every search is still quick. */
const HARDER_DISTANCE = 16;
const NEEDS_WHOLE_GOAL = "This needs a goal that places every tile, such as Blank last.";

export const compare: Analysis = async (game, solver, signal) => {
  if (!game.goal.isWhole) return [NEEDS_WHOLE_GOAL];
  const answer = await solver.compare({ ...game.request(), timeout: "500ms" }, { signal });
  if (answer.status !== "ok") return [sentence(answer.message)];
  const key =
    "Expanded counts the boards whose moves a search tried, and Generated the boards that those " +
    "moves led to. Each search had half a second.";
  return [
    "A heuristic estimates the moves left, and never too many. The nearer its estimate, the fewer " +
      "boards a search has to look at.",
    ...(answer.tie ? explainTie(answer.tie, game, new Dealer(solver, signal)) : []),
    counts(answer),
    make("p", { class: "help" }, key),
    ...picture(answer.svg, fileName("compare", game), "A chart of the table above"),
  ];
};

export const trace: Analysis = async (game, solver, signal) => {
  if (!game.goal.isWhole) return [NEEDS_WHOLE_GOAL];
  const heuristic = valueOf("heuristic") as Heuristic;
  const request = { ...game.request(), heuristic, steps: Number(valueOf("steps")) };
  const answer = await solver.trace(request, { signal });
  if (answer.status !== "ok") return [sentence(answer.message)];
  const steps = counted(answer.steps, "step");
  const outcome =
    answer.length === undefined
      ? `Its first ${steps} do not reach the goal. More steps, a better heuristic or an easier board may.`
      : `It found a solution of ${counted(answer.length)} in ${steps}.`;
  const name = fileName(`trace-${heuristic}-${answer.steps}-steps`, game);
  return [
    `At each step, A* takes the open board with the least f = g + h: the moves made, plus the estimate. ${outcome}`,
    ...picture(answer.svg, name, `The graph of the boards that A* saw. ${outcome}`),
  ];
};

/** Says `why` the heuristics tie, and offers a board on which they do not. A 2x2 has none. */
function explainTie(why: string, game: Game, dealer: Dealer): Node[] {
  const offer = button("Compare them on a harder board", async () => {
    game.begin(await dealer.atDistance(game.record, HARDER_DISTANCE));
    byId("compare").click();
  });
  offer.hidden = game.goal.tiles.length === 4;
  return [make("p", {}, sentence(`on this board ${why}`)), offer];
}

function counts({ rows }: Compared): HTMLElement {
  const lines = rows.map((row) => [
    `${row.algorithm === "ida" ? "IDA*" : "A*"}, ${row.heuristic}`,
    row.status === "solved" ? row.length : `out of ${row.reason === "memory" ? "memory" : "time"}`,
    row.estimate,
    row.expanded,
    row.generated,
  ]);
  return table(["Search", "Moves", "Estimate", "Expanded", "Generated"], lines);
}

/** A name such as `compare-1.2.3-4.0.5.svg`, so that each board's picture is a file of its own. */
function fileName(kind: string, game: Game): string {
  return `${kind}-${String(game.now.board).replaceAll(" ", ".").replaceAll("/", "-")}.svg`;
}

/** Shows an SVG with zoom and save controls. It goes in an `<img>`, where it can run no script. */
function picture(svg: string, name: string, description: string): HTMLElement[] {
  const address = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const image = make("img", { src: address, alt: description });
  const scrolling = { class: "scroller", tabindex: "0", role: "group", "aria-label": "Picture" };
  const frame = make("div", scrolling, image);
  const zoom = make("input", { type: "checkbox" });
  // A graph's start board is the first group that is put in its place. A chart has no such group.
  const startX = Number(/translate\((\d+)/.exec(svg)?.[1] ?? 0);
  zoom.onchange = () => frame.scrollTo(startX - frame.clientWidth / 3, 0);
  const save = make("a", { href: address, download: name }, "Save as SVG");
  return [make("div", { class: "beside" }, make("label", {}, zoom, "Full size"), save), frame];
}
