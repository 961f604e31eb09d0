"""Saving a world, in the format that the file's suffix names."""

import gzip
import io
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeAlias

import numpy as np

from rulec import ir
from rulec.base.errors import RulecError, require_extra
from rulec.base.files import bundled_rulesets, replacing
from rulec.engines.canvas import bounding_box
from rulec.formats import npz, saved
from rulec.formats.fields import named_quantities
from rulec.formats.golly import rulestrings
from rulec.formats.golly.export import exported
from rulec.formats.golly.grids import Grid
from rulec.formats.golly.lifelike import LifeLike
from rulec.formats.golly.naming import Naming, grid_of, naming
from rulec.formats.golly.source import TUBE_STATE, fileless_name
from rulec.formats.maps.place import Place
from rulec.formats.maps.writing import geotiff
from rulec.formats.readers.canvas import MOST_BLOCKS
from rulec.formats.writers import macrocell, rle
from rulec.front.check.names.defines import spelt
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box

_Writer: TypeAlias = Callable[..., Iterator[bytes]]

_MOST_DRAWN = 1 << 28
_STAND_IN = "#C Golly has no name for these rules: the header's is a stand-in."


def check_savable(
    path: str | os.PathLike[str], program: ir.Program, place: Place | None = None
) -> list[str]:
    """Raise what can be known before a run about saving it, so that the run is not lost.

    Returns warnings of what the file would leave out.
    """
    writer, names = _writer(path), list(named_quantities(program))
    if names and writer in (_run_length, _macrocell):
        raise RulecError(
            f"cannot save {os.fspath(path)}: this format holds only states, so the world would "
            f"lose `{names[0]}`; save it as .npz"
        )
    if writer is _plaintext and len(program.states) > 2:
        raise RulecError(
            f"cannot save {os.fspath(path)}: a .cells file holds two states, and this world has "
            f"{len(program.states)}; save it as {'.npz' if program.quantities else '.rle'}"
        )
    if os.path.isdir(path):
        raise RulecError(f"cannot write {os.fspath(path)}: it is a folder")
    if not os.path.isdir(Path(path).parent):
        raise RulecError(f"cannot write {os.fspath(path)}: no such folder, {Path(path).parent}")
    if writer is _map:
        require_extra("gis", "rasterio", feature="maps")
        unplaced = f"{os.fspath(path)} will have no place on the earth, since no map gave one"
        return [] if place else [unplaced]
    if not names or writer is _archive:
        return []
    lost = ", ".join(f"`{name}`" for name in names)
    return [f"{os.fspath(path)} holds only states, and leaves out {lost}; a .npz file keeps all"]


def save_world(
    path: str | os.PathLike[str],
    simulation: Simulation,
    window: Box | None = None,
    place: Place | None = None,
) -> None:
    """Replaces the file whole, or not at all. On the infinite plane, `.npy` holds `window`."""
    check_savable(path, simulation.program)
    writer = _writer(path)
    extra = [window] if writer is _array else [place] if writer is _map else []
    pieces = writer(simulation, *extra)
    with simulation.lock, replacing(path) as draft, draft.open("wb") as file:
        try:
            if os.fspath(path).lower().endswith(".gz"):
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                    packed.writelines(pieces)
            else:
                file.writelines(pieces)
        except RulecError as error:
            raise RulecError(f"cannot save {os.fspath(path)}: {error}") from None


def _writer(path: str | os.PathLike[str]) -> _Writer:
    writers: dict[str, _Writer] = {
        ".npz": _archive,
        ".rle": _run_length,
        ".mc": _macrocell,
        ".cells": _plaintext,
        ".npy": _array,
        ".tif": _map,
        ".tiff": _map,
    }
    name = os.fspath(path).lower().removesuffix(".gz")
    for suffix, writer in writers.items():
        if name.endswith(suffix):
            return writer
    raise RulecError(
        f"cannot save {os.fspath(path)}: its name must end in .npz, .rle, .mc, .cells, .npy or .tif"
    )


def archive_record(
    program: ir.Program, seed: int, generation: int, written: ir.Program | None = None
) -> saved.Saved:
    """`written` is the program without overrides. Giving it saves checking the file again."""
    record = _record(program, seed, naming(program, generation), written)
    return replace(record, program=program.text) if fileless_name(program.text) else record


def _archive(simulation: Simulation) -> Iterator[bytes]:
    record = archive_record(simulation.program, simulation.seed, simulation.generation)
    yield npz.packed(simulation, record)


def _run_length(simulation: Simulation) -> Iterator[bytes]:
    program = simulation.program
    blocks = _listed(simulation)
    frame = _frame(simulation, blocks)
    if max(frame.width, frame.height) >= 10**18:
        raise RulecError("the pattern is too wide for RLE; save it as .mc")
    embedded = _embedded(program)
    rule, comments = _described(simulation, embedding=bool(embedded))
    dx, dy = _golly_shift(program)
    yield _lines(
        f"#CXRLE Pos={frame.x + dx},{frame.y + dy} Gen={simulation.generation}",
        *comments,
        f"x = {frame.width}, y = {frame.height}, rule = {rule}",
    )
    placed = [Block(block.x - frame.x, block.y - frame.y, block.cells) for block in blocks]
    yield from rle.body(placed, len(program.states))
    if embedded and _STAND_IN not in comments:
        yield _lines("", embedded)


