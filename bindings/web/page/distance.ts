/** The distance left: searching for it after each move, and showing it. */

import type { Progress, Solver } from "taquin";
import { byId } from "./dom.js";
import { type Game, isOptimal } from "./game.js";
import { Latest } from "./latest.js";
import { counted, sentence } from "./words.js";

/** The effort that answers before a player notices. */
export const QUICK = 3;

export function followDistance(game: Game, solver: Solver): void {
  const [stop, deepen, latest] = [byId("stop"), byId("deepen"), new Latest()];
  /** After one proof has been stopped, the game goes on without them. */
  let isHurried = false;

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
    const { route, searched, obstacle, tile } = game.now;
    if (!route) {
      show("", sentence(obstacle ?? ""));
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
      const request = { ...game.request(), effort: how === "quickly" ? QUICK : undefined };
      const onProgress = (progress: Progress): void => showProgress(progress, how === "fully");
      const answer = await solver.solve(request, { signal, onProgress });
      if (answer.status !== "solved" && answer.status !== "found") {
        return game.learn(how, answer.message);
      }
      const bound = answer.status === "found" ? answer.lower_bound : answer.length;
      game.learn(how, { moves: answer.moves, bound });
    });
  }

  function update(isNew: boolean): void {
    isHurried &&= !isNew;
    latest.abort();
    byId("played").textContent = `${game.played} played`;
    byId("distance").ariaBusy = String(!game.now.searched);
    if (game.now.searched) showResult();
    else if (!game.now.route) showProgress({}, !stop.hidden && !isNew && !isHurried);
    if (game.now.searched === "earlier") search("quickly");
    else if (!game.now.searched) search(game.goal.isSmall && !isHurried ? "fully" : "quickly");
  }

  game.watch(update);
  deepen.onclick = () => {
    showProgress({}, true);
    search("fully");
  };
  stop.onclick = () => {
    isHurried = true;
    if (game.now.route && game.now.searched) game.learn(game.now.searched, game.now.route);
    else update(false);
  };
}
