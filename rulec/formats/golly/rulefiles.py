"""Golly's `.rule` files, and the bare `.table` and `.tree` files that came before them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from rulec.base.errors import RulecError
from rulec.formats.file_warnings import Warn, ignore
from rulec.formats.golly import lines, vocabulary, walks
from rulec.formats.golly.cover import by_counts, short_cover
from rulec.formats.golly.diagrams import LEAF
from rulec.formats.golly.lines import Line
from rulec.formats.golly.long_tables import tree_of_long_table
from rulec.formats.golly.source import Automaton
from rulec.formats.golly.tables import read_table
from rulec.formats.golly.trees import read_tree
from rulec.formats.text import decoded, excerpt, normalised, unpacked

GOLLY_SUFFIXES = (".rule", ".table", ".tree")
_Lines: TypeAlias = list[tuple[int, str]]
_BARE = re.compile(r"^[ \t]*(?:(n_states)[ \t]*:|num_states[ \t]*=)", re.MULTILINE | re.IGNORECASE)
_HEADING = re.compile(r"(\s*)@([A-Z]+)\b\s*(.*)")
_KINDS = ("TABLE", "TREE")


@dataclass(frozen=True)
class RuleFile:
    path: str  # as shown in messages
    name: str  # the name by which a pattern finds it
    sections: dict[str, _Lines]  # in file order; each starts with its heading's line, emptied
    title: str = ""  # what follows `@RULE`, which Golly does not go by

    @property
    def kind(self) -> str | None:
        """The section that holds the rule."""
        return next((kind for kind in self.sections if kind in _KINDS), None)


def is_rule_name(name: str) -> bool:
    """Whether the name can stand in a pattern's header."""
    return name.isprintable() and re.fullmatch(r"[^\s:/\\]*[^\s:/\\,;]", name) is not None


def parse_rule_file(data: bytes, path: Path, warn: Warn = ignore) -> RuleFile:
    text = decoded(normalised(unpacked(data, str(path))))
    sections: dict[str, _Lines] = {}
    title = ""
    for heading, said, section in _sections(text, str(path), warn):
        title = title or (said if heading == "RULE" else "")
        sections.setdefault(heading, section)
    loose = sections.pop("")
    if not sections and (bare := _BARE.search(text)):
        sections["TABLE" if bare[1] else "TREE"] = loose
    stem = Path(path.name.removesuffix(".gz"))
    findable = stem.suffix.lower() in GOLLY_SUFFIXES
    return RuleFile(str(path), stem.stem if findable else title or stem.stem, sections, title)


def embedded_files(text: str, path: str, warn: Warn) -> list[RuleFile]:
    """The rule files inside a pattern: one for each `@RULE`."""
    files: list[RuleFile] = []
    for heading, said, section in _sections(text, path, warn):
        if heading == "RULE":
            files.append(RuleFile(path, said, {}, said))
        if heading and files:
            files[-1].sections.setdefault(heading, section)
    return files


def _sections(text: str, path: str, warn: Warn) -> list[tuple[str, str, _Lines]]:
    """Each section's heading, the word after it, and its lines. Loose lines have no heading.

    A heading that is indented, or has words after it, counts only if there is no proper one.
    """

    def role(heading: re.Match[str]) -> str:
        return "TABLE" if heading[2] in _KINDS else heading[2]

    def is_proper(heading: re.Match[str]) -> bool:
        return not heading[1] and (heading[2] == "RULE" or not heading[3].partition("#")[0])

    rows = [(row, _HEADING.match(row)) for row in text.rstrip().split("\n")]
    proper = {role(heading) for _, heading in rows if heading and is_proper(heading)}
    found: list[tuple[str, str, _Lines]] = [("", "", [])]
    for number, (row, heading) in enumerate(rows, 1):
        if heading and (is_proper(heading) or role(heading) not in proper):
            found.append((heading[2], "".join(heading[3].split()[:1]), [(number, "")]))
            continue
        if heading:
            warn(f"{path}:{number}: {excerpt(row.strip())} is read as a remark, and not a heading")
        elif row.startswith("@") and found[-1][0] in _KINDS:
            warn(
                f"{path}:{number}: {excerpt(row)} is no heading, but it ends the `@{found[-1][0]}`"
            )
        if row.startswith("@") and found[-1][0] in _KINDS:
            found.append(("", "", []))
        found[-1][2].append((number, row))
    return found


