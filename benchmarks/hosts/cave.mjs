// See `benchmarks.games`.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { World } = await import(pathToFileURL(process.argv[2]));
const SCREEN = { width: 640, height: 360 };
const [BOX, SPOT] = [{ x: 1700, y: 850, ...SCREEN }, { x: 2000, y: 1000, width: 8, height: 8 }];
const pixels = new Uint8Array(4 * 640 * 360);

function seconds(work, count) {
  const started = performance.now();
  for (let n = 0; n < count; n++) work();
  return (performance.now() - started) / 1000 / count;
}

function frames(world, box, count) {
  return seconds(() => (world.step(1, box), world.rgba(pixels, box)), count);
}

const empty = (width, height) => World.create({ width, height, seed: 1, scene: null });

async function cave(width, height) {
  const world = await empty(width, height);
  world.generate("cave", { x: 1600, y: 750, width: 840, height: 560 });
  return world;
}

if (process.argv[3] === "visit") {
  const world = await empty(16384, 4096);
  for (let n = 0; n < 15; n++) {
    const box = { x: 640 * n, y: 200 * n, ...SCREEN };
    world.generate("cave", box);
    frames(world, box, 2);
  }
  console.log(readFileSync("/proc/self/status", "utf8"));
} else {
  const [small, first] = [await empty(640, 360), await cave(4096, 2048)];
  small.setCells(first.cells(BOX));
  frames(first, BOX, 30); // Node compiles a function properly only once it has seen it run
  frames(small, {}, 20);
  console.log(frames(small, {}, 40));
  for (const world of [await cave(4096, 2048), await cave(13056, 6528)]) {
    frames(world, BOX, 20);
    const calls = [() => world.step(0), () => world.cells(SPOT), () => world.setQuantity("heat", 30, SPOT)];
    const best = (call) => Math.min(...[1, 2, 3].map(() => seconds(call, 10_000)));
    console.log(frames(world, BOX, 40), ...calls.map(best));
  }
}
