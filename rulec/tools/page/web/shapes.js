// The cells under a tool. A shape is a box within the world, and a test of each cell in that box.

import { clamp } from "./dom.js";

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
  const [across, down] = [to.x - from.x, to.y - from.y];
  const squared = across * across + down * down || 1;
  const off = size % 2 ? 0 : 0.5; // a brush of even size is centred on a corner
  const covers = (x, y) => {
    const [dx, dy] = [x - from.x - off, y - from.y - off];
    const along = clamp((dx * across + dy * down) / squared, 0, 1);
    const distance = Math.hypot(dx - along * across, dy - along * down);
    return distance <= size / 2 && Math.random() < share;
  };
  return { box: clipped(between(from, to, size >> 1), world), covers };
}

/** The cells that are joined to this one through edges, and whose states are `alike`. */
export function flood(world, cell, alike) {
  const { width, height } = world;
  const cells = world.cells();
  const reached = new Uint8Array(cells.length);
  const pending = [];
  const visit = (index) => {
    if (reached[index] || !alike(cells[index])) return;
    reached[index] = 1;
    pending.push(index);
  };
  visit(cell.y * width + cell.x);
  while (pending.length) {
    const index = pending.pop();
    if (index % width > 0) visit(index - 1);
    if (index % width < width - 1) visit(index + 1);
    if (index >= width) visit(index - width);
    if (index < cells.length - width) visit(index + width);
  }
  return { box: { x: 0, y: 0, width, height }, covers: (x, y) => reached[y * width + x] };
}

/** Changes the values of a shape's box, which are in rows, where the shape covers them. */
export function changed(values, { box, covers }, change) {
  for (let y = 0, index = 0; y < box.height; y++) {
    for (let x = 0; x < box.width; x++, index++) {
      if (covers(box.x + x, box.y + y)) values[index] = change(values[index]);
    }
  }
  return values;
}
