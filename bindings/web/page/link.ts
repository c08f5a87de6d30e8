/**
 * Reads and writes links to a position: `#goal=1,2/3,0&board=2x2:1,2/0,3`. The board comes last and
 * after its size, so a link that was cut short is an error, and never another position.
 */

import type { ReadRequest } from "taquin";
import { byId } from "./dom.js";
import type { Game } from "./game.js";

export function readLink(): ReadRequest | undefined {
  if (location.hash.length <= 1) return undefined;
  const fields = new URLSearchParams(location.hash.slice(1));
  return { text: fields.get("board") ?? "", goal: fields.get("goal") ?? undefined };
}

export function initLinkSharing(game: Game): void {
  const [panel, label, field] = [
    byId("shared"),
    byId("link-label"),
    byId<HTMLInputElement>("link"),
  ];
  let hasBegun = false;

  function fragment(): string {
    const { board, goal } = game.request();
    const name = byId<HTMLSelectElement>("goal").value;
    const fields = `goal=${name === "pasted" ? goal : name}&board=${game.goal.size}:${board}`;
    return `#${fields.replaceAll(" ", ",")}`;
  }

  byId("share").onclick = async () => {
    field.value = new URL(fragment(), location.href).href;
    panel.hidden = false;
    label.textContent = "A link to this position";
    field.select();
    // A page that is not served securely has no clipboard. The user can then copy from the field.
    await navigator.clipboard?.writeText(field.value).then(
      () => (label.textContent = "A link to this position is copied"),
      () => {},
    );
  };

  game.watch((isNew) => {
    if (!field.value.endsWith(fragment())) panel.hidden = true;
    // Put each new game in the address, so that a reload shows it and not an older link's game.
    if (isNew && (hasBegun || location.hash)) history.replaceState(null, "", fragment());
    hasBegun = true;
  });
}
