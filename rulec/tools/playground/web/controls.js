// What the playground's buttons and dialogs have in common.

import { byId, element, say, write } from "../../page/web/dom.js";

/** Whatever goes wrong is said, in words. */
export async function attempt(act) {
  try {
    await act();
  } catch ({ message }) {
    say(message[0].toUpperCase() + message.slice(1));
  }
}

/** Buttons by their ids. One that is in a dialog closes it. */
export function wire(actions) {
  for (const [id, act] of Object.entries(actions)) {
    byId(id).addEventListener("click", () => {
      byId(id).closest("dialog")?.close();
      attempt(act);
    });
  }
}

export function button(properties, act, ...children) {
  const made = element("button", { type: "button", ...properties }, ...children);
  made.addEventListener("click", () => attempt(act));
  return made;
}

/** Gives what the user typed, or null. With no `initial`, it only asks them to agree. */
export function inquire(question, verb, initial) {
  const [dialog, input] = [byId("inquiry"), byId("answer")];
  write("question", question);
  write("agree", verb);
  Object.assign(input, { value: initial ?? "yes", hidden: initial === undefined });
  dialog.returnValue = "";
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    const closed = () => resolve((dialog.returnValue && input.value.trim()) || null);
    dialog.addEventListener("close", closed, { once: true });
  });
}

/** On a narrow screen, "rules" and "world" take turns. */
export function showSide(side) {
  byId(`side-${side}`).checked = true;
}

/** One of the panes under the editor. */
export function showPane(pane) {
  byId(`tab-${pane}`).checked = true;
  showSide("rules");
}

export async function fetchJson(path) {
  const reply = await fetch(path);
  if (!reply.ok) throw new Error(`${path} is not on this site`);
  return reply.json();
}
