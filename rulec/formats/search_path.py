"""Finding the rule that a name stands for: in its pattern, beside it, or under `--rule-dir`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rulec.base.errors import RulecError
from rulec.formats.file_warnings import Warn
from rulec.formats.golly import rulefiles, rulestrings
from rulec.formats.golly.export import rule_name
from rulec.formats.golly.rulefiles import GOLLY_SUFFIXES, RuleFile
from rulec.formats.golly.source import EMBEDDED, RENAMED, Automaton
from rulec.formats.text import excerpt, read_file

LIFE_HISTORY = ("lifehistory", "b3/s23history")


@dataclass(frozen=True)
class SearchPath:
    """Where rules are looked for: first among those in the pattern, then in each folder."""

    folders: Sequence[Path]
    embedded: list[RuleFile]
    warn: Warn

    def golly_file(self, name: str) -> RuleFile | None:
        """The rule file of this name. One with only colours adds them to a later one's rule."""
        colours: RuleFile | None = None
        for file in self._named(name):
            if file.kind:
                return replace(file, sections=file.sections | colours.sections) if colours else file
            colours = colours or file
        return colours

    def automaton(self, file: RuleFile) -> Automaton:
        found = rulefiles.automaton(file, self.golly_file, self.warn)
        if not rulefiles.is_rule_name(file.name):
            return replace(found, name=rule_name(file.name), note=f"{RENAMED}\n{found.note}")
        return replace(found, note=f"{EMBEDDED}\n{found.note}") if file in self.embedded else found

    def knows(self, rule: str) -> bool:
        with suppress(RulecError):
            name, parsed, _ = rulestrings.split(rule)
            files = [file_stem(name) + suffix for suffix in (*GOLLY_SUFFIXES, ".rules")]
            names = ["life", *LIFE_HISTORY, *(file.name.lower() for file in self.embedded)]
            return bool(parsed or name.lower() in names or find(files, self.folders))
        return False

    def _named(self, name: str) -> Iterator[RuleFile]:
        yield from (file for file in self.embedded if file.name.lower() == name.lower())
        for folder in self.folders:
            if path := find([name + suffix for suffix in GOLLY_SUFFIXES], [folder]):
                yield rulefiles.parse_rule_file(read_file(path), path, self.warn)

    def titled(self, name: str) -> RuleFile | None:
        """The one file whose `@RULE` has this name, which is how some saved worlds name it."""
        found = []
        for path in (path for folder in self.folders for path in sorted(folder.glob("*.rule"))):
            with suppress(RulecError):
                file = rulefiles.parse_rule_file(read_file(path), path)
                found += [file] * (file.title == name)
        if len({file.name for file in found}) > 1:
            raise RulecError(
                f"both {found[0].path} and {found[-1].path} hold a rule called {excerpt(name)}; "
                f"copy the right one to {excerpt(name + '.rule')}"
            )
        return found[0] if found else None


def file_stem(name: str) -> str:
    return re.sub(r"[/\\]", "_", name)  # Golly does this too, and it keeps a name in its folder


def find(names: Sequence[str], folders: Sequence[Path]) -> Path | None:
    """The first file with one of the names, in any letter case, though an exact match wins."""
    for folder in folders:
        try:
            present = sorted(os.listdir(folder))
        except OSError:
            continue
        for name in names:
            alike = [other for other in present if other.lower() == name.lower()]
            for other in sorted(alike, key=name.__ne__):
                if os.path.isfile(folder / other):
                    return folder / other
    return None
