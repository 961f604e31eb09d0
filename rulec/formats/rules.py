"""The `.rules` text for whatever names a rule: a pattern's header, a rule string, a rule file."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rulec.base.errors import RulecError
from rulec.base.files import bundled_rulesets
from rulec.formats.file_warnings import Warn, errors_at, ignore, placed
from rulec.formats.golly import rulefiles, rulestrings
from rulec.formats.golly.grids import Grid, split_rule
from rulec.formats.golly.larger import Larger
from rulec.formats.golly.rulefiles import GOLLY_SUFFIXES
from rulec.formats.golly.source import WINDOW, settings, source
from rulec.formats.patterns import looks_like_pattern, parse_pattern
from rulec.formats.readers.arrays import smallest_world
from rulec.formats.record import Pattern
from rulec.formats.search_path import LIFE_HISTORY, SearchPath, file_stem, find
from rulec.formats.text import decoded, excerpt, normalised, read_file, unpacked
from rulec.world.grid import Quadtree

_LIFE = "B3/S23"
_LARGEST_WINDOW = (1024, 768)
_BUILT_IN = {
    r"jvn-?29|nobili-?32|hutton-?32": "belongs to JvN, one of Golly's built-in algorithms",
    r".+(history|super|investigator)": "belongs to Super, one of Golly's built-in algorithms",
    r"m[0-9]+(,[0-9]+){15}|ms,d[0-9;]+": "is a Margolus rule",
    r"b[0-9xyz]*/?s[0-9xyz]*(/[cg]?[0-9]+)?l[a-z]?": "is a triangular rule",
    r"mcell game .*": "is one of MCell's own games",
}


class Rules(NamedTuple):
    text: str
    file: str | None = None  # its path, if the text is that of a `.rules` file of the user's


def rules_for(
    pattern: Pattern,
    pattern_path: str | os.PathLike[str] | None,
    rule_dirs: Iterable[str | os.PathLike[str]] = (),
    warn: Warn = ignore,
) -> Rules:
    """The program to run `pattern` with, size and edges included."""
    folders = [Path(folder) for folder in rule_dirs]
    for folder in folders:
        if not os.path.isdir(folder):
            raise RulecError(f"{folder}: no such folder to look for rules in")
    if pattern_path is not None:
        folders.insert(0, Path(pattern_path).parent)
    if saved := pattern.saved:
        if path := bundled_rulesets().get(saved.bundled or ""):
            return Rules(_rules_text(path))
        if saved.rules and (path := find([saved.rules], folders)):
            return Rules(_rules_text(path), str(path))
        if saved.program:
            return Rules(saved.program)
        if not saved.rule:
            raise RulecError(
                f"{pattern.name}: this world was saved from `{saved.rules or 'a .rules file'}`, "
                "which is neither beside it nor under --rule-dir; name it, as in "
                f"`rulec run {saved.rules or 'FILE.rules'} --init {pattern.name}`"
            )
    embedded = rulefiles.embedded_files(pattern.embedded, pattern.name, warn)
    search = SearchPath(folders, embedded, warn)
    rule = saved.rule if saved and saved.rule else _meant(pattern, search)
    return _text_for(rule, pattern, search)


def imported(rule: str, warn: Warn = ignore) -> str:
    """What `rulec import` writes for a rule string, a rule file, or a pattern's rule."""
    if not rule.strip():
        raise RulecError("expected a rule string such as B3/S23, or the name of a file")
    path, grid = Path(rule), Grid()
    if not os.path.exists(path) and os.path.isfile(rule.rpartition(":")[0]):
        path, grid = Path(rule.rpartition(":")[0]), split_rule(rule[rule.rindex(":") :], warn)[1]
    if os.path.exists(path) and not os.path.isdir(path):
        data = unpacked(read_file(path), str(path))
        file = rulefiles.parse_rule_file(data, path, warn)
        holds_cells = not file.sections or re.search(rb"(?m)^(x *=|\[M2\])", data)
        if holds_cells and path.suffix not in GOLLY_SUFFIXES and looks_like_pattern(data):
            return rules_for(parse_pattern(data, str(path)), path, warn=warn).text
        return source(SearchPath([path.parent], [], warn).automaton(file), grid)
    if path.suffix.lower() in (*GOLLY_SUFFIXES, ".rle", ".mc", ".gz"):
        raise RulecError(f"{rule}: no such file")
    return _text_for(rule, None, SearchPath([Path()], [], warn)).text


