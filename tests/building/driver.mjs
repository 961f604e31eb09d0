// Follows a script of `hosts.py` with the module that its argument names.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { World, info } = await import(pathToFileURL(process.argv[2]));
const write = (items) => process.stdout.write(new Uint8Array(items.buffer));
const boxOf = ([x, y, width, height]) => ({ x, y, width, height });
let world;

const orders = {
  async new([width, height], words) {
    world = await World.create({ width, height, seed: BigInt(words[2]) });
  },
  param: ([number, value]) => world.setParam(info.params[number].name, value),
  paint: (numbers) => world.paint(...numbers),
  paint_line: (numbers) => world.paintLine(...numbers),
  flood: (numbers) => world.flood(...numbers),
  line_mask: (numbers) => write(world.lineMask(...numbers)),
  flood_mask: ([x, y, ...states]) => write(world.floodMask(x, y, states)),
  clear: () => world.reset(null),
  reset: ([number]) => world.reset(info.scenes[number]),
  step: ([count]) => world.step(count),
  step_box: ([count, ...box]) => world.step(count, boxOf(box)),
  generate: ([number, ...box]) => world.generate(info.scenes[number], boxOf(box)),
  resting: () => write(Uint8Array.of(world.resting)),
  paint_with(numbers) {
    const [quantity, value, ...only] = numbers.slice(6);
    const values = quantity < 0 ? {} : { [info.quantities[quantity].name]: value };
    world.paintLine(...numbers.slice(0, 6), { only, values });
  },
  place(numbers) {
    const [box, end] = [boxOf(numbers), 4 + numbers[2] * numbers[3]];
    world.place(numbers.slice(4, end), box, { displace: numbers.slice(end) });
  },
  view(numbers) {
    const [box, states] = [boxOf(numbers), numbers.slice(4)];
    const { labels, count } = world.pieces(states, box);
    [world.cells(box), world.rgba(undefined, box), world.mask(states, box), labels].forEach(write);
    const counts = world.counts(box);
    write(Float64Array.of(count, ...info.states.map(({ name }) => counts[name])));
  },
  describe() {
    for (const { states } of info.classes) write(Uint8Array.from(info.states, (_, n) => states.includes(n)));
    for (const name of info.properties) write(world.property(name));
  },
  async save([number]) {
    const file = await world.save();
    writeFileSync(`host-${number}.npz`, new Uint8Array(await file.arrayBuffer()));
    await World.load(file).catch((error) => assert.fail(error.message));
  },
  async load([number]) {
    world = await World.load(readFileSync(`python-${number}.npz`));
  },
  edit([quantity, x, y, width, height, ...values]) {
    if (quantity < 0) world.setCells(values, { x, y, width, height });
    else world.setQuantity(info.quantities[quantity].name, values, { x, y, width, height });
  },
  dump() {
    const { cells, quantities, grains, generation, params } = world.snapshot();
    write(cells);
    for (const { name } of info.quantities) write(Float64Array.from(quantities[name]));
    if (grains) write(Float64Array.from(grains));
    write(world.rgba());
    write(Float64Array.of(generation, ...Object.values(params), ...Object.values(world.measures())));
    const rows = world.events().map(({ name, generation, x, y }) => [generation, y, x, info.events.indexOf(name)]);
    write(BigInt64Array.from([Object.values(world.eventCounts()), ...rows].flat(), BigInt));
  },
};

for (const line of readFileSync(0, "utf8").replaceAll("refuse\n", "refuse ").split("\n")) {
  const [order, ...words] = line.replace("refuse ", "").split(" ");
  const follow = async () => orders[order](words.map(Number), words);
  await (line.startsWith("refuse") ? assert.rejects(follow, RangeError, line) : follow());
}
