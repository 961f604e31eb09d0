// Starting the playground, and opening what its address names.

import { byId, say, wireClosing } from "../../page/web/dom.js";
import { find } from "./addresses.js";
import { showCatalogue } from "./catalogue.js";
import { commandKeys, commands } from "./commands.js";
import { attempt, fetchJson, wire } from "./controls.js";
import { Editor } from "./editor.js";
import { fileActions } from "./files.js";
import { explain, forgetResults, runTests } from "./inspecting.js";
import { Live } from "./live.js";
import { showProblems } from "./problems.js";
import { sharingActions } from "./sharing.js";
import { Stage } from "./stage.js";
import { compiler, setVerdict, stopIfSlow } from "./status.js";
import { tutorialActions } from "./tutorial.js";
import { openFiles } from "./uploads.js";
import { begin, follow, work } from "./work.js";

const editor = new Editor(commandKeys);
const catalogue = fetchJson("catalogue.json");
let stage;
let live;

const open = (files) => openFiles(stage, files);

async function openAddress() {
  const hash = location.hash.slice(1);
  const found = await find(hash).catch((error) => {
    say(`This link cannot be opened: ${error.message}.`, true);
    return find("");
  });
  work.libraries = (await catalogue).libraries;
  if (hash !== location.hash.slice(1)) return;
  const { id = null, record, drawing = null, compiled } = found;
  if (id) history.replaceState(null, "", `#work=${id}`);
  live?.close();
  live = null;
  stopIfSlow();
  const hooks = { open, explain: (cell) => attempt(() => explain(stage, cell)) };
  const own = new Stage({ ...record, drawing }, hooks);
  stage = own;
  begin(id, record, drawing);
  setVerdict("");
  showProblems({}, editor);
  forgetResults();
  // The world comes first, so that it does not wait behind the compiler's download.
  const following = new Live(own, editor);
  if (compiled) await following.startWith(compiled);
  if (stage !== own) return;
  live = following;
  await live.follow();
  // By now the browser has the largest files, and need not fetch them twice.
  await navigator.serviceWorker?.register("offline.js").catch(() => {});
}

follow(() => live?.follow());
wire({
  ...commands(editor),
  ...fileActions,
  ...tutorialActions,
  ...sharingActions(() => stage),
  open: async () => showCatalogue((await catalogue).examples),
  blank: () => Object.assign(location, { hash: "blank" }),
  learn: () => Object.assign(location, { hash: "tutorial" }),
  choose: () => byId("chosen").click(),
  test: () => runTests(editor),
  download: () => byId("downloads").showModal(),
  more: () => byId("menu").showModal(),
  stop: () => compiler.stop(),
  retry: () => stage.retry(),
});
document.querySelectorAll("dialog").forEach(wireClosing);
byId("notice").addEventListener("click", () => say(""));
byId("chosen").addEventListener("change", ({ target }) => {
  open([...target.files]);
  target.value = ""; // so that the same file can be chosen again
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (event.dataTransfer.files.length) event.preventDefault();
  open([...event.dataTransfer.files]);
});
addEventListener("hashchange", () => {
  say("");
  attempt(openAddress);
});
say("");
attempt(openAddress);
