// The tools, the palette, the views and the sliders. `show` brings them up to date.

import { numberIn } from "../../building/host/saves.js";
import { byId, element, slider } from "./dom.js";
import { dials, info, materialOf, quantities, setup } from "./rules.js";

const SPEEDS = [1, 2, 4, 8, 15, 30, 60, 120, 240, 600, 2400];

/** The eraser stands for the blank state. */
const isOffered = ({ first, last }) => first !== setup.blank || last !== setup.blank;

function swatch({ first, last }) {
  const states = info.states.slice(first, last + 1);
  const colours = first === last ? states[0].colours : states.map((state) => state.colours[0]);
  const made = element("i");
  made.style.background = `linear-gradient(135deg, ${[colours[0], ...colours]})`;
  return made;
}

export class Panel {
  #player;
  #open; // the title of the shelf
  #removal = new AbortController();
  #showers = []; // one for each control

  /** It takes the place of the `old` one, which was for other rules. */
  constructor(player, old) {
    this.#player = player;
    if (old) old.#removal.abort();
    for (const id of ["brush", "tabs", "shelves", "view"]) byId(id).replaceChildren();
    this.#addTools();
    this.#addPalette();
    this.#addViews();
    if (quantities.length) this.#addNudges();
    this.#addSettings();
    if (!old) return;
    this.show();
    if ([...byId("tabs").children].some((tab) => tab.textContent === old.#open)) {
      this.#open = old.#open;
    }
  }

  show() {
    for (const show of this.#showers) show();
  }

  /** Calls `show` whenever what `now` gives has changed, before the controls that are bound. */
  #follow(now, show) {
    let shown;
    this.#showers.unshift(() => {
      if (now() === shown) return;
      shown = now();
      show(shown);
    });
  }

  #bind(input, isChosen, choose) {
    this.#player.on(input, "click", choose, this.#removal.signal);
    this.#showers.push(() => Object.assign(input, { checked: isChosen() }));
  }

  #chip(name, text, isChosen, choose, ...before) {
    const input = element("input", { type: "radio", name });
    this.#bind(input, isChosen, choose);
    return element("label", { className: "chip" }, input, ...before, element("span", {}, text));
  }

  /** `now` gives the slider's value, or null while it is not wanted. */
  #slider(name, values, spell, now, choose) {
    const row = slider(name, values, spell, async (value) => {
      await this.#player.attempt(() => choose(value));
      row.show(now()); // the world may have refused the value
    });
    this.#follow(now, (value) => {
      row.hidden = value === null;
      if (!row.hidden) row.show(value);
    });
    return row;
  }

  #addTools() {
    const { tools } = this.#player;
    for (const input of byId("tools").elements) {
      this.#bind(
        input,
        () => tools.tool === input.value,
        () => tools.use(input.value),
      );
    }
    const resize = (size) => Object.assign(tools, { size });
    byId("brush").append(this.#slider("Brush", setup.sizes, String, () => tools.size, resize));
  }

  /** On a small screen one shelf shows at a time, and each has a tab. */
  #addShelf(title, ...things) {
    const shelf = element("fieldset", {}, element("legend", {}, title), ...things);
    const isOpen = () => this.#open === title;
    const open = () => {
      this.#open = title;
    };
    this.#showers.push(() => shelf.classList.toggle("open", isOpen()));
    byId("tabs").append(this.#chip("shelf", title, isOpen, open));
    byId("shelves").append(shelf);
    this.#open ??= title;
  }

  #addPalette() {
    const { tools } = this.#player;
    const groups = setup.groups.filter((group) => group.materials.some(isOffered));
    for (const group of groups) {
      const [chips, levels] = [[], []];
      for (const material of group.materials.filter(isOffered)) {
        const { name, first, last } = material;
        const isHeld = () => !tools.nudge && materialOf(tools.state) === material;
        const isChosen = () => isHeld() && tools.tool !== "erase";
        const choose = () => tools.choose(isHeld() ? tools.state : last);
        chips.push(this.#chip("ink", name, isChosen, choose, swatch(material)));
        if (first === last) continue;
        const states = Array.from({ length: last - first + 1 }, (_, index) => first + index);
        const spell = (state) => String(setup.levels[state]);
        const now = () => (isHeld() ? tools.state : null);
        levels.push(this.#slider("Level", states, spell, now, (state) => tools.choose(state)));
      }
      const title = group.name || (groups.length > 1 ? "other" : "materials");
      this.#addShelf(title, element("div", { className: "chips" }, ...chips), ...levels);
      this.#follow(
        () => tools.state,
        (state) => {
          if (group.materials.includes(materialOf(state))) this.#open = title;
        },
      );
    }
  }

  #addViews() {
    const { picture } = this.#player;
    const views = [null, ...quantities];
    const select = byId("view");
    byId("views").hidden = !quantities.length;
    select.append(...views.map((view) => element("option", {}, view?.name ?? "materials")));
    picture.shown = views.find((view) => view?.name === picture.shown?.name) ?? null;
    const choose = () => Object.assign(picture, { shown: views[select.selectedIndex] });
    this.#player.on(select, "change", choose, this.#removal.signal);
    this.#follow(
      () => views.indexOf(picture.shown),
      (selectedIndex) => Object.assign(select, { selectedIndex }),
    );
  }

  #addNudges() {
    const { tools } = this.#player;
    const [pairs, strengths] = [[], []];
    for (const quantity of quantities) {
      const isHeld = () => tools.nudge?.quantity === quantity && tools.tool !== "erase";
      const [lower, raise] = [-1, 1].map((sign) => {
        const isChosen = () => isHeld() && tools.nudge.sign === sign;
        const choose = () => tools.choose(tools.state, { quantity, sign });
        const chip = this.#chip("ink", sign < 0 ? "−" : "+", isChosen, choose);
        chip.title = `${sign < 0 ? "Lower" : "Raise"} ${quantity.name}`;
        chip.control.setAttribute("aria-label", chip.title);
        return chip;
      });
      pairs.push(element("div", {}, lower, element("span", {}, quantity.name), raise));
      const now = () => (isHeld() ? tools.strength(quantity) : null);
      const choose = (strength) => tools.strengths.set(quantity.name, strength);
      strengths.push(this.#slider("Strength", quantity.strengths, String, now, choose));
    }
    this.#addShelf("values", element("div", { className: "pairs" }, ...pairs), ...strengths);
  }

  #addSettings() {
    const { tools, session } = this.#player;
    const gentle = element("input", { type: "checkbox", checked: tools.gentle });
    this.#player.on(gentle, "change", () => Object.assign(tools, { gentle: gentle.checked }));
    const pace = (speed) => Object.assign(session, { speed });
    const rows = [
      this.#slider(
        "Speed",
        SPEEDS,
        (speed) => `${speed}/s`,
        () => session.speed,
        pace,
      ),
    ];
    for (const dial of dials) {
      const { name, stops } = dial;
      const values = stops.map(numberIn);
      const spell = (value) => stops[values.indexOf(value)] ?? session.params.get(name);
      let drag = {};
      const now = () => numberIn(session.params.get(name));
      const choose = (value) => session.setParam(dial, spell(value), drag);
      const row = this.#slider(name, values, spell, now, choose);
      // A drag that ends where it began sends no change, so the next must start afresh by itself.
      for (const type of ["pointerdown", "change"]) {
        row.addEventListener(type, () => {
          drag = {};
        });
      }
      rows.push(row);
    }
    const check = element("label", { className: "check" }, gentle, "Paint only in empty cells");
    this.#addShelf("settings", ...rows, check);
  }
}
