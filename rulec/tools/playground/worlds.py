"""Requests about the world: building it, testing it, explaining a cell, and files in and out.

A `drawing` is a saved world, or any other pattern file, in base 64.
"""

import base64
import re
from dataclasses import replace
from functools import lru_cache
from math import prod
from pathlib import Path
from typing import Any

from rulec import ir
from rulec.api.launch import Launch
from rulec.backends.wasm.functions import Kept
from rulec.backends.wasm.vectors import LANES
from rulec.base.errors import RulecError
from rulec.formats import npz
from rulec.formats.patterns import parse_pattern
from rulec.formats.readers.png import PNG
from rulec.formats.rules import rules_for
from rulec.formats.saving import archive_record
from rulec.front.pipeline import compile_source
from rulec.session.explain.cells import explain_cell
from rulec.session.testing.report import describe
from rulec.session.testing.running import run_test
from rulec.tools.building.contents import Contents
from rulec.tools.building.javascript import arguments
from rulec.tools.page.packing import page_text
from rulec.tools.page.setup import setup

_MOST_CELLS = 4096 * 4096
_MOST_KEPT = 2000  # functions
_MOST_FILLS = 16  # past which the scenes add much to the time of a build
_kept: Kept = {}


def build(main: str, hurry: bool = False) -> dict[str, Any]:
    """All that the player needs. `scenes` only changes when the start of the world does.

    A world that keeps its cells needs no scene yet, so in a `hurry` long ones are left out.
    """
    launch = _launch(main)
    if len(_kept) > _MOST_KEPT:
        _kept.clear()
    program = launch.program
    is_draft = hurry and sum(len(each.fills) for each in program.scenes) > _MOST_FILLS
    contents = Contents(launch, LANES, draft=is_draft)
    return {
        "isDraft": is_draft,
        "module": arguments(contents, watched=True, kept=_kept),
        "setup": setup(launch, contents.blueprint.plan),
        "scenes": {each.name: [line.span.text for line in each.lines] for each in program.scenes},
        "wrapped": launch.edges is not None,
    }


def page(
    main: str, seed: str | None, params: dict[str, str], scene: str | None, drawing: str | None
) -> str:
    launch = _launch(main, seed=int(seed) if seed else None, defines=params)
    return page_text(_holding(launch, drawing) if drawing else replace(launch, scene=scene))


def test(main: str, number: int) -> dict[str, Any] | None:
    """One at a time, so that results come in as they are known. None is past the last."""
    program = _tested(main, tuple(path.read_bytes() for path in sorted(Path().rglob("*.rules"))))
    if number >= len(program.tests):
        return None
    failure = run_test(program, chosen := program.tests[number])
    line = (failure.expectation if failure else chosen).span.line
    return {"name": chosen.name, "line": line, "failure": failure and describe(failure)}


@lru_cache(maxsize=1)
def _tested(main: str, texts: tuple[bytes, ...]) -> ir.Program:
    """It is checked again only when one of the `texts` has changed."""
    return compile_source(Path(main).read_bytes(), main)


def explain(main: str, drawing: str, x: int, y: int) -> str:
    return explain_cell(_holding(_launch(main), drawing).simulation(), x, y)


def open_pattern(main: str, name: str, drawing: str) -> dict[str, str | None]:
    """As a saved world. Unless the user's rules suit the pattern, it comes with its own."""
    if (data := base64.b64decode(drawing)).startswith(PNG):
        raise RulecError(f"{name}: the playground opens rules, saved worlds and Life patterns")
    pattern = parse_pattern(data, name)
    text = re.sub(r"(?m)^edges infinite$", "edges wrap", rules_for(pattern, None).text)
    own = _finite(Launch(text, "pattern.rules", pattern=pattern, engine="reference"))
    try:
        users = replace(_launch(main), pattern=pattern)
        if not pattern.saved and len(users.program.states) == len(own.program.states):
            return {"rules": None, "drawing": _saved(users)}
    except RulecError:
        pass  # the user's rules have an error, or their world is too small
    return {"rules": text, "drawing": _saved(own)}


def _launch(main: str, **options: Any) -> Launch:
    return _finite(Launch(Path(main).read_bytes(), main, engine="reference", **options))


def _finite(launch: Launch) -> Launch:
    if prod(launch.world_size) > _MOST_CELLS:
        raise RulecError("a world in the playground has at most 4096x4096 cells")
    return replace(launch, edges="wrap") if launch.program.edges.infinite else launch


def _holding(launch: Launch, drawing: str) -> Launch:
    return replace(launch, pattern=parse_pattern(base64.b64decode(drawing), "the drawing"))


def _saved(launch: Launch) -> str:
    world = launch.simulation()
    record = archive_record(world.program, world.seed, world.generation)
    return base64.b64encode(npz.packed(world, record)).decode()
