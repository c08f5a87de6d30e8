/**
 * The forms and links that start a game: a scramble, a pasted board, or a change of goal. If one of
 * them is refused, the game on the board stays.
 */

import type { Notation, Solver } from "taquin";
import { Board } from "./board.js";
import { type Deal, Dealer, Refused } from "./dealer.js";
import { button, byId, make, notify, scrollToBoard, valueOf } from "./dom.js";
import type { Game, GameRecord } from "./game.js";
import { GameHistory, type SavedGame } from "./history.js";
import { LatestTask } from "./latest.js";
import { readLink } from "./link.js";
import { sentence } from "./words.js";

export function initGameSetup(game: Game, solver: Solver): void {
  const size = byId<HTMLSelectElement>("size");
  const goal = byId<HTMLSelectElement>("goal");
  const pastedGoal = byId<HTMLOptionElement>("pasted-goal");
  const [task, gameHistory] = [new LatestTask(), new GameHistory(game)];
  /**
   * The goal and the size for a pasted board that has none of its own. They follow the menus, except
   * when a paste sets those, so that one paste has no effect on the next.
   */
  let chosen = { goal: "last", size: "4x4" };
  /** The game that the latest paste gave. */
  let pasted: GameRecord | undefined;

  const difficulty = (): number => Number(valueOf("difficulty"));
  /** The words for the goal `name` in the menu, or `undefined` if that goal was pasted. */
  const labelOf = (name: string): string | undefined =>
    [...goal.options].find((option) => option !== pastedGoal && option.value === name)?.text;
  const namedOrLast = (name: string): string => (labelOf(name) ? name : "last");

  function choose(goal: string, size: string): void {
    chosen = { goal, size };
    byId("chosen-goal").textContent = labelOf(goal) ?? `the ${size} one that you pasted`;
    byId("chosen-size").textContent = size;
  }

  function scramble(dealer: Dealer): Promise<GameRecord> {
    const fits = labelOf(goal.value) ?? Board.of(goal.value).size === size.value;
    return dealer.scramble(fits ? goal.value : "last", size.value, difficulty());
  }

  async function paste(dealer: Dealer): Promise<GameRecord> {
    const request = { text: valueOf("paste-text"), notation: valueOf("notation") as Notation };
    try {
      pasted = await dealer.read({ ...request, ...chosen }).catch((error: Refused) => {
        if (error.unsolvable) throw error;
        // The text may have a size of its own, which the chosen size or a pasted goal does not fit.
        return dealer.read({ ...request, goal: namedOrLast(chosen.goal) });
      });
      return pasted;
    } catch (error) {
      if (error instanceof Refused && error.unsolvable) {
        const text = error.unsolvable;
        error.offers = (await dealer.goalsWithinReach(text)).map((goal) => [
          `Load it with the goal ${labelOf(goal)}`,
          async (dealer) => (pasted = await dealer.read({ text, goal })),
        ]);
      }
      throw error;
    }
  }

  /** The same start and moves, with the goal `text`. A goal of another size gets a scramble. */
  async function changeGoal(dealer: Dealer, text: string): Promise<GameRecord> {
    const { start } = game.record;
    const request = { text: String(start), goal: text, size: start.size };
    const kept = await dealer.read(request).catch((error: Refused) => error);
    if (!(kept instanceof Error)) return { ...kept, moves: game.record.moves };
    const goalSize = kept.unsolvable ? start.size : await dealer.sizeOf(text);
    const scramble: Deal = (dealer) => dealer.scramble(text, goalSize, difficulty());
    if (!kept.unsolvable) return scramble(dealer);
    const refusal = new Refused("this board cannot reach that goal, so the game has not changed");
    refusal.offers = [["Scramble for that goal", scramble]];
    throw refusal;
  }

  /** Begins the game that `deal` gives, or says why not in the element whose id is `errorId`. */
  function attempt(errorId: string, deal: Deal): false {
    start(async (dealer) => {
      try {
        game.begin(await deal(dealer));
        scrollToBoard("hint", "score");
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        const offers = error.offers.map(([words, deal]) =>
          button(words, () => attempt(errorId, deal)),
        );
        byId(errorId).replaceChildren(make("p", {}, sentence(error.message)), ...offers);
        byId(errorId).scrollIntoView({ block: "nearest" });
      }
    });
    return false;
  }

  /**
   * Resumes the game that the address asks for. Failing that, it keeps the game on the board, or
   * resumes the one that was played last, or deals a new one.
   */
  async function followAddress(dealer: Dealer): Promise<void> {
    const resume = async ({ key, link, moves }: SavedGame): Promise<void> =>
      gameHistory.resume({ ...(await dealer.read(readLink(link))), moves }, key);
    const addressed = gameHistory.addressed();
    try {
      if (addressed) return await resume(addressed);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      notify(sentence(`this link could not be used: ${error.message}`));
      byId("notice").scrollIntoView({ block: "nearest" });
    }
    if (game.positions.length > 0) return gameHistory.resume(game.record);
    const latest = gameHistory.latest();
    if (latest) await resume(latest);
    else gameHistory.resume(await scramble(dealer));
  }

  /** Clears old messages, and starts `work` in place of any that is unfinished. */
  function start(work: (dealer: Dealer) => Promise<void>): void {
    notify();
    for (const error of document.querySelectorAll(".error")) error.replaceChildren();
    task.start((signal) => work(new Dealer(solver, signal)));
  }

  game.watch((isNew) => {
    if (!isNew) return;
    if (![...size.options].some(({ value }) => value === game.goal.size)) {
      size.add(make("option", {}, game.goal.size));
    }
    size.value = game.goal.size;
    pastedGoal.value = String(game.goal);
    goal.value = game.goalName ?? pastedGoal.value;
    if (game.goal !== pasted?.goal) choose(goal.value, size.value);
  });
  byId("scramble").onsubmit = () => attempt("scramble-error", scramble);
  byId("paste").onsubmit = () => attempt("paste-error", paste);
  byId("paste-goal").onsubmit = () =>
    attempt("goal-error", (dealer) => changeGoal(dealer, valueOf("goal-text")));
  // The menu keeps a goal that is refused, so that the arrow keys can pass over it.
  goal.onchange = () => {
    choose(goal.value, chosen.size);
    attempt("scramble-error", (dealer) => changeGoal(dealer, goal.value));
  };
  size.onchange = () => {
    choose(namedOrLast(chosen.goal), size.value);
    if (game.played === 0) attempt("scramble-error", scramble);
  };
  window.onpopstate = () => start(followAddress);
  start(followAddress);
}
