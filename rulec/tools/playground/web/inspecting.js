// Running the file's tests, and explaining a cell.

import { byId, element, write } from "../../page/web/dom.js";
import { prose } from "./assistance.js";
import { button, showPane } from "./controls.js";
import { base64Of } from "./link.js";
import { ask } from "./status.js";
import { work } from "./work.js";

let latestRun;

export async function runTests(editor) {
  const { main, files } = work.record;
  const run = {};
  latestRun = run;
  const tally = { passed: 0, failed: 0 };
  const counts = () => Object.entries(tally).flatMap(([word, n]) => (n ? `${n} ${word}` : []));
  showPane("tests");
  byId("results").replaceChildren();
  write("tally", "Testing…");
  try {
    for (let number = 0; ; number++) {
      const result = await ask("worlds.test", { main, number }, files);
      if (run !== latestRun) return;
      if (!result) break;
      const { name, line, failure } = result;
      const start = { line: line - 1, character: 0 };
      const [summary, ...evidence] = failure?.split("\n") ?? [];
      const row = element(
        "li",
        { className: failure ? "bad" : "good" },
        button({ className: "place" }, () => editor.goTo(main, { start, end: start }), name),
        ...(failure ? [prose(summary), element("pre", {}, evidence.slice(1).join("\n"))] : []),
      );
      const before = failure ? byId("results").querySelector(".good") : null; // failures come first
      byId("results").insertBefore(row, before);
      tally[failure ? "failed" : "passed"]++;
    }
    write("tally", counts().join(", ") || `${main} has no tests.`);
  } catch (error) {
    const cause = error.inRules
      ? "Mend the errors first, since the tests need the rules"
      : error.message;
    write("tally", [...counts(), cause].join(". "));
  }
}

export function forgetResults() {
  latestRun = null;
  byId("results").replaceChildren();
  write("tally", "Press Test to run the tests of the file.");
  write("explanation", "Take the tool Why, and click a cell of the world.");
}

/** The world is paused, so that its next step is the one that is explained. */
export async function explain({ world, main, files }, { x, y }) {
  await world.pause();
  showPane("why");
  write("explanation", "Working it out…");
  const drawing = await base64Of(await world.save());
  const asked = ask("worlds.explain", { main, drawing, x, y }, files);
  write("explanation", await asked.catch((error) => error.message));
}
