// Work that the browser keeps. A record is written at once, so that not even a key is lost.
// Drawings and compiled rules are larger, and go to IndexedDB.

import { createStore, delMany, get, set } from "idb-keyval";
import { say } from "../../page/web/dom.js";
import { checked } from "./record.js";

const PREFIX = "rulec.work.";
const large = createStore("rulec", "work");
const unsaved = new Map(); // by id, the records that the browser refused, until this tab closes

addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

export const idOf = (key) => (key?.startsWith(PREFIX) ? key.slice(PREFIX.length) : null);

/** With the time of its last change. What cannot be read is left as it is, and gives null. */
export function load(id) {
  try {
    const stored = JSON.parse(unsaved.get(id) ?? localStorage.getItem(PREFIX + id));
    return { id, record: checked(stored), changed: stored.changed };
  } catch {
    return null;
  }
}

/** The latest first. */
export function loadAll() {
  let keys = [];
  try {
    keys = Object.keys(localStorage);
  } catch {} // The user has forbidden storage, and is told so at their first edit.
  const found = [...new Set([...keys.map(idOf).filter(Boolean), ...unsaved.keys()])].map(load);
  return found.filter(Boolean).sort((a, b) => b.changed - a.changed);
}

export function store(id, record) {
  const text = JSON.stringify({ ...record, changed: Date.now() });
  try {
    localStorage.setItem(PREFIX + id, text);
    if (unsaved.delete(id)) say("Your work is kept again.");
  } catch {
    unsaved.set(id, text);
    say("This browser has no room to keep your work, so download it before you leave.", true);
  }
}

/** `kind` is "drawing" or "build". */
export const loadLarge = (kind, id) => get(`${kind}.${id}`, large).catch(() => null);
export const storeLarge = (kind, id, value) => set(`${kind}.${id}`, value, large);

export const storeDrawing = (id, drawing) =>
  storeLarge("drawing", id, drawing && new Blob([drawing])).catch(() => {
    say("This browser has no room to keep your drawing, so download the world to keep it.");
  });

export function remove(id) {
  unsaved.delete(id);
  localStorage.removeItem(PREFIX + id);
  return delMany([`drawing.${id}`, `build.${id}`], large);
}
