// Where the hexagons of `grid hex` lie, as rulec/world/hexagons.py has them. Lengths are in widths
// of a hexagon. Cells are not wrapped, so that points that are close have cells that are close.

const ROW = 181 / 209;
export const [OUTSIDE, LINE] = [-1, -2]; // in place of the index of a cell

export const modulo = (number, by) => ((number % by) + by) % by;

export class Hexagons {
  constructor({ width, height }, wraps) {
    Object.assign(this, { width, height, wraps });
    this.extent = wraps
      ? { width, height: (height - 1 / 3) * ROW }
      : { width: width + (height - 1) / 2, height: (height + 1 / 3) * ROW };
    this.first = wraps
      ? { x: (1 + (height >> 1)) / 2, y: ROW / 3 }
      : { x: height / 2, y: (2 * ROW) / 3 };
  }

  centre({ x, y }) {
    return { x: this.first.x + x - y / 2, y: this.first.y + y * ROW };
  }

  cellAt(point) {
    const rows = (point.y - this.first.y) / ROW;
    const y = Math.floor(rows);
    const along = point.x - this.first.x + y / 2;
    const x = Math.floor(along);
    const offTip = along - x - 0.5;
    const isLower = 3 * (rows - y) > 1 + 2 * Math.abs(offTip);
    return { x: x + (isLower || offTip >= 0), y: y + isLower };
  }

  wrapped({ x, y }) {
    return { x: this.wraps ? modulo(x, this.width) : x, y };
  }

  /** For each pixel, the index of its cell. `pixel` is the side of one. */
  indices({ corner, pixel, width, height, isGridded }) {
    const found = new Int32Array(width * height);
    for (let row = 0, at = 0; row < height; row++) {
      for (let column = 0; column < width; column++, at++) {
        const point = { x: corner.x + (column + 0.5) * pixel, y: corner.y + (row + 0.5) * pixel };
        const { x, y } = this.wrapped(this.cellAt(point));
        const isWithin = x >= 0 && x < this.width && y >= 0 && y < this.height;
        found[at] = isWithin ? y * this.width + x : OUTSIDE;
      }
    }
    for (let at = 0; isGridded && at < found.length - width; at++) {
      const isLast = (at + 1) % width === 0;
      if (found[at] !== found[at + width] || (!isLast && found[at] !== found[at + 1])) {
        found[at] = LINE;
      }
    }
    return found;
  }
}
