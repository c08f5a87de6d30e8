/**
 * Draws the board, the goal and a hint. Each cell keeps its element as tiles move, so that a screen
 * reader finds the tiles in reading order and the focus stays put. A tile that has moved is
 * animated from its previous cell.
 */

import type { Board, Move } from "./board.js";
import { byId, make, prefersReducedMotion } from "./dom.js";
import type { Game } from "./game.js";

/** For each move of the blank, the direction in which the tile slides, as a word and an arrow. */
const TILE_DIRECTIONS = { U: ["down", "↓"], D: ["up", "↑"], L: ["right", "→"], R: ["left", "←"] };

export function drawTiles(game: Game): void {
  const [element, hint] = [byId("board"), byId("hint")];
  let shown: Board | undefined;
  /** The board on which the player asked for a hint. The hint shows only while it is current. */
  let hinted: Board | undefined;

  function draw(isNew: boolean): void {
    const { board } = game.now;
    if (isNew) {
      layOut(element, board, () => make("button", { type: "button", class: "tile" }));
      byId("goal-board").replaceChildren(diagram("The goal", game.goal, game.goal));
      shown = undefined;
    }
    const cells = [...element.children] as HTMLElement[];
    const move = hinted === board ? (game.route?.moves[0] as Move | undefined) : undefined;
    const source = move && board.source(move);
    const focus = Math.max(cells.indexOf(document.activeElement as HTMLElement), 0);
    cells.forEach((cell, at) => {
      const tile = board.tiles[at]!;
      if (shown?.tiles[at] !== tile) {
        paint(cell, tile, game.goal);
        cell.ariaLabel = `${tile || "Blank"}, row ${board.row(at) + 1}, column ${board.column(at) + 1}`;
      }
      cell.ariaDisabled = String(board.movesTo(at).length === 0);
      cell.tabIndex = at === focus ? 0 : -1;
      cell.classList.toggle("hinted", at === source);
      delete cell.dataset.arrow;
    });
    if (shown && shown !== board) animateSlide(cells, shown, board);
    if (move && source !== undefined) {
      const [direction, arrow] = TILE_DIRECTIONS[move];
      cells[board.blank]!.dataset.arrow = arrow;
      byId("spoken").textContent = `Hint: slide ${board.tiles[source]} ${direction}.`;
    }
    shown = board;
  }

  game.watch(draw);
  hint.onclick = () => {
    hinted = game.now.board;
    draw(false);
  };
}

function layOut(element: HTMLElement, board: Board, cell: (tile: number) => HTMLElement): void {
  element.style.setProperty("--width", String(board.width));
  element.style.setProperty("--height", String(board.height));
  element.replaceChildren(...board.tiles.map(cell));
}

/** Numbers a cell, and colours it by its tile's row in the goal, as the command's pictures do. */
function paint(cell: HTMLElement, tile: number, goal: Board): HTMLElement {
  const home = goal.tiles.indexOf(tile);
  cell.style.setProperty("--colour", home < 0 ? null : `var(--rows-${goal.row(home) % 4})`);
  cell.classList.toggle("blank", tile === 0);
  cell.textContent = tile ? String(tile) : "";
  return cell;
}

/** A picture of `board`, which a screen reader calls `name`. The tile `marked` has an outline. */
export function diagram(name: string, board: Board, goal: Board, marked?: number): HTMLElement {
  const title = `${name}: ${String(board).replaceAll("/", " / ")}`;
  const element = make("div", { class: "diagram", role: "img", title });
  layOut(element, board, (tile) => {
    const cell = make("div", { class: tile === marked ? "tile hinted" : "tile" });
    return paint(cell, tile, goal);
  });
  return element;
}

/** Animates the tiles that moved, if they slid along one line. Other changes appear at once. */
function animateSlide(cells: HTMLElement[], before: Board, after: Board): void {
  const moved = after.tiles.flatMap((tile, at) => (tile === before.tiles[at] ? [] : [at]));
  const isSlide =
    moved.length === before.movesTo(after.blank).length + 1 && !prefersReducedMotion();
  for (const animation of document.getAnimations()) animation.cancel();
  for (const at of isSlide ? moved.filter((at) => at !== after.blank) : []) {
    const [to, from] = [cells[at]!, cells[before.tiles.indexOf(after.tiles[at]!)]!];
    const translate = `${from.offsetLeft - to.offsetLeft}px ${from.offsetTop - to.offsetTop}px`;
    to.animate({ translate: [translate, "0 0"] }, { duration: 110, easing: "ease-out" });
  }
}
