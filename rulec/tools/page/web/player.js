// The frames: when to step and to draw, and the marks that lie over the world.

import { Camera } from "./camera.js";
import { byId, place, say, write } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { describeMenu, showBar, wireBar, wireMenu } from "./menu.js";
import { openAndTell } from "./opening.js";
import { Panel } from "./panel.js";
import { Picture } from "./picture.js";
import { Plot } from "./plot.js";
import { listenToPointers } from "./pointers.js";
import { Session } from "./session.js";
import { Toolbox } from "./toolbox.js";

const POURING = 15; // milliseconds between the dabs of a brush that is held still

export class Player {
  camera = new Camera();
  picture = new Picture();
  pointer = null; // the cell under it
  halted = false; // while it is, there are no frames
  #panel;
  #plot;
  #arranged = null; // the world that the camera was told of
  #touched = true; // whether the player has done anything since the last frame
  #inView = true;
  #request = 0;
  #clock = null; // when the last frame was, unless the page has rested since
  #poured = 0;

  constructor(world) {
    this.session = new Session(world);
    this.tools = new Toolbox(this.session);
    this.#plot = new Plot(this);
    this.describe();
    for (const wire of [wireBar, wireMenu, listenToPointers, listenToKeys]) wire(this);
    say("");
    const stage = byId("stage");
    const arrange = () => this.attempt(() => this.camera.arrange(this.session.world));
    new ResizeObserver(arrange).observe(stage);
    new IntersectionObserver((entries) => {
      this.#inView = entries.at(-1).isIntersecting;
      this.#schedule();
    }).observe(stage);
    document.addEventListener("visibilitychange", () => this.#schedule());
    this.#schedule();
  }

  /** Makes the controls those of the present rules. */
  describe() {
    this.tools.describe();
    this.#plot.describe();
    this.#panel = new Panel(this, this.#panel);
    describeMenu();
  }

  /** Files that were chosen or dropped. */
  open([file]) {
    return file && openAndTell(this.session, file);
  }

  on(target, type, act, signal) {
    const listener = (event) => this.attempt(() => act(event));
    target.addEventListener(type, listener, { passive: false, signal });
  }

  /** All that the player does goes through here, so that it is drawn, or its failure is told. */
  async attempt(act) {
    try {
      await act();
    } catch (error) {
      say(error.message);
    }
    this.#touched = true;
    this.#schedule();
  }

  /** A page that is paused, hidden or scrolled out of sight does no work at all. */
  #schedule() {
    const busy = this.session.running || this.tools.stroke || this.#touched;
    if (busy && this.#inView && !document.hidden && !this.halted) {
      this.#request ||= requestAnimationFrame((now) => this.#frame(now));
    } else {
      cancelAnimationFrame(this.#request);
      this.#request = 0;
      this.#clock = null;
    }
  }

  #frame(now) {
    const { session, tools, picture } = this;
    const { world } = session;
    const elapsed = now - (this.#clock ?? now);
    this.#request = 0;
    this.#clock = now;
    const stepped = session.running && session.advance(elapsed);
    if (tools.stroke && now - this.#poured >= POURING) {
      this.#poured = now;
      tools.hold();
    }
    if (this.#arranged !== world) this.camera.arrange(world);
    this.#arranged = world;
    if (stepped || tools.stroke || this.#touched) {
      picture.draw(world, this.camera);
      picture.readOut(world, this.pointer);
      this.#plot.draw(world, this.#touched);
      write("generation", `generation ${world.generation.toLocaleString("en")}`);
    }
    if (this.#touched) {
      this.#panel.show();
      showBar(session);
      this.#showCursor();
      this.#showSketch();
    }
    this.#touched = false;
    this.#schedule();
  }

  #showCursor() {
    const { camera, pointer, tools } = this;
    const size = ["box", "fill", "pick", "inspect"].includes(tools.tool) ? 1 : tools.size;
    place("cursor", pointer && camera.around(camera.centre(pointer), size));
    byId("cursor").style.borderRadius = size > 3 || camera.hexagons ? "50%" : "0";
  }

  #showSketch() {
    const { stroke, sketches, tool, size } = this.tools;
    if (!stroke || !sketches) return place("sketch", null);
    const { camera } = this;
    const [from, to] = [camera.centre(stroke.from), camera.centre(stroke.to)];
    const [across, down, isLine] = [to.x - from.x, to.y - from.y, tool === "line"];
    // A line is a rounded bar, turned about its middle. A box of hexagons leans.
    const sides = isLine
      ? [Math.hypot(across, down) + size, size]
      : [Math.abs(stroke.to.x - stroke.from.x) + 1, Math.abs(down) + 1];
    place("sketch", camera.around({ x: from.x + across / 2, y: from.y + down / 2 }, ...sides));
    Object.assign(byId("sketch").style, {
      rotate: isLine ? `${Math.atan2(down, across)}rad` : "",
      transform: !isLine && camera.hexagons ? "skewX(-30deg)" : "",
      borderRadius: isLine ? "9999px" : "",
    });
  }
}
