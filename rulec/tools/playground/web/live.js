// Following the text: after each edit the rules are built, and then checked for the editor.

import { say } from "../../page/web/dom.js";
import { Crashed, Stopped } from "./compiler.js";
import { showProblems } from "./problems.js";
import { ask, setVerdict } from "./status.js";
import { storeLarge } from "./storage.js";
import { work } from "./work.js";

const PAUSE = 4; // milliseconds in which edits count as one

export const sourceOf = ({ main, files }) => JSON.stringify([main, files]);

export class Live {
  #stage;
  #editor;
  #running; // the source of the rules that run
  #built; // the source that was last tried
  #checked; // and that of the last check, with the file that was shown
  #latest = null; // what the next visit can start with
  #refusal = null; // why the text does not run, where the reason has no place in it
  #marks = null; // of the last check
  #isBusy = false;
  #isClosed = false;

  constructor(stage, editor) {
    this.#stage = stage;
    this.#editor = editor;
  }

  /** Starts with rules that were compiled earlier, which may be older than the text. */
  async startWith({ build, marks, record }) {
    if (marks && sourceOf(record) === sourceOf(work.record)) this.#editor.mark(record.main, marks);
    await this.#run(build, record).catch((error) => this.#refuse(error));
  }

  close() {
    this.#isClosed = true;
  }

  /** At most one request is under way, so that a quick typist never has a queue to wait for. */
  async follow() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    while (!this.#isClosed && this.#checked !== sourceOf(work.record) + work.shown) {
      const { record, shown } = work;
      const source = sourceOf(record);
      try {
        if (this.#built !== source) await this.#build(record);
        if (this.#isCurrent(source)) await this.#check(record, shown);
        if (this.#isCurrent(source) && this.#latest?.build.isDraft) await this.#complete();
        if (this.#isCurrent(source)) this.#remember(shown);
      } catch (error) {
        if (this.#isClosed) break;
        if (error instanceof Stopped) setVerdict("Stopped. Edit the rules to try again.", "bad");
        else this.#refuse(error);
      }
      [this.#built, this.#checked] = [source, source + shown];
    }
    this.#isBusy = false;
  }

  #isCurrent(source) {
    return !this.#isClosed && source === sourceOf(work.record);
  }

  async #build(record) {
    this.#refusal = null;
    try {
      const isNew = this.#running !== sourceOf(record);
      const request = { main: record.main, hurry: isNew && this.#stage.isRunning };
      const build = await ask("worlds.build", request, record.files);
      if (this.#isClosed) return;
      if (isNew) await this.#run(build, record);
      this.#latest = { build, record, release: RELEASE };
    } catch (error) {
      if (error instanceof Stopped || error instanceof Crashed) throw error;
      if (!error.inRules) this.#refusal = error.message;
      if (this.#isClosed) return;
      const old = this.#stage.isRunning ? " The old rules run on." : "";
      if (!old && error.inRules)
        this.#stage.cover("The world starts once its rules have no error.");
      if (error.inRules) setVerdict(`There is an error.${old}`, "bad");
      else this.#refuse(error);
      return;
    }
    this.#stage.report();
  }

  /** Puts the scenes into the rules that are running. */
  async #complete() {
    const { record } = this.#latest;
    const build = await ask("worlds.build", { main: record.main }, record.files);
    if (this.#isClosed) return;
    await this.#run(build, record);
    this.#latest = { ...this.#latest, build };
  }

  /** This only saves time on the next visit, so a full disk is no matter. */
  #remember(shown) {
    if (!work.id || !this.#latest) return;
    const marks = shown === work.record.main ? this.#marks : null;
    storeLarge("build", work.id, { ...this.#latest, marks }).catch(() => {});
  }

  async #run(build, record) {
    await this.#stage.show(build, record);
    if (build.wrapped && !this.#running) say("In the playground, infinite edges wrap round.");
    this.#running = sourceOf(record);
  }

  #refuse(error) {
    if (this.#isClosed) return;
    setVerdict("These rules cannot run here.", "bad");
    showProblems({}, this.#editor, error.message);
    if (!this.#stage.isRunning) this.#stage.cover(error.message);
  }

  async #check(record, file) {
    const { main, files } = record;
    const { findings, ...marks } = await ask("editing.check", { main, file }, files);
    if (!this.#isCurrent(sourceOf(record))) return;
    this.#marks = marks;
    this.#editor.mark(file, marks);
    showProblems(findings, this.#editor, this.#refusal);
    const lines = [...new Set(findings[file]?.map(({ range }) => range.start.line))];
    if (!lines.length) return;
    const fixes = await ask("editing.fixes", { file, lines }, files);
    if (!this.#isCurrent(sourceOf(record))) return;
    for (const fix of fixes) {
      const touches = ({ range: { start, end } }) =>
        start.line === fix.range.end.line && end.character >= fix.range.end.character;
      findings[file].find(touches).fix = fix;
    }
    if (fixes.length) showProblems(findings, this.#editor, this.#refusal);
  }
}
