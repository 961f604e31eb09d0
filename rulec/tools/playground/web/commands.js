// What the user can do at the cursor, by a key or from the menu.

import { openSearchPanel } from "@codemirror/search";
import { ChangeSet, Text } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { byId } from "../../page/web/dom.js";
import { inquire } from "./controls.js";
import { changeOf, placeOf } from "./places.js";
import { ask } from "./status.js";
import { changeFiles, isLibrary, work } from "./work.js";

// Each key presses the button of that id.
const KEYS = { F12: "definition", F2: "rename", "Shift-Alt-f": "format", "Mod-Enter": "test" };

function press(id) {
  byId(id).click();
  return true;
}

export const commandKeys = [
  keymap.of(Object.entries(KEYS).map(([key, id]) => ({ key, run: () => press(id) }))),
  EditorView.domEventHandlers({
    click: ({ ctrlKey, metaKey }) => (ctrlKey || metaKey) && press("definition"),
  }),
];

export function commands(editor) {
  const { view } = editor;
  const cursor = () => view.state.selection.main.head;
  const here = () => ({ file: work.shown, at: placeOf(view.state.doc, cursor()) });

  async function definition() {
    const found = await ask("editing.definition", here());
    if (!found) throw new Error("Put the cursor on a name that the rules declare.");
    editor.goTo(found.file, found.range);
  }

  async function rename() {
    const [place, word] = [here(), view.state.wordAt(cursor())];
    const old = word && view.state.sliceDoc(word.from, word.to);
    const name = old && (await inquire(`A new name for “${old}”`, "Rename", old));
    if (old && (!name || name === old)) return;
    const { files } = work.record;
    const edits = old && (await ask("editing.rename", { ...place, name }));
    if (!edits) throw new Error("Put the cursor on a name that the rules declare.");
    if (files !== work.record.files) throw new Error("The rules have changed, so rename it again.");
    const edited = ([file, list]) => {
      const doc = Text.of(files[file].split(/\r\n?|\n/));
      const changes = list.map((edit) => changeOf(doc, edit));
      return [file, ChangeSet.of(changes, doc.length).apply(doc).toString()];
    };
    changeFiles(Object.fromEntries(Object.entries(edits).map(edited)));
    view.focus();
  }

  async function format() {
    const { doc } = view.state;
    if (isLibrary(work.shown)) return;
    editor.apply(await ask("editing.formatting", { file: work.shown }), doc);
  }

  return { definition, rename, format, find: () => openSearchPanel(view) };
}
