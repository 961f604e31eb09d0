// The keyboard: one table serves the keys and the list of them in the menu.

import { byId, clamp, element } from "./dom.js";
import { quantities } from "./rules.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TAKES_SPACE = "button, [type=checkbox], [type=radio]:not(:checked)";

const click = (id) => () => byId(id).click();
const take = (tool) => (player) => player.tools.use(tool);

function nextView({ picture }) {
  picture.shown = quantities[quantities.indexOf(picture.shown) + 1] ?? null;
}

// The key, what it does, and how. The first of several keys is the one that is listed.
const SHORTCUTS = [
  [["Space"], "Play or pause", click("run")],
  [["N"], "One step", click("step")],
  [["R"], "Start again", click("reset")],
  [["C"], "Empty the world", click("clear")],
  [["Ctrl+Z", "U"], "Undo", ({ tools }) => tools.undo()],
  [["Ctrl+Y", "Ctrl+Shift+Z"], "Redo", click("redo")],
  [["B"], "Paint", take("paint")],
  [["A"], "Spray", take("spray")],
  [["L"], "Line", take("line")],
  [["X"], "Box", take("box")],
  [["K"], "Fill", take("fill")],
  [["E"], "Erase", take("erase")],
  [["D"], "Pick", take("pick")],
  [["P"], "The plot", click("plot")],
  [["V"], "Next view", nextView],
  [["["], "Smaller brush", ({ tools }) => tools.resize(-1)],
  [["]"], "Larger brush", ({ tools }) => tools.resize(1)],
  [["+", "="], "Zoom in", ({ camera }) => camera.zoom(1.5)],
  [["-"], "Zoom out", ({ camera }) => camera.zoom(1 / 1.5)],
  [["F"], "Show all", click("fit")],
  [["?"], "This menu", click("more")],
  [["Escape"], "Cancel a stroke", ({ tools }) => tools.abandon()],
  [["Arrows"], "Move the brush"],
  [["Enter"], "Hold to paint"],
];

function keyName({ key, code, altKey, ctrlKey, metaKey, shiftKey }) {
  // Many layouts type `[` with Option or with AltGr, which Windows reports as Ctrl and Alt.
  if (altKey) return !metaKey && /^[\p{P}\p{S}]$/u.test(key) ? key : "";
  // In another alphabet, a key stands for the Latin letter in its place.
  const isForeign = /^\p{L}$/u.test(key) && !/\p{Script=Latin}/u.test(key);
  const letter = (isForeign ? code.replace("Key", "") : key).match(/^[a-z]$/i)?.[0].toUpperCase();
  const isCommand = ctrlKey || metaKey;
  if (letter) return `${isCommand ? "Ctrl+" : ""}${shiftKey ? "Shift+" : ""}${letter}`;
  return isCommand ? "" : key.replace(" ", "Space");
}

/** While the world has the focus, the keys do a pointer's work. Shift makes each move one cell. */
function steer(player, event) {
  const { camera, tools, session } = player;
  const { width, height } = session.world;
  const [across, down] = ARROWS[event.key] ?? [0, 0];
  const stride = event.shiftKey ? 1 : Math.ceil(tools.size / 2);
  const { x, y } = player.pointer ?? camera.middle;
  player.pointer = {
    x: clamp(x + across * stride, 0, width - 1),
    y: clamp(y + down * stride, 0, height - 1),
  };
  camera.reveal(player.pointer);
  if (event.key === "Enter" && !event.repeat) tools.begin(player.pointer, false);
  else tools.extend(player.pointer);
}

export function listenToKeys(player) {
  for (const [[key], meaning] of SHORTCUTS) {
    byId("keys").append(element("dt", {}, key), element("dd", {}, meaning));
  }
  player.on(document, "keydown", (event) => {
    const { target } = event;
    const name = keyName(event);
    if (document.querySelector("dialog[open]")) return;
    // In a list, typing chooses an entry.
    if (target.closest("select") && !name.startsWith("Ctrl+")) return;
    if (name === "Space" && target.matches(TAKES_SPACE)) return;
    const steers = target === byId("world") && (name === "Enter" || Object.hasOwn(ARROWS, name));
    const act = steers ? steer : SHORTCUTS.find(([keys]) => keys.includes(name))?.[2];
    if (!act) return;
    event.preventDefault();
    act(player, event);
  });
  player.on(byId("world"), "keyup", ({ key }) => key === "Enter" && player.tools.finish());
  player.on(byId("world"), "blur", () => player.tools.finish());
}
