"""The plot of one run: its measures against time, or else its counts."""

from colorsys import hls_to_rgb, rgb_to_hls
from math import dist
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rulec import ir
from rulec.base.tuning import TUNING, Tuning
from rulec.ir.materials import Material, materials
from rulec.render.plots import MOST_MARKERS, MOST_PANELS, against_time, panels
from rulec.session.recording import Series, joined
from rulec.world.grid import Values

_MOST_LINES = 12
_LIGHTEST = 0.55  # a lighter line is hard to see on white
_ALIKE = 0.25  # colours that are closer, in a cube of side 1, get different dashes
_DASHES = "-", "--", ":", "-."


class Line(NamedTuple):
    name: str
    values: Values
    colour: tuple[float, float, float] | None = None


class Chart:
    """A long run keeps every second row, then every fourth, and so on, to bound its memory."""

    def __init__(self, program: ir.Program, seed: int, tuning: Tuning = TUNING) -> None:
        self._program, self._seed, self._most_points = program, seed, tuning.chart_points
        self._parts: list[Series] = []
        self._rows, self._stride = 0, 1

    @property
    def is_empty(self) -> bool:
        return not self._rows

    def add(self, series: Series) -> None:
        if len((kept := series.rows(slice(-self._rows % self._stride, None, self._stride)))[0]):
            self._parts.append(kept)
        self._rows += len(series.generations)
        while self._rows > self._most_points * self._stride:
            self._parts = [joined(self._parts).rows(slice(None, None, 2))]
            self._stride *= 2

    def lines(self) -> tuple[Values, list[Line]]:
        """The generations, and what is drawn against them."""
        program, series = self._program, joined(self._parts)
        times, *measured = (_real(column) for column in (series.generations, *series.measures))
        if program.measures:
            names = (each.name for each in program.measures)
            return times, list(map(Line, names, measured))[:MOST_PANELS]
        counts = _real(series.counts)
        lines = [
            Line(name, counts[:, numbers].sum(axis=1), _ink(program.states[numbers[-1]]))
            for name, numbers in _counted(program)
        ]
        if len(lines) > _MOST_LINES:
            lines = [line for line in lines if line.values.any()]
        by_range = sorted(range(len(lines)), key=lambda number: -np.ptp(lines[number].values))
        return times, [lines[number] for number in sorted(by_range[:_MOST_LINES])]

    def save(self, path: str) -> None:
        times, lines = self.lines()
        groups = [[line] for line in lines] if self._program.measures else [lines]
        title = f"{Path(self._program.path).name}, seed {self._seed}"
        marker = "." if len(times) <= MOST_MARKERS else ""
        with panels(path, title, len(groups)) as axes:
            for panel, group in zip(axes, groups, strict=True):
                dashes = _dashes(group)
                curves = [
                    panel.plot(times, line.values, marker + dash, color=line.colour)[0]
                    for line, dash in zip(group, dashes, strict=True)
                ]
                against_time(panel)
                panel.set_ylabel(group[0].name if self._program.measures else "cells")
                if curves and not self._program.measures:
                    names = [line.name for line in group]
                    panel.legend(curves, names, loc="upper left", bbox_to_anchor=(1, 1))


def _real(numbers: Values) -> Values:
    """The numbers as doubles. One that is too large becomes NaN, which a plot leaves out."""
    reals = np.where(abs(numbers) < 1e300, numbers, np.nan)
    return reals.astype(np.float64)


def _counted(program: ir.Program) -> list[Material]:
    """What gets a line. A lone family would sum to the world's size, so each member gets one."""
    found = materials(program)
    if len(found) == 1:
        found = [Material(state.name, range(n, n + 1)) for n, state in enumerate(program.states)]
    return [each for each in found if not (program.edges.infinite and each.numbers == range(1))]


def _ink(state: ir.State) -> tuple[float, float, float]:
    red, green, blue = (channel / 255 for channel in state.colours[0].to_bytes(3, "little"))
    hue, lightness, saturation = rgb_to_hls(red, green, blue)
    return hls_to_rgb(hue, min(lightness, _LIGHTEST), saturation)


def _dashes(lines: list[Line]) -> list[str]:
    colours = [line.colour or () for line in lines]
    earlier = (
        sum(dist(one, other) < _ALIKE for other in colours[:n]) for n, one in enumerate(colours)
    )
    return [_DASHES[count % len(_DASHES)] for count in earlier]
