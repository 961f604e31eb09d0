"""A checked rule file, from which worlds are made."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from rulec import ir
from rulec.api.arguments import defines_of, path_of, shown, states_of, whole
from rulec.api.fields import field_files
from rulec.api.launch import Launch
from rulec.api.rule import Rule
from rulec.api.world import World
from rulec.base.errors import RulecError
from rulec.formats.maps.codes import Codes
from rulec.front.pipeline import run_warnings
from rulec.session.start import Start
from rulec.world.grid import Block


def load(path: str | os.PathLike[str], params: Mapping[str, Any] | None = None) -> Ruleset:
    """Read a `.rules` file, a bundled ruleset such as "life", or a pattern with its own rule.

    `params` gives params other values. A file with mistakes raises RulesError, and one
    that seems not to mean what it says gives a warning.
    """
    name = path_of(path, "load")
    if "\n" in name:
        raise RulecError("load takes the name of a file; for the text of one, use rulec.loads")
    return Ruleset(Launch.open(name, defines=defines_of(params)))


def loads(text: str | bytes, params: Mapping[str, Any] | None = None) -> Ruleset:
    """As `load`, from the text of a `.rules` file."""
    if not isinstance(text, str | bytes):
        raise RulecError(f"loads takes the text of a rule file, not {shown(text)}")
    return Ruleset(Launch(text, "<string>", defines=defines_of(params)))


class Ruleset:
    """States, rules and scenes. Made by `load` and `loads`."""

    __slots__ = ("_launch", "_program")

    def __init__(self, launch: Launch) -> None:
        if not isinstance(launch, Launch):
            raise RulecError("a Ruleset is made by rulec.load(path) or rulec.loads(text)")
        self._launch, self._program = launch, launch.program
        for warning in run_warnings(self._program):
            warnings.warn(str(warning), stacklevel=3)

    @property
    def states(self) -> list[str]:
        """The names of the states. A state's number is its index here."""
        return [state.name for state in self._program.states]

    @property
    def classes(self) -> dict[str, list[str]]:
        """The names of the states in each class, in the order that the classes are declared."""
        names = self.states
        return {name: [names[n] for n in ir.members(held)] for name, held in self._program.classes}

    @property
    def rules(self) -> list[Rule]:
        """The rules, in the order of the file."""
        passes = enumerate(self._program.passes)
        return [Rule(self._program, number, rule) for number, one in passes for rule in one.rules]

    def world(
        self,
        size: tuple[int, int] | None = None,
        *,
        seed: int | None = None,
        init: str | os.PathLike[str] | ArrayLike | None = None,
        conflicts: str | None = None,
        edges: str | None = None,
        engine: str = "auto",
        threads: int | None = None,
        fields: Mapping[str, Any] | None = None,
        codes: Codes | None = None,
        nodata: Mapping[str, float] | None = None,
    ) -> World:
        """A new world. What is left out comes from the file.

        `size` is (width, height). `init` is a scene's name, a pattern file, or an array of states
        indexed [y, x], which sets the size. `fields` has a file or an array for each field or
        layer to load. For maps, `codes` gives the states of `init`, and `nodata` a value by field.
        """
        launch = replace(
            self._launch,
            size=size,
            seed=None if seed is None else whole(seed, "the seed", 0),
            conflicts=conflicts,
            edges=edges,
            engine=str(engine),
            threads=None if threads is None else whole(threads, "threads", 1),
        )
        return World(started(launch, init, fields, codes, nodata))

    def __repr__(self) -> str:
        program = self._program
        return f"<Ruleset {program.path}: {len(program.states)} states, {len(program.rules)} rules>"


def started(
    launch: Launch,
    init: str | os.PathLike[str] | ArrayLike | None,
    fields: Any = None,
    codes: Any = None,
    nodata: Any = None,
) -> Launch:
    """Give the launch the start that a public function took, and warn that function's caller."""
    if not isinstance(codes, Mapping | None):
        codes = path_of(codes, "codes, unless it is a dict,")
    if isinstance(init, str | os.PathLike):
        path_of(init, "init")
        launch = launch.starting_from(init, codes)
    elif init is not None:
        launch = _from_array(launch, init)
    launch = launch.with_maps(field_files(fields, nodata), has_codes=codes is not None)
    for warning in (*launch.pattern_warnings, *launch.warnings):
        warnings.warn(str(warning), stacklevel=3)
    return launch


def _from_array(launch: Launch, array: ArrayLike) -> Launch:
    cells = states_of(array, launch.program)
    if cells.ndim != 2 or not cells.size:
        raise RulecError(
            f"init takes a scene, a file or rows of cells, not an array of shape {cells.shape}"
        )
    height, width = cells.shape
    if launch.size is not None and launch.program.size != (width, height):
        raise RulecError(
            f"the array is {width} wide and {height} high, and size is {launch.program.size}; "
            "leave size out, since an array sets it"
        )
    return replace(launch, size=(width, height), cells=Start([Block(0, 0, cells)]), pattern=None)
