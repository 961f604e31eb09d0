"""What the pixels of a picture stand for: states, or the values of a field."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.base.errors import RulecError
from rulec.formats.readers.arrays import dense_pattern, shrunk, smallest_world
from rulec.formats.readers.png import decoded
from rulec.formats.record import Pattern
from rulec.world.grid import Cells

_CLEAR = 1 << 24  # stands for every transparent pixel
_GREY = 0x010101  # a grey of 8 bits times this is its colour


def read_greys(data: bytes, name: str) -> tuple[NDArray[Any], int]:
    """Each pixel of a grey picture, and the value of white. It may have been saved in colour."""
    picture = decoded(data, name)
    clear = picture.alpha != picture.white
    if (wrong := clear | picture.in_colour).any():
        y, x = np.unravel_index(np.argmax(wrong), wrong.shape)
        fault = "transparent" if clear[y, x] else "in colour"
        raise RulecError(
            f"{name}: a field needs a grey picture; the pixel at ({x}, {y}) is {fault}"
        )
    return picture.red.copy(), picture.white


def read_png(data: bytes, name: str, program: ir.Program | None) -> Pattern:
    """A cell for each pixel, in the state with the nearest colour or with its grey as a number."""
    picture = decoded(data, name)
    step, opaque = picture.white // 255, picture.alpha > picture.white // 2
    red, green, blue = ((channel // step).astype(np.uint32) for channel in picture[:3])
    pixels = np.where(opaque, red | green << 8 | blue << 16, np.uint32(_CLEAR))
    used, counts = np.unique(pixels, return_counts=True)
    if program:
        palettes = [state.colours for state in program.states]
    else:
        palettes = [(colour,) for colour in _paper_and_ink(used, counts)]
    cells = _nearest_states(used, palettes)[pixels]
    if not (picture.in_colour & opaque).any():
        greys = np.unique(picture.red[opaque]).astype(np.int64)
        declared = [colour for palette in palettes for colour in palette]
        if (greys % step).any() or not np.isin(greys // step * _GREY, declared).all():
            if greys[-1] < len(palettes):
                cells = np.where(opaque, picture.red, ir.EMPTY).astype(np.uint8)
            elif _are_classes(greys, picture.white, len(palettes)):
                _refuse_merging(np.where(opaque, picture.red.astype(np.int32), -1), cells, name)
    firsts = tuple(palette[0] for palette in palettes)
    return dense_pattern(cells, name, whole_world=True, colours=firsts)


def _nearest_states(used: NDArray[np.uint32], palettes: list[tuple[int, ...]]) -> Cells:
    """A table of states, indexed by colour."""
    colours = np.array([colour for palette in palettes for colour in palette])
    owners = np.repeat(np.arange(len(palettes)), [len(palette) for palette in palettes])
    state_of = np.zeros(_CLEAR + 1, np.uint8)
    step = max(1, (1 << 20) // len(colours))
    for start in range(0, len(used), step):
        some = used[start : start + step]
        state_of[some] = owners[_distances(some, colours).argmin(axis=1)]
    state_of[_CLEAR] = ir.EMPTY
    return state_of


def _are_classes(greys: NDArray[np.int64], white: int, states: int) -> bool:
    """Whether greys are class labels, not shading: few, or all near black. White is no data."""
    return len(greys) <= states or bool((greys[greys < white] <= white // 16).all())


def _refuse_merging(greys: NDArray[np.int32], cells: Cells, name: str) -> None:
    """Raises if two greys give one state. Transparent pixels (-1) and grid lines are ignored."""
    pairs = greys << 8 | cells
    small = shrunk(pairs, *smallest_world(pairs))
    first: dict[int, int] = {}
    for pair in np.unique(pairs if small is None else small).tolist():
        grey, state = divmod(pair, 256)
        if grey >= 0 and first.setdefault(state, grey) != grey:
            raise RulecError(
                f"{name}: the greys {first[state]} and {grey} would become one state, as the same "
                "colour is nearest to both; give each pixel the colour of its state, or make "
                "every grey the number of a state, from 0"
            )


def _distances(some: NDArray[np.integer], others: NDArray[np.integer]) -> NDArray[np.int64]:
    a, b = some.astype(np.int64)[:, None], others.astype(np.int64)
    red, green, blue = (((a >> shift & 255) - (b >> shift & 255)) ** 2 for shift in (0, 8, 16))
    return red + green + blue


def _paper_and_ink(used: NDArray[np.uint32], counts: NDArray[np.intp]) -> tuple[int, int]:
    """Colours for a picture with no palette: its commonest, and the one least like that."""
    if used[-1] == _CLEAR:
        ink = int(used[np.argmax(counts[:-1])]) if len(used) > 1 else 0xFFFFFF
        return ink ^ 0xFFFFFF, ink
    paper = int(used[np.argmax(counts)])
    ink = int(used[np.argmax(_distances(used, np.array([paper])))])
    return paper, ink if ink != paper else paper ^ 0xFFFFFF