def _meant(pattern: Pattern, search: SearchPath) -> str:
    """The pattern's rule, without any remark that follows it."""
    written = pattern.rule or _LIFE
    if len(written.split()) == 1:
        return written
    rule = next(filter(search.knows, rulestrings.readings(written)), written)
    if rule == written:
        search.warn(f"{pattern.name}: Golly reads {excerpt(rule)} only as far as its first space")
    else:
        search.warn(f"{pattern.name}: the text after the rule {excerpt(rule)} is ignored")
    return rule


def _text_for(rule: str, pattern: Pattern | None, search: SearchPath) -> Rules:
    saved, literal = pattern and pattern.saved, False
    place = pattern.name if pattern else None
    rule = _LIFE + rule if rule.lstrip().startswith(":") else rule
    with errors_at(place):
        if saved:  # its grid is exact, and its note tells how it runs B0
            name, grid = split_rule(rule)
            parsed = rulestrings.parse(name)
            literal = isinstance(parsed, Larger) and parsed.wakes and not saved.inverted
        else:
            warn = placed(search.warn, pattern.name) if pattern else search.warn
            name, parsed, grid = rulestrings.split(rule, warn)
    stem = file_stem(name)
    file = None if parsed else search.golly_file(stem)
    if parsed:
        colours = pattern.colours if pattern else ()
        automaton = rulestrings.automaton(parsed, grid, colours, literal=literal)
    elif file and file.kind:
        automaton = search.automaton(file)
    elif path := find([f"{stem}.rules"], search.folders):
        return Rules(_on_grid(_rules_text(path), grid, place), str(path))
    elif name.lower() == "life":
        return _text_for(_LIFE + grid.suffix, pattern, search)
    elif name.lower() in LIFE_HISTORY:
        automaton = rulestrings.life_history()
    elif file := file or (search.titled(name) if saved else None):
        automaton = search.automaton(file)
    else:
        with errors_at(place):
            raise _not_found(name, stem, in_pattern=pattern is not None)
    with errors_at(place):
        return Rules(source(automaton, grid, _window(pattern, grid), name))


def _not_found(name: str, stem: str, *, in_pattern: bool) -> RulecError:
    for spelling, kind in _BUILT_IN.items():
        if re.fullmatch(spelling, name, re.IGNORECASE):
            return RulecError(
                f"unknown rule {excerpt(name)}: it {kind}, which rulec does not support"
            )
    where = "beside the pattern or under --rule-dir" if in_pattern else "in this folder"
    return RulecError(
        f"unknown rule {excerpt(name)}: it is not a rule string like B3/S23, "
        f"and there is no {excerpt(stem + '.rule')} {where}"
    )


def _window(pattern: Pattern | None, grid: Grid) -> tuple[int, int]:
    """A window with room for the pattern and for some of what it sends out."""
    if pattern and pattern.saved:
        return pattern.saved.size
    if pattern and pattern.colours and not isinstance(pattern.content, Quadtree):
        return smallest_world(pattern.content[0].cells)
    if not pattern or not pattern.box:
        return WINDOW
    width, height = pattern.box.width + 64, pattern.box.height + 64
    if grid.infinite:
        width, height = min(width, _LARGEST_WINDOW[0]), min(height, _LARGEST_WINDOW[1])
    return max(width, WINDOW[0]), max(height, WINDOW[1])


def _rules_text(path: Path) -> str:
    """The text of a `.rules` file. It is checked here, so that errors name it, not the pattern."""
    from rulec.front.pipeline import compile_source

    return compile_source(decoded(normalised(read_file(path))), str(path)).text


def _on_grid(text: str, grid: Grid, place: str | None) -> str:
    """A `.rules` file with its own size and edges replaced by those of a bounded grid."""
    if grid.infinite:
        return text
    if not grid.finite:
        with errors_at(place):
            raise RulecError(f"a .rules file cannot run on the endless tube `{grid.suffix}`")
    kept, depth = [], 0
    for line in text.split("\n"):
        code = re.sub(r"'[^']*'|\"[^\"]*\"|//.*", "", line)
        kept.append("" if depth == 0 and re.match(r"\s*(size|edges)\b", code) else line)
        depth += code.count("{") - code.count("}")
    return "\n".join([*kept, *settings(grid, WINDOW), ""])
