// Drawing the world, or a heat map of one of its quantities, and reading out a cell.

import { byId, element, write } from "./dom.js";
import { LINE, OUTSIDE } from "./hexagons.js";
import { info, quantities, setup } from "./rules.js";
import { between, holds } from "./shapes.js";

const STEPS = 256; // from one stop of the gradient to the next
const OPAQUE = 0xff000000;
const [BACKDROP, GRID_LINE] = [0, 0xff505050]; // the first is transparent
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

const wordsOf = (image) => new Uint32Array(image.data.buffer);

function opaque(image) {
  const { buffer } = wordsOf(image).map((colour) => colour | OPAQUE);
  return new ImageData(new Uint8ClampedArray(buffer), image.width);
}

const screenOf = (hexagons, view) => ({
  view,
  indices: hexagons.indices(view),
  image: new ImageData(view.width, view.height),
});

/** Gives each pixel of the screen's image the colour of its cell. */
function gathered(cells, { indices, image }) {
  const [colours, pixels] = [wordsOf(cells), wordsOf(image)];
  for (let at = 0; at < indices.length; at++) {
    const index = indices[at];
    pixels[at] = index === OUTSIDE ? BACKDROP : index === LINE ? GRID_LINE : colours[index];
  }
  return image;
}

function show(canvas, image) {
  const { width, height } = image;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

export class Picture {
  shown = null; // a quantity
  #canvas = byId("world");
  #image = null; // a pixel for each cell
  #hexagons = null;
  #screen = null; // for hexagons: a view, its indices and its image
  #gradient = gradientOf(setup.heatMap);

  constructor() {
    const stops = setup.heatMap.map((colour) => `rgb(${channels(colour)})`);
    byId("legend-bar").style.background = `linear-gradient(to right, ${stops})`;
  }

  draw(world, { hexagons, view }) {
    const { width, height } = world;
    if (this.#image?.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
    }
    byId("legend").hidden = !this.shown;
    if (this.shown) this.#drawHeatMap(world, this.shown);
    else world.rgba(this.#image.data);
    this.#hexagons = hexagons;
    if (hexagons && this.#screen?.view !== view) this.#screen = screenOf(hexagons, view);
    const cells = setup.translucent ? opaque(this.#image) : this.#image;
    show(this.#canvas, hexagons ? gathered(cells, this.#screen) : cells);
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
    const pixels = wordsOf(this.#image);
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

  /** A PNG of the whole world, with cells a whole number of pixels wide. */
  png() {
    const [cells, hexagons] = [this.#image, this.#hexagons];
    const extent = hexagons?.extent ?? cells;
    const scale = Math.max(1, Math.floor(PICTURE_SIDE / Math.max(extent.width, extent.height)));
    const [width, height] = [
      Math.ceil(extent.width * scale),
      Math.floor(extent.height * scale) || 1,
    ];
    const large = element("canvas", { width, height });
    if (hexagons) {
      const view = { corner: { x: 0, y: 0 }, pixel: 1 / scale, width, height };
      show(large, gathered(cells, screenOf(hexagons, view)));
    } else {
      const context = large.getContext("2d");
      context.imageSmoothingEnabled = false;
      context.drawImage(show(element("canvas"), cells), 0, 0, width, height);
    }
    return new Promise((resolve) => large.toBlob(resolve));
  }
}
