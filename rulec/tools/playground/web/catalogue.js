// The dialog that lists the user's work, the bundled rulesets and the libraries.

import { byId, element } from "../../page/web/dom.js";
import { button, inquire, showSide } from "./controls.js";
import { loadAll, remove } from "./storage.js";
import { showFile, work } from "./work.js";

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function card(hash, title, about) {
  const link = element(
    "a",
    { href: `#${hash}` },
    element("b", {}, title),
    element("small", {}, about),
  );
  link.addEventListener("click", () => byId("catalogue").close());
  return link;
}

function listWork() {
  const row = ({ id, record: { main, step }, changed }) => {
    const title = step === null ? main : "the tutorial";
    const forget = async () => {
      if (!(await inquire(`Delete ${title}? This cannot be undone.`, "Delete"))) return;
      await remove(id);
      if (id === work.id) location.hash = "";
      listWork();
    };
    const link = card(`work=${id}`, title, dates.format(changed ?? 0));
    return element("div", {}, link, button({ ariaLabel: `Delete ${title}` }, forget, "×"));
  };
  byId("kept").replaceChildren(...loadAll().map(row));
}

export function showCatalogue(examples) {
  listWork();
  const example = ([name, about]) => card(`example=${name}`, name, about.replaceAll("`", ""));
  byId("examples").replaceChildren(...Object.entries(examples).map(example));
  const read = (name) => () => {
    byId("catalogue").close();
    showSide("rules");
    showFile(`/${name}`);
  };
  const names = Object.keys(work.libraries);
  byId("libraries").replaceChildren(...names.map((name) => button({}, read(name), name)));
  byId("catalogue").showModal();
}
