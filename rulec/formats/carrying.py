"""Carrying a world over to other rules, which may have other states and other quantities."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rulec import ir
from rulec.base.errors import RulecError
from rulec.engines import quadtrees
from rulec.formats.fields import label, nearest, spelt
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world import draws
from rulec.world.grid import Block, Cells, Quadtree
from rulec.world.values import emptied, empty_space, repainted


def carried(start: Start, numbers: Cells, labels: Sequence[str], program: ir.Program) -> Start:
    """The start for `program`. `numbers` maps the old states, and `labels` name the old values.

    A quantity of the program that is not among the labels gets its starting values.
    """
    content, quantities = start.content, program.quantities
    same_states = (numbers == np.arange(len(numbers))).all()
    background = []
    if numbers[ir.EMPTY] != ir.EMPTY:  # the old background is no longer empty, so draw it
        width, height = start.size or program.size
        background = [Block(0, 0, np.full((height, width), numbers[ir.EMPTY]))]
        content = list(quadtrees.expand(content)) if isinstance(content, Quadtree) else content
    if isinstance(content, Quadtree):
        leaves = content.leaves if same_states else numbers[content.leaves]
        return replace(start, content=replace(content, leaves=leaves))
    dice = draws.Dice.of((start.seed or 0) % 2**64, start.generation, draws.COLOUR_OCCASION)

    def carry(block: Block) -> Block:
        cells = block.cells if same_states else numbers[block.cells]
        old = dict(zip(labels, block.values, strict=False))
        kept = {q.number: nearest(q, old[label(q)]) for q in quantities if label(q) in old}
        if not kept:
            return Block(block.x, block.y, cells)
        if len(kept) < len(quantities):
            new = repainted(quantities, empty_space(quantities, block.box), cells, dice)
            kept = dict(enumerate(new.values)) | kept
        return Block(block.x, block.y, cells, tuple(kept.values()))

    return replace(start, content=[*background, *map(carry, content)])


def continued(simulation: Simulation, program: ir.Program) -> Start:
    """A start from the current world, for the same rules with other params, and maybe states."""
    old, start = simulation.program, simulation.snapshot()
    names = [state.name for state in old.states]
    known = {state.name: number for number, state in enumerate(program.states)}
    if names == list(known) and old.quantities == program.quantities:
        return start
    for name, count in zip(names, simulation.counts(), strict=True):
        if count and name not in known:
            raise RulecError(
                f"these params leave no state `{name}`, and it is in {count:,} of the cells; "
                "give those another state first"
            )
    if old.edges.infinite and known.get(names[ir.EMPTY]) != ir.EMPTY:
        raise RulecError(f"on the infinite plane, the empty state must stay `{names[ir.EMPTY]}`")
    numbers = np.array([known.get(name, ir.EMPTY) for name in names], np.uint8)
    return carried(start, numbers, [label(each) for each in old.quantities], program)


def losses(
    blocks: Sequence[Block], numbers: Cells, labels: Sequence[str], program: ir.Program
) -> Iterator[str]:
    """Warnings about the values that `carried` would drop or alter in these blocks."""
    known = {label(quantity): quantity for quantity in program.quantities}
    for place, name in enumerate(labels):
        planes = [block.values[place] for block in blocks]
        if not (quantity := known.get(name)):
            if name.startswith("field."):
                name = name.removeprefix("field.")
                yield f"the saved `{name}` is left out, since {program.path} does not have it"
            continue
        kept = [nearest(quantity, plane) for plane in planes]
        if not all(map(np.array_equal, planes, kept)):
            yield (
                f"`{quantity.name}` holds {'' if quantity.is_real else 'whole '}numbers from "
                f"{spelt(quantity.low)} to {spelt(quantity.high)}, so other saved values become "
                "the nearest of those"
            )
        if quantity.kind == "field" and any(
            (plane != emptied(quantity, numbers[block.cells], plane)).any()
            for block, plane in zip(blocks, kept, strict=True)
        ):
            yield (
                f"`{quantity.name}` is a field, which an empty cell does not have, so the values "
                f"saved in empty cells become {spelt(quantity.starts[ir.EMPTY])}"
            )
