// The runtime's exports, as a class. world.d.ts says what each does.

import { blankPlanes, numberIn, readWorld, writeWorld } from "./saves.js";

/**
 * `packed` is the WebAssembly, deflated and in base 64. `runtime` says what lies in its memory.
 * `imports` are any that it needs besides memory.
 */
export function define(description, runtime, packed, imports = {}) {
  const { quantities, states, scenes, params } = description;
  const visible = quantities.filter(({ kind }) => kind !== "grain");
  const grain = quantities.findIndex(({ kind }) => kind === "grain");
  const names = (list) => list.map(({ name }) => name);
  const known = {
    state: names(states),
    scene: scenes,
    quantity: names(visible),
    param: names(params),
    property: description.properties,
  };
  const groups = [...description.classes, ...description.families];
  const token = Symbol();
  const [SMALL_WORLD, FULL_INSTANCE] = [512 * 512, 64 << 20]; // cells, and bytes
  const BAND = 1 << 18; // cells that are saved or loaded at a time, so that it takes little memory
  const sets = new Map(); // by their texts
  let compiled;
  let shared;

  function frozen(value) {
    if (value && typeof value === "object") Object.values(Object.freeze(value)).forEach(frozen);
    return value;
  }

  async function compile() {
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return WebAssembly.compile(await new Response(stream).arrayBuffer());
  }

  /** The runtime's exports, and the memory that this host hands out to it. */
  async function instantiate() {
    const blocks = [{ start: 0, end: runtime.end }]; // in use, by address
    const host = {
      ...imports,
      allocate(wanted) {
        const size = Number(wanted);
        const before = blocks.findIndex(({ end }, n) => (blocks[n + 1]?.start ?? Infinity) - end > size);
        const start = blocks[before].end;
        const end = start + 16 * Math.ceil((size || 1) / 16);
        const had = exports.memory.buffer.byteLength;
        try {
          if (end > 2 ** 31) return BigInt(0);
          if (end > had) exports.memory.grow(Math.ceil((end - had) / 65536));
        } catch {
          return BigInt(0);
        }
        new Uint8Array(exports.memory.buffer).fill(0, start, Math.min(end, had));
        blocks.splice(before + 1, 0, { start, end });
        return BigInt(start);
      },
      release(place) {
        blocks.splice(blocks.findIndex(({ start }) => start === Number(place)), 1);
        return place;
      },
    };
    const { exports } = await WebAssembly.instantiate(await (compiled ??= compile()), { host });
    return { ...exports, ...host };
  }

  /**
   * Chromium has addresses for only about 120 instances, so small worlds share one until it is full.
   * Its memory is freed when the last of them has gone.
   */
  function instanceFor(cells) {
    if (cells > SMALL_WORLD) return instantiate();
    const withRoom = (old) => (old.memory.buffer.byteLength < FULL_INSTANCE ? old : instantiate());
    shared = shared?.then(withRoom, instantiate) ?? instantiate();
    return shared;
  }

  /** A bad argument, short enough for a message. */
  function shown(value) {
    if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}...` : value);
    if (Object(value) !== value) return String(value);
    if (value instanceof Promise) return "a promise, which needs `await`";
    return value[Symbol.iterator] ? "a list" : `{ ${Object.keys(value).slice(0, 6).join(", ")} }`;
  }

  /** A number or a list in its place would pass for an object with nothing in it. */
  function record(given, shape) {
    if (given && typeof given === "object" && !Array.isArray(given)) return given;
    throw new TypeError(`${shape}, not ${shown(given)}`);
  }

  function integer(value, what, most = 2 ** 31 - 1) {
    if (Number.isInteger(value) && Math.abs(value) <= most) return value;
    const Failure = typeof value === "number" ? RangeError : TypeError;
    throw new Failure(`${what} is a whole number up to ${most}, not ${shown(value)}`);
  }

  function seedOf(value) {
    const isWhole = typeof value === "bigint" || Number.isSafeInteger(value);
    if (isWhole || (typeof value === "string" && /^\d{1,20}$/.test(value))) {
      if (BigInt.asUintN(64, BigInt(value)) === BigInt(value)) return BigInt(value);
    }
    throw new RangeError(`a seed is a whole number from 0 to 2^64 - 1, not ${shown(value)}`);
  }

  const plain = (seed) => (seed <= Number.MAX_SAFE_INTEGER ? Number(seed) : seed);

  /** `others` are further names to offer. */
  function numberOf(kind, name, others = []) {
    const number = known[kind].indexOf(typeof name === "string" ? name.normalize() : name);
    if (number >= 0) return number;
    const choices = [...others, ...known[kind]].map((each) => `"${each}"`);
    const more = choices.splice(12).length ? ", ..." : "";
    const hint = choices.length ? `choose from ${choices.join(", ")}${more}` : "there is none";
    throw new RangeError(`no ${kind} is named ${shown(name)}; ${hint}`);
  }

  const stateOf = (state) =>
    typeof state === "number" ? integer(state, "a state") : numberOf("state", state);

  /** A byte for each state, which is 1 for a member. */
  function setOf(given) {
    const each = (test) => Uint8Array.from(states, (_, state) => test(state));
    if (typeof given === "number") {
      requireStates([given], 1);
      return each((state) => state === given);
    }
    if (typeof given !== "string") {
      if (!given?.[Symbol.iterator]) throw new TypeError(`a set is a text, a number or a list, not ${shown(given)}`);
      const parts = Array.from(given, setOf);
      return each((state) => parts.some((part) => part[state]));
    }
    if (sets.has(given)) return sets.get(given);
    if (/[()]/.test(given)) throw new RangeError(`a set has no brackets here, and ${shown(given)} has`);
    const term = (text) => {
      const name = text.trim().normalize();
      if (name.startsWith("!")) return term(name.slice(1)).map((held) => !held);
      const members = groups.find((group) => group.name === name)?.states;
      return name === "*" ? each(() => 1) : setOf(members ?? numberOf("state", name, names(groups)));
    };
    const choices = given.split("|").map((choice) => choice.split("&").map(term));
    const found = each((state) => choices.some((terms) => terms.every((held) => held[state])));
    sets.set(given, found);
    return found;
  }

  const ends = (x, y, toX, toY, most) =>
    Object.entries({ x, y, toX, toY }).map(([name, value]) => integer(value, name, most));

  function squared(radius) {
    if (typeof radius === "number" && radius >= 0 && radius < 2 ** 31) return Math.floor(radius * radius);
    const Failure = typeof radius === "number" ? RangeError : TypeError;
    throw new Failure(`a radius is a number from 0 to 2^31, not ${shown(radius)}`);
  }

  function requireLength(values, count, what) {
    if (values?.length !== count) {
      throw new RangeError(`${what} must have a length of ${count}, not ${values?.length}`);
    }
  }

  const isBytes = (values) => values instanceof Uint8Array || values instanceof Uint8ClampedArray;

  /** Putting 256 or 1.5 in a byte would give another state without a word. */
  function requireStates(cells, count) {
    requireLength(cells, count, "the cells");
    for (let index = 0; index < count; index++) {
      const state = cells[index];
      if (!(Number.isInteger(state) && state >= 0 && state < states.length)) {
        throw new RangeError(`there is no state with the number ${shown(state)}`);
      }
    }
  }

  /** The numbers of so many cells' states, from one state for them all or from a list. */
  function cellsOf(given, count) {
    if (typeof given === "string" || typeof given === "number") {
      requireStates([stateOf(given)], 1);
      return new Uint8Array(count).fill(stateOf(given));
    }
    if (given?.length === undefined || typeof given[0] === "object") {
      throw new TypeError("the cells are one state, or one flat list of states, row after row");
    }
    const named = (state) => (typeof state === "string" ? numberOf("state", state) : state);
    const cells = Array.isArray(given) ? given.map(named) : given;
    requireStates(cells, count);
    return cells;
  }

  function requireNumbers(values, count, what) {
    requireLength(values, count, what);
    for (let index = 0; index < count; index++) {
      if (typeof values[index] !== "number" || Number.isNaN(values[index])) {
        throw new TypeError(`${what} must be numbers, and one is ${shown(values[index])}`);
      }
    }
  }

  class World {
    #exports;
    #world = 0;
    #size;
    #scene = scenes[0];

    static async create(options = {}) {
      record(options, "World.create takes { width, height, seed, scene, params }");
      const { width = info.width, height = info.height, scene, params = {}, ...rest } = options;
      const { seed = info.seed ?? Math.floor(Math.random() * 1e6), ...unknown } = rest;
      for (const name in unknown) throw new TypeError(`World.create has no option "${name}"`);
      const size = [integer(width, "a width"), integer(height, "a height")];
      const world = new World(token, await instanceFor(width * height), size, seedOf(seed));
      world.setParams(params);
      // A new world is empty already, but the params may give its layers other starting values.
      if (scene !== null || Object.keys(params).length) world.reset(scene);
      return world;
    }

    static async load(file) {
      if (!(file instanceof Blob || file instanceof ArrayBuffer || ArrayBuffer.isView(file))) {
        throw new TypeError(`a saved world is a Blob or an array of bytes, not ${shown(file)}`);
      }
      try {
        return await World.#from(await readWorld(runtime.archive, new Blob([file])));
      } catch (cause) {
        throw new RangeError(`cannot load the world: ${cause.message}`, { cause });
      }
    }

    static async #from({ notes, width, height, generation, corners, cells, planes }) {
      const { written, planes: labels } = runtime.archive;
      const texts = [...params.map(({ name }, n) => [name, written[n]]), ...notes.params];
      const values = texts.filter(([, text]) => text).map(([name, text]) => [name, numberIn(text)]);
      const options = { width, height, seed: notes.seed, scene: null };
      const world = await World.create({ ...options, params: Object.fromEntries(values) });
      world.generation = generation;
      const numbers = notes.states.map((name) => known.state.indexOf(name));
      const renumbered = (state) => {
        if (numbers[state] >= 0 || !state) return Math.max(numbers[state], 0);
        throw new Error(`it holds the state "${notes.states[state] ?? state}", which these rules lack`);
      };
      for (const [box, starts] of world.#savedBoxes(corners)) {
        const rows = (plane) => {
          const values = new plane.constructor(box[2] * box[3]);
          starts.forEach((at, row) => values.set(plane.subarray(at, at + box[2]), row * box[2]));
          return values;
        };
        world.#write(Uint8Array, rows(cells).map(renumbered), "write_cells", ...box);
        for (const [label, plane] of planes) {
          const number = labels.findIndex(([name]) => name === label);
          if (number >= 0) world.#write(Float64Array, rows(plane), "write_quantity", number, ...box);
          else if (label !== "grain") throw new Error(`it holds "${label}", which these rules lack`);
        }
      }
      return world;
    }

    constructor(key, exports, size, seed) {
      if (key !== token) throw new TypeError("make a world with `await World.create()`");
      this.#exports = exports;
      this.#size = size;
      this.#world = this.#borrow(BigInt64Array, 1, (place, view) => {
        this.#check(this.#run("create", runtime.segment, runtime.kernels, ...size, seed, place));
        return view()[0];
      });
      // Vue and the like wrap a world in a proxy, through which private members cannot be reached.
      for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(World.prototype))) {
        for (const part of ["value", "get", "set"]) member[part] &&= member[part].bind(this);
        if (name !== "constructor") Object.defineProperty(this, name, member);
      }
    }

    #run(name, ...values) {
      return this.#exports[name](...values.map(BigInt));
    }

    #call(name, ...values) {
      return this.#run(name, this.#world, ...values);
    }

    #do(name, ...values) {
      this.#check(this.#call(name, ...values));
    }

    #check(error) {
      if (error) throw new RangeError(runtime.errors[error]);
    }

    /** `use` gets an address and a way to view it, since memory that grows leaves old views empty. */
    #borrow(Items, count, use) {
      const { allocate, release, memory } = this.#exports;
      const place = Number(allocate(count * Items.BYTES_PER_ELEMENT));
      this.#check(!place && runtime.noMemory);
      try {
        return use(place, () => new Items(memory.buffer, place, count));
      } finally {
        release(place);
      }
    }

    #read(Items, out, fill) {
      return this.#borrow(Items, out.length, (place, view) => {
        fill(place);
        out.set(view());
        return out;
      });
    }

    #write(Items, items, name, ...values) {
      this.#borrow(Items, items.length, (place, view) => {
        view().set(items);
        this.#do(name, ...values, place);
      });
    }

    /** As four numbers, and how many cells they hold. */
    #box(where = {}) {
      const shape = "a box is { x, y, width, height }";
      record(where, shape);
      const { x = 0, y = 0, width = this.width - x, height = this.height - y, ...unknown } = where;
      for (const name in unknown) throw new TypeError(`${shape}, and has no "${name}"`);
      const box = [integer(x, "x"), integer(y, "y"), integer(width, "width"), integer(height, "height")];
      if (Math.min(...box) < 0 || x + width > this.width || y + height > this.height) {
        const world = `${this.width}x${this.height} world`;
        throw new RangeError(`${width}x${height} cells at (${x}, ${y}): outside the ${world}`);
      }
      return [box, width * height];
    }

    /** `use` gets the address of the set. */
    #withSet(given, use) {
      const members = setOf(given);
      return this.#borrow(Uint8Array, members.length, (place, view) => {
        view().set(members);
        return use(place);
      });
    }

    /** Each box of a saved world, with the place where each of its rows starts in a saved plane. */
    *#savedBoxes(corners) {
      const { side } = runtime.archive;
      const [across, down] = corners ? [side, side] : [this.width, Math.ceil(BAND / this.width)];
      for (let n = 0; n < (corners ? corners.length / 2 : this.height / down); n++) {
        const [x, y] = corners ? corners.subarray(2 * n) : [0, n * down];
        const [width, height] = [Math.min(across, this.width - x), Math.min(down, this.height - y)];
        const [box] = this.#box({ x, y, width, height });
        yield [box, Array.from({ length: height }, (_, row) => (n * down + row) * across)];
      }
    }

    get width() {
      return this.#size[0];
    }

    get height() {
      return this.#size[1];
    }

    get scene() {
      return this.#scene;
    }

    get generation() {
      return Number(this.#call("generation"));
    }

    set generation(value) {
      this.#do("set_clock", integer(value, "a generation", Number.MAX_SAFE_INTEGER), this.seed);
    }

    get seed() {
      return plain(BigInt.asUintN(64, this.#call("seed")));
    }

    set seed(value) {
      this.#do("set_clock", this.#call("generation"), seedOf(value));
    }

    reset(scene = this.#scene) {
      if (scene === null) return this.#do("reset", scenes.length); // the last, which has no lines
      const number = numberOf("scene", scene);
      this.#do("reset", number);
      this.#scene = scenes[number];
    }

    generate(scene, where) {
      this.#do("generate", numberOf("scene", scene), ...this.#box(where)[0]);
    }

    step(generations = 1, where = {}) {
      const count = integer(generations, "the number of generations", Number.MAX_SAFE_INTEGER);
      this.#do("step", count, ...this.#box(where)[0]);
    }

    get resting() {
      return Boolean(this.#call("resting"));
    }

    rgba(given, where) {
      const [box, count] = this.#box(where);
      const pixels = given === undefined ? new Uint8ClampedArray(4 * count) : given;
      if (!isBytes(pixels)) {
        throw new TypeError(`rgba first takes an array of bytes, or undefined, not ${shown(given)}`);
      }
      requireLength(pixels, 4 * count, "the pixels");
      return this.#read(Uint8Array, pixels, (place) => this.#do("draw_box", ...box, place, 4, 255));
    }

    cell(x, y) {
      return this.cells({ x: integer(x, "x"), y: integer(y, "y"), width: 1, height: 1 })[0];
    }

    cells(where) {
      const [box, count] = this.#box(where);
      return this.#read(Uint8Array, new Uint8Array(count), (place) =>
        this.#do("read_cells", ...box, place),
      );
    }

    setCells(cells, where) {
      const [box, count] = this.#box(where);
      this.#write(Uint8Array, cellsOf(cells, count), "write_cells", ...box);
    }

    mask(set, where) {
      const [box, count] = this.#box(where);
      return this.#withSet(set, (members) =>
        this.#read(Uint8Array, new Uint8Array(count), (mask) => this.#do("read_mask", members, ...box, mask)),
      );
    }

    counts(where) {
      const [box] = this.#box(where);
      const counts = new BigInt64Array(states.length);
      this.#read(BigInt64Array, counts, (place) => this.#do("read_counts", ...box, place));
      return Object.fromEntries(known.state.map((name, n) => [name, Number(counts[n])]));
    }

    pieces(set, where) {
      const [box, count] = this.#box(where);
      const found = this.#withSet(set, (members) =>
        this.#read(Int32Array, new Int32Array(count + 1), (labels) =>
          this.#do("label_pieces", members, ...box, labels, labels + 4 * count),
        ),
      );
      return { labels: found.slice(0, count), count: found[count] };
    }

    place(cells, where, options = {}) {
      const { displace = "*", ...unknown } = record(options, "the options are { displace }");
      for (const name in unknown) throw new TypeError(`place has no option "${name}"`);
      const [box, count] = this.#box(where);
      const sprite = cellsOf(cells, count);
      this.#withSet(displace, (members) =>
        this.#borrow(Uint8Array, count, (place, view) => {
          view().set(sprite);
          this.#do("place", ...box, place, members);
        }),
      );
    }

    paint(x, y, radius, state, options) {
      this.paintLine(x, y, x, y, radius, state, options);
    }

    paintLine(x, y, toX, toY, radius, state, options = {}) {
      const { only = "*", values = {}, ...unknown } = record(options, "a brush is { only, values }");
      record(values, "the values are { name: number }");
      for (const name in unknown) throw new TypeError(`a brush has no option "${name}"`);
      const line = [...ends(x, y, toX, toY), squared(radius), stateOf(state)];
      const given = Object.entries(values).map(([name, value]) => [numberOf("quantity", name), value]);
      requireNumbers(Object.values(values), given.length, "the values");
      this.#withSet(only, (members) =>
        this.#borrow(Float64Array, 2 * given.length, (pairs, view) => {
          view().set(given.flat());
          const numbers = new BigInt64Array(view().buffer, pairs);
          given.forEach(([number], n) => (numbers[2 * n] = BigInt(number)));
          this.#do("paint_line", ...line, members, pairs, given.length);
        }),
      );
    }

    flood(x, y, state) {
      this.cell(x, y);
      this.#do("flood", x, y, stateOf(state));
    }

    lineMask(x, y, toX, toY, radius, where) {
      const [[left, top, width, height], count] = this.#box(where);
      ends(x, y, toX, toY, 2 ** 30);
      const line = [x - left, y - top, toX - x, toY - y, squared(radius), runtime.lattice];
      return this.#read(Uint8Array, new Uint8Array(count), (mask) =>
        this.#check(this.#run("cover_line", mask, width, height, ...line)),
      );
    }

    floodMask(x, y, alike) {
      const { width, height } = this;
      const numbers = Array.from(alike, stateOf);
      requireStates([this.cell(x, y), ...numbers], 1 + numbers.length);
      return this.#borrow(Uint8Array, 256 + width * height, (table, view) => {
        for (const state of numbers) view()[state] = 1;
        this.#do("read_cells", 0, 0, width, height, table + 256);
        return this.#read(Uint8Array, new Uint8Array(width * height), (mask) =>
          this.#run("cover_flood", mask, width, height, x, y, table + 256, table, runtime.lattice),
        );
      });
    }

    measures() {
      const values = new Float64Array(info.measures.length);
      this.#read(Float64Array, values, (place) => this.#do("measures", place));
      return Object.fromEntries(info.measures.map((name, n) => [name, values[n]]));
    }

    events() {
      const count = Number(this.#call("read_events", 0, 0));
      const rows = this.#read(BigInt64Array, new BigInt64Array(4 * count), (place) =>
        this.#call("read_events", place, count),
      );
      return Array.from({ length: count }, (_, n) => {
        const [generation, y, x, number] = Array.from(rows.subarray(4 * n, 4 * n + 4), Number);
        return { name: info.events[number], generation, x, y };
      });
    }

    eventCounts() {
      const counts = new BigInt64Array(info.events.length);
      this.#read(BigInt64Array, counts, (place) => this.#do("count_events", place));
      return Object.fromEntries(info.events.map((name, n) => [name, Number(counts[n])]));
    }

    #values(number, where) {
      const [box, count] = this.#box(where);
      const { kind, real } = quantities[number];
      const Items = kind === "grain" ? Uint8Array : real ? Float32Array : Int32Array;
      return this.#read(Float64Array, new Items(count), (place) =>
        this.#do("read_quantity", number, ...box, place),
      );
    }

    quantity(name, where) {
      return this.#values(numberOf("quantity", name), where);
    }

    setQuantity(name, values, where) {
      const number = numberOf("quantity", name);
      const [box, count] = this.#box(where);
      const items = typeof values === "number" ? new Float64Array(count).fill(values) : values;
      requireNumbers(items, count, "the values");
      this.#write(Float64Array, items, "write_quantity", number, ...box);
    }

    property(name) {
      const first = Number(this.#call("properties")) + 8 * states.length * numberOf("property", name);
      return new Float64Array(this.#exports.memory.buffer, first, states.length).slice();
    }

    param(name) {
      const values = new Float64Array(this.#exports.memory.buffer, Number(this.#call("params")));
      return values[numberOf("param", name)];
    }

    setParam(name, value) {
      this.setParams({ [name]: value });
    }

    setParams(given) {
      record(given, "params are { name: number }");
      const values = known.param.map((name) => this.param(name));
      for (const [name, value] of Object.entries(given)) values[numberOf("param", name)] = value;
      requireNumbers(values, params.length, "params");
      this.#write(Float64Array, values, "set_params", 0, params.length);
    }

    async save(name) {
      if (typeof name === "string") throw new TypeError("save takes no file name: it gives a Blob, for you to store");
      const { width, height, seed, generation } = this;
      const { side } = runtime.archive;
      const count = Number(this.#call("list_squares", 0));
      const list = (place) => this.#call("list_squares", place);
      const corners = count < 0 ? null : this.#read(Int32Array, new Int32Array(2 * count), list).map((n) => n * side);
      const planes = blankPlanes(runtime.archive, corners ? count * side * side : width * height);
      for (const [[x, y, across, down], starts] of this.#savedBoxes(corners)) {
        const box = { x, y, width: across, height: down };
        planes.forEach((plane, n) => {
          const values = n ? this.#values(n - 1, box) : this.cells(box);
          starts.forEach((at, row) => plane.set(values.subarray(row * across, (row + 1) * across), at));
        });
      }
      const now = params.map((param) => ({ ...param, value: this.param(param.name) }));
      return writeWorld(runtime.archive, { width, height, seed, generation, params: now, corners, planes });
    }

    snapshot() {
      const { width, height, seed, generation } = this;
      const each = (list, get) => Object.fromEntries(list.map((name) => [name, get(name)]));
      return {
        ...{ width, height, seed, generation, cells: this.cells() },
        quantities: each(known.quantity, (name) => this.quantity(name)),
        grains: grain < 0 ? null : this.#values(grain),
        params: each(known.param, (name) => this.param(name)),
      };
    }

    restore(snapshot) {
      const { width, height, cells, grains } = snapshot;
      if (width !== this.width || height !== this.height) {
        const world = `${this.width}x${this.height}`;
        throw new RangeError(`the snapshot is ${width}x${height}, and the world is ${world}`);
      }
      const planes = quantities.map(({ name }, n) => (n === grain ? grains : snapshot.quantities?.[name]));
      requireStates(cells, width * height);
      planes.forEach((plane, n) => requireNumbers(plane, cells.length, `"${quantities[n].name}"`));
      const seed = seedOf(snapshot.seed);
      const generation = integer(snapshot.generation, "a generation", Number.MAX_SAFE_INTEGER);
      if (generation < 0) throw new RangeError("a generation is never negative");
      this.setParams(snapshot.params ?? {}); // the last that can be refused
      Object.assign(this, { seed, generation });
      const box = [0, 0, width, height];
      this.#write(Uint8Array, cells, "write_cells", ...box);
      planes.forEach((plane, n) => this.#write(Float64Array, plane, "write_quantity", n, ...box));
    }
  }

  const seed = description.seed && plain(BigInt(description.seed));
  const info = frozen({ ...description, seed, quantities: visible });
  return { World, info };
}
