// Between the language server's lines and characters, and CodeMirror's offsets.

export function offsetOf(doc, { line, character }) {
  const { from, to } = doc.line(Math.min(line + 1, doc.lines));
  return Math.min(from + character, to);
}

export const spanOf = (doc, { start, end }) => ({
  from: offsetOf(doc, start),
  to: offsetOf(doc, end),
});

export function placeOf(doc, offset) {
  const { number, from } = doc.lineAt(offset);
  return [number - 1, offset - from];
}

export const changeOf = (doc, edit) => ({ ...spanOf(doc, edit.range), insert: edit.new_text });
