"""Keeping the proposals of a pass within the box that is being stepped."""

from contextlib import AbstractContextManager

from rulec.kernels.tiles import boxes
from rulec.kir.build import call
from rulec.kir.expressions import Expression, Operand, cast
from rulec.kir.language import bit_lanes
from rulec.kir.statements import Body
from rulec.lower.loops import BOXED, JOB, X, Y


def at_rim(body: Body) -> AbstractContextManager[object]:
    """What is written inside this runs only where a side of the box is within reach."""
    return body.when(call(boxes.at_rim, BOXED, JOB, X, Y))


def in_box(dx: Operand = 0, dy: Operand = 0) -> Expression:
    """A mask of the cells for which the one at this offset is in the box. It needs `at_rim`."""
    return call(bit_lanes, call(boxes.box_bits, JOB, X + dx, Y + dy))


def taking_part(body: Body, name: str, dx: Operand = 0, dy: Operand = 0) -> Expression:
    """As `in_box`, anywhere."""
    mask = body.new(name, cast("mask", True))
    with at_rim(body):
        body.set(mask, in_box(dx, dy))
    return mask
