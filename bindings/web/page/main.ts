/** The page's entry point. It makes one `Game`, which each part of the page draws or changes. */

import { createSolver } from "taquin";
import { initAnalysisDialog } from "./analysis.js";
import { listenToPlayer } from "./controls.js";
import { followDistance } from "./distance.js";
import { byId, notify } from "./dom.js";
import { Game } from "./game.js";
import { initLinkSharing } from "./link.js";
import { initGameSetup } from "./setup.js";
import { initSolutionPanel } from "./solution.js";
import { drawTiles } from "./tiles.js";

byId("unloaded").remove();
try {
  const [solver, game] = [await createSolver(), new Game()];
  followDistance(game, solver);
  drawTiles(game);
  initSolutionPanel(game);
  initAnalysisDialog(game, solver);
  initLinkSharing(game);
  initGameSetup(game, solver);
  game.watch(() => (byId("play").inert = byId("side").inert = false));
  listenToPlayer(game);
} catch (error) {
  // A module that cannot be fetched is a `TypeError`, and a worker that fails is a plain `Error`.
  notify(
    error instanceof TypeError
      ? "The solver could not be downloaded. Check the connection, and reload the page."
      : `The solver could not start in this browser. ${String(error)}`,
  );
}
