// A world of cells, built by rulec. Arrays hold cells in rows from the top left.
// A bad argument throws, and changes nothing.

/** What is left out runs to the edge of the world. */
export interface Box {
  x?: number;
  y?: number;
  width?: number;
  height?: number;
}

/**
 * Some states: the number of one, a list of sets, or a text such as "liquid & !lava | sand". A text
 * has the names of states, families and classes, and `*`, `!`, `&` and `|`, but no brackets.
 */
export type States = string | number | Iterable<string | number>;

/** One state for a whole box, or one for each of its cells, by name or by number. */
export type Cells = string | number | ArrayLike<number> | readonly (string | number)[];

export interface Brush {
  /** Only the cells that hold one of these change. */
  only?: States;
  /** Of fields and layers, for the new particles. */
  values?: Record<string, number>;
}

/** From 0 to 2^64 - 1. Past 2^53 it is a bigint. */
export type Seed = number | bigint;

/** An array with a buffer of its own, as `ImageData` and `Blob` demand, in any version of TypeScript. */
export type Fresh<Items extends { slice(): unknown }> = ReturnType<Items["slice"]>;

/** All that a world holds. It is plain data, which `structuredClone` copies. */
export interface Snapshot {
  width: number;
  height: number;
  seed: Seed;
  generation: number;
  cells: Uint8Array;
  quantities: Record<string, Float32Array | Int32Array>;
  /** By which `grainy` particles keep their colours. */
  grains: Uint8Array | null;
  params: Record<string, number>;
}

export declare class World {
  private constructor();
  /** The size, the seed and the params default to those that it was built with. */
  static create(options?: {
    width?: number;
    height?: number;
    seed?: Seed;
    /** The first, unless given. With null, the world is empty. */
    scene?: string | null;
    params?: Record<string, number>;
  }): Promise<World>;
  /** From an .npz file, with its size, seed, generation and params. */
  static load(file: Blob | ArrayBuffer | ArrayBufferView): Promise<World>;

  readonly width: number;
  readonly height: number;
  /** The one that it last started from, or else the first. */
  readonly scene: string;
  generation: number;
  seed: Seed;

  /** Starts again from a scene, with the seed and the params that the world has now. Null empties it. */
  reset(scene?: string | null): void;
  /** Lays a scene out in a box alone, just as it would be there in a whole new world. */
  generate(scene: string, box?: Box): void;
  step(generations?: number): void;
  /** Only the cells in the box take part. The others are read, and changes aimed at them are refused. */
  step(generations: number, box: Box): void;
  /** Whether another step, of the same box as the last, could change nothing. */
  readonly resting: boolean;

  /** Four bytes a cell, as `ImageData` wants them. */
  rgba(): Fresh<Uint8ClampedArray>;
  rgba<Bytes extends Uint8Array | Uint8ClampedArray>(pixels: Bytes): Bytes;
  /** The same for a box. */
  rgba(pixels: undefined, box: Box): Fresh<Uint8ClampedArray>;
  rgba<Bytes extends Uint8Array | Uint8ClampedArray>(pixels: Bytes, box: Box): Bytes;

  /** A state is its index in `info.states`. */
  cell(x: number, y: number): number;
  cells(box?: Box): Fresh<Uint8Array>;
  /** 1 for each cell that holds one of the set, or else 0. */
  mask(set: States, box?: Box): Fresh<Uint8Array>;
  /** How many cells hold each state. */
  counts(box?: Box): Record<string, number>;
  /** For each cell, the number of its joined part of the set, from 1 to `count`, or else 0. */
  pieces(set: States, box?: Box): { labels: Fresh<Int32Array>; count: number };
  /** A cell whose state changes holds a new particle, with the starting values of its fields. */
  setCells(cells: Cells, box?: Box): void;
  /** The same for the cells within `radius` of (x, y), which may overhang the world. 0 is one cell. */
  paint(x: number, y: number, radius: number, state: string | number): void;
  paint(x: number, y: number, radius: number, state: string | number, brush: Brush): void;
  /** Such a disc at every cell of a line. */
  paintLine(x: number, y: number, toX: number, toY: number, radius: number, state: string | number): void;
  paintLine(x: number, y: number, toX: number, toY: number, radius: number, state: string | number, brush: Brush): void;
  /**
   * Writes a sprite, but for its empty cells. A particle in its way moves to the nearest empty cell
   * if it is in the set `displace`, which is "*" unless given, and otherwise stays.
   */
  place(cells: Cells, box: Box, options?: { displace?: States }): void;
  /** The cell, and all that are joined to it through edges by cells of its state. */
  flood(x: number, y: number, state: string | number): void;
  /** For brushes of your own: 1 for each cell of the box that `paintLine` would cover, or else 0. */
  lineMask(x: number, y: number, toX: number, toY: number, radius: number, box?: Box): Fresh<Uint8Array>;
  /** The same for a flood over the whole world, which goes through any of these states. */
  floodMask(x: number, y: number, states: Iterable<string | number>): Fresh<Uint8Array>;

  /** A field or a layer. */
  quantity(name: string, box?: Box): Fresh<Float32Array | Int32Array>;
  /** Each value becomes the nearest that the quantity can hold. */
  setQuantity(name: string, values: number | ArrayLike<number>, box?: Box): void;

  /** The value of each `measure` of the rules. */
  measures(): Record<string, number>;

  /**
   * What the rules emitted in the last `step`, by generation, then by row and by column. Only the
   * first 65,536 are listed. The generation is that which the world had reached once it had happened.
   */
  events(): { name: string; generation: number; x: number; y: number }[];
  /** How often each event happened in the last `step`, whether or not it is listed. */
  eventCounts(): Record<string, number>;

  /** Its value for each state, which may be the number of another. */
  property(name: string): Fresh<Float64Array>;

  /** 35% is 0.35. */
  param(name: string): number;
  setParam(name: string, value: number): void;
  /** All of them change, or none does. */
  setParams(values: Record<string, number>): void;

  /** The world as it is now, as an .npz file, which Python opens too. Unpacked, it is under 2 GiB. */
  save(): Promise<Blob>;
  snapshot(): Snapshot;
  /** From a world of the same size. */
  restore(snapshot: Snapshot): void;
}

/** What it was built from, and with. */
export declare const info: {
  readonly width: number;
  readonly height: number;
  readonly seed: Seed | null;
  /** The first is empty space. Colours are as in CSS. */
  readonly states: readonly { name: string; colours: readonly string[] }[];
  readonly classes: readonly { name: string; states: readonly number[] }[];
  readonly families: readonly { name: string; states: readonly number[] }[];
  readonly properties: readonly string[];
  /** A scene without a name is "". */
  readonly scenes: readonly string[];
  readonly measures: readonly string[];
  readonly events: readonly string[];
  readonly quantities: readonly {
    name: string;
    kind: "field" | "layer";
    real: boolean;
    low: number;
    high: number;
  }[];
  /** One that is not settable is compiled in. */
  readonly params: readonly {
    name: string;
    value: number;
    low: number | null;
    high: number | null;
    settable: boolean;
  }[];
  readonly sources: readonly { path: string; text: string }[];
};