def automaton(
    file: RuleFile, find: Callable[[str], RuleFile | None], warn: Warn = ignore
) -> Automaton:
    """`find` looks up the file that holds a family's shared names and colours."""
    kind = file.kind
    if kind is None:
        raise RulecError(f"{file.path}: there is no `@TABLE` or `@TREE` here, so this is no rule")
    note, names, tree = "// The first rule that matches decides.", [], None
    if kind == "TREE":
        diagrams, root = read_tree(file.sections[kind], file.path, warn)
        states, found = diagrams.states, short_cover(diagrams, root)
        if found is None:
            tree, found = (diagrams, root), []
    else:
        states, numbered = read_table(file.sections[kind], file.path, warn)
        found = [line for _, line in numbered]
        if counted := by_counts(found, states):
            found = counted
        else:
            names = _line_names(number for number, _ in numbered)
            note += " Each is named for its line in the table's file."
            tree = tree_of_long_table(found, states)
    names = names or [f"case{number}" for number in range(1, len(found) + 1)]

    prefix = file.name.rpartition("-")[0]
    complete = "NAMES" in file.sections and "COLORS" in file.sections
    shared = (prefix and not complete and find(f"{prefix}-shared")) or file
    words = vocabulary.numbered(
        states,
        _names(file if "NAMES" in file.sections else shared),
        _colours(file if "COLORS" in file.sections else shared, states, warn),
    )
    if tree:
        note, rules = walks.NOTE, [walks.walk_text(*tree, words)]
        wakes = tree[0].value(tree[1], [0] * LEAF) != 0
    else:
        rules = [lines.rule_text(*pair, words) for pair in zip(names, found, strict=True)]
        wakes = _wakes_empty_space(found)
    return Automaton(file.name, words, rules, note=note, wakes=wakes, named=True)


def _line_names(numbers: Iterable[int]) -> list[str]:
    seen: Counter[int] = Counter()
    names = []
    for number in numbers:
        seen[number] += 1
        names.append(f"line{number}" + (f"_{seen[number]}" if seen[number] > 1 else ""))
    return names


def _wakes_empty_space(found: list[Line]) -> bool:
    first = next((line for line in found if all(states & 1 for states in line.cube)), None)
    return first is not None and isinstance(first.result, int) and first.result != 0


def _names(file: RuleFile) -> dict[int, str]:
    entries = (re.match(r"\s*([0-9]{1,3})\s+([^#]*)", t) for _, t in file.sections.get("NAMES", []))
    return {int(entry[1]): entry[2] for entry in entries if entry}


def _colours(file: RuleFile, states: int, warn: Warn) -> dict[int, int]:
    colours: dict[int, int] = {}
    for number, line in file.sections.get("COLORS", []):
        start = re.match(r"\s*(?:(?:color|gradient)\s*=\s*)?((?:[0-9]{1,9}\b[\s,]*)+)", line)
        if not start:
            continue  # a remark, as Golly takes it
        values = [int(value) for value in re.findall(r"[0-9]+", start[1])]
        if len(values) < 4 or max(values[1:4] if len(values) < 6 else values[:6]) > 255:
            warn(
                f"{file.path}:{number}: {excerpt(line.strip())} is ignored, "
                "since it is not `state red green blue`, each from 0 to 255"
            )
        elif len(values) >= 6:
            first, last = (int.from_bytes(values[at : at + 3], "little") for at in (0, 3))
            colours |= vocabulary.gradient(first, last, states)
        else:
            colours[values[0]] = int.from_bytes(values[1:4], "little")
    return colours
