/**
 * Keeps each game in an entry of the browser's history, so that a reload resumes it and Back brings
 * back the game before.
 *
 * An entry's address is a link to the game's start, with a key in front: `#game=x7&goal=…&board=…`.
 * Local storage has the moves under that key. They cannot be in the address, which browsers let
 * change only a few times a second.
 */

import type { Game, GameRecord } from "./game.js";
import { writeLink } from "./link.js";

export interface SavedGame {
  /** The key that the game is stored under. A game that has none gets one when it is resumed. */
  key?: string;
  /** The fragment of a link to the game's start. */
  link: string;
  moves: string;
}

/** The item of local storage that lists the games with moves, the latest to change last. */
const STORAGE_ITEM = "taquin-games";
const MOST_STORED = 100;

export class GameHistory {
  /** The game on the board, as it was last saved. */
  private current?: SavedGame;
  /** While a game is being resumed, the key that it had, if any. */
  private resuming?: { key?: string };

  constructor(private game: Game) {
    game.watch((isNew) => this.save(isNew));
  }

  /** The game that the address asks for, if it asks for one. */
  addressed(): SavedGame | undefined {
    const key = /^#game=(\w*)&/.exec(location.hash)?.[1];
    const link = location.hash.replace(`game=${key}&`, "");
    if (!link) return undefined;
    return storedGames().find((it) => it.key === key && it.link === link) ?? { link, moves: "" };
  }

  /** A copy of the game that was last played in any tab. That tab may go on with the original. */
  latest(): SavedGame | undefined {
    const latest = storedGames().at(-1);
    return latest && { ...latest, key: undefined };
  }

  /** Begins a game in the current entry. Any other game that begins gets a new entry. */
  resume(record: GameRecord, key?: string): void {
    this.resuming = { key };
    this.game.begin(record);
    this.resuming = undefined;
  }

  private save(isNew: boolean): void {
    const { moves } = this.game.record;
    if (isNew) this.writeAddress(this.resuming ? "replaceState" : "pushState", this.resuming?.key);
    if (this.current!.moves === moves) return;
    const stored = storedGames();
    // If another tab at the same address has played on, that tab keeps the key.
    const latest = stored.find(({ key }) => key === this.current!.key);
    if (!isNew && latest && latest.moves !== this.current!.moves) this.writeAddress("replaceState");
    const saved = (this.current = { ...this.current!, moves });
    const games = [...stored.filter(({ key }) => key !== saved.key), saved];
    const kept = games.filter(({ moves }) => moves).slice(-MOST_STORED);
    ifStorageWorks(() => localStorage.setItem(STORAGE_ITEM, JSON.stringify(kept)));
  }

  /** Puts the game's start in the address, with `key` or else a new one. */
  private writeAddress(how: "pushState" | "replaceState", key?: string): void {
    key ??= Math.random().toString(36).slice(2, 10);
    const link = writeLink(this.game, this.game.record.start);
    history[how](null, "", `#game=${key}&${link.slice(1)}`);
    this.current = { key, link, moves: "" };
  }
}

function storedGames(): SavedGame[] {
  return ifStorageWorks(() => JSON.parse(localStorage.getItem(STORAGE_ITEM)!) as SavedGame[]) ?? [];
}

/** Storage throws if it is full or the user has blocked it. The address then still has the board. */
function ifStorageWorks<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
