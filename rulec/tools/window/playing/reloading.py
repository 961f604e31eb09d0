"""Noticing that the rules were saved, and working out what the new text changes."""

import time
from dataclasses import replace
from pathlib import Path

from rulec import ir
from rulec.api.launch import Define, Launch, checked
from rulec.formats.fields import named_quantities
from rulec.front.syntax import limits
from rulec.front.used_files import UsedFiles

_INTERVAL = 0.05  # seconds between looks


class FileWatcher:
    """Compares the file's content, so it makes no difference how an editor saves."""

    def __init__(self, path: Path, source: bytes) -> None:
        self._path, self._source = path, source
        self._seen: object = None
        self._told: object = None
        self._due = 0.0

    def saved(self, used: UsedFiles) -> bytes | None:
        """The file's text, if it has changed or one of `used` has.

        It waits until they are the same twice running: a save may be caught half-way.
        """
        if time.monotonic() < self._due:
            return None
        self._due = time.monotonic() + _INTERVAL
        try:
            with self._path.open("rb") as file:
                source = file.read(limits.IMPORTED_BYTES + 1)
        except OSError:
            return None  # some editors move the old file away first
        now = source, used.reread().found
        steady, self._seen = now == self._seen, now
        # Until the reload is done, `used` is still the old one, which was already reported.
        if not steady or now == (self._source, used.found) or (now, used) == self._told:
            return None
        self._source, self._told = source, (now, used)
        return source


def edited(launch: Launch, source: bytes, used: UsedFiles) -> Launch:
    """The launch after an edit. Flags and sliders still apply, except to what the edit changed."""
    old = checked(launch.source, launch.path, launch.used).program
    new = checked(source, launch.path, used).program
    launch = replace(launch, source=source, used=used)
    if new is None:
        return launch
    old = old or new
    before = {param.name: param for param in old.params}
    defines: dict[str, Define] = {}
    for param in new.params:
        if before.get(param.name, param) != param:
            defines[param.name] = param.value  # as a define, it also wins over a saved run's
        elif param.name in launch.defines:
            defines[param.name] = launch.defines[param.name]
    kept = named_quantities(new)
    launch = replace(
        launch,
        defines=defines,
        fields=tuple(f for f in launch.fields if old.size == new.size and f.quantity in kept),
        conflicts=launch.conflicts if old.conflicts == new.conflicts else new.conflicts,
        size=launch.size if old.size == new.size else new.size,
        edges=launch.edges if old.edges == new.edges else None,
    )
    return with_scene(launch, launch.scene)


def with_scene(launch: Launch, name: str | None) -> Launch:
    """The launch starting from that scene, or from its usual start if there is no such scene."""
    program = checked(launch.source, launch.path, launch.used).program
    known = program and any(scene.name == name for scene in program.scenes)
    return replace(launch, scene=name if known else None)


def scene_of(launch: Launch) -> ir.Scene | None:
    """The scene that a reset starts from, unless that is a pattern."""
    scenes = launch.program.scenes
    if launch.scene is None:
        return None if launch.pattern else scenes[0]
    return next(scene for scene in scenes if scene.name == launch.scene)


def scene_text(launch: Launch) -> list[str]:
    scene = scene_of(launch)
    return [line.span.text for line in scene.lines] if scene else []
