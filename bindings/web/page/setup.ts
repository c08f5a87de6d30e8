/** Beginning a game: from a scramble, a paste, another goal or a link. */

import type { Notation, Read, Refusal, Solver } from "taquin";
import { Board } from "./board.js";
import { byId, make, notify } from "./dom.js";
import type { Game } from "./game.js";
import { Latest } from "./latest.js";
import { readLink } from "./link.js";
import { sentence } from "./words.js";

/** The tiles of a larger board could not be read or tapped. */
const MOST_CELLS = 400;
const NAMED_GOALS = ["last", "first", "snail"];
/** Errors that say only that some text does not fit the present size or goal. */
const MISFITS = ["wrong_count", "ragged_rows", "goal_mismatch", "bad_size"];

/** What came of an attempt to begin: nothing to say, or a message. */
type Complaint = string | undefined;

export function offerSetup(game: Game, solver: Solver): void {
  const size = byId<HTMLSelectElement>("size");
  const goal = byId<HTMLSelectElement>("goal");
  const valueOf = (id: string): string => byId<HTMLInputElement>(id).value;
  const chosenGoal = (): string => (goal.value === "pasted" ? String(game.goal) : goal.value);
  const latest = new Latest();

  async function begin(answer: Read | Refusal, signal: AbortSignal): Promise<Complaint> {
    if (answer.status !== "ok" && answer.status !== "unsolvable") return answer.message;
    const board = Board.of(answer.board);
    if (board.tiles.length > MOST_CELLS) {
      return `this page shows boards of up to ${MOST_CELLS} cells, not ${board.size}`;
    }
    const named = await Promise.all(
      NAMED_GOALS.map((goal) => solver.read({ text: answer.board, goal }, { signal })),
    );
    goal.value =
      NAMED_GOALS[named.findIndex((it) => (it as Read).goal === answer.goal)] ?? "pasted";
    if (![...size.options].some(({ value }) => value === board.size)) {
      size.add(make("option", {}, board.size));
    }
    size.value = board.size;
    game.begin(answer.board, answer.goal);
    return answer.status === "unsolvable" ? answer.message : undefined;
  }

  async function scramble(goal: string, size: string, signal: AbortSignal): Promise<Complaint> {
    const cells = size.split("x").reduce((product, side) => product * Number(side), 1);
    const distances = cells <= 6 ? [2, 4, 6] : cells <= 9 ? [8, 16, 24] : [12, 26, 40];
    const distance = distances[Number(valueOf("difficulty"))];
    // A partial goal has no one board to be a distance from.
    const request = goal.includes("?") ? { size } : { size, goal, distance };
    const made = await solver.scramble(request, { signal });
    if (made.status !== "scrambled") return made.message;
    return begin(await solver.read({ text: made.boards[0]!, goal }, { signal }), signal);
  }

  function deal(signal: AbortSignal): Promise<Complaint> {
    const isOutgrown = goal.value === "pasted" && size.value !== game.goal.size;
    return scramble(isOutgrown ? "last" : chosenGoal(), size.value, signal);
  }

  async function paste(signal: AbortSignal): Promise<Complaint> {
    const request = { text: valueOf("paste-text"), notation: valueOf("notation") as Notation };
    let answer = await solver.read(
      { ...request, goal: chosenGoal(), size: size.value },
      { signal },
    );
    if (isMisfit(answer)) {
      const named = goal.value === "pasted" ? undefined : goal.value;
      answer = await solver.read({ ...request, goal: named }, { signal });
    }
    return begin(answer, signal);
  }

  /** Keeps the board, unless that has another size, or is untouched and cannot reach the goal. */
  async function aimAt(goal: string, signal: AbortSignal): Promise<Complaint> {
    const { board } = game.now;
    const kept = await solver.read({ text: String(board), goal, size: board.size }, { signal });
    if (kept.status === "unsolvable" && game.played === 0) {
      notify("That board could not reach this goal, so here is a new one.");
      return scramble(kept.goal, board.size, signal);
    } else if (!isMisfit(kept)) {
      return begin(kept, signal);
    }
    const alone = await solver.solve({ scramble: "", goal, effort: 0 }, { signal });
    if (alone.status !== "solved") return alone.message;
    return scramble(alone.goal, Board.of(alone.goal).size, signal);
  }

  async function followLink(signal: AbortSignal): Promise<Complaint> {
    const link = readLink();
    const before = game.positions;
    const complaint = link && (await begin(await solver.read(link, { signal }), signal));
    if (game.positions !== before) return undefined;
    if (link) notify(sentence(`this link could not be read, so here is a new board: ${complaint}`));
    return deal(signal);
  }

  /** Runs an attempt, and puts its complaint in the element `beside` what was asked. */
  function attempt(beside: string, work: (signal: AbortSignal) => Promise<Complaint>): false {
    notify();
    for (const error of document.querySelectorAll(".error")) error.textContent = "";
    latest.start(async (signal) => {
      const complaint = await work(signal);
      if (complaint) byId(beside).textContent = sentence(complaint);
      else byId("play").scrollIntoView({ block: "nearest" });
    });
    return false;
  }

  byId("scramble").onsubmit = () => attempt("scramble-error", deal);
  byId("paste").onsubmit = () => attempt("paste-error", paste);
  byId("paste-goal").onsubmit = () =>
    attempt("goal-error", (signal) => aimAt(valueOf("goal-text"), signal));
  size.onchange = () => game.played === 0 && attempt("scramble-error", deal);
  goal.onchange = () => attempt("scramble-error", (signal) => aimAt(goal.value, signal));
  window.onhashchange = () => attempt("notice", followLink);
  attempt("notice", followLink);
}

function isMisfit(answer: Read | Refusal): boolean {
  return answer.status === "error" && MISFITS.includes(answer.code);
}
