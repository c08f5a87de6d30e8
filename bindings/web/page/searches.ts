/** Shows the pictures that `taquin compare` and `taquin trace` draw, for the current position. */

import type { Compared, Heuristic } from "taquin";
import type { Analysis } from "./analysis.js";
import { byId, make } from "./dom.js";
import { counted, sentence } from "./words.js";

/** How many steps of A* the trace draws. More would make the graph too wide to follow. */
const STEPS = 30;

export const compare: Analysis = async (game, solver, signal) => {
  const answer = await solver.compare({ ...game.request(), timeout: "500ms" }, { signal });
  if (answer.status !== "ok") return [sentence(answer.message)];
  return [
    "A heuristic estimates the moves left, and never too many. The nearer its estimate, the fewer " +
      "boards a search has to look at. Each search here had half a second.",
    ...picture(answer.svg, "compare.svg", "A chart of the table below"),
    scroller("The counts of each search", table(answer)),
  ];
};

export const trace: Analysis = async (game, solver, signal) => {
  const heuristic = byId<HTMLSelectElement>("heuristic").value as Heuristic;
  const answer = await solver.trace({ ...game.request(), heuristic, steps: STEPS }, { signal });
  if (answer.status !== "ok") return [sentence(answer.message)];
  const steps = counted(answer.steps, "step");
  const outcome =
    answer.length === undefined
      ? `Its first ${steps} do not reach the goal, as they would on an easier board.`
      : `It found a solution of ${counted(answer.length)} in ${steps}.`;
  return [
    `At each step, A* takes the open board with the least f = g + h: the moves made, plus the estimate. ${outcome}`,
    ...picture(answer.svg, "trace.svg", `The graph of the boards that A* saw. ${outcome}`),
  ];
};

function table({ rows }: Compared): HTMLElement {
  const line = (tag: "th" | "td", cells: (string | number | undefined)[]): HTMLElement =>
    make("tr", {}, ...cells.map((cell) => make(tag, {}, cell?.toLocaleString("en") ?? "")));
  const lines = rows.map((row) =>
    line("td", [
      `${row.algorithm === "ida" ? "IDA*" : "A*"}, ${row.heuristic}`,
      row.estimate,
      row.expanded,
      row.generated,
      row.status === "solved"
        ? row.length
        : `out of ${row.reason === "memory" ? "memory" : "time"}`,
    ]),
  );
  const headings = line("th", ["Search", "Estimate", "Expanded", "Generated", "Moves"]);
  return make("table", {}, make("thead", {}, headings), make("tbody", {}, ...lines));
}

/** Shows an SVG with zoom and save controls. It goes in an `<img>`, where it can run no script. */
function picture(svg: string, name: string, description: string): HTMLElement[] {
  const address = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const zoom = make("label", {}, make("input", { type: "checkbox" }), "Full size");
  return [
    make(
      "div",
      { class: "beside" },
      zoom,
      make("a", { href: address, download: name }, "Save as SVG"),
    ),
    scroller("Picture", make("img", { src: address, alt: description })),
  ];
}

function scroller(label: string, content: HTMLElement): HTMLElement {
  return make(
    "div",
    { class: "scroller", tabindex: "0", role: "group", "aria-label": label },
    content,
  );
}
