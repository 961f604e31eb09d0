// Writing and reading saved worlds, in the .npz format of rulec's manual.

import { arrayIn, npy } from "./arrays.js";
import { setup } from "./rules.js";
import { numberIn } from "./session.js";
import { isZip, piped, unzip, zip } from "./zip.js";

const MOST_CELLS = 1 << 24;
const LARGEST_FILE = 1 << 28; // bytes
const [LONGEST_TEXT, LONGEST_HEADER] = [1 << 26, 1 << 14]; // bytes
const GZIP = String([0x1f, 0x8b]);

export function saveWorld({ world, params }) {
  const snapshot = world.snapshot();
  const { width, height } = snapshot;
  const notes = [
    ...setup.archive.notes.filter((line) => !/^(size|seed|param) /.test(line)),
    `size ${width}x${height}`,
    `seed ${snapshot.seed}`,
  ];
  for (const { name, text, written } of setup.params) {
    const now = params.get(name) ?? text;
    if (!written || numberIn(now) !== numberIn(written)) notes.push(`param ${name}=${now}`);
  }
  const shape = [height, width];
  const arrays = [
    ["version", { type: "i4", shape: [], values: [setup.archive.version] }],
    ["generation", { type: "U", shape: [], values: String(snapshot.generation) }],
    ["notes", { type: "U", shape: [], values: notes.join("\n") }],
    ["cells", { type: "u1", shape, values: snapshot.cells }],
  ];
  for (const { name, kind, label, type } of setup.quantities) {
    const values = kind === "grain" ? snapshot.grains : snapshot.quantities[name];
    arrays.push([label, { type, shape, values }]);
  }
  return zip(new Map(arrays.map(([key, array]) => [`${key}.npy`, npy(array)])));
}

/** Gives { notes, width, height, generation, cells, planes }. `planes` is a Map by label. */
export async function readWorld(file) {
  const entries = await entriesIn(file);
  if (!entries.has("version") && !entries.has("notes")) {
    throw new Error("it is not a world that rulec saved");
  }
  const read = (key, kinds, shape) => valuesIn(entries.get(key), key, kinds, shape);
  const [version] = await read("version", "iu", []);
  if (version !== setup.archive.version)
    throw new Error(`a newer rulec saved it, in format ${version}`);
  const notes = notesIn((await read("notes", "U", [])).split("\n"));
  if (notes.edges === "infinite") throw new Error("its world is infinite");
  const [width, height] = notes.size.split("x").map(Number);
  if (width * height > MOST_CELLS) throw new Error("its world has more than 4096x4096 cells");
  const digits = (await read("generation", "U", [])).replaceAll(",", "");
  if (!/^\d+$/.test(digits)) throw new Error("its generation is not a whole number");
  const cells = await read("cells", "iu", [height, width]);
  const planes = new Map();
  for (const key of entries.keys()) {
    if (/^(grain$|field\.)/.test(key)) planes.set(key, await read(key, "iuf", [height, width]));
  }
  return { notes, width, height, generation: Number(digits), cells, planes };
}

async function entriesIn(file) {
  if (file.size > LARGEST_FILE) throw new Error("it is larger than 256 MiB");
  let bytes = new Uint8Array(await file.arrayBuffer());
  let entries;
  try {
    if (String(bytes.subarray(0, 2)) === GZIP) {
      bytes = await piped(file, new DecompressionStream("gzip"), LARGEST_FILE);
    }
    entries = isZip(bytes) && unzip(bytes);
  } catch (cause) {
    throw new Error("it is damaged or cut short", { cause });
  }
  if (!entries) throw new Error("this page opens only worlds that were saved as .npz");
  if (entries.reduce((sum, { size }) => sum + size, 0) > 2 * LARGEST_FILE) {
    throw new Error("it holds more than 512 MiB");
  }
  return new Map(entries.map((entry) => [entry.name.replace(/\.npy$/, ""), entry]));
}

/** `kinds` are the first letters of the types that will do. */
async function valuesIn(entry, key, kinds, shape) {
  const damaged = (fault, cause) => new Error(`its “${key}” ${fault}`, { cause });
  if (!entry) throw damaged("is missing");
  const most = kinds === "U" ? LONGEST_TEXT : shape.reduce((bytes, side) => bytes * side, 8);
  if (entry.size > most + LONGEST_HEADER) throw damaged("is too long");
  const array = await entry
    .read()
    .then(arrayIn)
    .catch((cause) => {
      throw damaged("is damaged", cause);
    });
  if (!kinds.includes(array.type[0]) || array.values === undefined)
    throw damaged("holds values of the wrong type");
  if (String(array.shape) !== String(shape)) throw damaged("is of the wrong size");
  return array.values;
}

/** The last value of each note, except that `states` is a list and `params` is a Map. */
export function notesIn(lines) {
  const found = lines.map((line) => line.trimEnd().split(/\s+/)).filter(([key]) => key);
  const { forms, required, format } = setup.archive;
  if (found[0]?.join(" ") !== `format ${format}`)
    throw new Error(`its notes are not in format ${format}`);
  const notes = { states: [], params: new Map() };
  for (const [key, ...words] of found) {
    if (!Object.hasOwn(forms, key)) continue;
    const value = words.join(" ");
    if (!new RegExp(`^(?:${forms[key]})$`).test(value))
      throw new Error(`its note of “${key}” is damaged`);
    if (key === "states") notes.states.push(...words);
    else if (key === "param") notes.params.set(...value.split(/=(.*)/));
    else notes[key] = value;
  }
  const lost = required.find((key) => !notes[key]?.length);
  if (lost) throw new Error(`it has lost its note of “${lost}”`);
  return notes;
}
