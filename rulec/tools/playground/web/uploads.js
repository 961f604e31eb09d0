// Files that the user drops on the playground, or chooses.

import { unzip } from "../../building/host/zip.js";
import { say } from "../../page/web/dom.js";
import { openAsNew } from "./addresses.js";
import { showSide } from "./controls.js";
import { base64Of, blobIn } from "./link.js";
import { fileName, MOST_BYTES, newRecord, requireSmall, TOO_MUCH } from "./record.js";
import { ask } from "./status.js";
import { changeFiles, work } from "./work.js";

const LARGEST_PATTERN = 16 << 20; // bytes
const RULES = /\.rules(\.txt)?$/i;

const isRules = ({ name }) => RULES.test(name) && !name.startsWith("__MACOSX/");

export async function openFiles(stage, files) {
  if (!files.length) return;
  const rules = files.filter(isRules);
  const [first] = [...rules, ...files];
  try {
    if (rules.length) await openRules(rules);
    else if (/\.zip$/i.test(first.name)) await openRules(await rulesIn(first));
    else await openWorld(stage, first);
  } catch (error) {
    const cause = error.message.replace(`${first.name}: `, "").replace(`${first.name}:`, "line ");
    say(`Cannot open ${first.name}: ${cause}`);
  }
}

async function rulesIn(zip) {
  if (zip.size > MOST_BYTES) throw new Error(TOO_MUCH);
  let entries;
  try {
    entries = unzip(new Uint8Array(await zip.arrayBuffer())).filter(isRules);
  } catch (cause) {
    throw new Error("it is damaged or cut short", { cause });
  }
  if (!entries.length) throw new Error("it holds no .rules file");
  if (entries.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES) throw new Error(TOO_MUCH);
  // Whoever zips a folder gets its name before that of every file.
  const paths = entries.map(({ name }) => name.split(/[/\\]/));
  while (paths.every((path) => path.length > 1 && path[0] === paths[0][0])) {
    for (const path of paths) path.shift();
  }
  return Promise.all(
    entries.map(async ({ read }, n) => new File([await read()], paths[n].join("/"))),
  );
}

/** They join the open work if it asks for them by `use`, and are otherwise new work. */
async function openRules(given) {
  const files = {};
  for (const file of given) {
    const name = fileName(file.name.replace(RULES, ""));
    if (name in files) throw new Error(`two files would both be named ${name}`);
    files[name] = await textIn(file);
  }
  requireSmall(files);
  const isUsedBy = (texts, name) => Object.values(texts).some((text) => text.includes(`"${name}"`));
  const [names, own] = [Object.keys(files), work.record.files];
  if (names.every((name) => isUsedBy(own, name) && !(name in own))) return changeFiles(files);
  const main = names.find((name) => !isUsedBy(files, name)) ?? names[0];
  await openAsNew({ ...newRecord(main, ""), files });
}

/** Notepad may have saved it as UTF-16. */
async function textIn(file) {
  if (file.size > MOST_BYTES) throw new Error(TOO_MUCH);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2)];
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch (cause) {
    throw new Error("it is not text; save it as UTF-8", { cause });
  }
}

/** Into the running world if it suits those rules, and otherwise with its own, as new work. */
async function openWorld(stage, file) {
  const into = async (saved) => {
    say(await stage.world.open(saved));
    showSide("world");
    await stage.keepEdits();
  };
  if (/\.npz$/i.test(file.name)) {
    try {
      return await into(file);
    } catch {} // Below, rulec either finds the rules that it was saved from, or says what is wrong.
  }
  if (file.size > LARGEST_PATTERN) throw new Error("it is larger than 16 MiB");
  const request = { main: work.record.main, name: file.name, drawing: await base64Of(file) };
  const { rules, drawing } = await ask("worlds.open_pattern", request);
  if (rules === null) return into(new File([blobIn(drawing)], file.name));
  await openAsNew(newRecord(fileName(file.name.split(".")[0]), rules), blobIn(drawing));
}
