// Which cells are where on the stage. Boxes and points are in CSS pixels, or else in cells.

import { byId, clamp, place } from "./dom.js";
import { Hexagons, modulo } from "./hexagons.js";
import { setup } from "./rules.js";

const CLOSEST = 64; // pixels a cell
const DENSEST = 2; // pixels of a picture of hexagons, to a CSS pixel
const GRIDDED = 8; // pixels a cell, from which a view that is zoomed in has lines between its cells
// A world that would cover little of the stage, with cells too small for a finger, starts zoomed in.
const LEAST_COVER = 0.6;
const [SMALL, AMPLE] = [2, 4]; // pixels a cell

export class Camera {
  hexagons = null; // unless the cells are squares
  view = null; // the part of the hexagons that shows, as their `indices` takes it
  #world = { width: 1, height: 1 }; // the size of its picture, in widths of a cell
  #stage = { width: 1, height: 1 };
  #x = 0;
  #y = 0;
  #moved = false;
  scale = 1;

  /** The view stays where the player put it, unless this is a world of another size. */
  arrange(world) {
    const { width, height } = byId("stage").getBoundingClientRect();
    if (!width || !height) return;
    this.hexagons = setup.hexagons && new Hexagons(world, setup.hexagons.wraps);
    const size = this.hexagons?.extent ?? { width: world.width, height: world.height };
    if (size.width !== this.#world.width || size.height !== this.#world.height) this.#moved = false;
    this.#world = size;
    this.#stage = { width, height };
    const [whole, filling] = this.#scales;
    const cramped = whole < SMALL && whole / filling < LEAST_COVER;
    if (this.#moved) this.zoom(1, { x: 0, y: 0 });
    else this.#centre(cramped ? Math.min(filling, AMPLE) : whole);
  }

  /** At which all of the world shows, and at which it fills the stage. */
  get #scales() {
    const sides = ["width", "height"].map((side) => this.#stage[side] / this.#world[side]);
    const room = Math.min(...sides);
    // Whole pixels make even cells, which is worth a narrow margin.
    const even = Math.floor(room * devicePixelRatio) / devicePixelRatio;
    return [even >= 0.94 * room ? even : room, Math.max(...sides)];
  }

  toggleFit() {
    const [whole, filling] = this.#scales;
    this.#centre(this.scale > whole ? whole : filling);
    this.#moved = true;
  }

  #centre(scale) {
    this.scale = scale;
    this.#x = (this.#stage.width - scale * this.#world.width) / 2;
    this.#y = (this.#stage.height - scale * this.#world.height) / 2;
    this.#settle();
  }

  /** The cell at the pixel `about` stays there. */
  zoom(factor, about = { x: this.#stage.width / 2, y: this.#stage.height / 2 }) {
    const [whole, filling] = this.#scales;
    const growth = clamp(this.scale * factor, whole, Math.max(filling, CLOSEST)) / this.scale;
    this.scale *= growth;
    this.pan((this.#x - about.x) * (growth - 1), (this.#y - about.y) * (growth - 1));
  }

  pan(across, down) {
    this.#x += across;
    this.#y += down;
    this.#moved = true;
    this.#settle();
  }

  /** Pans as little as will bring a cell into view. */
  reveal(cell) {
    const { x, y } = this.around(this.centre(cell), 1);
    const { width, height } = this.#stage;
    this.pan(clamp(x, 0, width - this.scale) - x, clamp(y, 0, height - this.scale) - y);
  }

  #settle() {
    const stage = this.#stage;
    const { width, height } = this.pixels({ x: 0, y: 0, ...this.#world });
    const held = (at, spare) => (spare >= 0 ? spare / 2 : clamp(at, spare, 0));
    this.#x = held(this.#x, stage.width - width);
    this.#y = held(this.#y, stage.height - height);
    const isGridded = this.scale >= GRIDDED && this.scale > 1.01 * this.#scales[0];
    if (this.hexagons) this.#frameHexagons(width, height, isGridded);
    else place("world", { x: this.#x, y: this.#y, width, height });
    const lines = isGridded && !this.hexagons ? this.#gridPath(width, height) : "";
    byId("grid-lines").setAttribute("d", lines);
    showExtent("across", "left", "width", -this.#x / width, stage.width / width);
    showExtent("down", "top", "height", -this.#y / height, stage.height / height);
  }

  /** Squares are enlarged by the browser. Hexagons are drawn pixel by pixel, as far as they show. */
  #frameHexagons(fullWidth, fullHeight, isGridded) {
    const [x, y] = [Math.max(this.#x, 0), Math.max(this.#y, 0)].map(Math.round);
    const density = Math.min(devicePixelRatio, DENSEST);
    const pixels = (length, room) => Math.max(1, Math.floor(Math.min(length, room) * density));
    const width = pixels(fullWidth, this.#stage.width);
    const height = pixels(fullHeight, this.#stage.height);
    place("world", { x, y, width: width / density, height: height / density });
    const corner = this.#pointAt({ x, y });
    this.view = { corner, pixel: 1 / (density * this.scale), width, height, isGridded };
  }

  /** The lines between the cells that are in view, for a world of this size in pixels. */
  #gridPath(width, height) {
    const places = (start, length, room) => {
      const first = start < 0 ? start % this.scale : start;
      const count = Math.ceil(Math.min(length, room - first) / this.scale - 0.01) - 1;
      return Array.from(
        { length: count },
        (_, n) => Math.round(first + (n + 1) * this.scale) - 0.5,
      );
    };
    return [
      ...places(this.#x, width, this.#stage.width).map((x) => `M${x} ${this.#y}v${height}`),
      ...places(this.#y, height, this.#stage.height).map((y) => `M${this.#x} ${y}h${width}`),
    ].join("");
  }

  #pointAt({ x, y }) {
    return { x: (x - this.#x) / this.scale, y: (y - this.#y) / this.scale };
  }

  /** A hexagon that is not yet `wrapped`, or none beside a picture that is wrapped. */
  unwrappedAt(pixel) {
    const { x, y } = this.#pointAt(pixel);
    if (!this.hexagons) return { x: Math.floor(x), y: Math.floor(y) };
    const isBeside = this.hexagons.wraps && (x < 0 || x >= this.#world.width);
    return isBeside ? null : this.hexagons.cellAt({ x, y });
  }

  cellAt(pixel) {
    const cell = this.unwrappedAt(pixel);
    return cell && (this.hexagons?.wrapped(cell) ?? cell);
  }

  /** Where a cell is drawn, in widths of a cell. */
  centre(cell) {
    if (!this.hexagons) return { x: cell.x + 0.5, y: cell.y + 0.5 };
    const { x, y } = this.hexagons.centre(cell);
    return { x: this.hexagons.wraps ? modulo(x, this.#world.width) : x, y };
  }

  /** The pixels of a box with its middle at this point. */
  around({ x, y }, width, height = width) {
    return this.pixels({ x: x - width / 2, y: y - height / 2, width, height });
  }

  get middle() {
    return this.cellAt({ x: this.#stage.width / 2, y: this.#stage.height / 2 });
  }

  pixels({ x, y, width, height }) {
    const scale = this.scale;
    return {
      x: this.#x + x * scale,
      y: this.#y + y * scale,
      width: width * scale,
      height: height * scale,
    };
  }
}

/** A bar like a scroll bar, which shows that there is more of the world to one side. */
function showExtent(id, start, length, from, share) {
  byId(id).hidden = share > 0.999;
  Object.assign(byId(id).style, { [start]: `${100 * from}%`, [length]: `${100 * share}%` });
}
