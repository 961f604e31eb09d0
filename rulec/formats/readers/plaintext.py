"""Two-state patterns written out cell by cell: `.cells`, Life 1.05 and Life 1.06."""

import re
from array import array

import numpy as np

from rulec.base.errors import RulecError
from rulec.formats.readers.canvas import Canvas, TooLarge
from rulec.formats.readers.runs import Decoder
from rulec.formats.record import Pattern
from rulec.formats.text import decoded, excerpt, numbered_lines
from rulec.world.grid import Box

CELLS = b".O*o"
POINT = re.compile(rb"([-+]?[0-9]{1,18})[ \t]+([-+]?[0-9]{1,18})")
_AS_RLE = bytes.maketrans(b"O*", b"oo")


def _check_row(row: bytes, place: str) -> None:
    if strays := row.translate(None, CELLS):
        raise RulecError(
            f"{place}: `{decoded(strays)[0]}` has no meaning here: "
            "`.` is a dead cell, and `O` or `*` a live one"
        )


def read_cells(data: bytes, name: str) -> Pattern:
    body = bytearray()  # the same rows as RLE, line for line
    width = height = gap = last = 0
    for number, line in numbered_lines(data):
        gap += number - last - 1 if height else 0
        body += b"\n" * (number - max(last, 1))
        last = number
        if not line.startswith((b"!", b"#")):
            _check_row(line, f"{name}:{number}")
            body += b"$" * gap + line.translate(_AS_RLE) + b"$"
            width, height, gap = max(width, len(line)), height + gap + 1, 0
    decoder = Decoder(bytes(body), name, 1, Canvas(len(data)))
    decoder.decode()
    return Pattern(name, decoder.canvas.blocks, decoder.canvas.box, Box(0, 0, width, height))


def read_life(data: bytes, name: str) -> Pattern:
    """Life 1.05 and 1.06, whose lines cannot be mistaken for each other's."""
    xs, ys = array("q"), array("q")
    left = y = 0
    rule, positioned = None, False
    for number, line in numbered_lines(data):
        if line.startswith(b"#P"):
            corner = POINT.fullmatch(line[2:].strip() or b"0 0")
            if not corner:
                raise RulecError(f"{name}:{number}: expected `#P x y`, not {excerpt(line)}")
            left, y = int(corner[1]), int(corner[2])
            positioned |= line != b"#P"
        elif line.startswith(b"#R"):
            rule = decoded(line[2:]).strip() or None
        elif line == b"#N":
            rule = "B3/S23"
        elif line.startswith(b"#"):
            continue
        elif line[0] in b"+-0123456789":
            point = POINT.fullmatch(line)
            if not point:
                raise RulecError(
                    f"{name}:{number}: expected a cell's `x y`, of at most 18 digits each, "
                    f"not {excerpt(line)}"
                )
            xs.append(int(point[1]))
            ys.append(int(point[2]))
            positioned = True
        else:
            _check_row(line, f"{name}:{number}")
            live = [left + x for x, cell in enumerate(line) if cell != ord(".")]
            xs.extend(live)
            ys.extend([y] * len(live))
            y += 1
    canvas = Canvas(len(data))
    try:
        canvas.add_points(np.array(xs, np.int64), np.array(ys, np.int64))
    except TooLarge:
        raise RulecError(f"{name}: the pattern is too large to hold in memory") from None
    return Pattern(name, canvas.blocks, canvas.box, positioned=positioned, rule=rule)
