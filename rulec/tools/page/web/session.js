// The world being played with: its clock, its params and its history.

import { numberIn } from "../../building/host/saves.js";
import { dials, info, renumbered, setup } from "./rules.js";
import { restore, snapshotOf } from "./snapshots.js";

const STEPPING = 12; // milliseconds of a frame: speed gives way before the frame rate does
const MOST_KEPT = 100;
const MOST_BYTES = 128 << 20;

/** From a Map of params' texts to what a world takes. */
export const numbersIn = (params) =>
  Object.fromEntries([...params].map(([name, text]) => [name, numberIn(text)]));

const bytesIn = ({ snapshot: { cells, quantities } }) =>
  Object.values(quantities).reduce((sum, plane) => sum + plane.byteLength, cells.byteLength);

export class Session {
  // Undo restores these five, and all that the world holds.
  world;
  params = new Map(dials.map(({ name, text }) => [name, text])); // as a rule file spells them
  start; // what Reset goes back to: { scene }, or { file, snapshot } for a world that was opened
  drawn = false; // whether the player has painted since the start
  unsaved = false; // whether the world holds a drawing that no file has

  running = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  speed = setup.speed; // generations a second
  observer = null; // it is called after each generation
  past = [];
  undone = [];
  #latest = null; // the gesture that made the last edit, and the history from before it
  #owed = 0;
  #cost = 0; // milliseconds a generation
  #rules = info; // of the world

  constructor(world) {
    this.world = world;
    this.start = { scene: world.scene };
  }

  /** Steps the generations that are due after so many milliseconds. Tells whether there were any. */
  advance(elapsed) {
    this.#owed += (Math.min(elapsed, 50) * this.speed) / 1000;
    // Rounded, so that 60 a second on a screen of 60 is one in each frame, whatever the jitter.
    let due = Math.round(this.#owed);
    if (due < 1) return false;
    this.#owed -= due;
    const began = performance.now();
    let done = 0;
    do {
      const batch = Math.min(due, this.observer ? 1 : done || 1); // waking may cost anything
      this.world.step(batch);
      this.observer?.();
      due -= batch;
      done += batch;
      this.#cost = (performance.now() - began) / done;
    } while (due && (done + Math.min(due, done)) * this.#cost < STEPPING);
    return true;
  }

  #moment() {
    const { world, params, start, drawn, unsaved } = this;
    return { world, params, start, drawn, unsaved, snapshot: snapshotOf(world, this.#rules) };
  }

  #returnTo({ snapshot, ...rest }) {
    Object.assign(this, rest);
    restore(this.world, snapshot);
  }

  /** Goes on in a world of the new rules, which has these params. It takes the old one's cells. */
  moveTo(world, params) {
    const [now, { file, scene }] = [this.#moment(), this.start];
    // Of the moments before, only the cells still mean anything.
    const kept = ({ snapshot, drawn, unsaved }) => ({ snapshot, drawn, unsaved });
    // If the new rules have no room or no state for part of a drawing, undo can bring it back.
    const isGone = this.#rules.states.map((_, state) => state && !renumbered(state, this.#rules));
    const isCut = world.width < now.world.width || world.height < now.world.height;
    const loses = this.drawn && (isCut || now.snapshot.cells.some((state) => isGone[state]));
    this.past = [...this.past, ...(loses ? [now] : [])].map(kept);
    this.undone = this.undone.map(kept);
    if (!file && !info.scenes.includes(scene)) this.start = { scene: world.scene };
    Object.assign(this, { world, params });
    this.#rules = info;
    this.#latest = null;
    restore(world, now.snapshot);
  }

  /**
   * Does `act` so that it can be undone. If it throws, nothing has changed. A gesture is any object
   * that stands for a stroke or a drag, and one undo takes back all of its edits.
   */
  edit(act, gesture = {}) {
    if (gesture === this.#latest?.gesture) return act();
    const before = this.#moment();
    try {
      act();
    } catch (error) {
      this.#returnTo(before);
      throw error;
    }
    this.#latest = { gesture, past: this.past, undone: this.undone };
    this.past = [...this.past, before].slice(-MOST_KEPT);
    let bytes = this.past.reduce((sum, moment) => sum + bytesIn(moment), 0);
    while (bytes > MOST_BYTES && this.past.length > 1) bytes -= bytesIn(this.past.shift());
    this.undone = [];
  }

  /** As if the gesture had never begun, unless something else has been done since. */
  cancel(gesture) {
    if (gesture !== this.#latest?.gesture) return;
    this.#returnTo(this.past.at(-1));
    ({ past: this.past, undone: this.undone } = this.#latest);
    this.#latest = null;
  }

  undo() {
    this.#travel(this.past, this.undone);
  }

  redo() {
    this.#travel(this.undone, this.past);
  }

  #travel(towards, away) {
    if (!towards.length) return;
    away.push(this.#moment());
    this.#returnTo(towards.pop());
    this.#latest = null;
  }

  setParam({ name, restarts }, text, gesture) {
    this.edit(() => {
      this.world.setParam(name, numberIn(text));
      this.params = new Map(this.params).set(name, text);
      if (restarts && !this.start.file) this.#begin(this.start);
    }, gesture);
  }

  /** Takes a world that was read from a file. `params` maps the names of dials to their texts. */
  open(file, world, params) {
    const start = { file, snapshot: snapshotOf(world) };
    const fits = world.width === this.world.width && world.height === this.world.height;
    this.edit(() => {
      // The history holds on to its worlds, so one of the same size is used again.
      Object.assign(this, { world: fits ? this.world : world, params });
      this.#begin(start, world.seed);
    });
    this.running = false;
  }

  reset(start = this.start, seed) {
    this.edit(() => this.#begin(start, seed));
  }

  #begin(start, seed = this.world.seed) {
    this.world.seed = seed;
    this.world.setParams(numbersIn(this.params));
    if (start.file) restore(this.world, { ...start.snapshot, seed, params: {} });
    else this.world.reset(start.scene);
    Object.assign(this, { start, drawn: false, unsaved: false });
  }

  clear() {
    const { world } = this;
    this.edit(() => {
      world.reset(null);
      world.setCells(new Uint8Array(world.width * world.height).fill(setup.blank));
      this.drawn = this.unsaved = false;
    });
  }

  /** Each layer's name and its value in an empty world, which the params may decide. */
  startsOf(layers) {
    if (!layers.length) return [];
    const { world } = this;
    const snapshot = world.snapshot();
    world.reset(null);
    const starts = layers.map((name) => [name, world.quantity(name, { width: 1, height: 1 })[0]]);
    world.restore(snapshot);
    return starts;
  }
}
