// The bar above the world, the menu, and the text of the rules.

import { byId, download, element, say, setup, write } from "./dom.js";
import { openWorld } from "./opening.js";
import { saveWorld } from "./saves.js";
import { info } from "./world.mjs";

const MOST_CAVEATS = 10;

const opened = element("option"); // in the list of scenes, while the world is one from a file

export function wireBar(player) {
  const { session, camera, tools } = player;
  const scene = byId("scene");
  write("title", setup.title);
  scene.append(...info.scenes.map((name) => element("option", { value: name }, name || "start")));
  player.on(scene, "change", () => session.reset({ scene: scene.value }));
  const actions = {
    run: () => Object.assign(session, { running: !session.running }),
    step: () => {
      session.running = false;
      session.world.step(1);
    },
    reset: () => session.reset(),
    clear: () => session.clear(),
    undo: () => tools.undo(),
    redo: () => session.redo(),
    fit: () => camera.toggleFit(),
    more: () => byId("menu").showModal(),
  };
  for (const [id, act] of Object.entries(actions)) {
    player.on(byId(id), "click", (event) => {
      // After a click, Space should pause the world, and not press this button again.
      if (event.detail) event.currentTarget.blur();
      return act();
    });
  }
}

export function showBar({ start, running, past, undone }) {
  const list = byId("scene");
  if (!start.file) opened.remove();
  else if (!opened.isConnected || opened.label !== start.file) {
    list.append(Object.assign(opened, { label: start.file, textContent: start.file }));
  }
  const index = start.file ? opened.index : info.scenes.indexOf(start.scene);
  if (list.selectedIndex !== index) list.selectedIndex = index;
  list.hidden = list.length < 2;
  byId("run").setAttribute("aria-label", running ? "Pause" : "Play");
  byId("run-icon").setAttribute("href", running ? "#i-pause" : "#i-play");
  byId("undo").disabled = !past.length;
  byId("redo").disabled = byId("again").disabled = !undone.length;
}

export function wireMenu(player) {
  const { session, picture } = player;
  const named = (suffix) => `${setup.title}-${session.world.generation}.${suffix}`;
  write("menu-title", setup.title);
  write("description", setup.description);
  byId("fullscreen").hidden = !document.fullscreenEnabled;
  const actions = {
    picture: async () => download(named("png"), await picture.png()),
    save: async () => {
      download(named("npz"), await saveWorld(session));
      session.unsaved = false;
    },
    open: () => byId("file").click(),
    read: () => byId("rules").showModal(),
    reseed: () => session.reset(session.start, Math.floor(Math.random() * 1e6)),
    empty: () => session.clear(),
    again: () => session.redo(),
    fullscreen: () =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen(),
  };
  for (const [id, act] of Object.entries(actions)) {
    player.on(byId(id), "click", () => {
      byId("menu").close();
      return act();
    });
  }
  for (const dialog of document.querySelectorAll("dialog")) wireClosing(dialog);
  window.addEventListener("beforeunload", (event) => {
    if (session.unsaved) event.preventDefault(); // the browser then asks whether to leave
  });
  wireOpening(player);
  wireRules();
}

/** By script, since a sandboxed frame may not submit a form, even to close a dialog. */
function wireClosing(dialog) {
  dialog.querySelector(".close").addEventListener("click", () => dialog.close());
  dialog.addEventListener("click", ({ target, clientX: x, clientY: y }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    if (target === dialog && (x < left || x > right || y < top || y > bottom)) dialog.close();
  });
}

function wireOpening(player) {
  const open = async (file) => {
    if (!file) return;
    try {
      const caveats = await openWorld(player.session, file);
      if (caveats.length > MOST_CAVEATS) caveats.splice(MOST_CAVEATS, Infinity, "and more");
      say(`Opened ${file.name}${caveats.length ? `, but ${caveats.join("; ")}` : ""}`);
    } catch (error) {
      say(`Cannot open ${file.name}: ${error.message}`);
    }
  };
  player.on(byId("file"), "change", ({ target }) => {
    const [file] = target.files;
    target.value = ""; // so that the same file can be chosen again
    return open(file);
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  player.on(document, "drop", (event) => {
    event.preventDefault();
    return open(event.dataTransfer.files[0]);
  });
}

function wireRules() {
  const choice = byId("source");
  const chosen = () => info.sources[choice.selectedIndex];
  const show = () => Object.assign(byId("text"), { value: chosen().text, scrollTop: 0 });
  choice.append(...info.sources.map(({ path }) => element("option", {}, path)));
  choice.addEventListener("change", show);
  byId("download").addEventListener("click", () => {
    download(chosen().path, new Blob([chosen().text], { type: "application/octet-stream" }));
  });
  show();
}
