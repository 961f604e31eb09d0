"""The kernels of the runtime that the JavaScript and C hosts call."""

from typing import Any

from rulec.kernels.runtime import (
    boxes,
    drawing,
    edits,
    events,
    generating,
    host,
    painting,
    panes,
    params,
    placing,
    reading,
    scenes,
    setup,
    shapes,
)

EXPORTS: tuple[Any, ...] = (
    *(setup.create, host.free, scenes.reset, generating.generate, host.step, boxes.resting),
    *(host.width, host.height, host.generation, host.seed, host.set_clock),
    *(reading.read_cells, reading.read_mask, reading.read_counts, reading.label_pieces),
    *(edits.write_cells, edits.read_quantity, edits.write_quantity, placing.place),
    *(painting.paint_line, painting.flood, shapes.cover_line, shapes.cover_flood),
    *(drawing.draw_box, host.measures, host.params, params.set_params, host.properties),
    *(events.read_events, events.count_events, panes.list_squares),
)
LIBRARY_EXPORTS: tuple[Any, ...] = (*EXPORTS, host.set_threads, host.take_part, host.read_stored)
