// Links: `#v1.RECORD` or `#v1.RECORD.DRAWING`. They are a stored format: see docs/formats.md.

import { piped } from "../../building/host/zip.js";
import { checked, MOST_BYTES, requireSmall } from "./record.js";

const LONGEST = 500_000; // characters
const LARGEST_DRAWING = 24_000; // bytes

export const isLink = (hash) => /^v\d/.test(hash);

export async function base64Of(blob) {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export const blobIn = (base64) =>
  new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);

const forAddress = (text) => text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
const partIn = (text) => blobIn(text.replaceAll("-", "+").replaceAll("_", "/"));

/** What follows the `#`, and whether the drawing was small enough to go with it. */
export async function writeLink(record, drawing) {
  requireSmall(record.files);
  const packed = await piped(new Blob([JSON.stringify(record)]), new CompressionStream("deflate"));
  const hasDrawing = drawing?.size <= LARGEST_DRAWING;
  const parts = [new Blob([packed]), ...(hasDrawing ? [drawing] : [])];
  const hash = forAddress(["v1", ...(await Promise.all(parts.map(base64Of)))].join("."));
  if (hash.length > LONGEST) throw new Error("the files are too big for a link");
  return { hash, hasDrawing };
}

export async function readLink(hash) {
  if (hash.length > LONGEST) throw new Error("it is too big");
  // A link that is copied from a sentence may bring a bracket or a comma with it.
  const [version, text, drawing] = hash.match(/^[\w.-]*/)[0].split(".");
  if (version !== "v1") throw new Error("it was made by a newer playground");
  let given;
  let saved;
  try {
    const stream = new DecompressionStream("deflate");
    const bytes = await piped(partIn(text), stream, MOST_BYTES);
    given = JSON.parse(new TextDecoder().decode(bytes));
    saved = drawing ? partIn(drawing) : null;
  } catch (cause) {
    const fault = cause instanceof RangeError ? "too big" : "damaged or cut short";
    throw new Error(`it is ${fault}`, { cause });
  }
  const record = checked(given);
  requireSmall(record.files);
  return { record, drawing: saved };
}
