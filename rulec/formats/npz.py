"""A whole world, quantities included, as an archive of NumPy arrays.

This is stored data: docs/formats.md describes it, and every later release must read it.
"""

from __future__ import annotations

import io
import math
import re
import struct
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulec.base.errors import RulecError
from rulec.base.memory import require_memory
from rulec.engines import quadtrees
from rulec.engines.canvas import bounding_box
from rulec.formats import saved
from rulec.formats.fields import label
from rulec.formats.readers.arrays import array_in
from rulec.formats.readers.canvas import MOST_BLOCKS
from rulec.formats.record import Pattern
from rulec.formats.text import excerpt, generation_number
from rulec.session.simulation import Simulation
from rulec.session.start import squares
from rulec.world.grid import DTYPES, Block, Box, Quadtree

VERSION = 1

_ENTRY = struct.Struct("<26xHH")  # the head of a zip entry, with the lengths of its name and extras
_SIDE = 64  # of a square of the infinite plane, or of a large world
_LONGEST_HEADER = 1 << 14  # bytes before the values of an array
_MOST_NOTES = 1 << 24  # characters
_MOST_QUANTITIES, _MOST_LEVELS, _MOST_NODES = 64, 1024, 1 << 28

Array = NDArray[Any]


def packed(simulation: Simulation, record: saved.Saved) -> bytes:
    arrays: dict[str, Any] = {
        "version": VERSION,
        "generation": str(simulation.generation),
        "notes": "\n".join(saved.notes(record, prefix="")),
        **_contents(simulation),
    }
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def _contents(simulation: Simulation) -> dict[str, Array]:
    program = simulation.program
    names = ["cells", *map(label, program.quantities)]
    touched = finite.touched() if (finite := simulation.engine.finite) else None
    if touched is None and not program.edges.infinite:
        return dict(zip(names, simulation.read_block().planes, strict=True))
    if simulation.engine.holds_tree:
        tree = simulation.quadtree()
        levels = {f"level.{number}": level for number, level in enumerate(tree.levels)}
        return {"corners": _corners([tree]), "leaves": tree.leaves, **levels}
    blocks = squares(list(simulation.blocks()), program)
    types = [DTYPES["u8"], *(DTYPES[quantity.type] for quantity in program.quantities)]
    stacks = {
        name: np.array([block.planes[n] for block in blocks], types[n]).reshape(-1, _SIDE, _SIDE)
        for n, name in enumerate(names)
    }
    return {"corners": _corners(blocks), **stacks}


def _corners(placed: Sequence[Block | Quadtree]) -> Array:
    numbers = [number for each in placed for number in (each.x, each.y)]
    kind = np.int64 if all(abs(number) < 2**63 for number in numbers) else np.str_
    return np.array(numbers, kind).reshape(-1, 2)


def read_npz(data: bytes, name: str) -> Pattern:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as file:
            _check_directory(file, data)
            return _Archive(file, name).pattern()
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError) as error:
        raise RulecError(f"{name}: this .npz file is damaged or cut short ({error})") from error


def _check_directory(file: zipfile.ZipFile, data: bytes) -> None:
    """A zip's directory has no checksum, and damage to it can hide an array or rename one."""
    starts, ends = [file.start_dir], [0]
    for member in file.infolist():
        file.open(member).close()  # which compares the directory's name with the entry's own
        starts.append(start := member.header_offset)
        ends.append(
            start + _ENTRY.size + sum(_ENTRY.unpack_from(data, start)) + member.compress_size
        )
    gaps = (start - end for start, end in zip(sorted(starts), sorted(ends), strict=True))
    if max(gaps) >= _ENTRY.size:
        raise zipfile.BadZipFile("its directory leaves out an array")


