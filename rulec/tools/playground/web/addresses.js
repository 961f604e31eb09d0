// What the part of the address after `#` opens. Only `#work=` names something that can be changed,
// so opening anything else never replaces the user's work.

import { fetchJson } from "./controls.js";
import { isLink, readLink } from "./link.js";
import { newRecord } from "./record.js";
import { load, loadAll, loadLarge, store, storeLarge } from "./storage.js";
import { tutorialRecord } from "./tutorial.js";
import { newId } from "./work.js";

const FIRST = "sand";
const BLANK = `size 96 x 64

// The first state is the empty one.
state air '.' #10141c
`;

/** Gives { id, record, drawing, compiled }, of which only `record` is always there. */
export async function find(hash) {
  const [kind, name] = hash.split("=");
  if (isLink(hash)) return readLink(hash);
  if (kind === "example" && /^[\w-]+$/.test(name)) return example(name);
  if (kind === "blank") return { record: newRecord("world.rules", BLANK) };
  if (kind === "tutorial") {
    const begun = loadAll().find(({ record }) => record.step !== null);
    return stored(begun) ?? { record: await tutorialRecord() };
  }
  if (!hash) return stored(loadAll()[0]) ?? example(FIRST);
  if (kind !== "work") throw new Error("it is damaged or cut short");
  if (load(name)) return stored(load(name));
  throw new Error("it names work that only its author's browser has; ask them to press Share");
}

async function example(name) {
  const { text, build, marks } = await fetchJson(`examples/${name}.json`);
  const record = newRecord(`${name}.rules`, text);
  return { record, compiled: build && { build, marks, record } };
}

function stored(found) {
  const parts = found && Promise.all(["drawing", "build"].map((kind) => loadLarge(kind, found.id)));
  return parts?.then(([drawing, compiled]) => ({
    ...found,
    drawing,
    compiled: compiled?.release === RELEASE ? compiled : null,
  }));
}

/** Stores it as a new piece of work, and goes there. */
export async function openAsNew(record, drawing) {
  const id = newId();
  store(id, record);
  if (drawing) await storeLarge("drawing", id, drawing);
  location.hash = `work=${id}`;
}
