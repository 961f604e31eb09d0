"""A decision diagram as one rule that walks it. It is hard to read, and as small as the diagram."""

from collections.abc import Iterable

from rulec.formats.golly.diagrams import LEAF, ORDER, Diagrams, Node
from rulec.formats.golly.vocabulary import Vocabulary, unused

NOTE = """\
// This rule has no short description, so it is a decision tree. Each `let` is the node that is
// reached by looking at one more cell, and each of its rows lists where one earlier node leads."""
_NAMES = "nw", "ne", "sw", "se", "north", "west", "east", "south", "own_cell"


def walk_text(diagrams: Diagrams, root: Node, words: Vocabulary) -> str:
    nodes, last, lets = [root], "", []
    for depth in range(LEAF):
        if all(diagrams.depth[node] != depth for node in nodes):
            continue
        # States that lead every node the same way share a column.
        columns = list(zip(*(diagrams.row(node, depth) for node in nodes), strict=True))
        places = {column: place for place, column in enumerate(dict.fromkeys(columns))}
        rows = list(zip(*places, strict=True))
        nodes = list(dict.fromkeys(node for row in rows for node in row))
        numbers = {node: number for number, node in enumerate(nodes)}
        index = f"lookup(at{ORDER[depth]}, {_quoted(map(places.__getitem__, columns))})"
        if last:
            entries = (f",\n        {_quoted(map(numbers.__getitem__, row))}" for row in rows)
            index = f"lookup({len(places)} * {last} + {index}{''.join(entries)})"
        last = unused(f"after_{_NAMES[depth]}", words.states)
        lets.append(f"    let {last} = {index}")
    results = ", ".join(words.states[diagrams.branches[node][0]] for node in nodes)
    return "\n".join(
        ["rule walk {", "    [*]", *lets, f"    -> lookup({last or 0}, {results})", "}"]
    )


def _quoted(numbers: Iterable[int]) -> str:
    return f'"{" ".join(map(str, numbers))}"'
