/**
 * Searches for the distance to the goal after each move, and shows it on the page.
 *
 * A large board gets a quick search, and a longer one if the player asks. A small board gets a
 * proof. If that is slow, a quick search goes first, so that there are hints in the meantime.
 */

import type { Progress, Solver } from "taquin";
import { byId, notify } from "./dom.js";
import { type Game, isOptimal } from "./game.js";
import { LatestTask } from "./latest.js";
import { counted, sentence } from "./words.js";

/** An `effort` low enough that the solver answers before a player notices a delay. */
export const QUICK_EFFORT = 3;
/** How long a proof is waited for, before a quick search goes ahead of it. */
const PATIENCE = "150ms";

export function followDistance(game: Game, solver: Solver): void {
  const [stop, deepen, latest] = [byId("stop"), byId("deepen"), new LatestTask()];

  /** Shows what is known of the current position, with a Stop button if `isSearchingFully`. */
  function draw(isSearchingFully: boolean): void {
    const { route, searched } = game.now;
    let [figure, caption] = ["…", "searching"];
    let button = isSearchingFully ? stop : undefined;
    if (route?.moves === "") {
      [figure, caption] = ["Solved", game.played ? `in ${counted(game.played)}` : ""];
    } else if (route && isOptimal(route)) {
      [figure, caption] = [String(route.bound), `${route.bound === 1 ? "move" : "moves"} to go`];
    } else if (route) {
      [figure, caption] = [`${route.bound}–${route.moves.length}`, "moves to go"];
      if (searched !== "fully" && !game.wantsProofs) button ??= deepen;
    }
    const hadFocus = [stop, deepen].some((it) => it === document.activeElement);
    byId("figure").textContent = figure;
    byId("caption").textContent = caption;
    byId("distance").ariaBusy = String(isSearchingFully || !searched);
    for (const it of [stop, deepen]) it.hidden = it !== button;
    if (hadFocus) (button ?? byId("hint")).focus({ preventScroll: true });
  }

  function raiseBound({ lower_bound }: Progress): void {
    const { route } = game.now;
    if (route) route.bound = Math.max(route.bound, lower_bound ?? 0);
    draw(!stop.hidden);
  }

  function search(how: "quickly" | "fully", timeout?: string): void {
    latest.start(async (signal) => {
      const effort = how === "quickly" ? QUICK_EFFORT : undefined;
      const request = { ...game.request(), effort, timeout };
      const answer = await solver.solve(request, { signal, onProgress: raiseBound });
      if (answer.status === "solved") {
        game.recordSearch("fully", { moves: answer.moves, bound: answer.length });
      } else if (timeout) {
        search("quickly");
      } else if (answer.status === "found") {
        game.recordSearch(how, { moves: answer.moves, bound: answer.lower_bound });
      } else {
        notify(sentence(answer.message));
        draw(false);
      }
    });
  }

  function update(): void {
    latest.abort();
    const { searched, tile } = game.now;
    draw(game.awaitsProof);
    byId("played").textContent = `${game.played} played`;
    if (searched) {
      byId("spoken").textContent = (tile ? `Slid ${tile}. ` : "") + byId("distance").textContent;
    }
    if (game.awaitsProof) search("fully");
    else if (game.wantsProofs && !searched) search("fully", PATIENCE);
    else if (!searched || searched === "earlier") search("quickly");
  }

  game.watch(update);
  deepen.onclick = () => {
    draw(true);
    search("fully");
  };
  stop.onclick = () => game.stopProofs();
}
