// The tutorial, a step at a time. Its HTML is made from the manual when the site is built.

import { byId, write } from "../../page/web/dom.js";
import { attempt, fetchJson, inquire, showPane } from "./controls.js";
import { newRecord } from "./record.js";
import { change, follow, work } from "./work.js";

let steps;
let shown = null;

/** It holds the first rules already, so that a newcomer sees a world and no error. */
export async function tutorialRecord() {
  steps ??= await fetchJson("tutorial.json");
  const [{ file, text }] = steps[0].blocks;
  return { ...newRecord(file, text), step: 0 };
}

follow((isNew) => {
  const { step } = work.record;
  byId("tab-tutorial").parentElement.hidden = step === null;
  if (isNew) byId("tab-problems").checked = true;
  if (isNew && step !== null) showPane("tutorial");
  if (step !== null && (isNew || step !== shown)) attempt(() => showStep(step));
  shown = step;
});

async function showStep(wanted) {
  steps ??= await fetchJson("tutorial.json");
  const step = Math.min(wanted, steps.length - 1);
  const { title, html, blocks } = steps[step];
  write("step-title", `${step + 1} of ${steps.length}: ${title}`);
  byId("step").innerHTML = html;
  byId("step").scrollTop = 0;
  byId("back").disabled = step === 0;
  byId("next").disabled = step === steps.length - 1;
  for (const button of byId("step").querySelectorAll("button")) {
    button.addEventListener("click", () => take(blocks[button.value]));
  }
}

/**
 * An addition goes after the user's own text, unless that lacks something that it builds on. The
 * user is asked before any line of their own is replaced.
 */
async function take({ file, text, before }) {
  const own = work.record.files[file] ?? "";
  const heads = (rules) => rules.match(/^(?:state|class|pass|rule|field) \w+/gm) ?? [];
  const has = (rules) => heads(rules).every((head) => heads(own).includes(head));
  const start = before === null ? "" : `${(has(before) ? own : before).trimEnd()}\n\n`;
  const isThere = before !== null && own.includes(text.trim());
  const whole = isThere ? own : start + text;
  const given = [whole, ...steps.flatMap(({ blocks }) => blocks.map((block) => block.text))];
  const isOwn = (line) => !given.some((each) => each.includes(line.trim()));
  const question = `Replace what you have written in ${file}?`;
  if (own.split("\n").some(isOwn) && !(await inquire(question, "Replace"))) return;
  change({ main: file, files: { ...work.record.files, [file]: whole } }, file);
}

export const tutorialActions = {
  back: () => change({ step: Math.min(work.record.step, steps.length) - 1 }),
  next: () => change({ step: work.record.step + 1 }),
};
