"""The colours of a simulation as it is now, for every picture, stream and window."""

from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np

from rulec import ir
from rulec.base.tuning import TUNING, Effort, Tuning
from rulec.engines.reference.view import View
from rulec.formats.fields import quantity_named
from rulec.render.pixels import CLEAR, Packed, Palette, Rgb, channels_of
from rulec.render.shades import HEAT_MAP, shade
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box, Cells


class Painter:
    """Keep one from frame to frame: it turns from NumPy to kernels once it has drawn enough."""

    def __init__(
        self, simulation: Simulation, show: str | None = None, *, tuning: Tuning = TUNING
    ) -> None:
        """`show` names a quantity to draw as a heat map, in place of the states."""
        self.simulation, program = simulation, simulation.outline
        self.palette, self._effort = Palette(program.states, simulation.seed), Effort(tuning)
        self.states = program.states
        self.shown = None if show is None else quantity_named(show, program)
        self.ends = 0.0, 0.0  # the values at the two ends of the last heat map
        self._grain = next((q for q in program.quantities if q.kind == "grain"), None)
        # In a plain picture, a cell's colour follows from its state and its position alone.
        self.is_plain = not (self.shown or self._grain or program.shades)
        shades = () if self.shown else program.shades
        nodes = (node for each in shades for node in (each.value, each.condition) if node)
        self._uses_regions = any(isinstance(node, ir.Region) for node in ir.walk(*nodes))

    def expect(self, frames: int) -> None:
        """If so many frames of the whole world would turn to kernels, the first one does."""
        width, height = self.simulation.outline.size
        if (effort := copy(self._effort)).repays(width * height, frames):
            self._effort = effort

    def packed(self, window: Box, *, transparency: bool = False) -> Packed:
        packed = np.empty((window.height, window.width), np.uint32)
        self.pixels(window, channels_of(packed), alpha=255 * transparency)
        return packed ^ CLEAR if transparency else packed

    def pixels(self, window: Box, out: Rgb | None = None, alpha: int = 255) -> Rgb:
        """`out` is C-contiguous, and has three channels, or the alpha too, masked by `alpha`."""
        out = np.empty((window.height, window.width, 3), np.uint8) if out is None else out
        if not self._draw_compiled(window, out, alpha):
            bands = self._bands(window)
            heat_map = self._heat_map(bands)
            for band in bands:
                channels = channels_of(self._draw_slowly(band, heat_map) ^ CLEAR)
                channels[..., 3] &= alpha
                out[band.within(window)] = channels[..., : out.shape[2]]
        return out

    def bands(self, window: Box) -> Iterator[tuple[Box, Packed]]:
        """Draw the window a few rows at a time, so that a frame of any size takes little memory."""
        return self.pieces(self._bands(window))

    def pieces(self, boxes: Sequence[Box]) -> Iterator[tuple[Box, Packed]]:
        """Draw each box. They are parts of one picture, so a heat map has one scale for all."""
        heat_map = self._heat_map(boxes)
        for box in boxes:
            yield box, self._draw_slowly(box, heat_map) if heat_map else self.packed(box)

    def colours_of(self, block: Block) -> Packed:
        """The colours of these states, without the world's grains and shades."""
        if not self._compiles(block.box):
            return self.palette.packed(block, self.simulation.generation) & ~CLEAR
        packed = np.empty(block.cells.shape, np.uint32)
        self.palette.draw(block, self.simulation.generation, channels_of(packed), 0)
        return packed

    def _bands(self, window: Box) -> list[Box]:
        # Each band would have to work out the whole of every region.
        return [window] if self._uses_regions else list(window.bands())

    def _compiles(self, box: Box) -> bool:
        return self.simulation.engine.compiled and self._effort.repays(box.width * box.height)

    def _read(self, box: Box) -> tuple[Block, Cells | None]:
        """The states in the box, and their grains if they have any."""
        grains = self.simulation.read_values(self._grain, box) if self._grain else None
        return Block(box.x, box.y, self.simulation.read(box)), grains

    def _draw_compiled(self, box: Box, pixels: Rgb, alpha: int) -> bool:
        """Draw with kernels, if that repays and they can. Returns whether they did."""
        if self.shown or not self._compiles(box):
            return False
        with (simulation := self.simulation).lock:
            if finite := simulation.engine.finite:
                return finite.draw(box, pixels, alpha)
            if simulation.outline.shades:
                return False
            block, grains = self._read(box)
            self.palette.draw(block, simulation.generation, pixels, alpha, grains)
            return True

    def _draw_slowly(self, box: Box, heat_map: ir.Shade | None) -> Packed:
        with (simulation := self.simulation).lock:
            block, grains = self._read(box)
            if heat_map:
                packed = np.zeros(block.cells.shape, np.uint32)
            else:
                packed = self.palette.packed(block, simulation.generation, grains)
            if not (heat_map or simulation.outline.shades):
                return packed
            shades = [heat_map] if heat_map else simulation.program.shades
            return shade(packed, block, shades, View(simulation.moment(), box))

    def _heat_map(self, boxes: Sequence[Box]) -> ir.Shade | None:
        """It spans the values in the picture, because a declared range is often far wider."""
        if not (quantity := self.shown):
            return None
        ends = []
        for block in map(self.simulation.read_block, boxes):
            values = block.values[quantity.number]
            values = values if quantity.kind == "layer" else values[block.cells != ir.EMPTY]
            ends += [float(values.min()), float(values.max())] if values.size else []
        quantity = self.simulation.program.quantities[quantity.number]  # a param may set its range
        ends = ends if len(set(ends)) > 1 else [quantity.low, quantity.high]
        self.ends = low, high = min(ends), max(ends)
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
        if self.is_plain and factor > samples:  # only the rows that are sampled need drawing
            rows = (Box(window.x, window.y + y, window.width, 1) for y in ys.tolist())
            packed = np.concatenate([self.packed(row) for row in rows])[:, xs]
        else:
            packed = np.concatenate([band[:, xs] for _, band in self.bands(window)])[ys]
        channels = np.ascontiguousarray(packed).view(np.uint8)
        squares = channels.reshape(len(ys) // samples, samples, len(xs) // samples, samples, 4)
        means = squares.sum(axis=1, dtype=np.uint16).sum(axis=2, dtype=np.uint16) // samples**2
        return means.astype(np.uint8).view(np.uint32)[..., 0]


def _spread(side: int, factor: int, samples: int) -> np.ndarray:
    """Spread `samples` coordinates evenly over each run of `factor` cells."""
    return np.minimum(np.arange(-(-side // factor) * samples) * factor // samples, side - 1)
