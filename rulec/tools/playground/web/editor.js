// CodeMirror, as a view of the work's files. Each file has its own cursor and its own undo.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentService, indentUnit } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { byId } from "../../page/web/dom.js";
import { assistance, prose } from "./assistance.js";
import { marks, setMarks } from "./marks.js";
import { changeOf, spanOf } from "./places.js";
import { changeFiles, follow, isLibrary, showFile, textOf, work } from "./work.js";

/** As the line before, with one step more after a `{` and one less at a `}`. */
const indenting = indentService.of((context, offset) => {
  const isNewLine = context.simulatedBreak === offset;
  const { text, from } = context.lineAt(isNewLine ? offset : Math.max(offset - 1, 0), -1);
  const steps = /\{\s*$/.test(text) - /^\s*\}/.test(context.textAfterPos(offset));
  return Math.max(context.lineIndent(from, -1) + steps * context.unit, 0);
});

/**
 * Dictation and on-screen keyboards may type several lines at once. If CodeMirror is left to read
 * those from the page, it drops the line break above the part of the file that it has drawn.
 */
function typeLines({ inputType, data }, view) {
  if (inputType !== "insertText" || !data?.includes("\n") || view.state.readOnly) return false;
  view.dispatch(view.state.replaceSelection(data), { scrollIntoView: true, userEvent: "input" });
  return true;
}

const LANGUAGE = { commentTokens: { line: "//" }, indentOnInput: /^\s*\}$/ };

export class Editor {
  view = new EditorView({ parent: byId("editor") });
  #states = new Map(); // of the files that are not shown
  #file = null;
  #extensions;
  #isFollowing = false;

  constructor(extensions) {
    this.#extensions = extensions;
    follow((isNew) => this.#follow(isNew));
  }

  #follow(isNew) {
    const { view } = this;
    const file = work.shown;
    if (isNew || file !== this.#file) {
      this.#states.set(this.#file, view.state);
      if (isNew) this.#states.clear();
      this.#file = file;
      view.setState(this.#states.get(file) ?? this.#newState(file));
      view.dispatch({ scrollIntoView: true });
    }
    const changes = difference(view.state.doc.toString(), textOf(file).replace(/\r\n?/g, "\n"));
    this.#isFollowing = true;
    if (changes) view.dispatch({ changes });
    this.#isFollowing = false;
  }

  #newState(file) {
    const edited = ({ docChanged, state }) => {
      if (docChanged && !this.#isFollowing) changeFiles({ [file]: state.doc.toString() });
    };
    const keys = [
      ...defaultKeymap,
      ...historyKeymap,
      ...searchKeymap,
      ...lintKeymap,
      indentWithTab,
    ];
    const extensions = [
      this.#extensions,
      [lineNumbers(), lintGutter(), history(), drawSelection(), highlightActiveLine()],
      [bracketMatching(), indentUnit.of("    "), indenting, indentOnInput(), keymap.of(keys)],
      [marks, assistance(file)],
      EditorState.languageData.of(() => [LANGUAGE]),
      EditorState.readOnly.of(isLibrary(file)),
      EditorView.lineWrapping,
      EditorView.darkTheme.of(true),
      EditorView.contentAttributes.of({ "aria-label": "Rules" }),
      EditorView.domEventHandlers({
        beforeinput: typeLines,
        drop: ({ dataTransfer }) => dataTransfer.files.length > 0, // files are opened, not pasted
      }),
      EditorView.updateListener.of(edited),
    ];
    return EditorState.create({ doc: textOf(file), extensions });
  }

  mark(file, given) {
    if (file === this.#file) this.view.dispatch({ effects: setMarks.of(given) });
  }

  /** `findings` are by file, and each may have a `fix`. */
  underline(findings) {
    const { state } = this.view;
    const underlined = ({ range, severity, message, fix }) => ({
      ...spanOf(state.doc, range),
      severity: severity === 1 ? "error" : "warning",
      message,
      renderMessage: () => prose(message),
      actions: fix ? [{ name: fix.title, apply: () => this.apply([fix], state.doc) }] : [],
    });
    this.view.dispatch(setDiagnostics(state, (findings[this.#file] ?? []).map(underlined)));
  }

  /** The edits were worked out for `doc`, and are dropped if the user has typed since. */
  apply(edits, doc) {
    if (doc !== this.view.state.doc) return;
    this.view.dispatch({ changes: edits.map((edit) => changeOf(doc, edit)), scrollIntoView: true });
    this.view.focus();
  }

  goTo(file, range) {
    if (textOf(file) === undefined) return;
    showFile(file);
    const { from, to } = spanOf(this.view.state.doc, range);
    const effects = EditorView.scrollIntoView(from, { y: "center" });
    this.view.dispatch({ selection: { anchor: from, head: to }, effects });
    this.view.focus();
  }
}

/** One change that spares the common start and end, so that the cursor stays where it is. */
function difference(old, text) {
  if (old === text) return null;
  const most = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === text[start]) start++;
  while (end < most - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}
