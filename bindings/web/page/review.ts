/** Reviews the moves played so far, and describes each mistake, shortcut and stage. */

import type { Detour, Reviewed, Stage, StageKind } from "taquin";
import type { Analysis } from "./analysis.js";
import { QUICK_EFFORT } from "./distance.js";
import { button, make, scrollToBoard, table } from "./dom.js";
import type { Game } from "./game.js";
import { diagram } from "./tiles.js";
import { counted, sentence } from "./words.js";

/** What is said about a move, or about several that begin with it. Moves are numbered from 1. */
type Remark = [move: number, words: string];

export const review: Analysis = async (game, solver, signal) => {
  const tiles = game.positions.slice(1).map(({ tile }) => tile);
  if (tiles.length === 0) return ["Slide some tiles first. This then shows where moves were lost."];
  const stages: StageKind = game.goal.isSmall ? "row" : "auto";
  const answer = await solver.check(
    {
      ...game.request(game.positions[0]),
      moves: tiles.join(","),
      notation: "numbers",
      detours: true,
      splits: game.goal.isWhole ? stages : undefined,
      effort: game.goal.isSmall ? undefined : QUICK_EFFORT,
    },
    { signal },
  );
  if (answer.status !== "finished" && answer.status !== "unfinished") {
    return [sentence(answer.message ?? "")];
  }
  const mistakes = answer.mistakes?.map((number, at): Remark => {
    const better = answer.better?.[at];
    const instead = better ? `where ${better} was better` : "when the board was solved";
    return [number, `Move ${number} slid ${tiles[number - 1]}, ${instead}.`];
  });
  const unlisted =
    "Single moves cannot be judged here: that takes a proof of each position's distance, and this " +
    "board is too hard for that. So there may be lost moves that are not listed.";
  return [
    summary(answer),
    ...(mistakes ? listed(game, "Moves that led no nearer", mistakes) : [make("p", {}, unlisted)]),
    ...listed(game, "Shortcuts", answer.detours?.map(shortcut)),
    ...splits(answer.splits),
  ];
};

function summary({ status, length, optimal, excess, remaining, ...bounds }: Reviewed): string {
  const left = remaining ? `, and ${remaining} to go` : "";
  const played = `${status === "finished" ? "Solved in" : "So far"} ${counted(length)}${left}.`;
  if (optimal === undefined) {
    const least = length - bounds.upper_bound!;
    const lost = least > 0 ? `, so you lost at least ${least}` : "";
    return `${played} The fewest possible is from ${bounds.lower_bound} to ${bounds.upper_bound}${lost}.`;
  }
  const lost = excess ? `, so you lost ${excess}` : excess === 0 ? ", and you lost none" : "";
  return `${played} The fewest possible is ${optimal}${lost}.`;
}

function shortcut({ first, last, better, saved }: Detour): Remark {
  const fault = better
    ? `could have slid ${better.replaceAll(",", ", ")}`
    : "came back to where they began";
  return [first, `Moves ${first} to ${last} ${fault}: ${counted(saved)} to save.`];
}

/** Lists `remarks` under `title`. Each opens to show the position before its move. */
function listed(game: Game, title: string, remarks: Remark[] = []): Node[] {
  const items = remarks.map(([move, words]) => {
    const item = make("details", {}, make("summary", {}, words));
    item.addEventListener("toggle", () => item.append(...positionBefore(game, move)), {
      once: true,
    });
    return item;
  });
  return items.length > 0 ? [make("h3", {}, title), make("div", {}, ...items)] : [];
}

function positionBefore(game: Game, move: number): Node[] {
  const [{ board }, { tile }] = [game.positions[move - 1]!, game.positions[move]!];
  const playOn = (): void => {
    game.restart(move - 1);
    scrollToBoard("hint", "score");
  };
  return [diagram(`Before move ${move}`, board, game.goal, tile), button("Play from here", playOn)];
}

function splits(stages: Stage[] = []): Node[] {
  const rows = stages.map(({ stage, last, length, best, proven }) => {
    return [
      stage,
      last,
      length,
      proven ? best : `≤ ${best}`,
      `${proven ? "" : "≥ "}${length - best}`,
    ];
  });
  const headings = ["Stage", "Ends at", "Moves", "Best", "Lost"];
  return rows.length > 0 ? [make("h3", {}, "Splits"), table(headings, rows)] : [];
}
