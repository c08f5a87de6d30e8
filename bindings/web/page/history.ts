/**
 * Keeps each game in an entry of the browser's history, so that a reload resumes it and Back brings
 * back the game before.
 *
 * An entry's address has the game's start and goal, and its state is the key under which storage has
 * the moves. They cannot be in the entry itself, which browsers let change only a few times a second.
 */

import type { Game, GameRecord } from "./game.js";
import { writeLink } from "./link.js";

export interface SavedGame {
  /** The fragment of a link to the game's start. */
  link: string;
  moves: string;
}

/** The key of the game that was played last, in any tab. A new visit resumes that one. */
const LATEST = "taquin-game";

export class GameHistory {
  /** The key of the game on the board, or `undefined` to make the next game use the current entry. */
  private key?: string;

  constructor(private game: Game) {
    game.watch((isNew) => this.save(isNew));
  }

  /** The game that the current entry asks for, if any. */
  saved(): SavedGame | undefined {
    const link = location.hash;
    const latest = stored(() => localStorage.getItem(LATEST));
    return (
      stored(() => sessionStorage.getItem(String(history.state))) ??
      (!link || link === latest?.link ? latest : { link, moves: "" })
    );
  }

  /** Begins a game in the current entry. Any other game that begins gets a new entry. */
  resume(record: GameRecord): void {
    this.key = undefined;
    this.game.begin(record);
  }

  private save(isNew: boolean): void {
    const { start, moves } = this.game.record;
    const link = writeLink(this.game, start);
    if (isNew) {
      const isResumed = this.key === undefined;
      this.key = (isResumed && (history.state as string | null)) || `taquin-${Math.random()}`;
      history[isResumed ? "replaceState" : "pushState"](this.key, "", link);
    }
    const json = JSON.stringify({ link, moves } satisfies SavedGame);
    ifStorageWorks(() => sessionStorage.setItem(this.key!, json));
    ifStorageWorks(() => localStorage.setItem(LATEST, json));
  }
}

function stored(read: () => string | null): SavedGame | undefined {
  return ifStorageWorks(() => JSON.parse(read() ?? "null") as SavedGame | null) ?? undefined;
}

/** Storage throws if it is full or the user has blocked it. The address then still has the board. */
function ifStorageWorks<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
