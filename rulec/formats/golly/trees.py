"""Golly's rule trees, read into decision diagrams and written from them."""

import re
from collections.abc import Iterable

from rulec.base.errors import RulecError
from rulec.formats.file_warnings import Warn
from rulec.formats.golly.diagrams import LEAF, ORDER, Diagrams, Node, TooComplex
from rulec.formats.text import excerpt

_SETTING = re.compile(r"(num_states|num_neighbors|num_nodes)\s*=\s*([0-9]{1,9})(?![0-9])\s*(.*)")
_ALLOWED = {
    "num_states": (range(2, 257), "from 2 to 256"),
    "num_neighbors": ((4, 8), "4 or 8"),
    "num_nodes": (range(1, 10**9), "at least 1"),
}


def read_tree(text: Iterable[tuple[int, str]], name: str, warn: Warn) -> tuple[Diagrams, Node]:
    settings: dict[str, int] = {}
    diagrams: Diagrams | None = None
    nodes: list[tuple[int, Node]] = []  # each with its level in the file
    number = 1
    try:
        for number, whole in text:
            line = whole.partition("#")[0].strip()
            if not diagrams and (setting := _SETTING.fullmatch(line)):
                allowed, said = _ALLOWED[setting[1]]
                if int(setting[2]) not in allowed:
                    raise RulecError(f"`{setting[1]}` is {said}, not {setting[2]}")
                settings[setting[1]] = int(setting[2])
                if setting[3]:
                    warn(f"{name}:{number}: the stray {excerpt(setting[3])} is ignored")
            elif line:
                if missing := [key for key in _ALLOWED if key not in settings]:
                    raise RulecError(f"the tree must first give its `{missing[0]}=`")
                diagrams = diagrams or Diagrams(settings["num_states"])
                nodes.append(_node(line, nodes, diagrams, settings["num_neighbors"] + 1))
        if not diagrams:
            raise RulecError("the tree has no nodes")
        if len(nodes) != settings["num_nodes"]:
            raise RulecError(f"`num_nodes` is {settings['num_nodes']}, and there are {len(nodes)}")
        if nodes[-1][0] != settings["num_neighbors"] + 1:
            raise RulecError(f"the last node must be of level {settings['num_neighbors'] + 1}")
    except TooComplex:
        raise RulecError(f"{name}:{number}: the tree is too large for rulec") from None
    except RulecError as error:
        raise RulecError(f"{name}:{number}: {error}") from None
    return diagrams, nodes[-1][1]


def _node(
    line: str, nodes: list[tuple[int, Node]], diagrams: Diagrams, top: int
) -> tuple[int, Node]:
    words = line.split()
    if len(words) != diagrams.states + 1 or not re.fullmatch(r"(?:[0-9]{1,9}\b\s*)+", line):
        raise RulecError(f"a node is a level and {diagrams.states} numbers, not {excerpt(line)}")
    level, *entries = map(int, words)
    if not 1 <= level <= top:
        raise RulecError(f"a node's level is from 1 to {top}, not {level}")
    if level == 1:
        if max(entries) >= diagrams.states:
            raise RulecError(f"there is no state {max(entries)}: `num_states` is {diagrams.states}")
        return level, diagrams.branch(LEAF - 1, map(diagrams.constant, entries))
    for entry in entries:
        if entry >= len(nodes) or nodes[entry][0] != level - 1:
            raise RulecError(f"{entry} is not an earlier node of level {level - 1}")
    return level, diagrams.branch(LEAF - level, (nodes[entry][1] for entry in entries))


def tree_lines(diagrams: Diagrams, root: Node) -> list[str]:
    """The body of a `@TREE`, in which every path asks about every cell."""
    neighbours = 8 if diagrams.cells_read(root) & set(ORDER[:4]) else 4
    numbers: dict[tuple[int, Node], int] = {}
    rows: list[str] = []

    def write(level: int, node: Node) -> int:
        if level == 0:
            return diagrams.branches[node][0]
        if (level, node) not in numbers:
            entries = [write(level - 1, branch) for branch in diagrams.row(node, LEAF - level)]
            numbers[level, node] = len(rows)
            rows.append(" ".join(map(str, [level, *entries])))
        return numbers[level, node]

    write(neighbours + 1, root)
    sizes = {"num_states": diagrams.states, "num_neighbors": neighbours, "num_nodes": len(rows)}
    return [*(f"{key}={value}" for key, value in sizes.items()), *rows]
