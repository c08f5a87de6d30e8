/**
 * The solution panel, which plays a solution or steps through it. If the player makes a different
 * move, the panel shows a new solution from the resulting position.
 */

import { type Board, type Move, OPPOSITE } from "./board.js";
import {
  byId,
  isDialogOpen,
  make,
  prefersReducedMotion,
  scrollToBoard,
  setAvailable,
  valueOf,
} from "./dom.js";
import { type Game, isOptimal, type Route } from "./game.js";
import { counted } from "./words.js";

/** How many moves are written together, for a person who copies them onto a real puzzle. */
const GROUP = 5;

export function initSolutionPanel(game: Game): void {
  const [panel, toggle, run] = [byId("solution"), byId("solve"), byId("run")];
  const [list, slider] = [byId("moves"), byId<HTMLInputElement>("progress")];
  /** How many moves had been played at the position where the displayed solution begins. */
  let start = 0;
  /** What the list of moves was written from. A long list takes too long to write at every step. */
  let listed = "";
  let timer: number | undefined;

  /**
   * The displayed solution, or `undefined` unless every move since its start has followed it. None is
   * displayed during a proof, which would replace it while someone is copying it.
   */
  function followed(): Route | undefined {
    if (game.awaitsProof) return undefined;
    const route = game.positions[start]?.route;
    const since = game.positions.slice(start + 1).map(({ move }) => move);
    return game.route && route?.moves === since.join("") + game.route.moves ? route : undefined;
  }

  function draw(isNew: boolean): void {
    if (isNew || panel.hidden || !followed()) {
      start = game.played;
      pause();
    }
    if (panel.hidden) return;
    const route = followed();
    const [moves, at] = [route?.moves ?? "", game.played - start];
    byId("verdict").textContent = verdict(route, game);
    drawList(game.positions[start]!.board, moves, at);
    [slider.max, slider.value] = [String(moves.length), String(at)];
    setAvailable(byId("back"), at > 0);
    for (const button of [run, byId("forward")]) setAvailable(button, at < moves.length);
    if (at === moves.length) pause();
  }

  /** Lists `moves` from `board`, and scrolls the list alone to the move numbered `at` from 0. */
  function drawList(board: Board, moves: string, at: number): void {
    const notation = valueOf("notation");
    const source = [board, moves, notation].join();
    if (source !== listed) list.replaceChildren(...groups(board, moves, notation));
    listed = source;
    byId("letter-means").textContent = notation === "tile" ? "tile" : "blank";
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const next = list.children[Math.floor(at / GROUP)]?.children[at % GROUP] as HTMLElement | null;
    if (!next) return;
    next.ariaCurrent = "step";
    list.scrollTop = next.offsetTop;
  }

  function goTo(at: number): void {
    if (start + at > game.played) game.play(followed()?.moves.slice(game.played - start, at) ?? "");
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
  byId("notation").onchange = () => draw(false);
  toggle.onclick = () => {
    panel.hidden = !panel.hidden;
    toggle.ariaExpanded = String(!panel.hidden);
    draw(true);
    scrollToBoard("solution");
  };
  run.onclick = () => {
    if (timer !== undefined || !followed() || !game.route?.moves) return pause();
    const pace = prefersReducedMotion() ? 600 : game.route.moves.length > 200 ? 60 : 260;
    timer = window.setInterval(() => (isDialogOpen() ? pause() : step(1)), pace);
    run.textContent = "Pause";
    scrollToBoard();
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
  byId("undo").addEventListener("click", pause);
}

/** `moves` from `board` in groups. Each move is the tile to slide, and its letter in `notation`. */
function groups(board: Board, moves: string, notation: string): HTMLElement[] {
  const groups: HTMLElement[] = [];
  for (const [at, move] of ([...moves] as Move[]).entries()) {
    if (at % GROUP === 0) groups.push(make("span"));
    const letter = make("small", {}, notation === "tile" ? OPPOSITE[move] : move);
    groups.at(-1)!.append(make("b", {}, String(board.tiles[board.source(move)!]), letter), " ");
    board = board.after(move);
  }
  return groups;
}

function verdict(route: Route | undefined, game: Game): string {
  if (!route) return game.awaitsProof ? "Searching… Stop gives the best so far." : "Searching…";
  return `${counted(route.moves.length)}: ${isOptimal(route) ? "optimal" : "not proven"}`;
}
