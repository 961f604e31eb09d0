// Taking work out of the playground: as a link, or as a file.

import { zip } from "../../building/host/zip.js";
import { byId, download, say, write } from "../../page/web/dom.js";
import { base64Of, writeLink } from "./link.js";
import { ask } from "./status.js";
import { work } from "./work.js";

const named = (suffix) => work.record.main.replace(/^.*\/|rules$/g, "") + suffix;

async function share(stage) {
  const { seed, scene, params, drawing } = await stage.state();
  const { hash, hasDrawing } = await writeLink({ ...work.record, seed, scene, params }, drawing);
  const [address] = location.href.split("#");
  byId("link").value = `${address}#${hash}`;
  const held = hasDrawing ? "the seed, the params and your drawing" : "the seed and the params";
  const lost =
    drawing && !hasDrawing ? " Your drawing is too big for a link: download the world." : "";
  write("link-note", `This link holds your files, ${held}. Nothing is sent to any server.${lost}`);
  byId("sharing").showModal();
  byId("link").select();
}

function copyLink() {
  // A page that is served without HTTPS has no `navigator.clipboard`.
  byId("link").select();
  if (document.execCommand("copy")) say("The link is copied.");
  byId("sharing").close();
}

async function downloadRules() {
  const { main, files } = work.record;
  const blob = (text) => new Blob([text], { type: "application/octet-stream" });
  // The file that runs comes first, so that it runs again when the zip is opened here.
  const entries = new Map([main, ...Object.keys(files)].map((name) => [name, blob(files[name])]));
  if (entries.size === 1) download(named("rules"), entries.get(main));
  else download(named("zip"), await zip(entries));
}

async function downloadPage(stage) {
  const { seed, scene, params, drawing } = await stage.state();
  const request = { main: work.record.main, seed, scene, params };
  try {
    const page = await ask("worlds.page", {
      ...request,
      drawing: drawing ? await base64Of(drawing) : null,
    });
    download(named("html"), new Blob([page], { type: "text/html" }));
  } catch (error) {
    throw error.inRules ? new Error("Mend the errors first, since a page needs the rules.") : error;
  }
}

/** `stage` gives the present one. */
export function sharingActions(stage) {
  byId("copy-link").addEventListener("click", copyLink);
  return {
    share: () => share(stage()),
    "save-rules": downloadRules,
    "save-page": () => downloadPage(stage()),
    "save-picture": async () => download(named("png"), await stage().world.picture()),
    "save-world": async () => download(named("npz"), await stage().world.save()),
  };
}
