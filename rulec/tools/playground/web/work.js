// The work that this tab has open. Everything that changes it does so through `change`.

import { idOf, load, store, storeDrawing } from "./storage.js";

export const work = {
  id: null, // in storage. An example or a link has none until the user changes it
  record: null,
  shown: null, // the name of the file in the editor. A library's starts with `/`
  libraries: {}, // their texts, by name
};

const listeners = [];
let firstDrawing; // that of a link, which is stored with the first change

/** `listen` is told whether this is another piece of work than before. */
export const follow = (listen) => listeners.push(listen);

export const isLibrary = (file) => file.startsWith("/");

export const textOf = (file) =>
  isLibrary(file) ? work.libraries[file.slice(1)] : work.record.files[file];

function tell(isNew = false) {
  if (textOf(work.shown) === undefined) work.shown = work.record.main;
  for (const listen of listeners) listen(isNew);
}

export function begin(id, record, drawing) {
  firstDrawing = drawing;
  Object.assign(work, { id, record, shown: record.main });
  tell(true);
}

export function showFile(file) {
  work.shown = file;
  tell();
}

export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

export function change(changes, shown = work.shown) {
  Object.assign(work, { record: { ...work.record, ...changes }, shown });
  if (!work.id) {
    work.id = newId();
    history.replaceState(null, "", `#work=${work.id}`);
    if (firstDrawing) storeDrawing(work.id, firstDrawing);
  }
  store(work.id, work.record);
  tell();
}

export const changeFiles = (texts, shown) =>
  change({ files: { ...work.record.files, ...texts } }, shown);

// Another tab has changed the same work.
addEventListener("storage", ({ key }) => {
  const found = work.id && idOf(key) === work.id && load(work.id);
  if (!found) return;
  work.record = found.record;
  tell();
});
