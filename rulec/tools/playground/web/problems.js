// The list of errors and warnings, each with its place and any fix.

import { byId, element, write } from "../../page/web/dom.js";
import { prose } from "./assistance.js";
import { button } from "./controls.js";

/** `findings` are by file. A `refusal` is a problem that has no place in any. */
export function showProblems(findings, editor, refusal) {
  const { doc } = editor.view.state;
  const rows = Object.entries(findings).flatMap(([file, found]) =>
    found.map(({ range, severity, message, fix }) => {
      const place = `${file.replace(/^\//, "")}:${range.start.line + 1}`;
      return element(
        "li",
        { className: severity === 1 ? "bad" : "warning" },
        button({ className: "place" }, () => editor.goTo(file, range), place),
        prose(message),
        fix ? button({ className: "main" }, () => editor.apply([fix], doc), fix.title) : "",
      );
    }),
  );
  if (refusal) rows.unshift(element("li", { className: "bad" }, prose(refusal)));
  byId("problems").replaceChildren(...rows);
  write("problem-count", rows.length ? ` (${rows.length})` : "");
  editor.underline(findings);
}
