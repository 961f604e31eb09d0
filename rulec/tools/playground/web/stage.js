// The playground's side of the frame that holds the world, and keeping what the user does there.

import { byId, element, write } from "../../page/web/dom.js";
import { setVerdict } from "./status.js";
import { storeDrawing } from "./storage.js";
import { change, work } from "./work.js";

const SETTLING = 100; // milliseconds after a touch, by when a stroke has ended
const tabs = new BroadcastChannel("rulec"); // on which each tab tells of its edits to the world

export class Stage {
  files = null; // those of the rules that are running, and `main` among them
  main = null;
  #hooks;
  #start;
  #loaded;
  #api = null;
  #build = null;
  #kept; // the edit of the world that storage has
  #timer;
  #isHalted = false;

  /** It takes the place of any other stage. `hooks` are { explain, open }. */
  constructor(start, hooks) {
    this.#start = start;
    this.#hooks = { ...hooks, halted: () => this.#halt(), touched: () => this.#touched() };
    const frame = element("iframe", { id: "frame", title: "World", src: "frame.html" });
    frame.allowFullscreen = true;
    this.#loaded = new Promise((resolve) => {
      frame.addEventListener("load", () => resolve(frame.contentWindow.stage));
    });
    byId("frame").replaceWith(frame);
    this.frame = frame;
    tabs.onmessage = ({ data }) => data.id === work.id && this.#follow(data.start);
    this.cover("The world starts once its rules are compiled.");
  }

  get isRunning() {
    return Boolean(this.#api?.state());
  }

  /** The frame's own functions. Throws if there is no world yet. */
  get world() {
    if (!this.isRunning) throw new Error("There is no world yet.");
    return this.#api;
  }

  /** Runs a build of these files, in place of whatever ran. */
  async show(build, { main, files }) {
    this.#api = await this.#loaded;
    if (!this.frame.isConnected) return;
    this.#build = build;
    this.cover(null);
    this.#isHalted = false;
    await this.#api.show(build, this.#start, this.#hooks);
    Object.assign(this, { main, files });
    this.report();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#keep(), SETTLING);
  }

  retry() {
    return this.show(this.#build, this.files ? this : work.record);
  }

  /** A message in place of the world. */
  cover(text, canRetry = false) {
    if (!this.frame.isConnected) return;
    byId("cover").hidden = !text;
    byId("retry").hidden = !canRetry;
    this.frame.inert = Boolean(text);
    write("cover-text", text ?? "");
  }

  /** The seed, the scene, the params and any drawing: as they are, or else as they will start. */
  async state() {
    if (!this.isRunning) return this.#start;
    const { seed, scene, params, isDrawn } = this.#api.state();
    return { seed, scene, params: { ...params }, drawing: isDrawn ? await this.#api.save() : null };
  }

  /** For when the text has no error. */
  report() {
    if (!this.frame.isConnected) return;
    if (this.#isHalted) setVerdict("The world is stopped.", "bad");
    else setVerdict("These rules are running.", "good");
  }

  #halt() {
    this.#isHalted = true;
    this.report();
    const advice = "Make the world smaller, or give each generation less to do.";
    this.cover(`The world took more than a second to answer, so it was stopped. ${advice}`, true);
  }

  /** Takes another tab's world, so that an older drawing is never stored over its new one. */
  async #follow(start) {
    this.#start = start;
    if (!this.isRunning) return;
    await this.#api.restart(start);
    this.#kept = this.#api.state().edit;
  }

  #touched() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.keepEdits(), SETTLING);
  }

  async keepEdits() {
    if (this.frame.isConnected && this.#api.state().edit !== this.#kept) await this.#keep(true);
  }

  /**
   * An example or a link that the user has only looked at is not stored. Nor is the world of a tab
   * that only follows the typing in another.
   */
  async #keep(isEdit = false) {
    const isWanted = isEdit || (work.id && document.hasFocus());
    if (!isWanted || !this.frame.isConnected || !this.isRunning) return;
    this.#kept = this.#api.state().edit;
    const { drawing, ...settings } = await this.state();
    if (!this.frame.isConnected) return;
    change(settings);
    if (isEdit) tabs.postMessage({ id: work.id, start: { ...settings, drawing } });
    if (isEdit || drawing) await storeDrawing(work.id, drawing);
  }
}
