"""The colours of a simulation as it is now, for every picture, stream and window."""

from collections.abc import Iterator, Sequence

import numpy as np

from rulec import ir
from rulec.base.tuning import TUNING, Effort, Tuning
from rulec.engines.reference.view import View
from rulec.formats.fields import quantity_named
from rulec.render.pixels import Packed, Palette, Rgb, channels_of
from rulec.render.shades import HEAT_MAP, shade
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box, Cells

_SHADED_BAND = 1 << 18  # cells


class Painter:
    def __init__(
        self,
        simulation: Simulation,
        show: str | None = None,
        *,
        compiled: bool = False,
        tuning: Tuning = TUNING,
    ) -> None:
        """`show` names a quantity to draw as a heat map, in place of the states.

        Keep a painter from frame to frame: it turns to kernels once it has drawn enough.
        """
        self.simulation, program = simulation, simulation.outline
        self.palette = Palette(program.states, simulation.seed, compiled=compiled)
        self.shown = None if show is None else quantity_named(show, program)
        self.legend = ""  # what the ends of the last heat map stand for
        self.ends = 0.0, 0.0  # the same, as numbers
        self._grain = next((q for q in program.quantities if q.kind == "grain"), None)
        # Whether a cell's colour follows from its state and its place alone.
        self.is_plain = not (self.shown or self._grain or program.shades)
        shades = () if self.shown else program.shades
        nodes = (node for each in shades for node in (each.value, each.condition) if node)
        self._uses_regions = any(isinstance(node, ir.Region) for node in ir.walk(*nodes))
        self._effort = Effort(tuning)

    def packed(self, window: Box) -> Packed:
        parts = [packed for _, packed in self.pieces(self._cut(window))]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def pixels(self, window: Box, out: Rgb | None = None) -> Rgb:
        """`out` is C-contiguous, and has three channels or four. The fourth is set to 255."""
        out = np.empty((window.height, window.width, 3), np.uint8) if out is None else out
        boxes = self._cut(window)
        self._prepare(boxes)
        if self._draw(window, out, 255):
            return out
        for block, packed in self._pieces(boxes):
            part, channels = out[block.box.within(window)], channels_of(packed)
            for channel in range(part.shape[2]):
                part[..., channel] = channels[..., channel] if channel < 3 else 255
        return out

    def _cut(self, window: Box) -> list[Box]:
        return [window] if self.is_plain else self._bands(window)

    def bands(self, window: Box) -> Iterator[tuple[Block, Packed]]:
        """So that a frame of any size takes little memory."""
        return self.pieces(self._bands(window))

    def _bands(self, window: Box) -> list[Box]:
        if self._uses_regions:
            return [window]  # each band would work out the whole of every region
        return list(window.bands(_SHADED_BAND))

    def pieces(self, boxes: Sequence[Box]) -> Iterator[tuple[Block, Packed]]:
        """The cells and the colours of each box. Together they are one picture."""
        self._prepare(boxes)
        return self._pieces(boxes)

    def _pieces(self, boxes: Sequence[Box]) -> Iterator[tuple[Block, Packed]]:
        simulation = self.simulation
        heat_maps = [self._heat_map(self.shown, boxes)] if self.shown else []
        for box in boxes:
            block, packed = self._read(box), np.zeros((box.height, box.width), np.uint32)
            if not self._draw(box, channels_of(packed), 0):
                if not self.shown:
                    packed = self.palette.packed(block, simulation.generation, self._grains(block))
                if heat_maps or simulation.outline.shades:
                    with simulation.held:
                        shades = heat_maps or simulation.program.shades
                        packed = shade(packed, block, shades, View(simulation.moment(), box))
            yield block, packed

    def _read(self, box: Box) -> Block:
        return Block(box.x, box.y, self.simulation.read(box))

    def _grains(self, block: Block) -> Cells | None:
        return self.simulation.read_values(self._grain, block.box) if self._grain else None

    def _prepare(self, boxes: Sequence[Box]) -> None:
        if self._effort.repays(sum(box.width * box.height for box in boxes)):
            self.palette.compiled |= self.simulation.engine.compiled

    def _draw(self, box: Box, pixels: Rgb, alpha: int) -> bool:
        """With kernels alone, if they are in use and can."""
        simulation = self.simulation
        if self.shown or not self.palette.compiled:
            return False
        with simulation.held:
            if finite := simulation.engine.finite:
                return finite.draw(box, pixels, alpha)
        if not simulation.outline.shades:
            block = self._read(box)
            self.palette.drawer.draw(
                block, simulation.generation, pixels, alpha, self._grains(block)
            )
        return not simulation.outline.shades

    def _heat_map(self, quantity: ir.Quantity, boxes: Sequence[Box]) -> ir.Shade:
        """From the least value in the picture to the greatest: a declared range is often vast."""
        ends = []
        for block in map(self.simulation.read_block, boxes):
            values = block.values[quantity.number]
            values = values if quantity.kind == "layer" else values[block.cells != ir.EMPTY]
            ends += [float(values.min()), float(values.max())] if values.size else []
        quantity = self.simulation.program.quantities[quantity.number]  # a param may set its range
        ends = ends if len(set(ends)) > 1 else [quantity.low, quantity.high]
        self.ends = low, high = min(ends), max(ends)
        self.legend = f"{quantity.name} {low:.6g} to {high:.6g}"
        states = self.simulation.program.every_state
        states &= ~0 if quantity.kind == "layer" else ~(1 << ir.EMPTY)
        value, start = ir.Stored(quantity, ir.HERE), self.simulation.program.sources[0].start
        return ir.Shade(states, value, low, high, None, HEAT_MAP, start)

    def shrunk(self, window: Box, factor: int) -> Packed:
        """Each pixel is the mean of a square of cells, or of up to 16 cells spread over it."""
        if factor == 1:
            return self.packed(window)
        samples = min(factor, 4)
        xs, ys = (_spread(side, factor, samples) for side in window[2:])
        if factor == samples:
            packed = self.packed(window)[np.ix_(ys, xs)]
        elif self.is_plain:
            rows = (Box(window.x, window.y + y, window.width, 1) for y in ys.tolist())
            packed = np.concatenate([self.packed(row) for row in rows])[:, xs]
        else:
            packed = np.concatenate([band[:, xs] for _, band in self.bands(window)])[ys]
        channels = np.ascontiguousarray(packed).view(np.uint8)
        squares = channels.reshape(len(ys) // samples, samples, len(xs) // samples, samples, 4)
        means = squares.sum(axis=1, dtype=np.uint16).sum(axis=2, dtype=np.uint16) // samples**2
        return means.astype(np.uint8).view(np.uint32)[..., 0]


def _spread(side: int, factor: int, samples: int) -> np.ndarray:
    """`samples` coordinates in each run of `factor`."""
    return np.minimum(np.arange(-(-side // factor) * samples) * factor // samples, side - 1)
