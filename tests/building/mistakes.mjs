// Uses the module of `samples.TUNED`, rightly and wrongly.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

const { World, info } = await import(pathToFileURL(process.argv[2]));

assert.deepEqual([info.width, info.height, info.seed, info.scenes], [75, 21, 5, ["heap", "bare"]]);
assert.deepEqual(info.states[1], { name: "sand", colours: ["#ff8000", "#0000ff"] });
assert.deepEqual(info.quantities[0], { name: "heat", kind: "field", real: true, low: 0, high: 90 });
assert.deepEqual(info.measures, ["warmth", "cups"]);
assert.deepEqual(
  info.params.map(({ name, settable }) => `${name} ${settable}`),
  ["slip true", "melt true", "top true", "reach false"],
);
assert.equal(info.sources[0].path, "tuned.rules");
assert.ok(info.sources[0].text.startsWith('// </script><!-- "\\ ${x}\n'));

for (const [options, message] of [
  [{ width: 0 }, /at least 1/],
  [{ width: 1.5 }, /a width is a whole number/],
  [{ height: "9" }, /a height is a whole number/],
  [{ width: 2 ** 32 + 9 }, /a width is a whole number/],
  [{ width: 60000, height: 60000 }, /not enough memory/],
  [{ width: 2 }, /tuned.rules:19:5: this 3x1 drawing does not fit/],
  [{ seed: -1 }, /a seed is/],
  [{ seed: 2n ** 64n }, /a seed is/],
  [{ scene: "heep" }, /no scene is named "heep"; choose from "heap", "bare"/],
  [{ params: { slip: 2 } }, /`slip` takes a value in 0..1/],
  [640, /takes \{ width/],
  [{ widht: 9 }, /no option "widht"/],
]) {
  await assert.rejects(World.create(options), message);
}
assert.throws(() => new World(), /World.create/);
assert.equal((await World.create({ width: 2, scene: "bare" })).scene, "bare");
assert.deepEqual([...(await World.create({ width: 2, height: 1, scene: null })).cells()], [0, 0]);
assert.equal((await World.create({ seed: 2n ** 64n - 1n })).seed, 2n ** 64n - 1n);

const [world, twin] = await Promise.all([World.create(), World.create()]);
const start = world.snapshot();
const saved = new Uint8Array(await (await world.save()).arrayBuffer());
assert.deepEqual((await World.load(saved)).snapshot(), start);
await assert.rejects(World.load(saved.subarray(0, 200)), /damaged or cut short/);
await assert.rejects(World.load("world.npz"), /a Blob or an array of bytes/);
await assert.rejects(World.load(world.save()), /needs `await`/);
await assert.rejects(world.save("world.npz"), /no file name/);
assert.deepEqual(world.mask("!air & !hue | café"), world.mask(["sand", 2]));
const one = { x: 0, y: 0, width: 1, height: 1 };
for (const [mistake, message] of [
  [() => world.step(-1), /backwards/],
  [() => world.step(1, { x: 70, width: 9 }), /outside the 75x21 world/],
  [() => world.lineMask(0, 0, 2000, 0, 2000), /at most 1,024/],
  [() => world.mask("sand | snad"), /no state is named "snad"/],
  [() => world.mask(), /a set is/],
  [() => world.paint(1, 1, 1, "sand", { values: { heat: "hot" } }), /must be numbers/],
  [() => world.paint(1, 1, 1, "sand", { onyl: "air" }), /no option "onyl"/],
  [() => world.place([1, 1], one), /a length of 1/],
  [() => world.place("snad", one), /no state is named "snad"/],
  [() => world.place([["sand"]], one), /one flat list/],
  [() => world.setCells(256, one), /no state with the number 256/],
  [() => world.step(1, []), /a box is .*, not a list/],
  [() => world.step(one), /generations is .*, not \{ x, y, width, height \}/],
  [() => world.place("sand", one, "air"), /are \{ displace \}, not "air"/],
  [() => world.paint(1, 1, 1, "sand", { values: 5 }), /the values are/],
  [() => world.mask("!(air | sand)"), /no brackets/],
  [() => world.step(NaN), /whole number/],
  [() => world.cell(75, 0), /outside the 75x21 world/],
  [() => world.cell(3), /y is a whole number/],
  [() => world.cells({ x: 70, width: 6 }), /6x21 cells at \(70, 0\): outside/],
  [() => world.cells({ height: -1 }), /outside/],
  [() => world.cells(3, 4), /a box is .*, not 3/],
  [() => world.setQuantity("heat", 50, { w: 1, h: 1 }), /a box is .*, and has no "w"/],
  [() => world.setCells(new Uint8Array(3)), /a length of 1575, not 3/],
  [() => world.setCells([256], one), /no state with the number 256/],
  [() => world.rgba(new Uint8Array(4)), /a length of 6300/],
  [() => world.rgba(new Float32Array(6300)), /bytes/],
  [() => world.paint(1, 1, 1, "snad"), /no state is named "snad"/],
  [() => world.paint(1, 1, 1, 99), /no such state/],
  [() => world.paint(1.5, 1, 1, "sand"), /x is a whole number/],
  [() => world.paint(1, 1, -1, "sand"), /a radius is/],
  [() => world.paintLine(0, 0, 2 ** 31 - 1, 0, 1, "sand"), /within 2\^30/],
  [() => world.flood(75, 0, "sand"), /outside the 75x21 world/],
  [() => world.lineMask(0, 0, 1.5, 0, 1), /toX is a whole number/],
  [() => world.floodMask(0, 0, [99]), /no state with the number 99/],
  [() => world.quantity("toString"), /no quantity is named/],
  [() => world.setQuantity("heat", NaN), /must be numbers/],
  [() => world.setParam("slip", "30%"), /must be numbers/],
  [() => world.setParam("slip", 0.9), /more than 100%/],
  [() => world.setParam("reach", 2), /build again/],
  [() => world.reset("none"), /no scene/],
  [() => (world.generation = -1), /a generation is from 0/],
  [() => world.restore({ ...start, width: 3 }), /the snapshot is 3x21/],
  [() => world.restore({ ...start, seed: 1, quantities: {} }), /"heat" must have a length/],
  [() => world.restore({ ...start, seed: 1, params: { top: 1 } }), /outside the range/],
]) {
  assert.throws(mistake, message);
  assert.deepEqual(world.snapshot(), start);
}

const pair = { ...one, width: 2 };
world.setCells(["air", 2], pair);
assert.deepEqual([...world.cells(pair)], [0, 2]);
world.place("sand", pair, { displace: [] });
assert.deepEqual([...world.cells(pair)], [1, 2]);

// One world's edits do not reach another, and a snapshot carries all that there is.
world.setParams({ slip: 0.9, melt: 0.05 });
world.paint(30, 3, 4, "cafe\u0301");
world.setQuantity("heat", 1e9, { x: 30, y: 3, width: 1, height: 1 });
assert.deepEqual([...world.quantity("heat", { ...one, x: 30, y: 3 })], [90]);
world.seed = 11;
world.step(4);
assert.deepEqual(twin.snapshot(), start);
twin.restore(structuredClone(world.snapshot()));
for (const each of [world, twin]) each.step(5);
assert.deepEqual([twin.snapshot(), twin.rgba()], [world.snapshot(), world.rgba()]);
assert.equal(twin.generation, 9);

world.restore(start);
world.step();
world.reset(null);
assert.deepEqual([world.generation, world.scene, Math.max(...world.cells())], [0, "heap", 0]);
world.reset();
assert.deepEqual(world.snapshot(), start);

// A world whose memory cannot grow refuses what needs more, and is none the worse.
const [short, roomy] = await Promise.all([1, 2].map(() => World.create({ width: 900, height: 900, scene: null })));
const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = () => assert.fail();
for (const call of ["rgba", "cells", "snapshot"]) assert.throws(short[call], /not enough memory/, call);
assert.throws(() => short.flood(0, 0, "sand"), /not enough memory/);
WebAssembly.Memory.prototype.grow = grow;
assert.deepEqual([short.rgba(), short.measures()], [roomy.rgba(), roomy.measures()]);
