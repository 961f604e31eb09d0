"""What a world starts from, when that is not one of its scenes."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulec import ir
from rulec.engines import quadtrees
from rulec.engines.canvas import InfiniteCanvas
from rulec.engines.quadtrees import require_room_to_expand
from rulec.world.grid import Block, Quadtree


@dataclass(frozen=True)
class Start:
    content: Sequence[Block] | Quadtree  # in world coordinates; later blocks cover earlier ones
    generation: int = 0
    size: tuple[int, int] | None = None  # replaces the program's
    seed: int | None = None  # used unless the caller gives one


def squares(content: Sequence[Block] | Quadtree, program: ir.Program) -> list[Block]:
    """The non-empty squares of the content, in one order however the content was divided."""
    if isinstance(content, Quadtree):
        require_room_to_expand(content)
        content = list(quadtrees.expand(content))
    canvas = InfiniteCanvas(program.quantities if any(block.values for block in content) else ())
    for block in content:
        canvas.write(block)
    return sorted(canvas.blocks(), key=lambda block: (block.y, block.x))
