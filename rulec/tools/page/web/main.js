// Starting a built page.

import { byId, say } from "./dom.js";
import { Player } from "./player.js";
import { setRules } from "./rules.js";
import { built } from "./world.mjs";

function start(world) {
  const { session } = new Player(world);
  window.addEventListener("beforeunload", (event) => {
    if (session.unsaved) event.preventDefault(); // the browser then asks whether to leave
  });
}

setRules(built, JSON.parse(byId("setup").textContent));
built.World.create().then(start, (error) => {
  say(`This browser cannot start the world: ${error.message}`, true);
});
