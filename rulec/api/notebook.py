"""Worlds as pictures in a notebook."""

import io
from base64 import b64encode
from functools import partial
from numbers import Real
from typing import Any

from rulec.api.arguments import shown, whole
from rulec.base.errors import RulecError
from rulec.render.animations import Gif
from rulec.render.painter import Painter
from rulec.render.pictures import Png, film_of
from rulec.session.simulation import Simulation
from rulec.world.hexagons import Hexagons

_LONGEST_STILL = 2048  # pixels; a larger world is shrunk, or showing it would bloat the notebook


class Animation:
    """An animation that a notebook plays. `gif` holds the bytes of the file."""

    __slots__ = ("gif",)

    def __init__(self, gif: bytes) -> None:
        self.gif = gif

    def __repr__(self) -> str:
        return f"<Animation: a GIF of {len(self.gif):,} bytes>"

    def _repr_html_(self) -> str:
        source = f"data:image/gif;base64,{b64encode(self.gif).decode()}"
        return f'<img alt="A world in motion" style="image-rendering: pixelated" src="{source}">'


def still(simulation: Simulation) -> bytes:
    factor = -(-max(simulation.program.size) // _LONGEST_STILL)
    with simulation.lock:
        packed = Painter(simulation).shrunk(simulation.window, factor)
    file, size = io.BytesIO(), (packed.shape[1], packed.shape[0])
    hexagons = Hexagons.of(simulation.outline, size)
    film = film_of(lambda _, scale: Png(file, scale), ".png", size, None, hexagons)
    film.add(packed)
    film.finish()
    return file.getvalue()


def animate(simulation: Simulation, frames: Any, every: Any, fps: Any, scale: Any) -> Animation:
    frames, every = whole(frames, "the number of frames", 1), whole(every, "every", 1)
    if not isinstance(fps, Real) or not 0.01 <= float(fps) <= 1000:
        raise RulecError(f"fps must be a number from 0.01 to 1000, not {shown(fps)}")
    size, file = simulation.program.size, io.BytesIO()
    scale = None if scale is None else whole(scale, "the scale", 1)
    hexagons, painter = Hexagons.of(simulation.outline, size), Painter(simulation)
    film = film_of(partial(Gif, file, fps=float(fps)), ".gif", size, scale, hexagons)
    for _ in range(frames):
        with simulation.lock:
            simulation.step(every)
            packed = painter.packed(simulation.window)
        film.add(packed)
    film.finish()
    return Animation(file.getvalue())
