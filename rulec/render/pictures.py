"""Picture files, in the format that the name's suffix gives."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Protocol

import numpy as np

from rulec.base.errors import RulecError
from rulec.base.files import replacing
from rulec.base.memory import require_memory
from rulec.render.outputs import Output
from rulec.render.painter import Painter
from rulec.render.pixels import CLEAR, Packed, channels_of
from rulec.world.grid import Box
from rulec.world.hexagons import Hexagons

LONGEST_SIDES = {".gif": 65535, ".png": 2**31 - 1, ".webp": 16383, ".mp4": 16384}
_COMFORTABLE = 640  # the longer side in pixels, when no scale is asked for
_SAMPLES = ((-3, -1), (1, -3), (3, 1), (-1, 3))  # eighths of a pixel from its middle
_LEAST_HEXAGON, _AMPLE = 4, 4096  # pixels: for a hexagon to look like one, and for a picture


class Film(Protocol):
    def add(self, packed: Packed) -> None: ...
    def finish(self) -> None: ...


class Png:
    """A still of the last frame. It alone takes pixels with transparency."""

    def __init__(self, file: IO[bytes], scale: int) -> None:
        self._file, self._scale = file, scale
        self._last: Packed | None = None

    def add(self, packed: Packed) -> None:
        self._last = packed

    def finish(self) -> None:
        from rulec.render.animations import image_of

        assert self._last is not None, "a picture needs a frame"
        image_of(self._last, self._scale).save(self._file, "PNG")


def _smooth(hexagons: Hexagons, packed: Packed, scale: int) -> Packed:
    """Each pixel is the mean of four points, and what lies round the cells is transparent."""
    clear = hexagons._replace(backdrop=hexagons.backdrop | int(CLEAR))
    sums = np.full((*hexagons.size(scale)[::-1], 4), len(_SAMPLES) // 2, np.uint16)
    for shift in _SAMPLES:
        sums += channels_of(clear.drawn(packed, hexagons.whole(scale, shift)))
    return (sums // len(_SAMPLES)).astype(np.uint8).view("<u4")[..., 0]


class HexagonFilm:
    """Draws each frame of cells as hexagons, on a film whose frames are of pixels."""

    def __init__(self, film: Film, hexagons: Hexagons, scale: int) -> None:
        self.film, self._hexagons, self._scale = film, hexagons, scale
        # A still is smoothed. In an animation, that would use up the colours of a GIF.
        self._indices = None if isinstance(film, Png) else hexagons.whole(scale)

    def add(self, packed: Packed) -> None:
        if self._indices is None:
            self.film.add(_smooth(self._hexagons, packed, self._scale))
        else:
            self.film.add(self._hexagons.drawn(packed, self._indices))

    def finish(self) -> None:
        self.film.finish()


def film_of(
    make: Callable[[tuple[int, int], int], Film],
    suffix: str,
    size: tuple[int, int],
    scale: int | None,
    hexagons: Hexagons | None,
) -> Film:
    """A film for frames of `size` cells. `make` gives one for a size and a scale."""
    if hexagons is None:
        return make(size, _scale_for(suffix, size, scale))
    side = max(hexagons.size(1))
    scale = scale or max(1, _COMFORTABLE // side, min(_LEAST_HEXAGON, _AMPLE // side))
    pixels = hexagons.size(scale)
    return HexagonFilm(make(pixels, _scale_for(suffix, pixels, 1)), hexagons, scale)


def _scale_for(suffix: str, size: tuple[int, int], scale: int | None) -> int:
    """The scale given, or a comfortable one. It is refused if the picture would be too large."""
    if scale is None:
        scale = max(1, _COMFORTABLE // max(size))
        if suffix == ".mp4" and max(size) <= 1024:
            scale += scale % 2  # video shares one hue among 2x2 pixels
    width, height = size[0] * scale, size[1] * scale
    if max(width, height) > LONGEST_SIDES[suffix]:
        raise RulecError(
            f"a {suffix} picture is at most {LONGEST_SIDES[suffix]} pixels a side, and this "
            f"would be {width}x{height}; choose a smaller scale or size"
        )
    require_memory(16 * width * height, f"a picture of {width}x{height} pixels")
    return scale


@contextmanager
def recording(
    path: str | os.PathLike[str],
    size: tuple[int, int],
    scale: int | None = None,
    fps: float = 20,
    hexagons: Hexagons | None = None,
) -> Iterator[Film]:
    """Add at least one frame of `size` cells. The file appears if the block ends without error."""
    suffix = Path(path).suffix.lower()
    if suffix not in LONGEST_SIDES:
        raise RulecError(f"{os.fspath(path)}: a picture's name ends in .gif, .png, .webp or .mp4")
    with replacing(path) as draft, ExitStack() as stack:

        def make(size: tuple[int, int], scale: int) -> Film:
            if suffix == ".mp4":
                from rulec.render.video import encoding

                return stack.enter_context(encoding(draft, size, scale, fps))
            file = stack.enter_context(draft.open("wb"))
            if suffix == ".png":
                return Png(file, scale)
            from rulec.render.animations import Gif, Webp

            return (Gif if suffix == ".gif" else Webp)(file, size, scale, fps)

        yield (film := film_of(make, suffix, size, scale, hexagons))
        film.finish()


class Pictures(Output):
    def __init__(self, film: Film, painter: Painter) -> None:
        self._film, self._painter = film, painter
        self.every_frame = not isinstance(film.film if isinstance(film, HexagonFilm) else film, Png)

    def write(self, window: Box) -> None:
        self._film.add(self._painter.packed(window, transparency=not self.every_frame))


class Spacetime(Output):
    """Each frame of a world one cell high is the next row of one still."""

    every_frame = True

    def __init__(self, film: Film, painter: Painter, size: tuple[int, int]) -> None:
        self._film, self._painter = film, painter
        self._rows, self._count = np.empty(size[::-1], np.uint32), 0

    def write(self, window: Box) -> None:
        self._rows[self._count] = self._painter.packed(window, transparency=True)[0]
        self._count += 1
        self._film.add(self._rows[: self._count])
