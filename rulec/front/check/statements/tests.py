"""Checking tests. For a test with params of its own, the whole program is checked again."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from rulec import ir
from rulec.base.span import Span
from rulec.front.check.declarations.params import fits
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names import places
from rulec.front.check.names.scope import Scope, complete
from rulec.front.check.statements.fills import check_fill
from rulec.front.check.statements.scenes import Scenes, report_misfits
from rulec.front.check.statements.settings import Settings, check_settings
from rulec.front.diagnostics.report import Report, TooManyErrors, quoted
from rulec.front.syntax import limits, tree

_ORIGIN = (ir.Constant(0), ir.Constant(0))
Params = tuple[ir.Param, ...]


def own_params(scope: Scope, node: tree.Test) -> tuple[ir.Param, ...]:
    """The params to which the test gives other values."""
    found: dict[str, ir.Param] = {}
    for line in node.lines:
        if not isinstance(line, tree.Param):
            continue
        symbol = scope.find(line.name, ("param",), "param")
        if line.name.text in found:
            cause = f"this test already gives {quoted(line.name.text)} a value"
            scope.report.error("duplicate", line.name.span, cause, "remove one of them")
        elif line.bounds:
            cause = "a test gives a param another value, but not another range"
            scope.report.error("bad-test", line.bounds.span, cause, "remove the range")
        elif symbol and isinstance(symbol.value, ir.Param) and fits(scope, symbol.value, line):
            found[symbol.name] = replace(symbol.value, value=Fraction(line.value.value))
    return tuple(found.values())


class Tests:
    def __init__(self, scope: Scope, scenes: Scenes, settings: Settings) -> None:
        self._scope, self._scenes, self._settings = scope, scenes, settings
        self._error = scope.report.error
        self._misfits: set[str] = set()

    def check(self, node: tree.Test) -> ir.Test | None:
        size, edges, conflicts = check_settings(self._scope, node.lines, self._settings)
        givens = [line for line in node.lines if isinstance(line, tree.Given)]
        afters = [line for line in node.lines if isinstance(line, tree.After)]
        fills = [line for line in node.lines if isinstance(line, tree.Fill)]
        early = fills and givens and fills[0].span < givens[0].span
        late = fills and afters and afters[0].span < fills[-1].span
        whole = not any(isinstance(line, tree.Broken) for line in node.lines)
        if len(givens) > 1:
            cause = f"this test already has a `given`, on line {givens[0].span.line}"
            self._error("bad-test", givens[1].span, cause, "start another test for it")
        elif givens and afters and afters[0].span < givens[0].span:
            cause = "`given` comes before the first `after`"
            self._error("bad-test", givens[0].span, cause, "move it up")
        elif early or late:
            cause = "a test's `fill` stands between its `given` and its first `after`"
            misplaced = fills[0] if early else fills[-1]
            self._error(
                "bad-test", misplaced.span, cause, "move it down" if early else "move it up"
            )
        elif whole and not afters:
            fix = "add an `after` line, such as `after 1 total(sand) == 1`"
            self._error("bad-test", node.name.span, "this test checks nothing", fix)
        start = givens[0].start if givens else None
        scene = self._given(start)
        if isinstance(start, tree.Rows):
            drawing = scene.lines[0] if scene else None
            size = _size_of(drawing.rows) if isinstance(drawing, ir.Draw) else None
        if not whole or len(givens) > 1:
            size = None
        if scene and size and edges and not edges.infinite and scene.name not in self._misfits:
            errors = self._scope.report.errors
            user = f"the world of the test on line {node.span.line}"
            report_misfits(scene, size, self._scope.report, user)
            if self._scope.report.errors > errors:
                self._misfits.add(scene.name)
        added = complete([check_fill(self._scope, line) for line in fills])
        if scene and added:
            scene = replace(scene, lines=(*scene.lines, *added))
        expectations = self._expectations(afters, size, start)
        if not (scene and size and edges and conflicts and expectations):
            return None
        return ir.Test(node.name.text, node.span, size, edges, conflicts, scene, expectations)

    def _given(self, start: tree.Rows | tree.Name | None) -> ir.Scene | None:
        if start is None:
            return self._scenes.all[0]
        if isinstance(start, tree.Name):
            is_known = self._scope.find(start, ("scene",), "scene")
            return self._scenes.by_name[start.text] if is_known else None
        rows = self._scenes.rows(start)
        return ir.Scene("", (ir.Draw(rows, _ORIGIN, start.span),)) if rows else None

    def _expectations(
        self, afters: list[tree.After], size: tuple[int, int] | None, start: object
    ) -> tuple[ir.Expectation, ...] | None:
        expectations: list[ir.Expectation | None] = []
        latest = 0
        for node in afters:
            generation = Expressions(self._scope).constant(node.generation, "this")
            if generation is not None and generation < latest:
                word = "within" if node.within else "after"
                cause = f"generation {generation} comes before generation {latest}"
                fix = f"`{word}` counts from the start of the test, and never goes back"
                self._error("bad-test", node.generation.span, cause, fix)
            latest = max(0, latest if generation is None else generation)
            time = None if node.within else latest
            place = places.expectation(self._scope.states.every, size or (2**16, 2**16), time)
            checker = Expressions(self._scope, place)
            condition = checker.condition(node.condition) if node.condition else None
            pictures = [self._scenes.rows(rows) for rows in node.alternatives]
            for written, rows in zip(node.alternatives, pictures, strict=True):
                if rows and size and _size_of(rows) != size:
                    self._report_size(written.span, _size_of(rows), size, start)
                    size = None
            alternatives = complete(pictures)
            if generation is None or alternatives is None or not (alternatives or condition):
                expectations.append(None)
            else:
                used = tuple(checker.measures)
                expectations.append(
                    ir.Expectation(
                        generation, alternatives, condition, node.span, node.within, used
                    )
                )
        return complete(expectations)

    def _report_size(
        self, span: Span, found: tuple[int, int], size: tuple[int, int], start: object
    ) -> None:
        drawn = isinstance(start, tree.Rows)
        source = "the `given` rows are" if drawn else "the test's world is"
        cause = f"these rows are {found[0]} x {found[1]}, but {source} {size[0]} x {size[1]}"
        fix = "" if drawn else f"add `size {found[0]} x {found[1]}` to the test"
        self._error("bad-test", span, cause, fix)


def _size_of(rows: ir.Rows) -> tuple[int, int]:
    return len(rows[0]), len(rows)


@dataclass
class _Variant:
    scope: Scope
    first: tree.Test
    checked: tuple[ir.Program, Tests] | None = None


class Variants:
    """Checks the program once for each different set of params that tests give."""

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
                is_sound = not variant.scope.report.errors
                return replace(test, program=variant.checked[0]) if is_sound else None
        return None

    def report(self) -> None:
        """Reports the variants' errors, except those that the file's own params cause too."""
        outer = self._scope
        symbols = {symbol.span: symbol for symbol in outer.symbols}
        for variant in self._made.values():
            scope = variant.scope
            note = f" (under the params of the test on line {variant.first.span.line})"
            outer.report.adopt(scope.report, note, plain=self._spans)
            for warning in scope.warnings:
                outer.warn(*warning)
            for symbol in scope.symbols:
                if symbol.span in symbols:
                    symbols[symbol.span].uses += symbol.uses
