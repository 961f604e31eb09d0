"""What a pattern file holds, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rulec.formats.maps.place import Place
from rulec.formats.saved import Saved
from rulec.world.grid import Block, Box, Quadtree


@dataclass(frozen=True)
class Pattern:
    """Cells in the file's own coordinates, which are Golly's if `positioned`."""

    name: str  # as shown in messages
    content: Sequence[Block] | Quadtree  # blocks do not overlap
    box: Box | None  # the smallest that holds every live cell
    frame: Box | None = None  # the rectangle that the file draws or declares, dead border included
    positioned: bool = False
    rule: str | None = None
    generation: int = 0
    saved: Saved | None = None
    embedded: str = ""  # the `@RULE` sections that follow the cells
    whole_world: bool = False  # the frame is the size of the world, unless one is asked for
    colours: tuple[int, ...] = ()  # of each state, if the file is a picture
    # Where Golly puts it on a bounded grid, unless it is `positioned`: at (0, 0), by the size that
    # `frame` states, or in the middle as MCell does.
    placing: Literal["origin", "header", "mcell"] = "origin"
    quantities: tuple[str, ...] = ()  # the label of each of the blocks' values
    place: Place | None = None  # on the earth, if the file is a map
    warnings: tuple[str, ...] = ()  # warnings about the file, each with its place
