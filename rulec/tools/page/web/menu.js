// The bar above the world, the menu, and the text of the rules.

import { byId, download, element, wireClosing, write } from "./dom.js";
import { info, setup } from "./rules.js";

const opened = element("option"); // in the list of scenes, while the world is one from a file

/** All in the bar and the menu that depends on the rules. */
export function describeMenu() {
  write("title", setup.title);
  write("menu-title", setup.title);
  write("description", setup.description);
  Object.assign(byId("edit"), { hidden: !setup.editor, href: setup.editor ?? "" });
  const scenes = info.scenes.map((name) => element("option", { value: name }, name || "start"));
  byId("scene").replaceChildren(...scenes);
  byId("source").replaceChildren(...info.sources.map(({ path }) => element("option", {}, path)));
}

export function wireBar(player) {
  const { session, camera, tools } = player;
  const scene = byId("scene");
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
  byId("fullscreen").hidden = !document.fullscreenEnabled;
  const actions = {
    picture: async () => download(named("png"), await picture.png()),
    save: async () => {
      download(named("npz"), await session.world.save());
      session.unsaved = false;
    },
    open: () => byId("file").click(),
    read: () => {
      showSource();
      byId("rules").showModal();
    },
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
  document.querySelectorAll("dialog").forEach(wireClosing);
  wireOpening(player);
  byId("source").addEventListener("change", showSource);
  byId("download").addEventListener("click", () => {
    const { path, text } = chosenSource();
    download(path, new Blob([text], { type: "application/octet-stream" }));
  });
}

function wireOpening(player) {
  player.on(byId("file"), "change", ({ target }) => {
    const files = [...target.files];
    target.value = ""; // so that the same file can be chosen again
    return player.open(files);
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  player.on(document, "drop", (event) => {
    event.preventDefault();
    return player.open([...event.dataTransfer.files]);
  });
}

const chosenSource = () => info.sources[byId("source").selectedIndex];

const showSource = () => Object.assign(byId("text"), { value: chosenSource().text, scrollTop: 0 });
