"""Checking passes: joining those of one name, and listing the runs of a generation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from rulec import ir
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.scope import Scope, line_of
from rulec.front.check.statements.rules import check_rule, check_send
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import limits, tree
from rulec.front.syntax.loading import Files

_NOUNS = {tree.Rule: "rules", tree.Send: "sends", tree.Pass: "passes"}


@dataclass(eq=False)
class _Joined:
    """The passes of one name."""

    name: str
    repeat: int = 1
    runs: int = 1  # in a generation
    written: list[tree.Pass] = field(default_factory=list)
    lines: list[tree.Rule | tree.Send] = field(default_factory=list)
    inner: list[_Joined] = field(default_factory=list)
    rules: tuple[ir.Rule, ...] = ()
    sends: tuple[ir.Send, ...] = ()

    def below(self) -> Iterator[_Joined]:
        for each in self.inner:
            yield each
            yield from each.below()


def check_passes(
    scope: Scope, files: Files
) -> tuple[tuple[ir.Pass, ...], tuple[ir.ScheduledRun, ...]]:
    """The passes, and the runs of one generation. Rules with errors are left out."""
    root, named = _Joined(""), dict[str, _Joined]()
    for node in files.statements:
        if isinstance(node, tree.Pass):
            _join(scope, node, root, named, 1)
    latest_first = {file.source: -place for place, file in enumerate(files.parsed)}
    loose = [node for node in files.statements if isinstance(node, tree.Rule)]
    _check_loose(scope, files, loose, bool(named))
    if loose or not named:
        root.inner.append(_Joined("", lines=[*loose]))
    every = list(root.below())
    if not _within_limits(scope, every):
        return (), ()
    for joined in every:
        _check_mixture(scope, joined)
        checker = Expressions(scope)
        lines = sorted(joined.lines, key=lambda line: latest_first[line.span.source])
        rules = [check_rule(checker, line) for line in lines if isinstance(line, tree.Rule)]
        checker = Expressions(scope)
        sends = [check_send(checker, line) for line in lines if isinstance(line, tree.Send)]
        joined.rules, joined.sends = tuple(filter(None, rules)), tuple(filter(None, sends))
    return _flattened(root, {name: 1 << mark for name, mark in scope.marks.items()})


def _join(
    scope: Scope, node: tree.Pass, outer: _Joined, named: dict[str, _Joined], around: int
) -> None:
    """`around` is the product of the repeats around it."""
    name = node.name.text
    joined = named.get(name)
    if joined is None or any(each.span.source == node.span.source for each in joined.written):
        joined = _Joined(name, _repeat(scope, node, around))
        named.setdefault(name, joined)
        outer.inner.append(joined)
        joined.runs = around * joined.repeat
    elif node.repeat and _repeat(scope, node, 1) != joined.repeat:
        first = line_of(joined.written[0].span, node.span)
        cause = (
            f"this `repeat` changes nothing, as {quoted(name)} keeps the one that {first} gives it"
        )
        scope.warn(
            "no-effect", node.repeat.span, cause, "remove it, or give this pass another name"
        )
    joined.written.append(node)
    for line in node.lines:
        if isinstance(line, tree.Pass):
            _join(scope, line, joined, named, joined.runs)
        elif not isinstance(line, tree.Broken):
            joined.lines.append(line)


def _repeat(scope: Scope, node: tree.Pass, around: int) -> int:
    if node.repeat is None:
        return 1
    repeat = Expressions(scope).constant(node.repeat, "the number of repeats")
    if repeat is None or 1 <= repeat * around <= limits.REPEAT:
        return repeat or 1
    cause = f"this pass repeats {repeat:,} times, and the limit is 1 to {limits.REPEAT}"
    if around > 1 and repeat > 0:
        cause = (
            f"with the repeats around it, this pass runs {repeat * around:,} times, "
            f"and the limit is {limits.REPEAT}"
        )
    scope.report.error("limit", node.repeat.span, cause)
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


def _flattened(
    root: _Joined, bits: dict[str, int]
) -> tuple[tuple[ir.Pass, ...], tuple[ir.ScheduledRun, ...]]:
    passes: dict[_Joined, ir.Pass] = {}
    runs: list[ir.ScheduledRun] = []
    repeats: Counter[_Joined] = Counter()

    def run(joined: _Joined, marks: int, cleared: int) -> None:
        marks |= bits.get(joined.name, 0)
        inner_marks = sum({bits.get(each.name, 0) for each in joined.below()})
        for repeat in range(joined.repeat):
            cleared = inner_marks if repeat else cleared
            for place, each in enumerate(joined.inner):
                run(each, marks, 0 if place else cleared)
            if not joined.inner:
                passes.setdefault(joined, ir.Pass(joined.name, joined.rules, marks, joined.sends))
                runs.append(ir.ScheduledRun(list(passes).index(joined), repeats[joined], cleared))
                repeats[joined] += 1

    run(root, 0, 0)
    return tuple(passes.values()), tuple(runs)
