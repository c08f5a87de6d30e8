/**
 * Reads and writes links to a position: `#goal=1,2/3,0&board=2x2:1,2/0,3`. The board comes last and
 * after its size, so a link that was cut short is an error, and never another position.
 */

import type { ReadRequest } from "taquin";
import type { Board } from "./board.js";
import { byId } from "./dom.js";
import type { Game } from "./game.js";

export function readLink(fragment: string): ReadRequest {
  const fields = new URLSearchParams(fragment.slice(1));
  return { text: fields.get("board") ?? "", goal: fields.get("goal") ?? undefined };
}

/** The fragment of a link to `board`, with the goal of `game`. */
export function writeLink({ goal, goalName }: Game, board: Board): string {
  const fields = `goal=${goalName ?? String(goal)}&board=${board.size}:${String(board)}`;
  return `#${fields.replaceAll(" ", ",")}`;
}

export function initLinkSharing(game: Game): void {
  const [panel, label] = [byId("shared"), byId("link-label")];
  const field = byId<HTMLInputElement>("link");

  byId("share").onclick = async () => {
    field.value = new URL(writeLink(game, game.now.board), location.href).href;
    panel.hidden = false;
    label.textContent = "A link to this position";
    field.select();
    // A page that is not served securely has no clipboard. The user can then copy from the field.
    await navigator.clipboard?.writeText(field.value).then(
      () => (label.textContent = "A link to this position is copied"),
      () => {},
    );
  };

  game.watch(() => (panel.hidden ||= !field.value.endsWith(writeLink(game, game.now.board))));
}
