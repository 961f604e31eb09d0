// Runs Python under Pyodide: the folder of its packages, a checkout, a folder to work in, the code.
import { readdirSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [packages, checkout, folder, code] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${packages}/node_modules/pyodide/pyodide.mjs`));
const env = { RULEC_CACHE_DIR: "/tmp/rulec", PYTHONDONTWRITEBYTECODE: "1" };
const python = await loadPyodide({ env });
const extractDir = python.runPython("import site; site.getsitepackages()[0]");
for (const wheel of readdirSync(`${packages}/wheels`)) {
  python.unpackArchive(new Uint8Array(readFileSync(`${packages}/wheels/${wheel}`)), "zip", { extractDir });
}
python.mountNodeFS("/checkout", checkout);
python.mountNodeFS("/out", folder);
python.runPython(`import sys; sys.path.insert(0, "/checkout")\n${code}`);
