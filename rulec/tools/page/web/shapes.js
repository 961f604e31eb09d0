// The cells under a tool. A shape is a box within the world, and a test of each index in that box.

import { setup } from "./rules.js";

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

/**
 * The shape that lies within `bounds`. `maskOf` gives its mask over a box, once it is moved so many
 * cells to the right. A picture of hexagons hides the seam of a torus, so there it goes round that.
 */
function shape(world, bounds, maskOf, share = 1) {
  const turns = [bounds.x, bounds.x + bounds.width - 1].map((x) => Math.floor(x / world.width));
  const [first, last] = setup.hexagons?.wraps ? turns : [0, 0];
  const box = clipped(first || last ? { ...bounds, x: 0, width: world.width } : bounds, world);
  const count = box ? last - first + 1 : 0;
  const masks = Array.from({ length: count }, (_, n) => maskOf(box, -(first + n) * world.width));
  return { box, covers: (index) => masks.some((mask) => mask[index]) && Math.random() < share };
}

export function rectangle(world, from, to) {
  const bounds = between(from, to);
  return shape(world, bounds, (box, shift) =>
    new Uint8Array(box.width * box.height).map((_, index) => {
      const along = box.x + (index % box.width) - shift - bounds.x;
      return along >= 0 && along < bounds.width;
    }),
  );
}

/** A line `size` cells thick, with round ends. Of its cells, it takes a random `share`. */
export function line(world, from, to, size, share = 1) {
  const maskOf = (box, shift) =>
    world.lineMask(from.x + shift, from.y, to.x + shift, to.y, size / 2, box);
  return shape(world, between(from, to, setup.hexagons ? size : size >> 1), maskOf, share);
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
