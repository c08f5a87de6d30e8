/**
 * The solution panel, which plays a solution or steps through it. If the player makes a different
 * move, the panel shows a new solution from the resulting position.
 */

import { byId, make, prefersReducedMotion, setAvailable } from "./dom.js";
import { type Game, isOptimal, type Route } from "./game.js";
import { counted } from "./words.js";

export function initSolutionPanel(game: Game): void {
  const [panel, toggle, run] = [byId("solution"), byId("solve"), byId("run")];
  const slider = byId<HTMLInputElement>("progress");
  /** How many moves had been played at the position where the displayed solution begins. */
  let start = 0;
  let timer: number | undefined;

  /** The displayed solution, or `undefined` unless every move since its start has followed it. */
  function followed(): Route | undefined {
    const route = game.positions[start]?.route;
    const since = game.positions.slice(start + 1).map(({ move }) => move);
    return game.route && route?.moves === since.join("") + game.route.moves ? route : undefined;
  }

  function draw(isNew: boolean): void {
    if (isNew || panel.hidden || !followed()) {
      start = game.played;
      pause();
    }
    const route = followed();
    const [moves, at] = [route?.moves ?? "", game.played - start];
    byId("verdict").textContent = verdict(route, game);
    const [next, rest] = [moves.charAt(at), moves.slice(at + 1)];
    byId("letters").replaceChildren(
      moves.slice(0, at),
      make("mark", {}, next),
      make("span", {}, rest),
    );
    [slider.max, slider.value] = [String(moves.length), String(at)];
    setAvailable(byId("back"), at > 0);
    for (const button of [run, byId("forward")]) setAvailable(button, at < moves.length);
    if (at === moves.length) pause();
  }

  function goTo(at: number): void {
    const ahead = start + at - game.played;
    if (ahead > 0) game.play(game.route?.moves.slice(0, ahead) ?? "");
    else if (at >= 0) game.rewind(start + at);
  }

  function step(by: number): void {
    goTo(game.played - start + by);
  }

  function pause(): void {
    clearInterval(timer);
    timer = undefined;
    run.textContent = "Play";
  }

  game.watch(draw);
  toggle.onclick = () => {
    panel.hidden = !panel.hidden;
    toggle.ariaExpanded = String(!panel.hidden);
    draw(true);
    panel.scrollIntoView({ block: "nearest" });
  };
  run.onclick = () => {
    if (timer !== undefined || !game.route?.moves) return pause();
    const pace = prefersReducedMotion() ? 600 : game.route.moves.length > 200 ? 60 : 260;
    timer = window.setInterval(step, pace, 1);
    run.textContent = "Pause";
  };
  slider.oninput = () => {
    pause();
    goTo(slider.valueAsNumber);
  };
  for (const [id, by] of Object.entries({ back: -1, forward: 1 })) {
    byId(id).onclick = () => {
      pause();
      step(by);
    };
  }
  for (const id of ["undo", "restart"]) byId(id).addEventListener("click", pause);
}

function verdict(route: Route | undefined, game: Game): string {
  if (!route) return game.now.failure ? "There is no solution" : "Searching…";
  const length = counted(route.moves.length);
  return isOptimal(route)
    ? `${length}: optimal`
    : `${length}: not proven optimal, and at least ${route.bound} are needed`;
}
