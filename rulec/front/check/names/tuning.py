"""What rests on the values of params: no warning may, and a running world may change some."""

from collections.abc import Iterator
from contextlib import contextmanager

from rulec import ir
from rulec.base.span import Span


class Tunables:
    def __init__(self) -> None:
        self.uses = 0  # of tunable names so far
        self.spans: set[Span] = set()  # of the statements that are tunable
        self.overridden: set[str] = set()  # the params that `-D` has changed
        self.compiled_in: set[object] = set()  # the real params on which the code itself rests
        self.demands: dict[ir.Demand, None] = {}

    def compile_in(self, *formulas: ir.Node) -> None:
        self.compiled_in.update(given.name for each in formulas for given in ir.givens(each))

    def demand(self, condition: ir.Node, complaint: str) -> bool:
        """Whether it holds now. A world will refuse values of the params that make it false."""
        if ir.givens(condition):
            self.demands[ir.Demand(condition, complaint)] = None
        return bool(ir.worked_out(condition, {}))

    @contextmanager
    def watching(self, statement: Span) -> Iterator[None]:
        """The statement is tunable if the block uses a name that is. Probabilities do not count."""
        before = self.uses
        yield
        if self.uses > before:
            self.spans.add(statement)