class _Archive:
    def __init__(self, file: zipfile.ZipFile, name: str) -> None:
        self._file, self._name = file, name
        self._members = {each.filename.removesuffix(".npy"): each for each in file.infolist()}

    def pattern(self) -> Pattern:
        name = self._name
        if not {"version", "notes"} & self._members.keys():
            raise RulecError(
                f"{name}: this is not a world that rulec saved; to start from an array of your "
                "own, write it with `numpy.save`"
            )
        if (version := self._array("version", "iu", ()).item()) != VERSION:
            raise saved.other_format(name, str(version), VERSION)
        lines = enumerate(self._text("notes").split("\n"), 1)
        record = saved.from_comments(((n, saved.PREFIX + line.strip()) for n, line in lines), name)
        if not record:
            raise self._damaged("notes", "does not start with `format`")
        generation = generation_number(self._text("generation"), name)
        labels = [key for key in self._members if key == "grain" or key.startswith("field.")]
        if len(labels) > _MOST_QUANTITIES:
            raise RulecError(f"{name}: this file is past the limit of {_MOST_QUANTITIES} fields")
        # The arrays, their copies in the program's types, and the world.
        require_memory(3 * sum(each.file_size for each in self._members.values()), name)
        content: Sequence[Block] | Quadtree
        if not record.edges.infinite and "corners" in self._members:
            content = self._within(self._squares(labels), *record.size)
        elif not record.edges.infinite:
            width, height = record.size
            cells, *values = self._planes(labels, (height, width))
            content = [Block(-(width // 2), -(height // 2), cells, tuple(values))]
        elif "leaves" in self._members:
            content, labels = self._tree(), []
        else:
            content = self._squares(labels)
        return Pattern(
            name,
            content,
            quadtrees.bounds(content) if isinstance(content, Quadtree) else bounding_box(content),
            positioned=True,
            generation=generation,
            saved=record,
            quantities=tuple(labels),
        )

    def _squares(self, labels: list[str]) -> list[Block]:
        corners = self._corners()
        placed = zip(corners, *self._planes(labels, (len(corners), _SIDE, _SIDE)), strict=True)
        return [Block(x, y, cells, tuple(values)) for (x, y), cells, *values in placed]

    def _within(self, blocks: list[Block], width: int, height: int) -> list[Block]:
        """The squares of a finite world, cut at its edges and counted from its middle."""
        if not all(0 <= each.x < width and 0 <= each.y < height for each in blocks):
            raise self._damaged("corners", "has a square that is outside the world")
        parts = (
            each.part(each.box.overlap(Box(0, 0, width, height)) or each.box) for each in blocks
        )
        return [each._replace(x=each.x - width // 2, y=each.y - height // 2) for each in parts]

    def _planes(self, labels: list[str], shape: tuple[int, ...]) -> list[Array]:
        cells = self._states("cells", self._array("cells", "iu", shape))
        return [cells, *(self._array(key, "iuf", shape) for key in labels)]

    def _states(self, key: str, numbers: Array) -> Array:
        if numbers.size and not 0 <= numbers.min() <= numbers.max() <= 255:
            raise self._damaged(key, "holds a state that is not from 0 to 255")
        return numbers.astype(np.uint8, order="C", copy=False)

    def _corners(self) -> list[tuple[int, int]]:
        stored = self._members["cells"].file_size // _SIDE**2 if "cells" in self._members else 0
        pairs = self._rows("corners", "iuU", (2,), max(stored, MOST_BLOCKS)).tolist()
        if not all(re.fullmatch(r"-?[0-9]{1,400}", str(n)) for pair in pairs for n in pair):
            raise self._damaged("corners", "holds something other than whole numbers")
        return [(int(x), int(y)) for x, y in pairs]

    def _tree(self) -> Quadtree:
        below = leaves = self._states("leaves", self._rows("leaves", "iu", (8, 8), _MOST_NODES))
        if not len(leaves) or leaves[0].any():
            raise self._damaged("leaves", "does not start with the empty square")
        depth = sum(key.startswith("level.") for key in self._members)
        if depth > _MOST_LEVELS:
            raise RulecError(f"{self._name}: the tree is past the limit of {_MOST_LEVELS:,} levels")
        levels = []
        for key in (f"level.{number}" for number in range(max(depth, 1))):
            level = self._rows(key, "iu", (4,), _MOST_NODES).astype(np.int64)
            if not len(level) or level[0].any() or level.min() < 0 or level.max() >= len(below):
                raise self._damaged(key, "does not fit the level below it")
            levels.append(below := level)
        if len(corners := self._corners()) != 1:
            raise self._damaged("corners", "should have one row, for the root of the tree")
        return Quadtree(leaves, tuple(levels), *corners[0])

    def _text(self, key: str) -> str:
        return str(self._read(key, "U", 4 * _MOST_NOTES, ()).item())

    def _array(self, key: str, kinds: str, shape: tuple[int, ...]) -> Array:
        return self._read(key, kinds, 8 * math.prod(shape), shape)

    def _rows(self, key: str, kinds: str, row: tuple[int, ...], most: int) -> Array:
        rows = self._read(key, kinds, 8 * most * math.prod(row))
        if rows.shape[1:] != row:
            raise self._damaged(key, f"has the shape {rows.shape}, and its rows should be {row}")
        return rows

    def _read(self, key: str, kinds: str, most: int, shape: tuple[int, ...] | None = None) -> Array:
        """Nothing larger than `most` bytes is unpacked."""
        if not (member := self._members.get(key)):
            raise self._damaged(key, "is missing")
        if member.file_size > most + _LONGEST_HEADER:
            raise self._damaged(key, f"takes {member.file_size:,} bytes, too many for this world")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self._damaged(key, "is not compressed in the way that NumPy does it")
        with self._file.open(member) as file:
            array = array_in(file.read(member.file_size), f"{self._name}, in {excerpt(key)}")
        if array.dtype.kind not in kinds:
            raise self._damaged(key, f"holds values of the wrong type, {array.dtype}")
        if shape is not None and array.shape != shape:
            raise self._damaged(key, f"has the shape {array.shape}, and should have {shape}")
        return array

    def _damaged(self, key: str, cause: str) -> RulecError:
        return RulecError(f"{self._name}: this saved world is damaged: {excerpt(key)} {cause}")
