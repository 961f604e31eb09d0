// Runs archive.py under Pyodide: `node archive.mjs PYODIDE OUT ZIP...`.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { ENVIRONMENT, PACKAGES } from "./web/python.js";

const [home, out, ...zips] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${home}/pyodide.mjs`));
const pyodide = await loadPyodide({ env: ENVIRONMENT });
for (const zip of zips) {
  pyodide.unpackArchive(new Uint8Array(readFileSync(zip)), "zip", { extractDir: PACKAGES });
}
pyodide.mountNodeFS("/out", out);
pyodide.pyimport("rulec.tools.playground.archive").pack("/out");
