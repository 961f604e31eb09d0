// Starting the page.

import { say } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { wireBar, wireMenu } from "./menu.js";
import { Player } from "./player.js";
import { listenToPointers } from "./pointers.js";
import { World } from "./world.mjs";

function start(world) {
  const player = new Player(world);
  wireBar(player);
  wireMenu(player);
  listenToPointers(player);
  listenToKeys(player);
  say("");
}

World.create().then(start, (error) => {
  say(`This browser cannot start the world: ${error.message}`, true);
});
