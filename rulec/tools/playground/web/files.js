// The row of files above the editor, and adding, renaming, deleting and copying them.

import { byId } from "../../page/web/dom.js";
import { button, inquire } from "./controls.js";
import { fileName } from "./record.js";
import { change, changeFiles, follow, isLibrary, showFile, work } from "./work.js";

let listed;

follow(() => {
  const { record, shown } = work;
  const names = [...Object.keys(record.files), ...(isLibrary(shown) ? [shown] : [])];
  const listing = JSON.stringify([names, shown, record.main]);
  if (listing === listed) return;
  listed = listing;
  const hadFocus = byId("files").contains(document.activeElement);
  const tab = (name) => {
    const className = isLibrary(name) ? "library" : name === record.main ? "runs" : "";
    const looks = { className, ariaCurrent: String(name === shown) };
    return button(looks, () => showFile(name), name.replace(/^\//, ""));
  };
  byId("files").replaceChildren(...names.map(tab));
  const current = byId("files").children[names.indexOf(shown)];
  current.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (hadFocus) current.focus();
  byId("read-only").hidden = !isLibrary(shown);
  byId("rename-file").disabled = isLibrary(shown);
  byId("run-file").disabled = byId("delete-file").disabled =
    isLibrary(shown) || shown === record.main;
  document.title = `${record.main} - rulec playground`;
});

async function newName(question, verb, initial) {
  const answer = await inquire(question, verb, initial);
  const name = answer && fileName(answer);
  if (name in work.record.files) throw new Error(`There is a file named ${name} already.`);
  return name;
}

async function addFile() {
  const name = await newName("A name for the new file", "Add", "part.rules");
  const hint = `// To take this file in, write \`use "${name}"\` at the top of ${work.record.main}.\n`;
  if (name) changeFiles({ [name]: hint }, name);
}

async function renameFile() {
  const old = work.shown;
  const name = await newName(`A new name for ${old}`, "Rename", old);
  if (!name) return;
  const renamed = (each) => (each === old ? name : each);
  const files = Object.entries(work.record.files).map(([each, text]) => [renamed(each), text]);
  change({ files: Object.fromEntries(files), main: renamed(work.record.main) }, name);
}

async function deleteFile() {
  const name = work.shown;
  if (!(await inquire(`Delete ${name}? This cannot be undone.`, "Delete"))) return;
  const { [name]: _, ...files } = work.record.files;
  change({ files });
}

/** The whole library, since its parts build on each other. The user's files then use the copy. */
function copyLibrary() {
  const [library] = work.shown.slice(1).split(/[./]/);
  const copies = Object.entries(work.libraries).filter(
    ([name]) => name.split(/[./]/)[0] === library,
  );
  const taken = copies.find(([name]) => name in work.record.files);
  if (taken) throw new Error(`You have a file named ${taken[0]} already.`);
  const use = new RegExp(`^([ \\t]*use[ \\t]+)${library}\\b`, "m");
  const users = Object.entries(work.record.files).map(([name, text]) => [
    name,
    text.replace(use, `$1"${name.includes("/") ? "../" : ""}${library}.rules"`),
  ]);
  changeFiles(Object.fromEntries([...users, ...copies]), work.shown.slice(1));
}

export const fileActions = {
  "add-file": addFile,
  "rename-file": renameFile,
  "delete-file": deleteFile,
  "run-file": () => change({ main: work.shown }),
  "copy-library": copyLibrary,
};
