"""The forms that a run's frames can take, apart from the terminal's and the picture files'."""

import csv
import io
from typing import IO

import numpy as np

from rulec import ir
from rulec.formats.stream import StreamWriter
from rulec.render.painter import Painter
from rulec.session.glyphs import glyphs
from rulec.session.measures import measures
from rulec.session.simulation import Simulation
from rulec.world.grid import Box


class Output:
    """Receives the frames of one simulation. This base class discards them."""

    every_frame = False  # False if only the last frame matters, so that a run may jump to it

    def write(self, window: Box) -> None:
        """Write a frame of the simulation as it is now."""


class Stream(Output):
    every_frame = True

    def __init__(self, file: IO[bytes], painter: Painter) -> None:
        self._file, self._painter = file, painter
        program = painter.simulation.program
        self._writer = StreamWriter(file, program.size)
        colours = np.array([each for state in program.states for each in state.colours], np.uint32)
        has_one_each = painter.is_plain and len(colours) == len(program.states)
        self._palette = colours if has_one_each else None

    def write(self, window: Box) -> None:
        self._writer.begin_frame()
        if self._palette is None:
            for _, packed in self._painter.bands(window):
                self._writer.write_rows(packed)
        else:
            for band in window.bands():
                self._writer.write_rows(self._painter.simulation.read(band), self._palette)
        self._file.flush()


class Text(Output):
    """Rows of glyphs, with an empty line between frames."""

    every_frame = True

    def __init__(self, file: IO[bytes], simulation: Simulation) -> None:
        self._file, self._simulation, self._gap = file, simulation, b""
        self._characters = np.array([ord(glyph) for glyph in glyphs(simulation.program.states)])

    def write(self, window: Box) -> None:
        self._file.write(self._gap)
        self._gap = b"\n"
        for band in window.bands():
            lines = np.full((band.height, band.width + 1), ord("\n"), "<u4")
            lines[:, :-1] = self._characters.take(self._simulation.read(band))
            self._file.write(lines.tobytes().decode("utf-32-le").encode())
        self._file.flush()


class Counts(Output):
    """CSV: the generation, how many cells of the whole world hold each state, and the measures."""

    every_frame = True

    def __init__(self, file: IO[bytes], simulation: Simulation) -> None:
        self._file, self._simulation = file, simulation
        header = io.StringIO()
        program = simulation.program
        names = [state.name for state in program.states]
        names += ["measure." * (m.name == "generation") + m.name for m in program.measures]
        csv.writer(header, lineterminator="\n").writerow(["generation", *names])
        file.write(header.getvalue().encode())

    def write(self, window: Box) -> None:
        counts = [str(number) for number in self._simulation.counts()]
        if self._simulation.program.edges.infinite:
            counts[ir.EMPTY] = ""
        counts += map(str, measures(self._simulation).values())
        self._file.write(f"{self._simulation.generation},{','.join(counts)}\n".encode())
        self._file.flush()
