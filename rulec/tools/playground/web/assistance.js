// Completion and hovering, as the language server answers them.

import { autocompletion } from "@codemirror/autocomplete";
import { hoverTooltip } from "@codemirror/view";
import { element } from "../../page/web/dom.js";
import { placeOf, spanOf } from "./places.js";
import { ask, compiler } from "./status.js";

// CodeMirror's icon for each of the protocol's kinds.
const ICONS = { Keyword: "keyword", Class: "class", EnumMember: "enum", Value: "function" };

/** The little Markdown that rulec writes: fenced code, and `words` in a line. It stays text. */
export function prose(text) {
  const [, , code, rest = text] = text.match(/^(`{3,})\w*\n(.*?)\n\1\s*(.*)$/s) ?? [];
  const words = rest.split("`").map((piece, n) => (n % 2 ? element("code", {}, piece) : piece));
  const block = code ? [element("pre", {}, code)] : [];
  return element("div", { className: "prose" }, ...block, ...words);
}

/** Help that nobody asked for is not worth waiting for the compiler to load, or an error message. */
const offer = (name, values) => compiler.isReady && ask(name, values).catch(() => null);

export function assistance(file) {
  async function complete(context) {
    const word = context.matchBefore(/[\p{L}\p{N}_]*/u);
    if (!word.text && !context.explicit && !context.matchBefore(/[[(]/)) return null;
    const at = placeOf(context.state.doc, context.pos);
    const items = (await offer("editing.complete", { file, at })) || [];
    const options = items.map(({ label, kind, detail, meaning }) => ({
      label,
      detail,
      type: ICONS[kind] ?? "variable",
      info: meaning ? () => prose(meaning) : undefined,
    }));
    // A word that is whole already must not take the Enter that ends its line.
    const update = (result, from, to, { state }) => {
      const typed = state.sliceDoc(from, to);
      const isWhole = items.some(({ label }) => label === typed);
      return /^[\p{L}\p{N}_]+$/u.test(typed) && !isWhole ? { ...result, to } : null;
    };
    const isWhole = !context.explicit && items.some(({ label }) => label === word.text);
    return isWhole ? null : { from: word.from, options, update };
  }

  async function hover({ state: { doc } }, offset) {
    const found = await offer("editing.hover", { file, at: placeOf(doc, offset) });
    if (!found) return null;
    const { from, to } = spanOf(doc, found.range);
    return {
      pos: from,
      end: to,
      above: true,
      create: () => ({ dom: prose(found.contents.value) }),
    };
  }

  return [autocompletion({ override: [complete] }), hoverTooltip(hover, { hideOnChange: true })];
}
