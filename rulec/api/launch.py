"""From what a user asked for to a Simulation: the one way for every command and for the API."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias
from unicodedata import normalize

from rulec import ir
from rulec.base.errors import RulecError
from rulec.base.files import locate
from rulec.formats.fields import FieldFile
from rulec.formats.file_warnings import shown
from rulec.formats.maps.place import Place
from rulec.formats.text import read_file
from rulec.front.diagnostics.record import Diagnostic
from rulec.front.pipeline import Compiled, compilation, override
from rulec.front.used_files import UsedFiles
from rulec.session.scenes import find_scene
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Values

if TYPE_CHECKING:
    from rulec.formats.maps.codes import Codes
    from rulec.formats.record import Pattern

Define: TypeAlias = str | int | Fraction

_UNCOMMENTED = re.compile(rb"(?:\A|[\r\n])[^#\r\n]")
_PATTERN_SUFFIX = re.compile(r"\.(rle|cells|life?|mcl?|gz|png|npy|npz|tiff?|asc)", re.IGNORECASE)


@dataclass(frozen=True)
class Launch:
    """Holds the files' contents, so it can be pickled and started on another machine.

    Vary one with `dataclasses.replace`: other `defines` for a sweep or a slider, another `source`
    and `used` after an edit. `program` and `simulation` raise RulecError if the result is
    unsound.
    """

    source: str | bytes  # the rules
    path: str  # of the rules, as shown in messages
    rules_file: Path | None = None  # where `source` was read from; None if a pattern gave it
    used: UsedFiles = field(default_factory=UsedFiles)
    defines: Mapping[str, Define] = field(default_factory=dict)
    size: tuple[int, int] | None = None
    edges: str | None = None
    conflicts: str | None = None
    scene: str | None = None  # wins over `cells`, which wins over `pattern`
    cells: Start | None = None
    pattern: Pattern | None = None
    fields: tuple[FieldFile, ...] = ()  # laid over the start
    place: Place | None = None  # on the earth, from the maps among the start and the fields
    seed: int | None = None
    engine: str = "auto"
    threads: int | None = None
    memory: int | None = None
    rule_warnings: tuple[str, ...] = ()  # about the rule that a pattern gave

    @classmethod
    def open(
        cls,
        file: str,
        *,
        init: str | None = None,
        codes: Codes | None = None,
        fields: Sequence[FieldFile] = (),
        rule_dirs: Sequence[str] = (),
        **options: Any,
    ) -> Launch:
        """`file` is a path, a bundled ruleset or a pattern. `options` are fields of this class."""
        path = locate(file)
        data = read_file(path)
        if _is_pattern(path, data):
            from rulec.formats.patterns import parse_pattern
            from rulec.formats.rules import rules_for

            pattern = parse_pattern(data, file)
            messages: list[str] = []
            rules = rules_for(pattern, path, rule_dirs, messages.append)
            # Under the name of its .rules file, so that a world saved from this one names it too.
            name = rules.file or (pattern.saved and pattern.saved.rules) or file
            launch = cls(
                rules.text, name, pattern=pattern, rule_warnings=tuple(messages), **options
            )
        else:
            launch = cls(data, str(path), path, **options)
        launch = launch if init is None else launch.starting_from(init, codes)
        return launch.with_maps(fields, has_codes=codes is not None)

    def starting_from(self, init: str | os.PathLike[str], codes: Codes | None = None) -> Launch:
        """`init` is a scene of the rules or, failing that, a pattern file."""
        program, name = self._compiled(), os.fspath(init)
        if isinstance(init, str):
            is_scene = any(scene.name == normalize("NFC", name) for scene in program.scenes)
            if is_scene or not (os.path.isfile(name) or "." in name or os.sep in name):
                return replace(self, scene=find_scene(program, name).name, cells=None, pattern=None)
        from rulec.formats.patterns import read_pattern

        return replace(self, scene=None, cells=None, pattern=read_pattern(name, program, codes))

    def with_maps(self, fields: Sequence[FieldFile], *, has_codes: bool = False) -> Launch:
        """With these fields over its start, and with the size and the place that maps give."""
        if has_codes and not (self.pattern and self.pattern.whole_world):
            raise RulecError("codes say how to start from a map, so give one as --init (`init=`)")
        size, maps = self.size, [file for file in fields if file.is_map]
        if maps and not (size or self.cells or self.pattern):
            size = maps[0].numbers.shape[::-1]
        places = [each.place for each in (self.pattern, *fields) if each and each.place]
        place = reduce(Place.joined, places) if places else None
        launch = replace(self, fields=tuple(fields), size=size, place=place)
        if place and place.size != launch.world_size:
            raise RulecError(
                "{}: this map is {}x{}, and the world is {}x{}; leave the size out".format(
                    place.path, *place.size, *launch.world_size
                )
            )
        return launch

    def resumed(self, start: Start) -> Launch:
        """The same launch, going on from a snapshot of a world in place of its own start."""
        return replace(self, scene=None, cells=start, fields=(), seed=start.seed)

    def without_start(self) -> Launch:
        """All that `resumed` needs, without the cells and the fields that take up the memory."""
        pattern = self.pattern and replace(self.pattern, content=[], box=None)
        return replace(self, cells=None, pattern=pattern, fields=())

    @property
    def program(self) -> ir.Program:
        """The program with every override in place. A start may still change its size."""
        return self._settled[0]

    @property
    def warnings(self) -> list[Diagnostic]:
        return self._settled[1]

    @property
    def pattern_warnings(self) -> list[str]:
        """Warnings about the pattern and its rule, where `warnings` are about the program."""
        if not self.pattern:
            return shown(self.rule_warnings)
        from rulec.formats.starts import start_warnings

        placing = start_warnings(self.pattern, self.program)
        return shown([*self.pattern.warnings, *placing, *self.rule_warnings])

    @property
    def origin(self) -> tuple[int, int]:
        """The top-left corner of a window that shows the start, on the infinite plane."""
        if self.scene is not None or self.cells or not self.pattern:
            return 0, 0
        from rulec.formats.starts import window_origin

        return window_origin(self.pattern, self.program)

    def simulation(self, seed: int | None = None) -> Simulation:
        """A new world. Without any seed, it takes a saved run's or else a fresh one."""
        fields = self.field_values  # first, so that a mistake does not wait for a compile
        simulation = Simulation(
            self.program,
            self.start,
            seed=self.seed if seed is None else seed,
            engine=self.engine,
            threads=self.threads,
            memory=self.memory,
        )
        for quantity, values in fields:
            simulation.write_values(quantity, values)
        return simulation

    @property
    def world_size(self) -> tuple[int, int]:
        """The size that the start brings, or else the program's."""
        return (isinstance(self.start, Start) and self.start.size) or self.program.size

    @cached_property
    def field_values(self) -> list[tuple[ir.Quantity, Values]]:
        return [file.values(self.program, self.world_size) for file in self.fields]

    def _compiled(self, saved_params: Mapping[str, str] | None = None) -> ir.Program:
        defines = {**(saved_params or {}), **self.defines}
        return checked(self.source, self.path, self.used, *defines.items()).result()

    @cached_property
    def _settled(self) -> tuple[ir.Program, list[Diagnostic]]:
        """The program and its warnings. The user's settings override a save's, then the file's."""
        program, edges, conflicts = self._compiled(), self.edges, self.conflicts
        if self.pattern and self.pattern.saved:
            from rulec.formats.starts import saved_settings

            saved = saved_settings(self.pattern, program)
            program, conflicts = self._compiled(saved.params), conflicts or saved.conflicts
            if edges is None and saved.edges.infinite:
                edges = "infinite"  # as an override, it is checked against the rules
            else:
                program = replace(program, edges=saved.edges)
        return override(program, size=self.size, edges=edges, conflicts=conflicts)

    @cached_property
    def start(self) -> ir.Scene | Start | None:
        if self.scene is not None:
            return find_scene(self.program, self.scene)
        if self.cells or not self.pattern:
            return self.cells
        from rulec.formats.starts import start_from

        return start_from(self.pattern, self.program, self.size is not None)


@lru_cache(maxsize=4)
def checked(
    source: str | bytes, path: str, used: UsedFiles, *defines: tuple[str, Define]
) -> Compiled:
    return compilation(source, path, dict(defines), used)


def _is_pattern(path: Path, data: bytes) -> bool:
    """The content decides. If it is neither rules nor a pattern, the suffix picks the error."""
    if path.suffix == ".rules" and (b"state " in data or not _UNCOMMENTED.search(data)):
        return False  # the usual case, which is settled without importing the readers
    from rulec.formats.patterns import looks_like_pattern

    if looks_like_pattern(data):
        return True
    return bool(_PATTERN_SUFFIX.fullmatch(path.suffix)) and b"state " not in data
