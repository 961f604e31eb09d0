// The page's player, in a frame of the playground, which drives it through `window.stage`.

import { numberIn } from "../../building/host/saves.js";
import { define } from "../../building/host/world.js";
import { byId, element, say } from "../../page/web/dom.js";
import { openWorld } from "../../page/web/opening.js";
import { Player } from "../../page/web/player.js";
import { dials, info, named, setRules, setup } from "../../page/web/rules.js";
import { Overrun, takeRests, watchdog } from "./watchdog.js";

let player = null;
let scenes; // the lines of each, under the present rules
let owesReset = false;

/** `start` is for the first build only. `hooks` are { halted, touched, explain, open }. */
async function show(build, start, hooks) {
  const watch = watchdog(() => {
    if (player) player.halted = true;
    hooks.halted();
  });
  const built = define(...build.module, { watch });
  await (player ? carryOn(built, build) : begin(built, build, start, hooks));
  scenes = build.scenes;
}

async function begin(built, build, { seed, scene, params, drawing }, hooks) {
  const world = await built.World.create({ scene: null, seed: seed ?? undefined });
  setRules(built, build.setup);
  const texts = setParams(world, params);
  world.reset(info.scenes.includes(scene) ? scene : info.scenes[0]);
  player = new Player(world);
  const { session, tools } = player;
  session.params = texts;
  takeRests(session);
  player.open = hooks.open;
  tools.inspect = hooks.explain;
  for (const type of ["pointerup", "keyup", "click", "change"]) {
    addEventListener(type, hooks.touched);
  }
  if (drawing) await restart({ drawing });
  session.past = [];
}

/** From the drawing, which holds its own seed and params, or else from the scene. */
function restart({ seed, scene, params, drawing }) {
  const { session } = player;
  const { running } = session;
  return player.attempt(async () => {
    if (drawing) {
      await openWorld(session, new File([drawing], "drawing")).catch((error) => {
        throw new Error(`The drawing cannot be opened: ${error.message}`);
      });
      session.running = running;
    } else {
      session.params = setParams(session.world, params);
      session.reset({ scene }, BigInt(seed));
    }
  });
}

/** The world keeps its cells. It starts again if its size or scene changed and it has no drawing. */
async function carryOn(built, build) {
  const { session } = player;
  const isResized = built.info.width !== info.width || built.info.height !== info.height;
  const { width, height } = isResized ? built.info : session.world;
  const world = await built.World.create({ width, height, scene: null });
  const isEdited = ({ name, text }) => named(build.setup.params, name)?.text !== text;
  const edited = setup.params.filter(isEdited);
  const moved = Object.entries(state().params).filter(([name]) => !named(edited, name));
  const { scene } = session.start;
  const restarts =
    isResized ||
    edited.some((param) => param.restarts) ||
    JSON.stringify(build.scenes[scene]) !== JSON.stringify(scenes[scene]);
  if (build.isDraft) noteResets(world);
  setRules(built, build.setup);
  player.halted = false;
  await player.attempt(() => {
    try {
      session.moveTo(world, setParams(world, Object.fromEntries(moved)));
    } finally {
      player.describe();
    }
    owesReset ||= restarts && !isDrawn();
    if (build.isDraft || !owesReset) return;
    owesReset = false;
    session.reset();
  });
}

/** A draft is built without scenes. A reset is noted, and done once the whole build has come. */
function noteResets(draft) {
  const { reset } = draft;
  const noted = (scene) => {
    if (scene === null) reset(null);
    else owesReset = true;
  };
  Object.defineProperty(draft, "reset", { value: noted });
}

/** Gives the text of every dial. One whose wanted value is refused stays as it is written. */
function setParams(world, wanted) {
  const set = ({ name, text }) => {
    try {
      if (!Object.hasOwn(wanted, name)) return [name, text];
      world.setParam(name, numberIn(wanted[name]));
      return [name, wanted[name]];
    } catch (error) {
      say(error.message);
      return [name, text];
    }
  };
  return new Map(dials.map(set));
}

const isDrawn = () => Boolean(player.session.drawn || player.session.start.file);

/** `edit` stands for the latest of the user's edits to the world. */
function state() {
  const { world, params, start, past } = player.session;
  const moved = dials.filter(({ name, text }) => params.get(name) !== text);
  return {
    seed: String(world.seed),
    scene: start.scene ?? world.scene,
    params: Object.fromEntries(moved.map(({ name }) => [name, params.get(name)])),
    isDrawn: isDrawn(),
    edit: player.tools.stroke ?? past.at(-1)?.snapshot,
  };
}

const why = byId("tools").lastElementChild.cloneNode(true);
why.title = "Explain what a cell does next";
why.control.value = "inspect";
why.querySelector("use").setAttribute("href", "#i-why");
why.lastChild.replaceWith(element("span", {}, "Why"));
byId("tools").append(why);
say("");

// The watchdog has told the playground already.
addEventListener("error", (event) => event.error instanceof Overrun && event.preventDefault());

window.stage = {
  show,
  restart,
  state: () => player && state(),
  save: () => player.session.world.save(),
  picture: () => {
    // On a phone, the world may be out of sight and not yet drawn.
    player.picture.draw(player.session.world, player.camera);
    return player.picture.png();
  },
  pause: () => player.attempt(() => Object.assign(player.session, { running: false })),
  open: (file) => openWorld(player.session, file).finally(() => player.attempt(() => {})),
};
