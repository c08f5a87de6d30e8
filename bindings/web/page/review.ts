/** Reviews the moves played so far, and describes each mistake and shortcut by tile numbers. */

import type { Detour, Reviewed } from "taquin";
import type { Analysis } from "./analysis.js";
import { QUICK_EFFORT } from "./distance.js";
import { make } from "./dom.js";
import { counted, sentence } from "./words.js";

export const review: Analysis = async (game, solver, signal) => {
  const tiles = game.positions.slice(1).map(({ tile }) => tile);
  if (tiles.length === 0) return ["Slide some tiles first. This then shows where moves were lost."];
  const answer = await solver.check(
    {
      ...game.request(game.positions[0]),
      moves: tiles.join(","),
      notation: "numbers",
      detours: true,
      effort: game.goal.isSmall ? undefined : QUICK_EFFORT,
    },
    { signal },
  );
  if (answer.status !== "finished" && answer.status !== "unfinished") {
    return [sentence(answer.message ?? "")];
  }
  const mistakes = answer.mistakes?.map((number, at) => {
    const better = answer.better?.[at];
    const instead = better ? `where ${better} was better` : "when the board was solved";
    return `Move ${number} slid ${tiles[number - 1]}, ${instead}.`;
  });
  return [
    summary(answer),
    ...listed("Moves that led no nearer", mistakes),
    ...listed("Shortcuts", answer.detours?.map(shortcut)),
  ];
};

function summary({ status, length, optimal, excess, remaining, ...bounds }: Reviewed): string {
  const left = remaining ? `, and ${remaining} to go` : "";
  const played = `${status === "finished" ? "Solved in" : "So far"} ${counted(length)}${left}.`;
  if (optimal === undefined) {
    return `${played} The fewest possible is from ${bounds.lower_bound} to ${bounds.upper_bound}.`;
  }
  const lost = excess ? `, so you lost ${excess}` : excess === 0 ? ", and you lost none" : "";
  return `${played} The fewest possible is ${optimal}${lost}.`;
}

function shortcut({ first, last, better, saved }: Detour): string {
  const fault = better
    ? `could have slid ${better.replaceAll(",", ", ")}`
    : "came back to where they began";
  return `Moves ${first} to ${last} ${fault}: ${counted(saved)} to save.`;
}

function listed(title: string, lines: string[] = []): Node[] {
  const items = lines.map((line) => make("li", {}, line));
  return items.length > 0 ? [make("h3", {}, title), make("ul", {}, ...items)] : [];
}