def _embedded(program: ir.Program) -> str:
    """The `@RULE` to follow the cells, if the rule needs one and can be exported."""
    with suppress(RulecError):
        if name := fileless_name(program.text):
            return exported(program, name).rstrip()
    return ""


def _macrocell(simulation: Simulation) -> Iterator[bytes]:
    rule, comments = _described(simulation)
    yield _lines("[M2] (rulec)", f"#R {rule}", f"#G {simulation.generation}", *comments)
    tree, (dx, dy) = simulation.quadtree(), _golly_shift(simulation.program)
    parsed = rulestrings.parse(rule.partition(":")[0])
    nodes = macrocell.node_lines(
        replace(tree, x=tree.x + dx, y=tree.y + dy),
        drawn_leaves=isinstance(parsed, LifeLike) and parsed.states == 2,
    )
    while some := list(islice(nodes, 1 << 16)):
        yield _lines(*some)


def _plaintext(simulation: Simulation) -> Iterator[bytes]:
    frame = _frame(simulation, _listed(simulation))
    if simulation.program.edges.infinite and frame.width * frame.height > _MOST_DRAWN:
        raise RulecError(
            f"the pattern is {frame.width}x{frame.height}, too large to draw cell by cell; "
            "save it as .rle or .mc"
        )
    yield _lines(f"!Generation {simulation.generation}")
    for band in (frame if frame.width else Box(0, 0, 1, 1)).bands():
        text = np.full((band.height, band.width + 1), ord("\n"), np.uint8)
        text[:, :-1] = np.frombuffer(b".O", np.uint8)[simulation.read(band)]
        yield text.tobytes()


def _array(simulation: Simulation, window: Box | None = None) -> Iterator[bytes]:
    window, header = window or simulation.window, io.BytesIO()
    layout = {"descr": "|u1", "fortran_order": False, "shape": (window.height, window.width)}
    np.lib.format.write_array_header_1_0(header, layout)
    yield header.getvalue()
    yield from (simulation.read(band).tobytes() for band in window.bands(1 << 22))


def _map(simulation: Simulation, place: Place | None) -> Iterator[bytes]:
    yield geotiff(simulation, named_quantities(simulation.program), place)


def _lines(*lines: str) -> bytes:
    return "\n".join([*lines, ""]).encode()


def _listed(simulation: Simulation) -> list[Block]:
    if not simulation.program.edges.infinite:
        return list(simulation.blocks())
    if sum(simulation.counts()) <= ir.MAX_CELLS:
        blocks = list(islice(simulation.blocks(), MOST_BLOCKS + 1))
        if len(blocks) <= MOST_BLOCKS:
            return [live for block in blocks if (live := block.trimmed())]
    raise RulecError("the pattern has too many cells to list; save it as .mc")


def _frame(simulation: Simulation, blocks: list[Block]) -> Box:
    if simulation.program.edges.infinite:
        return bounding_box(blocks) or Box(0, 0, 0, 0)
    return simulation.window


def _golly_shift(program: ir.Program) -> tuple[int, int]:
    width, height = program.size
    return (0, 0) if program.edges.infinite else (-(width // 2), -(height // 2))


def _described(simulation: Simulation, *, embedding: bool = False) -> tuple[str, list[str]]:
    """The rule for the header, and the comments that let the run continue.

    With `embedding`, a `@RULE` follows the cells unless the header is a stand-in.
    """
    program = simulation.program
    names = naming(program, simulation.generation)
    fileless = fileless_name(program.text) is not None
    # A tube has one state more than Golly's rule, for the cells that its ends affected.
    has_unknown = program.states[-1].name == TUBE_STATE and simulation.counts()[-1]
    header = None if has_unknown or (fileless and not embedding) else names.header
    record = _record(simulation.program, simulation.seed, names)
    if fileless and not header:
        record = replace(record, program=program.text)
    comments = list(saved.notes(record))
    if header:
        return header, comments
    states = len(program.states)
    stand_in = "B/S012345678" if states <= 2 else f"012345678//{states}"
    grid = grid_of(program) or Grid(False, *program.size)
    return stand_in + grid.suffix, [*comments, _STAND_IN]


def _record(
    program: ir.Program, seed: int, names: Naming, written: ir.Program | None = None
) -> saved.Saved:
    file, (conflicts, params) = Path(program.path).name, _overrides(program, written)
    return saved.Saved(
        size=program.size,
        seed=seed,
        edges=program.edges,
        states=tuple(state.name for state in program.states),
        rule=names.rule,
        inverted=names.inverted,
        rules=file if file.endswith(".rules") else None,
        bundled=_bundled_name(program),
        conflicts=conflicts,
        params=params,
    )


def _bundled_name(program: ir.Program) -> str | None:
    rulesets = bundled_rulesets().items()
    return next((name for name, path in rulesets if path.read_text("utf-8") == program.text), None)


def _overrides(
    program: ir.Program, written: ir.Program | None
) -> tuple[ir.Policy | None, dict[str, str]]:
    """The policy and the params, where they are not those that the file itself gives."""
    changes = (change for rule in program.rules for change in rule.images[0].cases)
    if not program.params and all(change.kind == "become" for change in changes):
        return None, {}
    try:
        written = written or compile_source(program.text, program.path)
    except RulecError:  # the file only compiles with the values that it was given
        return program.conflicts, {p.name: spelt(p.kind, p.value) for p in program.params}
    return (
        None if program.conflicts == written.conflicts else program.conflicts,
        {p.name: spelt(p.kind, p.value) for p in program.params if p not in written.params},
    )
