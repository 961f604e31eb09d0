// Highlighting and colour pickers, from the language server. Until its next answer they move with
// the text.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { element } from "../../page/web/dom.js";
import { offsetOf } from "./places.js";

export const setMarks = StateEffect.define();

export const marks = StateField.define({
  create: () => Decoration.none,
  update(old, { changes, effects, newDoc }) {
    const given = effects.find((effect) => effect.is(setMarks))?.value;
    if (!given) return old.map(changes);
    return Decoration.set([...highlights(newDoc, given), ...pickers(newDoc, given)], true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Five numbers a token, each placed relative to the one before. */
function* highlights(doc, { tokens, styles }) {
  const looks = styles.map((style) => Decoration.mark({ class: style, inclusiveEnd: true }));
  for (let at = 0, line = 0, character = 0; at < tokens.length; at += 5) {
    const [down, across, length, style] = tokens.slice(at, at + 4);
    [line, character] = [line + down, (down ? 0 : character) + across];
    const from = offsetOf(doc, { line, character });
    if (length > 0) yield looks[style].range(from, Math.min(from + length, doc.length));
  }
}

function pickers(doc, { swatches }) {
  const digits = (share) => (256 + Math.round(255 * share)).toString(16).slice(1);
  return swatches.map(({ range, color: { red, green, blue } }) => {
    const widget = new Picker(`#${[red, green, blue].map(digits).join("")}`);
    return Decoration.widget({ widget, side: -1 }).range(offsetOf(doc, range.start));
  });
}

class Picker extends WidgetType {
  constructor(colour) {
    super();
    this.colour = colour;
  }

  eq(other) {
    return other.colour === this.colour;
  }

  /** A new element would close the picker while the user drags in it. */
  updateDOM(input) {
    input.value = this.colour;
    return true;
  }

  toDOM(view) {
    const looks = { type: "color", value: this.colour, ariaLabel: "Colour", tabIndex: -1 };
    const input = element("input", { ...looks, disabled: view.state.readOnly });
    input.addEventListener("input", () => {
      const from = view.posAtDOM(input);
      const [old] = view.state.sliceDoc(from, from + 30).match(/^#?\w*/);
      view.dispatch({ changes: { from, to: from + old.length, insert: input.value } });
    });
    return input;
  }
}
