// A piece of work as plain data. Links and the browser's storage both hold it, so a later release
// must read every version: see docs/formats.md.

const VERSION = 1;
const MOST_FILES = 64;
const MOST_TEXT = 1 << 20; // characters, in all files together
export const MOST_BYTES = 4 * MOST_TEXT; // which that much text may take up
export const TOO_MUCH = "it holds more than 1 MiB of rules";

// At most one folder deep, and never outside the user's own folder.
const FILE_NAME = /^(?:[\p{L}\p{N}_-]{1,40}\/)?[\p{L}\p{N}_][\p{L}\p{N}_ .()+-]{0,60}\.rules$/u;

const isText = (value) => typeof value === "string";
const isTexts = (value) => value?.constructor === Object && Object.values(value).every(isText);

/** From any name of a file, one that a record can hold. */
export function fileName(name) {
  const whole = name.endsWith(".rules") ? name : `${name}.rules`;
  if (FILE_NAME.test(whole)) return whole;
  const stem = whole.slice(0, -".rules".length).replace(/[^\p{L}\p{N}]+/gu, "_");
  return `${[...stem].slice(0, 60).join("") || "world"}.rules`;
}

export const newRecord = (main, text) =>
  checked({ version: VERSION, main, files: { [main]: text } });

/** Only what a record may hold, with its defaults. Throws if it is not one. */
export function checked(given) {
  const { version, main, files, seed = null, params = {}, scene = null, step = null } = given ?? {};
  if (version > VERSION) throw new Error("it was made by a newer playground");
  const isWhole =
    version === VERSION &&
    isTexts(files) &&
    isText(main) &&
    Object.hasOwn(files, main) &&
    Object.keys(files).every((name) => FILE_NAME.test(name)) &&
    isTexts(params) &&
    (seed === null || (isText(seed) && /^\d{1,20}$/.test(seed) && BigInt(seed) < 2n ** 64n)) &&
    (scene === null || isText(scene)) &&
    (step === null || (Number.isInteger(step) && step >= 0));
  if (!isWhole) throw new Error("it is damaged");
  return { version, main, files, seed, params, scene, step };
}

/** For what comes from outside. The user's own typing is always kept. */
export function requireSmall(files) {
  const texts = Object.values(files);
  if (texts.length > MOST_FILES) throw new Error(`it has more than ${MOST_FILES} files`);
  if (texts.join("").length > MOST_TEXT) throw new Error(TOO_MUCH);
}
