// Writing and reading saved worlds, in the .npz format of rulec's manual.
// `archive` is what saves.py writes. A large world is saved as squares, which have `corners`.

import { arrayIn, npy, TYPES } from "./arrays.js";
import { isZip, piped, unzip, zip } from "./zip.js";

const [LONGEST_TEXT, LONGEST_HEADER] = [1 << 26, 1 << 14]; // bytes
const LARGEST_GZIP = 1 << 28; // bytes, once unpacked. No built world writes such a file
const GZIP = String([0x1f, 0x8b]);

/** The value of a param, as `-D` spells it. It is NaN if the text is no such thing. */
export function numberIn(text) {
  const [, digits, power = 0, percent] = text.match(/^([-+]?[\d.]+)(?:e([-+]?\d+))?(%?)$/i) ?? [];
  return Number(`${digits}e${power - (percent ? 2 : 0)}`);
}

/** A param that its file writes as a percentage is spelt as one, if that gives the same number. */
function speltLike(written, value) {
  const percentage = `${Number((100 * value).toPrecision(15))}%`;
  return written?.endsWith("%") && numberIn(percentage) === value ? percentage : String(value);
}

/** Saving and loading share this limit, so whatever is saved can be opened. */
function requireRoom({ mostBytes, tooLarge }, parts) {
  if (parts.reduce((sum, { size }) => sum + size, 0) > mostBytes) throw new RangeError(tooLarge);
}

const planesOf = (archive) => [["cells", "u1"], ...archive.planes];

/** Arrays of so many zeros, in the types of a save: for the cells, and then for each quantity. */
export function blankPlanes(archive, count) {
  const types = planesOf(archive).map(([, type]) => TYPES[type]);
  const sizes = types.map((Items) => ({ size: count * Items.BYTES_PER_ELEMENT }));
  requireRoom(archive, sizes);
  return types.map((Items) => new Items(count));
}

/** `params` is { name, value, settable } for each. `planes` are `blankPlanes`, filled in. */
export async function writeWorld(archive, world) {
  const { width, height, seed, generation, params, corners, planes } = world;
  const notes = [...archive.notes, `size ${width}x${height}`, `seed ${seed}`];
  params.forEach(({ name, value, settable }, n) => {
    const written = archive.written[n];
    if (settable && value !== numberIn(written ?? ""))
      notes.push(`param ${name}=${speltLike(written, value)}`);
  });
  const shape = corners ? [corners.length / 2, archive.side, archive.side] : [height, width];
  const arrays = [
    ["version", { type: "i4", shape: [], values: [archive.version] }],
    ["generation", { type: "U", shape: [], values: String(generation) }],
    ["notes", { type: "U", shape: [], values: notes.join("\n") }],
    ...(corners ? [["corners", { type: "i4", shape: [shape[0], 2], values: corners }]] : []),
    ...planesOf(archive).map(([key, type], n) => [key, { type, shape, values: planes[n] }]),
  ];
  const entries = new Map(arrays.map(([key, array]) => [`${key}.npy`, npy(array)]));
  requireRoom(archive, [...entries.values()]);
  const file = await zip(entries);
  requireRoom(archive, [file]);
  return file;
}

/**
 * Gives { notes, width, height, generation, corners, cells, planes }. `planes` is a Map by label.
 * `longest` is the side of the largest square world that will do.
 */
export async function readWorld(archive, file, longest = Infinity) {
  const entries = await entriesIn(archive, file);
  if (!entries.has("version") && !entries.has("notes")) {
    throw new Error("it is not a world that rulec saved");
  }
  const read = (key, kinds, shape) => valuesIn(entries.get(key), key, kinds, shape);
  const [version] = await read("version", "iu", []);
  if (version !== archive.version) throw new Error(`a newer rulec saved it, in format ${version}`);
  const notes = notesIn(archive, (await read("notes", "U", [])).split("\n"));
  if (notes.edges === "infinite") throw new Error("its world is infinite");
  const [width, height] = notes.size.split("x").map(Number);
  if (width * height > longest ** 2)
    throw new Error(`its world has more than ${longest}x${longest} cells`);
  const digits = (await read("generation", "U", [])).replaceAll(",", "");
  if (!/^\d+$/.test(digits)) throw new Error("its generation is not a whole number");
  const corners = entries.has("corners") ? await read("corners", "iu", [null, 2]) : null;
  const shape = corners ? [corners.length / 2, archive.side, archive.side] : [height, width];
  const cells = await read("cells", "iu", shape);
  const planes = new Map();
  for (const key of entries.keys()) {
    if (/^(grain$|field\.)/.test(key)) planes.set(key, await read(key, "iuf", shape));
  }
  return { notes, width, height, generation: Number(digits), corners, cells, planes };
}

async function entriesIn(archive, file) {
  requireRoom(archive, [file]);
  let bytes = new Uint8Array(await file.arrayBuffer());
  let entries;
  try {
    if (String(bytes.subarray(0, 2)) === GZIP) {
      bytes = await piped(file, new DecompressionStream("gzip"), LARGEST_GZIP);
    }
    entries = isZip(bytes) && unzip(bytes);
  } catch (cause) {
    throw new Error("it is damaged or cut short", { cause });
  }
  if (!entries) throw new Error("only worlds that were saved as .npz open here");
  requireRoom(archive, entries);
  return new Map(entries.map((entry) => [entry.name.replace(/\.npy$/, ""), entry]));
}

/** `kinds` are the first letters of the types that will do. A side of null may be any. */
async function valuesIn(entry, key, kinds, shape) {
  const damaged = (fault, cause) => new Error(`its “${key}” ${fault}`, { cause });
  if (!entry) throw damaged("is missing");
  const most =
    kinds === "U" ? LONGEST_TEXT : shape.reduce((bytes, side) => bytes * (side ?? 1 << 20), 8);
  if (entry.size > most + LONGEST_HEADER) throw damaged("is too long");
  const array = await entry
    .read()
    .then(arrayIn)
    .catch((cause) => {
      throw damaged("is damaged", cause);
    });
  if (!kinds.includes(array.type[0]) || array.values === undefined)
    throw damaged("holds values of the wrong type");
  if (String(array.shape) !== String(shape.map((side, n) => side ?? array.shape[n])))
    throw damaged("is of the wrong size");
  return array.values;
}

/** The last value of each note, except that `states` is a list and `params` is a Map. */
export function notesIn({ forms, required, format }, lines) {
  const found = lines.map((line) => line.trim().split(/\s+/)).filter(([key]) => key);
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
