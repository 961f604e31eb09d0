"""The code that notes events.

A proposal carries its event, counted from 1, and the stage that grants it notes it.
"""

from rulec.kernels.runtime.events import note_events
from rulec.kernels.tiles import lanes
from rulec.kir import language
from rulec.kir.build import any_lane, call
from rulec.kir.expressions import Expression
from rulec.kir.statements import Body
from rulec.lower.loops import COLUMN, JOB, LENGTH, SPARE, X, Y


def emit(body: Body, events: Expression, granted: Expression) -> Expression:
    """The result is a mask of the cells that emit. Lanes beyond the world may be among them."""
    emitting = body.new("emitting", granted & events.ne(0))
    with body.when(any_lane(emitting)):
        bits = call(language.lane_bits, emitting & call(lanes.first_lanes, LENGTH - COLUMN))
        body.do(call(language.store, SPARE, events))
        body.do(call(note_events, JOB, SPARE, X, Y, bits))
    return emitting
