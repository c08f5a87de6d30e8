/** The page's entry point. It makes one `Game`, which each part of the page draws or changes. */

import { createSolver } from "taquin";
import { initAnalysisPanel } from "./analysis.js";
import { listenToPlayer } from "./controls.js";
import { followDistance } from "./distance.js";
import { byId, notify } from "./dom.js";
import { Game } from "./game.js";
import { initLinkSharing } from "./link.js";
import { initGameSetup } from "./setup.js";
import { initSolutionPanel } from "./solution.js";
import { drawTiles } from "./tiles.js";

try {
  const [solver, game] = [await createSolver(), new Game()];
  followDistance(game, solver);
  drawTiles(game);
  initSolutionPanel(game);
  initAnalysisPanel(game, solver);
  initLinkSharing(game);
  initGameSetup(game, solver);
  game.watch(() => (byId("play").inert = byId("side").inert = false));
  listenToPlayer(game);
} catch (error) {
  notify(`The solver could not start in this browser. ${String(error)}`);
}
