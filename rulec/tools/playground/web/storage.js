// Work that the browser keeps. A record is written at once, so that not even a key is lost.
// Drawings and compiled rules are larger, and go to IndexedDB.

import { createStore, delMany, get, set } from "idb-keyval";
import { checked } from "./record.js";

const PREFIX = "rulec.work.";
const large = createStore("rulec", "work");

export const idOf = (key) => (key?.startsWith(PREFIX) ? key.slice(PREFIX.length) : null);

/** With the time of its last change. What cannot be read is left as it is, and gives null. */
export function load(id) {
  try {
    const stored = JSON.parse(localStorage.getItem(PREFIX + id));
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
  const found = keys.map(idOf).filter(Boolean).map(load);
  return found.filter(Boolean).sort((a, b) => b.changed - a.changed);
}

export function store(id, record) {
  localStorage.setItem(PREFIX + id, JSON.stringify({ ...record, changed: Date.now() }));
}

/** `kind` is "drawing" or "build". */
export const loadLarge = (kind, id) => get(`${kind}.${id}`, large).catch(() => null);
export const storeLarge = (kind, id, value) => set(`${kind}.${id}`, value, large);

export function remove(id) {
  localStorage.removeItem(PREFIX + id);
  return delMany([`drawing.${id}`, `build.${id}`], large);
}
