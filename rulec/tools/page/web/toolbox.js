// The tool and the ink that the player holds, and the strokes that are made with them.

import { clamp } from "./dom.js";
import { info, materialOf, named, quantities, renumbered, setup } from "./rules.js";
import { changed, flood, holds, line, rectangle } from "./shapes.js";

export class Toolbox {
  tool = "paint";
  state = setup.state;
  nudge = null; // { quantity, sign }, in place of the state
  strengths = new Map(); // by the name of a quantity
  inspect = null; // what the tool `inspect` does with a cell, where a page has that tool
  size = setup.size;
  gentle = false; // whether paint leaves particles as they are
  stroke = null; // { from, to, ink, toggles }, while the pointer is down
  #shape = "paint"; // the last tool that puts down ink
  #session;
  #rules = info; // that number the state

  constructor(session) {
    this.#session = session;
    const quantity = quantities.find(({ raisedFirst }) => raisedFirst);
    if (quantity) this.nudge = { quantity, sign: 1 };
  }

  /** Keeps hold of the same ink, if the new rules have it. */
  describe() {
    const quantity = named(quantities, this.nudge?.quantity.name);
    this.nudge = quantity ? { ...this.nudge, quantity } : null;
    this.state = renumbered(this.state, this.#rules) || setup.state;
    const numbered = (_, state) => renumbered(state, this.#rules) === state;
    if (!this.#rules.states.every(numbered)) this.stroke = null;
    this.#rules = info;
  }

  strength(quantity) {
    return this.strengths.get(quantity.name) ?? quantity.strength;
  }

  use(tool) {
    this.stroke = null;
    this.tool = tool;
    if (!["erase", "pick", "inspect"].includes(tool)) this.#shape = tool;
  }

  choose(state, nudge = null) {
    Object.assign(this, { state, nudge, tool: this.#shape });
  }

  resize(by) {
    this.size = setup.sizes[clamp(setup.sizes.indexOf(this.size) + by, 0, setup.sizes.length - 1)];
  }

  pick(cell) {
    const { world } = this.#session;
    if (!holds(world, cell)) return;
    const state = world.cell(cell.x, cell.y);
    if (state === setup.blank) this.use("erase");
    else this.choose(state);
  }

  /** Whether a stroke is only outlined until it ends. */
  get sketches() {
    return this.tool === "line" || this.tool === "box";
  }

  /** The opposite of painting is erasing, and that of raising is lowering. */
  begin(cell, opposite) {
    const { world } = this.#session;
    const ink = this.#ink(opposite);
    const isSingle = this.tool === "paint" && this.size === 1 && holds(world, cell);
    // A click on a cell of the brush's own state erases it, unless it turns into a drag.
    const isOnInk = isSingle && world.cell(cell.x, cell.y) === ink.state;
    const toggles = isOnInk && ink.state !== setup.blank;
    this.stroke = { from: cell, to: cell, ink, toggles };
    this.hold();
  }

  extend(cell) {
    const { stroke } = this;
    if (!stroke || (cell.x === stroke.to.x && cell.y === stroke.to.y)) return;
    if (!this.sketches) stroke.from = stroke.to;
    Object.assign(stroke, { to: cell, toggles: false });
    this.hold();
  }

  /** Called for each move, and in each frame: held still, a brush pours. */
  hold() {
    const { stroke, size, tool } = this;
    if (!stroke || !["paint", "spray", "erase"].includes(tool)) return;
    const share = tool === "spray" ? Math.max(setup.sprayed, 0.5 / size ** 2) : 1;
    this.#apply(line(this.#session.world, stroke.from, stroke.to, size, share));
    stroke.from = stroke.to;
  }

  finish() {
    if (!this.stroke) return;
    const { world } = this.#session;
    const { from, to, toggles } = this.stroke;
    const { blank } = setup;
    if (toggles) this.#apply(rectangle(world, to, to), { state: blank });
    else if (this.tool === "line") this.#apply(line(world, from, to, this.size));
    else if (this.tool === "box") this.#apply(rectangle(world, from, to));
    else if (this.tool === "pick") this.pick(to);
    else if (this.tool === "inspect" && holds(world, to)) this.inspect(to);
    else if (this.tool === "fill" && holds(world, to)) {
      const state = world.cell(to.x, to.y);
      const { first, last } = materialOf(state);
      const family = Array.from({ length: last - first + 1 }, (_, level) => first + level);
      const kin = family.filter((other) => (other === blank) === (state === blank));
      this.#apply(flood(world, to, kin));
    }
    this.stroke = null;
  }

  /** As if the stroke had never begun. */
  abandon() {
    if (this.stroke) this.#session.cancel(this.stroke);
    this.stroke = null;
  }

  /** In a stroke, this takes back that stroke alone. */
  undo() {
    if (this.stroke) this.abandon();
    else this.#session.undo();
  }

  /** A state to paint, or none, and for some quantities a function that gives their new values. */
  #ink(opposite) {
    if (this.nudge && this.tool !== "erase") {
      const { quantity, sign } = this.nudge;
      const amount = this.strength(quantity) * (opposite ? -sign : sign);
      return { changes: [[quantity.name, (value) => value + amount]] };
    }
    if (!opposite && this.tool !== "erase") return { state: this.state };
    const starts = this.#session.startsOf(setup.erased);
    return { state: setup.blank, changes: starts.map(([name, start]) => [name, () => start]) };
  }

  #apply(shape, { state, changes = [] } = this.stroke.ink) {
    const { box } = shape;
    if (!box) return;
    const session = this.#session;
    const { world } = session;
    const { blank } = setup;
    const paint = (old) => (this.gentle && old !== blank && state !== blank ? old : state);
    session.edit(() => {
      if (state !== undefined) world.setCells(changed(world.cells(box), shape, paint), box);
      for (const [name, change] of changes) {
        const values = Float64Array.from(world.quantity(name, box));
        world.setQuantity(name, changed(values, shape, change), box);
      }
      session.drawn = session.unsaved = true;
    }, this.stroke);
  }
}
