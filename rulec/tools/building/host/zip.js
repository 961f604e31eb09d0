// Zip files, as far as NumPy writes them.

const [ENTRY, LISTING, END, END_64] = [0x04034b50, 0x02014b50, 0x06054b50, 0x06064b50];
const [STORED, DEFLATED] = [0, 8];
const ENTRY_HEADER = 30; // bytes
const ENCRYPTED = 0x61; // the flags of an entry whose bytes are not just its content
const SEE_ZIP_64 = 0xffffffff;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

function crc32(bytes) {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

/** Each field is its width in bytes and its value. */
export function littleEndian(...fields) {
  const bytes = ([width, value]) => Array.from({ length: width }, (_, n) => value / 256 ** n);
  return Uint8Array.from(fields.flatMap(bytes));
}

/** The bytes of a Blob, after a stream that packs or unpacks them. Throws if they pass `most`. */
export async function piped(blob, stream, most = Infinity) {
  const [reader, pieces] = [blob.stream().pipeThrough(stream).getReader(), []];
  for (let size = 0; size <= most; size += pieces.at(-1).length) {
    const { done, value } = await reader.read();
    if (done) return new Uint8Array(await new Blob(pieces).arrayBuffer());
    pieces.push(value);
  }
  throw new RangeError("too large");
}

/** `files` maps names to Blobs. */
export async function zip(files) {
  const [entries, listing] = [[], []];
  let offset = 0;
  for (const [key, plain] of files) {
    const name = new TextEncoder().encode(key);
    const body = await piped(plain, new CompressionStream("deflate-raw"));
    const checksum = crc32(new Uint8Array(await plain.arrayBuffer()));
    const facts = [
      littleEndian([2, 20], [2, 0x800], [2, DEFLATED], [2, 0], [2, 33]), // UTF-8 names; 1980
      littleEndian([4, checksum], [4, body.length], [4, plain.size], [2, name.length], [2, 0]),
    ];
    entries.push(littleEndian([4, ENTRY]), ...facts, name, body);
    listing.push(littleEndian([4, LISTING], [2, 20]), ...facts);
    listing.push(littleEndian([10, 0], [4, offset]), name);
    offset += ENTRY_HEADER + name.length + body.length;
  }
  const directory = new Blob(listing);
  const counts = littleEndian([4, END], [4, 0], [2, files.size], [2, files.size]);
  const places = littleEndian([4, directory.size], [4, offset], [2, 0]);
  return new Blob([...entries, directory, counts, places], { type: "application/octet-stream" });
}

export const isZip = (bytes) => String(bytes.subarray(0, 4)) === String(littleEndian([4, ENTRY]));

/** The entries, each { name, size, read() }. This throws if the file is damaged, and so does `read`. */
export function unzip(bytes) {
  const view = new DataView(bytes.buffer);
  const short = (at) => view.getUint16(at, true);
  const long = (at) => view.getUint32(at, true);
  const huge = (at) => Number(view.getBigUint64(at, true));
  const text = (at, length) => new TextDecoder().decode(bytes.subarray(at, at + length));

  /** The size, the packed size and the offset. Zip64 has those that did not fit in an extra field. */
  function placesIn(listing) {
    const places = [24, 20, 42].map((field) => long(listing + field));
    if (!places.includes(SEE_ZIP_64)) return places;
    let extra = listing + 46 + short(listing + 28);
    while (short(extra) !== 1) extra += 4 + short(extra + 2);
    let taken = 0;
    return places.map((place) => (place === SEE_ZIP_64 ? huge(extra + 4 + 8 * taken++) : place));
  }

  let end = bytes.length - 22;
  while (long(end) !== END) end--;
  const isWide = end >= 76 && long(end - 76) === END_64;
  const [length, directory] = isWide
    ? [36, 28].map((n) => huge(end - n))
    : [12, 16].map((n) => long(end + n));
  if (directory + length !== (isWide ? end - 76 : end)) throw new Error("a misplaced directory");
  const entries = [];
  for (let at = directory; at < directory + length; ) {
    const [size, packed, offset] = placesIn(at);
    const name = text(at + 46, Math.min(short(at + 28), directory + length - at - 46));
    const [method, checksum] = [short(at + 8) & ENCRYPTED ? null : short(at + 10), long(at + 16)];
    const agrees =
      long(offset) === ENTRY && name === text(offset + ENTRY_HEADER, short(offset + 26));
    if (long(at) !== LISTING || !agrees) throw new Error("a damaged directory");
    const start = offset + ENTRY_HEADER + short(offset + 26) + short(offset + 28);
    const entry = { name, size, offset, end: start + packed };
    entry.read = () => unpacked(bytes.slice(start, entry.end), method, size, checksum);
    entries.push(entry);
    at += 46 + short(at + 28) + short(at + 30) + short(at + 32);
  }
  // A gap that could hold an entry is one that the directory has lost. An overlap is harmless.
  let last = { end: 0 };
  for (const entry of [...entries, { offset: directory }].sort((a, b) => a.offset - b.offset)) {
    if (entry.offset - last.end >= ENTRY_HEADER) throw new Error("an unlisted entry");
    last.end = Math.min(last.end, entry.offset);
    last = entry;
  }
  return entries;
}

async function unpacked(body, method, size, checksum) {
  if (method !== STORED && method !== DEFLATED) throw new Error("an unknown compression");
  const inflate = () => piped(new Blob([body]), new DecompressionStream("deflate-raw"), size);
  const plain = method === STORED ? body : await inflate();
  if (crc32(plain) !== checksum) throw new Error("a wrong checksum");
  return plain;
}
