// Drawing the world, or a heat map of one of its quantities, and reading out a cell.

import { byId, write } from "./dom.js";
import { info, quantities, setup } from "./rules.js";
import { between, holds } from "./shapes.js";

const STEPS = 256; // from one stop of the gradient to the next
const OPAQUE = 0xff000000;
const PICTURE_SIDE = 1280; // pixels, up to which a saved picture is enlarged

const channels = (colour) => [colour & 255, (colour >> 8) & 255, colour >> 16];

const gradientOf = (stops) =>
  Uint32Array.from({ length: (stops.length - 1) * STEPS + 1 }, (_, step) => {
    const [stop, onward] = [Math.floor(step / STEPS), step % STEPS];
    const [from, to] = [stop, stop + 1].map((index) => channels(stops[index] ?? 0));
    const mixed = (c, i) => Math.round((c * (STEPS - onward) + to[i] * onward) / STEPS);
    const [r, g, b] = from.map(mixed);
    return OPAQUE | (b << 16) | (g << 8) | r;
  });

const spell = (quantity, value) => String(quantity.real ? Number(value.toPrecision(5)) : value);

export class Picture {
  shown = null; // a quantity
  #canvas = byId("world");
  #context = this.#canvas.getContext("2d", { alpha: false });
  #image = null;
  #gradient = gradientOf(setup.heatMap);

  constructor() {
    const stops = setup.heatMap.map((colour) => `rgb(${channels(colour)})`);
    byId("legend-bar").style.background = `linear-gradient(to right, ${stops})`;
  }

  draw(world) {
    const { width, height } = world;
    if (this.#image?.width !== width || this.#image.height !== height) {
      Object.assign(this.#canvas, { width, height });
      this.#image = new ImageData(width, height);
    }
    byId("legend").hidden = !this.shown;
    if (this.shown) this.#drawHeatMap(world, this.shown);
    else world.rgba(this.#image.data);
    this.#context.putImageData(this.#image, 0, 0);
  }

  /** From the least value to the greatest. An empty cell has no fields, and is black. */
  #drawHeatMap(world, quantity) {
    const values = world.quantity(quantity.name);
    const cells = quantity.kind === "layer" ? null : world.cells();
    let [low, high] = [Infinity, -Infinity];
    for (let index = 0; index < values.length; index++) {
      if (cells && !cells[index]) continue;
      if (values[index] < low) low = values[index];
      if (values[index] > high) high = values[index];
    }
    if (!(low < high)) [low, high] = [Math.min(low, quantity.low), Math.max(high, quantity.high)];
    const pixels = new Uint32Array(this.#image.data.buffer);
    const gradient = this.#gradient;
    const scale = (gradient.length - 1) / (high - low || 1);
    for (let index = 0; index < values.length; index++) {
      const empty = cells && !cells[index];
      pixels[index] = empty ? OPAQUE : gradient[((values[index] - low) * scale + 0.5) | 0];
    }
    write("legend-low", spell(quantity, low));
    write("legend-high", spell(quantity, high));
  }

  /** The state and the values of a cell, or of none. */
  readOut(world, cell) {
    const readings = new Map();
    const state = cell && holds(world, cell) ? world.cell(cell.x, cell.y) : null;
    for (const quantity of quantities) {
      if (state === null || (!state && quantity.kind !== "layer")) continue;
      const [value] = world.quantity(quantity.name, between(cell, cell));
      readings.set(quantity, spell(quantity, value));
    }
    const named = [...readings].map(([quantity, value]) => `${quantity.name} ${value}`);
    write("probe", state === null ? "" : [info.states[state].name, ...named].join("   "));
    write("legend-value", readings.get(this.shown) ?? "");
  }

  /** A PNG of the whole world, with square cells of whole pixels. */
  png() {
    const { width, height } = this.#canvas;
    const scale = Math.max(1, Math.floor(PICTURE_SIDE / Math.max(width, height)));
    const large = document.createElement("canvas");
    Object.assign(large, { width: width * scale, height: height * scale });
    const context = large.getContext("2d");
    context.imageSmoothingEnabled = false;
    context.drawImage(this.#canvas, 0, 0, large.width, large.height);
    return new Promise((resolve) => large.toBlob(resolve));
  }
}
