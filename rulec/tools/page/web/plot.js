// The live plot of measures and counts. It records every generation for as long as it is open.

import { byId, download, element } from "./dom.js";
import { info, materials, setup } from "./rules.js";

const MOST_ROWS = 50_000;
const INKS = ["#7db0ff", "#ffd166", "#ef6f8f", "#5fd6a4", "#c69cff", "#ff9f5a"]; // of measures
const MARGIN = { left: 50, right: 10, top: 10, bottom: 20 }; // pixels

const [plain, compact] = ["standard", "compact"].map(
  (notation) => new Intl.NumberFormat("en", { maximumSignificantDigits: 5, notation }),
);
const figure = (value) => (Math.abs(value) < 1e5 ? plain : compact).format(value);

/** A dark state's own colour would not show against the plot. */
const lightened = (colour) => `oklch(from ${colour} max(l, 0.6) c h / 1)`;

export class Plot {
  #series = []; // each { name, colour, box, reading }
  #rows = []; // the generation, and then a value for each series

  constructor(player) {
    const { session } = player;
    player.on(byId("plot"), "click", () => {
      const opens = byId("chart").hidden;
      byId("chart").hidden = !opens;
      byId("plot").ariaPressed = opens;
      session.observer = opens ? () => this.#record(session.world) : null;
    });
    player.on(byId("series"), "change", () => {}); // which draws it again
    player.on(byId("csv"), "click", () => {
      const rows = [["generation", ...this.#series.map(({ name }) => name)], ...this.#rows];
      download(`${setup.title}.csv`, new Blob(rows.map((row) => `${row}\n`)));
    });
  }

  /** The record goes on under new rules, if they have the same series. */
  describe() {
    const measures = info.measures.map((name, n) => [name, INKS[n % INKS.length], true]);
    const counts = materials.map(({ name, last }) => {
      const isShown = !measures.length && last !== setup.blank;
      return [name, lightened(info.states[last].colours[0]), isShown];
    });
    const before = new Map(this.#series.map(({ name, box }) => [name, box.checked]));
    this.#series = [...measures, ...counts].map(([name, colour, isShown]) => {
      const box = element("input", { type: "checkbox", checked: before.get(name) ?? isShown });
      const [line, reading] = [element("i"), element("small", { ariaHidden: "true" })];
      line.style.background = colour;
      return { name, colour, box, reading, row: element("label", {}, box, line, name, reading) };
    });
    if (String([...before.keys()]) !== String(this.#series.map(({ name }) => name)))
      this.#rows = [];
    byId("series").replaceChildren(...this.#series.map(({ row }) => row));
  }

  /** After a reset or an undo, what lay ahead is forgotten. */
  #record(world) {
    const [rows, { generation }] = [this.#rows, world];
    const [cells, counts] = [world.cells(), new Uint32Array(256)];
    for (let index = 0; index < cells.length; index++) counts[cells[index]]++;
    const total = ({ first, last }) => counts.subarray(first, last + 1).reduce((a, b) => a + b);
    while (rows.at(-1)?.[0] >= generation) rows.pop();
    rows.push([generation, ...Object.values(world.measures()), ...materials.map(total)]);
    if (rows.length > 1.1 * MOST_ROWS) rows.splice(0, rows.length - MOST_ROWS);
  }

  draw(world, isEdited) {
    if (byId("chart").hidden) return;
    if (isEdited) this.#record(world);
    const canvas = byId("curves");
    const { clientWidth: width, clientHeight: height } = canvas;
    const stride = Math.ceil(this.#rows.length / (2 * width));
    const rows = this.#rows.filter((_, n, all) => n % stride === 0 || n === all.length - 1);
    if (!rows.length) return;
    const curves = this.#series.flatMap(({ colour, box, reading }, n) => {
      reading.textContent = figure(rows.at(-1)[n + 1]);
      return box.checked ? { colour, values: rows.map((row) => row[n + 1]) } : [];
    });
    const values = curves.flatMap((curve) => curve.values).filter(Number.isFinite);
    const [low, most] = [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b), 0));
    const high = most > low ? most : low + 1;
    const [first, last] = [rows[0][0], Math.max(rows.at(-1)[0], rows[0][0] + 10)];
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const x = (at) => MARGIN.left + ((right - MARGIN.left) * (at - first)) / (last - first);
    const y = (value) => bottom - ((bottom - MARGIN.top) * (value - low)) / (high - low);

    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "11px system-ui", fillStyle: "#a3a8ba", strokeStyle: "#343847" });
    pen.fillText(first.toLocaleString("en"), MARGIN.left, height - 5);
    pen.textAlign = "right";
    pen.fillText(`generation ${last.toLocaleString("en")}`, right, height - 5);
    for (const value of [low, high]) {
      pen.fillText(figure(value), MARGIN.left - 6, y(value) + 4);
      pen.strokeRect(MARGIN.left, Math.round(y(value)) + 0.5, right - MARGIN.left, 0);
    }
    for (const curve of curves) {
      pen.beginPath();
      for (const [n, value] of curve.values.entries()) pen.lineTo(x(rows[n][0]), y(value));
      Object.assign(pen, { strokeStyle: curve.colour, lineWidth: 1.8, lineJoin: "round" }).stroke();
    }
  }
}
