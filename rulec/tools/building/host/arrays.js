// NumPy's .npy. An array here is { type, shape, values }, where the type is NumPy's without its
// byte order, such as "f4". The values are in rows. Those of a text, type "U", are a string.

import { littleEndian } from "./zip.js";

export const TYPES = {
  U: Uint32Array,
  u1: Uint8Array,
  i1: Int8Array,
  u2: Uint16Array,
  i2: Int16Array,
  u4: Uint32Array,
  i4: Int32Array,
  u8: BigUint64Array,
  i8: BigInt64Array,
  f2: Uint16Array, // the bits, for `half` to read
  f4: Float32Array,
  f8: Float64Array,
};
const NPY = [0x93, ...new TextEncoder().encode("NUMPY")];

export function npy({ type, shape, values }) {
  const text = type === "U";
  const data = TYPES[type].from(values, text ? (letter) => letter.codePointAt(0) : undefined);
  const descr = `<${type}${text ? data.length : ""}`;
  const header = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${shape}), }`;
  const padded = `${header.padEnd(Math.ceil((header.length + 11) / 64) * 64 - 11)}\n`;
  return new Blob([Uint8Array.of(...NPY, 1, 0), littleEndian([2, padded.length]), padded, data]);
}

/** Throws if the file is damaged. Of a type that a world cannot hold, it gives no values. */
export function arrayIn(bytes) {
  if (String(bytes.subarray(0, 6)) !== String(NPY)) throw new Error("not an array");
  const view = new DataView(bytes.buffer);
  const start = bytes[6] === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  const header = new TextDecoder().decode(bytes.subarray(10, start));
  const [, order, kind, digits] = header.match(/'descr': *'([<>|=]?)(\w)(\d*)/);
  const [, sides] = header.match(/'shape': *\(([\d, ]*)\)/);
  const shape = (sides.match(/\d+/g) ?? []).map(Number);
  const type = kind === "U" ? kind : kind + digits;
  if (!Object.hasOwn(TYPES, type)) return { type, shape };
  const width = TYPES[type].BYTES_PER_ELEMENT;
  const count = shape.reduce((a, b) => a * b, kind === "U" ? Number(digits) : 1);
  const data = bytes.slice(start, start + count * width);
  if (order === ">")
    for (let at = 0; at < data.length; at += width) data.subarray(at, at + width).reverse();
  let values = new TYPES[type](data.buffer, 0, count);
  if (kind === "U") {
    const letters = Array.from(values, (code) => String.fromCodePoint(code));
    return { type, shape, values: letters.slice(0, values.findLastIndex(Boolean) + 1).join("") };
  }
  if (type === "f2" || /[iu]8/.test(type))
    values = Float64Array.from(values, type === "f2" ? half : Number);
  if (shape.length === 2 && header.match(/'fortran_order': *(True|False)/)[1] === "True") {
    const [rows, columns] = shape;
    values = values.map((_, n, all) => all[(n % columns) * rows + Math.floor(n / columns)]);
  }
  return { type, shape, values };
}

function half(bits) {
  const [sign, power, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (power === 31) return fraction ? NaN : sign * Infinity;
  return sign * (power ? 1 + fraction : 2 * fraction) * 2 ** (power - 15);
}
