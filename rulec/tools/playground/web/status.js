// The compiler of this page, and the line that says what it is doing.

import { byId, write } from "../../page/web/dom.js";
import { Compiler } from "./compiler.js";
import { work } from "./work.js";

const PATIENCE = 700; // milliseconds of work, after which it is mentioned and can be stopped

let verdict = { text: "", kind: "" };
let timer = null;
let isSlow = false;

export const compiler = new Compiler(() => {
  if (!compiler.isReady || !compiler.waiting.length) {
    clearTimeout(timer);
    [timer, isSlow] = [null, false];
  } else {
    timer ??= setTimeout(() => {
      isSlow = true;
      show();
    }, PATIENCE);
  }
  show();
});

export const ask = (name, values, files = work.record.files) => compiler.ask(name, files, values);

/** So that other work need not wait behind it. */
export const stopIfSlow = () => isSlow && compiler.stop();

/** `kind` is "good", "bad" or neither. */
export function setVerdict(text, kind = "") {
  verdict = { text, kind };
  show();
}

function show() {
  const isLoading = !compiler.isReady && compiler.waiting.length > 0;
  const busy = isLoading ? "Loading the compiler…" : isSlow && "Working…";
  write("status", busy || verdict.text);
  byId("status").className = busy ? "busy" : verdict.kind;
  byId("pane-problems").ariaBusy = compiler.waiting.length > 0;
  byId("stop").hidden = !isSlow;
}
