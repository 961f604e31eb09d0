// Files that the user drops on the playground, or chooses.

import { unzip } from "../../building/host/zip.js";
import { say } from "../../page/web/dom.js";
import { openAsNew } from "./addresses.js";
import { showSide } from "./controls.js";
import { base64Of, blobIn } from "./link.js";
import { fileName, MOST_TEXT, newRecord, requireSmall } from "./record.js";
import { ask } from "./status.js";
import { changeFiles, work } from "./work.js";

const LARGEST_PATTERN = 16 << 20; // bytes

const isRules = ({ name }) => /\.rules(\.txt)?$/i.test(name) && !name.startsWith("__MACOSX/");

export async function openFiles(stage, files) {
  if (!files.length) return;
  const rules = files.filter(isRules);
  const [first] = [...rules, ...files];
  try {
    if (rules.length) await openRules(rules);
    else if (/\.zip$/i.test(first.name)) await openRules(await rulesIn(first));
    else await openWorld(stage, first);
  } catch (error) {
    say(`Cannot open ${first.name}: ${error.message.replace(`${first.name}: `, "")}`);
  }
}

async function rulesIn(zip) {
  const tooBig = new Error("it holds more than 1 MiB of rules");
  if (zip.size > 4 * MOST_TEXT) throw tooBig;
  let entries;
  try {
    entries = unzip(new Uint8Array(await zip.arrayBuffer())).filter(isRules);
  } catch (cause) {
    throw new Error("it is damaged or cut short", { cause });
  }
  if (!entries.length) throw new Error("it holds no .rules file");
  if (entries.reduce((sum, { size }) => sum + size, 0) > 4 * MOST_TEXT) throw tooBig;
  return Promise.all(entries.map(async ({ name, read }) => new File([await read()], name)));
}

/** They join the open work if it asks for them by `use`, and are otherwise new work. */
async function openRules(given) {
  const files = {};
  for (const file of given) {
    files[fileName(file.name.replace(/\.rules(\.txt)?$/i, ""))] = await textIn(file);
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
  if (file.size > 4 * MOST_TEXT) throw new Error("it holds more than 1 MiB of rules");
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
    const caveats = await stage.world.open(saved);
    say(`Opened ${file.name}${caveats.length ? `, but ${caveats.slice(0, 10).join("; ")}` : ""}`);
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
