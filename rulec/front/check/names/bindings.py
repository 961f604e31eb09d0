"""Names that stand for text: `let`s, their arguments, and measures."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rulec.base.span import Span
from rulec.front.check.names.places import Place
from rulec.front.check.names.values import Value
from rulec.front.syntax import tree


class Frame(NamedTuple):
    """The local names that an expression can see, besides those of the file."""

    names: dict[str, Argument | Let]
    use: tree.Name | tree.Call | None = None  # the outermost use of a `let` that led here


class Outcome(NamedTuple):
    """A checked value, with its size and depth, which count again at each further use."""

    value: Value | None
    parts: int
    height: int
    divisions: list[Span]


@dataclass(eq=False, slots=True)
class Argument:
    node: tree.Argument | None  # None while the `let` is tried out
    frame: Frame
    place: Place  # where it is written
    outcomes: dict[Place, Outcome] = field(default_factory=dict)
    used: bool = False


@dataclass(eq=False, slots=True)
class Let:
    node: tree.Let | tree.Measure
    home: Frame
    outcomes: dict[Place, Outcome] | None = None  # a rule's `let` keeps them, to draw only once
    status: Literal["untried", "on trial", "sound", "broken"] = "untried"
    uses: list[Span] = field(default_factory=list)
    axis: int | None = None  # in `let (i, j)`, 0 for `i` and 1 for `j`, which share `outcomes`

    @property
    def parameters(self) -> tuple[tree.Name, ...]:
        return self.node.parameters if isinstance(self.node, tree.Let) else ()
