/** Turns mouse, touch and keyboard input into moves. Arrows and swipes say where a tile goes. */

import type { Move } from "./board.js";
import { byId, setAvailable } from "./dom.js";
import type { Game } from "./game.js";

const ARROWS: Record<string, Move> = {
  arrowup: "D",
  arrowdown: "U",
  arrowleft: "R",
  arrowright: "L",
};
/** How far the pointer must be dragged to count as a swipe. A shorter drag is a tap. */
const SWIPE_PIXELS = 24;

export function listenToPlayer(game: Game): void {
  const [board, undo, restart] = [byId("board"), byId("undo"), byId("restart")];
  let pressed: PointerEvent | undefined;
  let hasSwiped = false;

  board.onpointerdown = (event) => {
    [pressed, hasSwiped] = [event, false];
  };
  board.onpointermove = ({ x, y, buttons }) => {
    if (!pressed || !buttons || hasSwiped) return;
    const [right, down] = [x - pressed.x, y - pressed.y];
    hasSwiped = Math.hypot(right, down) >= SWIPE_PIXELS;
    if (!hasSwiped) return;
    game.play(Math.abs(right) > Math.abs(down) ? (right > 0 ? "L" : "R") : down > 0 ? "U" : "D");
  };
  document.onpointerup = () => (pressed = undefined);
  board.onclick = ({ target, detail }) => {
    const cell = [...board.children].indexOf(target as Element);
    // Ignore the click that ends a mouse swipe, but not a keyboard click, whose `detail` is 0.
    if (cell >= 0 && !(hasSwiped && detail)) game.play(game.now.board.movesTo(cell));
  };

  document.onkeydown = (event) => {
    const key = event.key.toLowerCase();
    const isForAnotherControl = (event.target as Element).closest(
      "input, textarea, select, .scroller, #analysis",
    );
    if (isForAnotherControl || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z"))
      return;
    if (key in ARROWS) game.play(ARROWS[key]!);
    else if (key === "z") undo.click();
    else if (key === "h") byId("hint").click();
    else return;
    event.preventDefault();
  };

  undo.onclick = () => game.rewind(game.played - 1);
  restart.onclick = () => game.rewind(0);
  game.watch(() => {
    for (const button of [undo, restart]) setAvailable(button, game.played > 0);
    setAvailable(byId("hint"), game.route?.moves !== "" && !game.now.failure);
  });
}
