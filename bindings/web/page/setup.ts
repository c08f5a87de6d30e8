/** Starts a new game from a scramble, a pasted board, a change of goal or a link. */

import type { ErrorCode, Notation, Read, Refusal, Solver } from "taquin";
import { Board } from "./board.js";
import { byId, make, notify } from "./dom.js";
import type { Game } from "./game.js";
import { LatestTask } from "./latest.js";
import { readLink } from "./link.js";
import { sentence } from "./words.js";

/** The most cells that the page shows. A larger board's tiles would be too small to read or tap. */
const MAX_CELLS = 400;
const NAMED_GOALS = ["last", "first", "snail"];
/**
 * The error codes that may mean only that a board or goal does not fit the current size or goal.
 */
const MISMATCH_CODES: ErrorCode[] = ["wrong_count", "ragged_rows", "goal_mismatch", "bad_size"];

/** The error to show after trying to start a game, or `undefined` if there is none. */
type ErrorMessage = string | undefined;

export function initGameSetup(game: Game, solver: Solver): void {
  const size = byId<HTMLSelectElement>("size");
  const goal = byId<HTMLSelectElement>("goal");
  const valueOf = (id: string): string => byId<HTMLInputElement>(id).value;
  const chosenGoal = (): string => (goal.value === "pasted" ? String(game.goal) : goal.value);
  const latest = new LatestTask();

  async function begin(answer: Read | Refusal, signal: AbortSignal): Promise<ErrorMessage> {
    if (answer.status !== "ok" && answer.status !== "unsolvable") return answer.message;
    const board = Board.of(answer.board);
    if (board.tiles.length > MAX_CELLS) {
      return `this page shows boards of up to ${MAX_CELLS} cells, not ${board.size}`;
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

  async function scramble(goal: string, size: string, signal: AbortSignal): Promise<ErrorMessage> {
    const cells = size.split("x").reduce((product, side) => product * Number(side), 1);
    const distances = cells <= 6 ? [2, 4, 6] : cells <= 9 ? [8, 16, 24] : [12, 26, 40];
    const distance = distances[Number(valueOf("difficulty"))];
    // Scrambling to a distance needs a complete goal, so for a goal with `?` take any random board.
    const request = goal.includes("?") ? { size } : { size, goal, distance };
    const made = await solver.scramble(request, { signal });
    if (made.status !== "scrambled") return made.message;
    return begin(await solver.read({ text: made.boards[0]!, goal }, { signal }), signal);
  }

  function scrambleFromForm(signal: AbortSignal): Promise<ErrorMessage> {
    const isGoalWrongSize = goal.value === "pasted" && size.value !== game.goal.size;
    return scramble(isGoalWrongSize ? "last" : chosenGoal(), size.value, signal);
  }

  async function paste(signal: AbortSignal): Promise<ErrorMessage> {
    const request = { text: valueOf("paste-text"), notation: valueOf("notation") as Notation };
    let answer = await solver.read(
      { ...request, goal: chosenGoal(), size: size.value },
      { signal },
    );
    if (isMismatch(answer)) {
      const named = goal.value === "pasted" ? undefined : goal.value;
      answer = await solver.read({ ...request, goal: named }, { signal });
    }
    return begin(answer, signal);
  }

  /**
   * Starts a game towards a new goal, from the current board. A new scramble replaces the board if
   * its size is not the goal's, or if no move has been played and it cannot reach the goal.
   */
  async function changeGoal(goal: string, signal: AbortSignal): Promise<ErrorMessage> {
    const { board } = game.now;
    const kept = await solver.read({ text: String(board), goal, size: board.size }, { signal });
    if (kept.status === "unsolvable" && game.played === 0) {
      notify("That board could not reach this goal, so here is a new one.");
      return scramble(kept.goal, board.size, signal);
    } else if (!isMismatch(kept)) {
      return begin(kept, signal);
    }
    const alone = await solver.solve({ scramble: "", goal, effort: 0 }, { signal });
    if (alone.status !== "solved") return alone.message;
    return scramble(alone.goal, Board.of(alone.goal).size, signal);
  }

  async function followLink(signal: AbortSignal): Promise<ErrorMessage> {
    const link = readLink();
    const before = game.positions;
    const message = link && (await begin(await solver.read(link, { signal }), signal));
    if (game.positions !== before) return undefined;
    if (link) notify(sentence(`this link could not be read, so here is a new board: ${message}`));
    return scrambleFromForm(signal);
  }

  /** Runs `work`, which starts a game, and shows any error in the element whose id is `errorId`. */
  function attempt(errorId: string, work: (signal: AbortSignal) => Promise<ErrorMessage>): false {
    notify();
    for (const error of document.querySelectorAll(".error")) error.textContent = "";
    latest.start(async (signal) => {
      const message = await work(signal);
      if (message) byId(errorId).textContent = sentence(message);
      else byId("play").scrollIntoView({ block: "nearest" });
    });
    return false;
  }

  byId("scramble").onsubmit = () => attempt("scramble-error", scrambleFromForm);
  byId("paste").onsubmit = () => attempt("paste-error", paste);
  byId("paste-goal").onsubmit = () =>
    attempt("goal-error", (signal) => changeGoal(valueOf("goal-text"), signal));
  size.onchange = () => game.played === 0 && attempt("scramble-error", scrambleFromForm);
  goal.onchange = () => attempt("scramble-error", (signal) => changeGoal(goal.value, signal));
  window.onhashchange = () => attempt("notice", followLink);
  attempt("notice", followLink);
}

function isMismatch(answer: Read | Refusal): boolean {
  return answer.status === "error" && MISMATCH_CODES.includes(answer.code);
}
