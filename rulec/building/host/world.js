// The functions of world.h, as a class. world.d.ts says what each does.

/** `packed` is the WebAssembly, deflated and in base 64. Its functions start with `prefix`. */
export function define(description, prefix, packed) {
  const { quantities, states, scenes, params } = description;
  const visible = quantities.filter(({ kind }) => kind !== "grain");
  const grain = quantities.findIndex(({ kind }) => kind === "grain");
  const names = (list) => list.map(({ name }) => name);
  const known = {
    state: names(states),
    scene: scenes,
    quantity: names(visible),
    param: names(params),
  };
  const token = Symbol();
  const [SMALL_WORLD, FULL_INSTANCE] = [512 * 512, 64 << 20]; // cells, and bytes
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

  const instantiate = async () =>
    (await WebAssembly.instantiate(await (compiled ??= compile()))).exports;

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

  function integer(value, what, most = 2 ** 31 - 1) {
    if (Number.isInteger(value) && Math.abs(value) <= most) return value;
    const Failure = typeof value === "number" ? RangeError : TypeError;
    throw new Failure(`${what} is a whole number up to ${most}, not ${String(value)}`);
  }

  function seedOf(value) {
    const isWhole = typeof value === "bigint" || Number.isSafeInteger(value);
    if (isWhole || (typeof value === "string" && /^\d{1,20}$/.test(value))) {
      if (BigInt.asUintN(64, BigInt(value)) === BigInt(value)) return BigInt(value);
    }
    throw new RangeError(`a seed is a whole number from 0 to 2^64 - 1, not ${String(value)}`);
  }

  const plain = (seed) => (seed <= Number.MAX_SAFE_INTEGER ? Number(seed) : seed);

  function numberOf(kind, name) {
    const number = known[kind].indexOf(typeof name === "string" ? name.normalize() : name);
    if (number >= 0) return number;
    const choices = known[kind].slice(0, 12).map((each) => `"${each}"`);
    const more = known[kind].length > 12 ? ", ..." : "";
    const hint = choices.length ? `choose from ${choices.join(", ")}${more}` : "there is none";
    throw new RangeError(`no ${kind} is named "${String(name)}"; ${hint}`);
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
        throw new RangeError(`there is no state with the number ${String(state)}`);
      }
    }
  }

  function requireNumbers(values, count, what) {
    requireLength(values, count, what);
    for (let index = 0; index < count; index++) {
      if (typeof values[index] !== "number" || Number.isNaN(values[index])) {
        throw new TypeError(`${what} must be numbers, and one is ${String(values[index])}`);
      }
    }
  }

  class World {
    #exports;
    #world = 0;
    #scene = scenes[0];

    static async create(options = {}) {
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

    constructor(key, exports, size, seed) {
      if (key !== token) throw new TypeError("make a world with `await World.create()`");
      this.#exports = exports;
      this.#world = this.#borrow(Uint32Array, 1, (place, view) => {
        this.#check(exports[`${prefix}create`](place, ...size, seed));
        return view()[0];
      }, true);
      // Vue and the like wrap a world in a proxy, through which private members cannot be reached.
      for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(World.prototype))) {
        for (const part of ["value", "get", "set"]) member[part] &&= member[part].bind(this);
        if (name !== "constructor") Object.defineProperty(this, name, member);
      }
    }

    #call(name, ...values) {
      return this.#exports[prefix + name](this.#world, ...values);
    }

    #do(name, ...values) {
      this.#check(this.#call(name, ...values));
    }

    #check(error) {
      if (!error) return;
      const text = new Uint8Array(this.#exports.memory.buffer, error);
      throw new RangeError(new TextDecoder().decode(text.subarray(0, text.indexOf(0))));
    }

    /** `use` gets an address and a way to view it, since memory that grows leaves old views empty. */
    #borrow(Items, count, use, forGood = false) {
      const { allocate, release, memory } = this.#exports;
      const place = allocate(BigInt(count * Items.BYTES_PER_ELEMENT));
      if (!place) throw new RangeError("there is not enough memory for a world of this size");
      try {
        return use(place, () => new Items(memory.buffer, place, count));
      } finally {
        if (!forGood) release(place);
      }
    }

    #read(Items, out, name, ...values) {
      return this.#borrow(Items, out.length, (place, view) => {
        this.#do(name, ...values, place);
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
      if (!where || typeof where !== "object") throw new TypeError(`${shape}, not ${String(where)}`);
      const { x = 0, y = 0, width = this.width - x, height = this.height - y, ...unknown } = where;
      for (const name in unknown) throw new TypeError(`${shape}, and has no "${name}"`);
      const box = Object.entries({ x, y, width, height }).map(([k, v]) => integer(v, k));
      if (Math.min(...box) < 0 || x + width > this.width || y + height > this.height) {
        const world = `${this.width}x${this.height} world`;
        throw new RangeError(`${width}x${height} cells at (${x}, ${y}): outside the ${world}`);
      }
      return [box, width * height];
    }

    get width() {
      return this.#call("width");
    }

    get height() {
      return this.#call("height");
    }

    get scene() {
      return this.#scene;
    }

    get generation() {
      return Number(this.#call("generation"));
    }

    set generation(value) {
      this.#do("set_generation", BigInt(integer(value, "a generation", Number.MAX_SAFE_INTEGER)));
    }

    get seed() {
      return plain(BigInt.asUintN(64, this.#call("seed")));
    }

    set seed(value) {
      this.#do("set_seed", seedOf(value));
    }

    reset(scene = this.#scene) {
      if (scene === null) return this.#do("reset", scenes.length); // the last, which has no lines
      const number = numberOf("scene", scene);
      this.#do("reset", number);
      this.#scene = scenes[number];
    }

    step(generations = 1) {
      this.#do("step", BigInt(integer(generations, "a step", Number.MAX_SAFE_INTEGER)));
    }

    rgba(pixels = new Uint8ClampedArray(4 * this.width * this.height)) {
      if (!isBytes(pixels)) throw new TypeError("the pixels must be an array of bytes");
      requireLength(pixels, 4 * this.width * this.height, "the pixels");
      return this.#read(Uint8Array, pixels, "rgba");
    }

    cell(x, y) {
      this.#box({ x: integer(x, "x"), y: integer(y, "y"), width: 1, height: 1 });
      return this.#call("cell", x, y);
    }

    cells(where) {
      const [box, count] = this.#box(where);
      return this.#read(Uint8Array, new Uint8Array(count), "read_cells", ...box);
    }

    setCells(cells, where) {
      const [box, count] = this.#box(where);
      requireStates(cells, count);
      this.#write(Uint8Array, cells, "write_cells", ...box);
    }

    paint(x, y, radius, state) {
      const number = typeof state === "number" ? integer(state, "a state") : numberOf("state", state);
      this.#do("paint", integer(x, "x"), integer(y, "y"), integer(radius, "a radius"), number);
    }

    #values(number, where) {
      const [box, count] = this.#box(where);
      const { kind, real } = quantities[number];
      const Items = kind === "grain" ? Uint8Array : real ? Float32Array : Int32Array;
      return this.#read(Float64Array, new Items(count), "read_quantity", number, ...box);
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

    param(name) {
      return this.#call("param", numberOf("param", name));
    }

    setParam(name, value) {
      this.setParams({ [name]: value });
    }

    setParams(given) {
      const values = known.param.map((name) => this.param(name));
      for (const [name, value] of Object.entries(given)) values[numberOf("param", name)] = value;
      requireNumbers(values, params.length, "params");
      this.#write(Float64Array, values, "set_params");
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
