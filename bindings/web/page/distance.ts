/** Searches for the distance to the goal after each move, and shows it on the page. */

import type { Progress, Solver } from "taquin";
import { byId } from "./dom.js";
import { type Game, isOptimal } from "./game.js";
import { LatestTask } from "./latest.js";
import { counted, sentence } from "./words.js";

/** An `effort` low enough that the solver answers before a player notices a delay. */
export const QUICK_EFFORT = 3;

export function followDistance(game: Game, solver: Solver): void {
  const [stop, deepen, latest] = [byId("stop"), byId("deepen"), new LatestTask()];
  /**
   * Set when the player presses Stop. For the rest of the game, moves start only quick searches.
   */
  let skipsProofs = false;

  function show(figure: string, caption: string, button?: HTMLElement): void {
    const hadFocus = [stop, deepen].some((it) => it === document.activeElement);
    byId("figure").textContent = figure;
    byId("caption").textContent = caption;
    for (const it of [stop, deepen]) it.hidden = it !== button;
    if (hadFocus) (button ?? byId("hint")).focus();
  }

  function showProgress({ lower_bound }: Partial<Progress>, canStop: boolean): void {
    const { now } = game;
    const bound = (now.bound = Math.max(lower_bound ?? 0, now.bound ?? 0, now.route?.bound ?? 0));
    if (now.searched && !canStop) return;
    show("…", bound ? `searching: at least ${bound}` : "searching", canStop ? stop : undefined);
  }

  function showResult(): void {
    const { route, searched, failure, tile } = game.now;
    if (!route) {
      show("", sentence(failure ?? ""));
    } else if (!route.moves) {
      show("Solved", game.played ? `in ${counted(game.played)}` : "");
    } else if (isOptimal(route)) {
      show(String(route.bound), `${route.bound === 1 ? "move" : "moves"} to go`);
    } else {
      const offer = searched === "fully" ? undefined : deepen;
      show(`${route.bound}–${route.moves.length}`, "moves to go", offer);
    }
    byId("spoken").textContent = (tile ? `Slid ${tile}. ` : "") + byId("distance").textContent;
  }

  function search(how: "quickly" | "fully"): void {
    latest.start(async (signal) => {
      const request = { ...game.request(), effort: how === "quickly" ? QUICK_EFFORT : undefined };
      const onProgress = (progress: Progress): void => showProgress(progress, how === "fully");
      const answer = await solver.solve(request, { signal, onProgress });
      if (answer.status !== "solved" && answer.status !== "found") {
        return game.recordSearch(how, answer.message);
      }
      const bound = answer.status === "found" ? answer.lower_bound : answer.length;
      game.recordSearch(how, { moves: answer.moves, bound });
    });
  }

  function update(isNew: boolean): void {
    skipsProofs &&= !isNew;
    latest.abort();
    byId("played").textContent = `${game.played} played`;
    byId("distance").ariaBusy = String(!game.now.searched);
    if (game.now.searched) showResult();
    else if (!game.now.route) showProgress({}, !stop.hidden && !isNew && !skipsProofs);
    if (game.now.searched === "earlier") search("quickly");
    else if (!game.now.searched) search(game.goal.isSmall && !skipsProofs ? "fully" : "quickly");
  }

  game.watch(update);
  deepen.onclick = () => {
    showProgress({}, true);
    search("fully");
  };
  stop.onclick = () => {
    skipsProofs = true;
    if (game.now.route && game.now.searched) game.recordSearch(game.now.searched, game.now.route);
    else update(false);
  };
}
