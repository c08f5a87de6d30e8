/** The page. Each part watches one game, and changes it or draws it. */

import { createSolver } from "taquin";
import { listenToPlayer } from "./controls.js";
import { followDistance } from "./distance.js";
import { byId, notify } from "./dom.js";
import { Game } from "./game.js";
import { offerLessons } from "./lessons.js";
import { offerLink } from "./link.js";
import { offerSetup } from "./setup.js";
import { offerSolution } from "./solution.js";
import { drawTiles } from "./tiles.js";

try {
  const [solver, game] = [await createSolver(), new Game()];
  followDistance(game, solver);
  drawTiles(game);
  offerSolution(game);
  offerLessons(game, solver);
  offerLink(game);
  offerSetup(game, solver);
  game.watch(() => (byId("play").inert = byId("side").inert = false));
  listenToPlayer(game);
} catch (error) {
  notify(`The solver could not start in this browser. ${String(error)}`);
}
