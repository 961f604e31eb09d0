"""Checking passes: joining those of one name, and listing the runs of a generation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rulec import ir
from rulec.base.span import Source
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.scope import Scope, line_of
from rulec.front.check.statements.rules import check_rule, check_send
from rulec.front.diagnostics.report import quoted, suggestion
from rulec.front.syntax import limits, tree
from rulec.front.syntax.loading import Files

_NOUNS = {tree.Rule: "rules", tree.Send: "sends", tree.Pass: "passes"}
_ORDERS = (
    "write `order shuffled` for a turn for each occupant, `order sampled` for turns at random "
    "cells, or `order one` for a single turn; without `order`, all cells go together"
)


class _Heading(NamedTuple):
    order: ir.Order | None = None
    repeat: int | None = 1  # None for an `until still` that has no `repeat`
    until_still: bool = False

    @property
    def loops(self) -> bool:
        """Whether its repeats are counted as it runs, and not listed one by one."""
        return self.repeat != 1 and (self.until_still or self.order == "one")

    @property
    def listed(self) -> int:
        """The repeats that count towards the limit on runs."""
        return 1 if self.loops else self.repeat or 1


class Schedule(NamedTuple):
    passes: tuple[ir.Pass, ...] = ()
    runs: tuple[ir.ScheduledRun, ...] = ()
    loops: tuple[ir.Loop, ...] = ()


@dataclass(eq=False)
class _Joined:
    """The passes of one name."""

    name: str
    heading: _Heading = field(default_factory=_Heading)
    runs: int = 1  # that are listed for a generation
    depth: int = 0  # the loops that it is in, with its own
    written: list[tree.Pass] = field(default_factory=list)
    lines: list[tree.Rule | tree.Send] = field(default_factory=list)
    inner: list[_Joined] = field(default_factory=list)
    rules: tuple[ir.Rule, ...] = ()
    sends: tuple[ir.Send, ...] = ()

    def below(self) -> Iterator[_Joined]:
        for each in self.inner:
            yield each
            yield from each.below()


def check_passes(scope: Scope, files: Files) -> Schedule:
    """The passes, and the runs of one generation. Rules with errors are left out."""
    root, named = _Joined(""), dict[str, _Joined]()
    for node in files.statements:
        if isinstance(node, tree.Pass):
            _join(scope, node, root, named)
    loose = [node for node in files.statements if isinstance(node, tree.Rule)]
    _check_loose(scope, files, loose, bool(named))
    if loose or not named:
        root.inner.append(_Joined("", lines=[*loose]))
    latest_first = {file.source: -place for place, file in enumerate(files.parsed)}
    return _checked(scope, root, latest_first, {})


def check_scene_pass(scope: Scope, node: tree.Pass) -> ir.ScenePass:
    _join(scope, node, root := _Joined(""), {})
    return ir.ScenePass(*_checked(scope, root, {}, {"t": ir.ZERO}), node.span)


def _checked(
    scope: Scope, root: _Joined, priority: dict[Source, int], meanings: dict[str, ir.Node]
) -> Schedule:
    """The rules of a file with a lower `priority` are tried sooner."""
    every = list(root.below())
    if not _within_limits(scope, every):
        return Schedule()
    for joined in every:
        _check_mixture(scope, joined)
        checker = Expressions(scope)  # a pass holds rules or sends, so they may share one
        checker.meanings = meanings | ({"run": ir.LOOP_RUN} if joined.depth else {})
        checker.passes = {each.name for each in every}
        lines = sorted(joined.lines, key=lambda line: priority.get(line.span.source, 0))
        rules = [check_rule(checker, line) for line in lines if isinstance(line, tree.Rule)]
        sends = [check_send(checker, line) for line in lines if isinstance(line, tree.Send)]
        joined.rules, joined.sends = tuple(filter(None, rules)), tuple(filter(None, sends))
    return _flattened(root, {name: 1 << mark for name, mark in scope.marks.items()})


def _join(scope: Scope, node: tree.Pass, outer: _Joined, named: dict[str, _Joined]) -> None:
    name = node.name.text
    joined = named.get(name)
    if joined is None or any(each.span.source == node.span.source for each in joined.written):
        heading = _heading(scope, node, outer)
        joined = _Joined(name, heading, outer.runs * heading.listed, outer.depth + heading.loops)
        named.setdefault(name, joined)
        outer.inner.append(joined)
    else:
        _check_same_heading(scope, node, joined)
    joined.written.append(node)
    for line in node.lines:
        if isinstance(line, tree.Pass):
            _join(scope, line, joined, named)
        elif not isinstance(line, tree.Broken):
            joined.lines.append(line)


def _check_same_heading(scope: Scope, node: tree.Pass, joined: _Joined) -> None:
    clauses = {"order": node.order, "repeat": node.repeat, "until": node.until}
    heading, first = _heading(scope, node, _Joined("")), line_of(joined.written[0].span, node.span)
    for (word, written), own, kept in zip(clauses.items(), heading, joined.heading, strict=True):
        if written and own != kept:
            cause = (
                f"this `{word}` changes nothing, "
                f"as {quoted(joined.name)} keeps the one that {first} gives it"
            )
            fix = "remove it, or give this pass another name"
            scope.warn("no-effect", written.span, cause, fix)


def _heading(scope: Scope, node: tree.Pass, outer: _Joined) -> _Heading:
    order = next((each for each in ir.ORDERS if node.order and node.order.text == each), None)
    if node.order and not order:
        cause = f"there is no order called {quoted(node.order.text)}"
        fix = suggestion(node.order.text, ir.ORDERS) or _ORDERS
        scope.report.error("bad-setting", node.order.span, cause, fix)
    if node.until and node.until.text != "still":
        fix = "write `until still`; to stop on a condition, give the rules an `if`"
        cause = f"a pass cannot repeat until {quoted(node.until.text)}"
        scope.report.error("bad-setting", node.until.span, cause, fix)
    repeat = None if node.until else 1
    if node.repeat:
        repeat = _repeat(scope, node.repeat, outer.runs, bool(node.until) or order == "one")
    heading = _Heading(order, repeat, bool(node.until))
    if heading.loops and outer.depth == limits.LOOP_DEPTH:
        cause = f"this pass is inside {outer.depth} with `until still`, which is past the limit"
        scope.report.error("limit", node.name.span, cause)
        return _Heading(order)
    return heading


def _repeat(scope: Scope, node: tree.Expression, around: int, may_be_long: bool) -> int:
    """`around` is the product of the repeats around it."""
    repeat = Expressions(scope).constant(node, "the number of repeats")
    around, limit = (1, limits.LONG_REPEAT) if may_be_long else (around, limits.REPEAT)
    if repeat is None or 1 <= repeat * around <= limit:
        return repeat or 1
    cause = f"this pass repeats {repeat:,} times, and the limit is 1 to {limit:,}"
    if around > 1 and repeat > 0:
        cause = (
            f"with the repeats around it, this pass runs {repeat * around:,} times, "
            f"and the limit is {limits.REPEAT}"
        )
    fix = "only a pass with `until still` or `order one` may repeat more often"
    scope.report.error("limit", node.span, cause, "" if may_be_long or repeat < 1 else fix)
    return 1


def _check_loose(scope: Scope, files: Files, loose: list[tree.Rule], has_passes: bool) -> None:
    # A stray brace also leaves rules outside their pass, and that is already reported.
    broken = any(isinstance(node, tree.Broken) for node in files.statements)
    if loose and has_passes and len(files.parsed) == 1 and not broken:
        cause = f"the rule {quoted(loose[0].name.text)} is outside the passes"
        fix = "once a file has a pass, every rule must be in one"
        scope.report.error("rule-outside-pass", loose[0].name.span, cause, fix)


def _within_limits(scope: Scope, every: list[_Joined]) -> bool:
    lines = [line for joined in every for line in joined.lines]
    for nodes, limit, noun in (
        ([joined.written[0] for joined in every if joined.written], limits.PASSES, "passes"),
        (lines, limits.rules(lines[0].span.source.text) if lines else 0, "rules"),
    ):
        if len(nodes) > limit:
            cause = f"this program has {len(nodes):,} {noun}, and the limit is {limit:,}"
            span = nodes[limit].span
            fix = limits.displaced_heading(span.source.text) if noun == "rules" else ""
            scope.report.error("limit", span, cause, fix)
            return False
    return True


def _check_mixture(scope: Scope, joined: _Joined) -> None:
    lines = [line for node in joined.written for line in node.lines]
    if any(isinstance(line, tree.Broken) for line in lines):
        return
    if odd := next((line for line in lines if type(line) is not type(lines[0])), None):
        held, noun = _NOUNS[type(lines[0])], _NOUNS[type(odd)]
        cause = f"the pass {quoted(joined.name)} holds {held}, and so it cannot hold {noun}"
        if odd.span.source != lines[0].span.source:
            cause += f" (see {line_of(lines[0].span, odd.span)})"
        fix = f"give the {held if noun == 'passes' else noun} a pass of their own"
        span = odd.name.span if isinstance(odd, tree.Rule | tree.Pass) else odd.span
        scope.report.error("mixed-pass", span, cause, fix)
    elif joined.heading.order and lines and not isinstance(lines[0], tree.Rule):
        name, held = joined.written[0].name, _NOUNS[type(lines[0])]
        cause = f"only rules take turns, and the pass {quoted(joined.name)} holds {held}"
        fix = "give the `order` to the passes inside it" if joined.inner else "remove the `order`"
        scope.report.error("mixed-pass", name.span, cause, fix)


def _flattened(root: _Joined, bits: dict[str, int]) -> Schedule:
    passes: dict[_Joined, ir.Pass] = {}
    runs: list[ir.ScheduledRun] = []
    loops: list[ir.Loop] = []
    repeats: Counter[_Joined] = Counter()

    def run(joined: _Joined, marks: int, cleared: int) -> None:
        marks |= bits.get(joined.name, 0)
        inner_marks = sum({bits.get(each.name, 0) for each in joined.below()})
        heading, start = joined.heading, len(runs)
        span = joined.written[0].name.span if joined.written else None
        for repeat in range(2 if heading.loops else heading.listed):
            cleared = inner_marks if repeat else cleared
            for place, each in enumerate(joined.inner):
                run(each, marks, 0 if place else cleared)
            if not joined.inner:
                made = ir.Pass(joined.name, joined.rules, marks, joined.sends, heading.order, span)
                passes.setdefault(joined, made)
                runs.append(ir.ScheduledRun(list(passes).index(joined), repeats[joined], cleared))
                repeats[joined] += 1
        if heading.loops and span:
            ends = start, (start + len(runs)) // 2, len(runs)
            loops.append(ir.Loop(*ends, heading.repeat, heading.until_still, span))

    run(root, 0, 0)
    return Schedule(tuple(passes.values()), tuple(runs), tuple(reversed(loops)))
