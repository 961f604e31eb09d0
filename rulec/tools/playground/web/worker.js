// rulec itself, under Pyodide. It answers one request at a time, in order.

import { ENVIRONMENT, PACKAGES } from "./python.js";

const address = (name) => new URL(`python/${name}`, import.meta.url).href;

async function start() {
  const packages = fetch(address("packages.zip")).then((reply) => reply.arrayBuffer());
  const modules = ["pyodide.js", "pyodide.asm.js"].map((name) => import(address(name)));
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(modules);
  const pyodide = await loadPyodide({
    indexURL: address(""),
    env: ENVIRONMENT,
    createPyodideModule,
  });
  pyodide.unpackArchive(await packages, "zip", { extractDir: PACKAGES });
  const requests = pyodide.pyimport("rulec.tools.playground.requests");
  requests.prepare();
  postMessage({ isReady: true });
  return requests.answer;
}

const started = start();

addEventListener("message", async ({ data }) => {
  try {
    postMessage({ reply: (await started)(data) });
  } catch (error) {
    postMessage({ failure: String(error.message ?? error) });
  }
});
