"""What rulec notes in the comments of a saved world, so that the run can continue.

This is stored data: docs/formats.md describes it, and every later release must read it.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from rulec import ir
from rulec.base.errors import RulecError

VERSION = 1
PREFIX = "#C rulec:"
_NOTE = re.compile(PREFIX + r"(\S+) *(.*)")
FORMS = {
    "size": r"[1-9][0-9]{0,9}x[1-9][0-9]{0,9}",
    "seed": r"-?[0-9]{1,100}",
    "edges": r"infinite|(wrap|extend|wall:[0-9]{1,3}) (wrap|extend|wall:[0-9]{1,3})",
    "states": r"\S+( \S+)*",
    "conflicts": "|".join(ir.POLICIES),
    "param": r"[^\s=]+=\S+",
    "rules": r"\S+",
    "bundled": r"\S+",
    "rule": r"\S+",
    "inverted-rule": r"\S+",
    "program": r".+",
}
REQUIRED = ("size", "seed", "edges", "states")


@dataclass(frozen=True)
class Saved:
    size: tuple[int, int]
    seed: int
    edges: ir.Edges
    states: tuple[str, ...]
    rule: str | None = None  # Golly's name for the program; the header's may be only a stand-in
    rules: str | None = None  # the name of the `.rules` file, without its folder
    bundled: str | None = None  # the bundled ruleset that the program is
    # Only where the run overrode its file, so that later edits to the file take effect.
    conflicts: ir.Policy | None = None
    params: dict[str, str] = field(default_factory=dict)  # values as `-D` takes them
    inverted: bool = False  # a Larger than Life `rule` with B0 is as in Golly, not as written
    program: str = ""  # the text of an imported rule that nothing else would lead back to


def notes(saved: Saved, prefix: str = PREFIX) -> Iterator[str]:
    """The comment lines that hold `saved`."""
    names = textwrap.wrap(" ".join(saved.states), 54, break_long_words=False)
    entries = [
        ("format", VERSION),
        ("size", "{}x{}".format(*saved.size)),
        ("seed", saved.seed),
        ("edges", " ".join(saved.edges.spelt("wall:{}".format))),
        *(("states", line) for line in names),
        ("conflicts", saved.conflicts),
        *(("param", f"{name}={value}") for name, value in saved.params.items()),
        ("rules", saved.rules and quote(saved.rules, safe="", errors="replace")),
        ("bundled", saved.bundled),
        ("inverted-rule" if saved.inverted else "rule", saved.rule),
        *(("program", line) for line in saved.program.split("\n") if line.strip()),
    ]
    return (f"{prefix}{key} {value}" for key, value in entries if value is not None)


def other_format(place: str, theirs: str, ours: int) -> RulecError:
    return RulecError(
        f"{place}: this world was saved in format `{theirs[:20]}`, and this rulec "
        f"reads format {ours}; upgrade rulec"
    )


def from_comments(comments: Iterable[tuple[int, str]], name: str) -> Saved | None:
    """What numbered comment lines record; None if rulec did not write them."""
    found = [(n, m[1], m[2]) for n, line in comments if (m := _NOTE.fullmatch(line.strip()))]
    if not found or found[0][1] != "format":
        return None
    first, _, version = found[0]
    if version != str(VERSION):
        raise other_format(f"{name}:{first}", version, VERSION)
    values: dict[str, list[str]] = {key: [] for key in FORMS}
    for number, key, value in found:
        if key in FORMS:  # a later release may add notes that do not change the meaning
            value = " ".join(value.split())
            if not re.fullmatch(FORMS[key], value):
                raise RulecError(f"{name}:{number}: the saved `{key}` is damaged: `{value[:40]}`")
            values[key].append(value)
    for key in REQUIRED:
        if not values[key]:
            raise RulecError(f"{name}:{first}: this saved world has lost its `rulec:{key}` line")
    return _assemble(values, f"{name}:{first}")


def _assemble(values: dict[str, list[str]], place: str) -> Saved:
    last = {key: found[-1] for key, found in values.items() if found}
    width, height = map(int, last["size"].split("x"))
    states = tuple(" ".join(values["states"]).split())
    if last["edges"] == "infinite":
        edges = ir.Edges(infinite=True)
    else:
        words = {"wrap": None, "extend": ir.EXTEND}
        walls = [words[side] if side in words else int(side[5:]) for side in last["edges"].split()]
        edges = ir.Edges(walls[0], walls[1])
        if any(wall >= len(states) for wall in edges.states):
            raise RulecError(f"{place}: the saved wall is a state that the file does not name")
    if width * height > ir.MAX_CELLS or len(states) > 256:
        raise RulecError(f"{place}: the saved world is past the limit of 2^32 cells or 256 states")
    return Saved(
        size=(width, height),
        seed=int(last["seed"]),
        edges=edges,
        states=states,
        rule=last.get("inverted-rule") or last.get("rule"),
        inverted="inverted-rule" in last,
        program="".join(f"{line}\n" for line in values["program"]),
        rules=unquote(last["rules"]) if "rules" in last else None,
        bundled=last.get("bundled"),
        conflicts=next((policy for policy in ir.POLICIES if policy == last.get("conflicts")), None),
        params=dict(entry.split("=", 1) for entry in values["param"]),
    )
