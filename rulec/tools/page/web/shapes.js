// The cells under a tool. A shape is a box within the world, and a test of each index in that box.

/** The box with these two cells at its corners, and `margin` more cells on every side. */
export function between(one, other, margin = 0) {
  const [x, y] = [Math.min(one.x, other.x) - margin, Math.min(one.y, other.y) - margin];
  const width = Math.abs(one.x - other.x) + 1 + 2 * margin;
  return { x, y, width, height: Math.abs(one.y - other.y) + 1 + 2 * margin };
}

function clipped(box, world) {
  const [x, y] = [Math.max(box.x, 0), Math.max(box.y, 0)];
  const width = Math.min(box.x + box.width, world.width) - x;
  const height = Math.min(box.y + box.height, world.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : null;
}

export const holds = (world, cell) => clipped(between(cell, cell), world) !== null;

export function rectangle(world, from, to) {
  return { box: clipped(between(from, to), world), covers: () => true };
}

/** A line `size` cells thick, with round ends. Of its cells, it takes a random `share`. */
export function line(world, from, to, size, share = 1) {
  const box = clipped(between(from, to, size >> 1), world);
  const mask = box && world.lineMask(from.x, from.y, to.x, to.y, size / 2, box);
  return { box, covers: (index) => mask[index] && Math.random() < share };
}

/** The cells that are joined to this one through edges, by cells of these states. */
export function flood(world, cell, states) {
  const mask = world.floodMask(cell.x, cell.y, states);
  const box = { x: 0, y: 0, width: world.width, height: world.height };
  return { box, covers: (index) => mask[index] };
}

/** Changes the values of a shape's box, which are in rows, where the shape covers them. */
export const changed = (values, { covers }, change) =>
  values.map((value, index) => (covers(index) ? change(value) : value));
