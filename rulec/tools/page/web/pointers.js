// The mouse, a pen and fingers on the stage: one pointer paints, and two move the view.

import { byId } from "./dom.js";

const TOGETHER = 300; // milliseconds, within which a second finger shows the first meant no stroke
const [LEFT, MIDDLE, RIGHT] = [0, 1, 2];

export function listenToPointers(player) {
  const { camera, tools } = player;
  const stage = byId("stage");
  const down = new Map(); // where each pointer last was
  let panning = false;
  let began = 0;
  let shift = 0; // a stroke's cells are all moved as far as its first was wrapped

  const pixelOf = (event) => {
    const { left, top } = stage.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };

  const press = (event) => {
    if (event.target.closest("button, select") || event.button > RIGHT) return;
    stage.setPointerCapture(event.pointerId);
    down.set(event.pointerId, pixelOf(event));
    player.pointer = camera.cellAt(pixelOf(event));
    if (down.size > 1) {
      if (event.timeStamp - began < TOGETHER || tools.sketches) tools.abandon();
      tools.stroke = player.pointer = null;
      panning = true;
    } else if (event.button === MIDDLE || (event.button === LEFT && event.shiftKey)) {
      panning = true;
    } else if (!player.pointer) {
      return;
    } else if (event.ctrlKey || event.metaKey) {
      tools.pick(player.pointer);
    } else {
      began = event.timeStamp;
      shift = player.pointer.x - camera.unwrappedAt(pixelOf(event)).x;
      tools.begin(player.pointer, event.button === RIGHT);
    }
  };

  const move = (event) => {
    const [from, to] = [down.get(event.pointerId), pixelOf(event)];
    if (from) down.set(event.pointerId, to);
    if (from && panning) {
      const other = [...down.values()].find((pixel) => pixel !== to);
      const apart = (pixel) => Math.hypot(pixel.x - other.x, pixel.y - other.y) || 1;
      const middle = other && { x: (from.x + other.x) / 2, y: (from.y + other.y) / 2 };
      if (other) camera.zoom(apart(to) / apart(from), middle);
      camera.pan((to.x - from.x) / down.size, (to.y - from.y) / down.size);
      return;
    }
    player.pointer = camera.cellAt(to);
    // A quick curve has more points than there are frames.
    for (const each of from ? [...(event.getCoalescedEvents?.() ?? []), event] : []) {
      const cell = camera.unwrappedAt(pixelOf(each));
      if (cell) tools.extend({ x: cell.x + shift, y: cell.y });
    }
  };

  const release = (event) => {
    if (!down.delete(event.pointerId)) return;
    if (event.type === "pointerup") tools.finish();
    tools.stroke = null;
    panning &&= down.size > 0;
  };

  const leave = () => {
    player.pointer = null;
  };

  const turn = (event) => {
    // In a frame, the wheel belongs to the page around it until the player has come in.
    if (window.top !== window && !document.hasFocus()) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    camera.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), pixelOf(event));
    player.pointer = camera.cellAt(pixelOf(event));
  };

  player.on(stage, "pointerdown", press);
  player.on(stage, "pointermove", move);
  player.on(stage, "pointerup", release);
  player.on(stage, "pointercancel", release);
  player.on(stage, "pointerleave", leave);
  player.on(stage, "wheel", turn);
  // Unless its moves are cancelled, Chromium takes a quick stroke for a fling, and drops the next tap.
  for (const type of ["contextmenu", "touchmove"]) {
    stage.addEventListener(type, (event) => event.preventDefault(), { passive: false });
  }
}
