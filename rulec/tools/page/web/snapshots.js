// Snapshots that remember their rules, so that a world of other rules can take them.

import { info, named, renumbered } from "./rules.js";

export const snapshotOf = (world, rules = info) => ({ ...world.snapshot(), rules });

/** Under other rules, states and quantities go by name, and the world keeps its params. */
export function restore(world, snapshot) {
  const { rules, seed, generation } = snapshot;
  if (rules === info) return world.restore(snapshot);
  // In a world of another size, the middle of the floor stays where it is.
  const [width, height] = ["width", "height"].map((side) => Math.min(world[side], snapshot[side]));
  const boxIn = (whole) => ({ x: (whole.width - width) >> 1, y: whole.height - height });
  const [from, to] = [boxIn(snapshot), { ...boxIn(world), width, height }];
  const cut = (plane) => {
    const part = new plane.constructor(width * height);
    for (let y = 0; y < height; y++) {
      const first = (from.y + y) * snapshot.width + from.x;
      part.set(plane.subarray(first, first + width), y * width);
    }
    return part;
  };
  const numbers = rules.states.map((_, state) => renumbered(state, rules));
  const cells = cut(snapshot.cells).map((state) => numbers[state]);
  world.reset(null);
  Object.assign(world, { seed, generation });
  world.setCells(cells, to);
  for (const [name, values] of Object.entries(snapshot.quantities)) {
    if (named(info.quantities, name)) world.setQuantity(name, cut(values), to);
  }
  if (snapshot.grains?.length === world.width * world.height) {
    world.restore({ ...world.snapshot(), grains: snapshot.grains });
  }
}
