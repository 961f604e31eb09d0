"""Tests with params of their own, for which the whole program is checked again."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rulec import ir
from rulec.front.check.names.scope import Scope
from rulec.front.check.statements.tests import Tests
from rulec.front.diagnostics.report import Report, TooManyErrors
from rulec.front.syntax import limits, tree

Params = tuple[ir.Param, ...]


@dataclass
class _Variant:
    scope: Scope
    first: tree.Test
    checked: tuple[ir.Program, Tests] | None = None


class Variants:
    def __init__(
        self,
        scope: Scope,
        tests: Sequence[tree.Test],
        check: Callable[[Scope, Params], tuple[ir.Program, Tests]],
    ) -> None:
        self._scope, self._check = scope, check
        self._spans = [test.span for test in tests]
        self._made: dict[Params, _Variant] = {}

    def check(self, node: tree.Test, own: Params) -> ir.Test | None:
        if own not in self._made and len(self._made) == limits.VARIANTS:
            cause = (
                f"the tests have more different sets of params than the limit of {limits.VARIANTS}"
            )
            self._scope.too_large(node.name.span, cause, "to try many values, use `rulec sweep`")
            return None
        is_new = own not in self._made
        variant = self._made.setdefault(own, _Variant(Scope(Report()), node))
        variant.scope.unknown.share(self._scope.unknown)
        with suppress(TooManyErrors):
            if is_new:
                variant.checked = self._check(variant.scope, own)
            if variant.checked and (test := variant.checked[1].check(node)):
                return (
                    None
                    if variant.scope.report.errors
                    else replace(test, program=variant.checked[0])
                )
        return None

    def report(self) -> None:
        """Passes on what they found. What is wrong under the file's own params is said once."""
        outer = self._scope
        symbols = {symbol.span: symbol for symbol in outer.symbols}
        for variant in self._made.values():
            scope = variant.scope
            note = f" (under the params of the test on line {variant.first.span.line})"
            outer.report.adopt(scope.report, note, plain=self._spans)
            for doubt in scope.doubts:
                outer.doubt(*doubt)
            for symbol in scope.symbols:
                if symbol.span in symbols:
                    symbols[symbol.span].uses += symbol.uses
