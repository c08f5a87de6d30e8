/** Turns mouse, touch and keyboard input into moves. Arrows and drags say where a tile goes. */

import type { Move } from "./board.js";
import { byId, isDialogOpen, setAvailable } from "./dom.js";
import type { Game } from "./game.js";

const ARROWS: Record<string, Move> = {
  arrowup: "D",
  arrowdown: "U",
  arrowleft: "R",
  arrowright: "L",
};
/** How far a tile must be dragged for the direction to matter. A shorter drag is a tap. */
const DRAG_PIXELS = 14;

export function listenToPlayer(game: Game): void {
  const [undo, restart] = [byId("undo"), byId("restart")];
  listenToPointer(game);
  releaseMenusAfterPointer();

  document.onkeydown = (event) => {
    const key = event.key.toLowerCase();
    const isInControl = (event.target as Element).closest("input, textarea, select, .scroller");
    const isUndo = key === "z" && !event.shiftKey;
    const isShortcut = event.altKey || ((event.ctrlKey || event.metaKey) && !isUndo);
    if (isInControl || isDialogOpen() || isShortcut) return;
    if (key in ARROWS) game.play(ARROWS[key]!);
    else if (key === "z") undo.click();
    else if (key === "h") byId("hint").click();
    else return;
    event.preventDefault();
  };

  undo.onclick = () => game.rewind(game.played - 1);
  restart.onclick = () => game.restart(0);
  game.watch(() => {
    for (const button of [undo, restart]) setAvailable(button, game.played > 0);
    setAvailable(byId("hint"), game.route?.moves !== "");
  });
}

/**
 * Takes the focus from a menu once a pointer has chosen from it. Otherwise the next arrow key, which
 * is meant for a tile, would choose again. A menu that is reached by keyboard keeps the focus.
 */
function releaseMenusAfterPointer(): void {
  for (const menu of byId("side").querySelectorAll("select")) {
    let isPointedAt = false;
    menu.onpointerdown = () => (isPointedAt = true);
    menu.onblur = () => (isPointedAt = false);
    menu.oninput = () => isPointedAt && menu.blur();
  }
}

/**
 * Slides the tile that was pressed, if it is tapped or is dragged towards the blank. The move waits
 * for the finger to lift, since until then a second finger may make the gesture a pinch.
 */
function listenToPointer(game: Game): void {
  const board = byId("board");
  const movesOf = ({ target }: Event): Move[] => {
    const cell = [...board.children].indexOf(target as Element);
    return cell < 0 ? [] : game.now.board.movesTo(cell);
  };
  let pressed: PointerEvent | undefined;
  /** Whether the next click ends a press, and so has been dealt with. */
  let isClickHandled = false;

  document.onpointerdown = (event) => {
    pressed = event.isPrimary && event.button === 0 ? event : undefined;
    isClickHandled = true;
  };
  document.onpointercancel = () => (pressed = undefined);
  document.onpointerup = ({ x, y }) => {
    if (!pressed) return;
    const moves = movesOf(pressed);
    const [right, down] = [x - pressed.x, y - pressed.y];
    const dragged =
      Math.abs(right) > Math.abs(down) ? (right > 0 ? "L" : "R") : down > 0 ? "U" : "D";
    pressed = undefined;
    if (Math.hypot(right, down) < DRAG_PIXELS || dragged === moves[0]) game.play(moves);
  };
  // A keyboard or a screen reader clicks with no press. The keyboard's `detail` is 0.
  document.onclick = (event) => {
    if (!isClickHandled || event.detail === 0) game.play(movesOf(event));
    isClickHandled = false;
  };
}
