"""The warnings about a file that compiles. A warning is given only when it is certain.

So no claim that something never happens rests on a probability, or on what `-D` can change.
"""

from collections.abc import Iterator, Sequence
from typing import TypeGuard

from rulec import ir
from rulec.analysis.assumptions import Certainty, Conjunction
from rulec.analysis.intervals import Knowledge
from rulec.base.span import Problem, Span
from rulec.front.check.lints import pitfalls
from rulec.front.check.lints.allowances import Allowances, nested
from rulec.front.check.lints.shadows import shadowed
from rulec.front.check.names.scope import Scope
from rulec.front.check.statements.scenes import report_misfits
from rulec.front.diagnostics.codes import PITFALLS, WARNINGS
from rulec.front.diagnostics.report import Report, listed, quoted
from rulec.front.syntax import limits, tree
from rulec.front.syntax.loading import Files

# A library may well have unused parts, so only these warnings apply to a used file.
_OF_USED_FILES = ("turned-hex", "whole-division", "sure-chance")


def lint(files: Files, scope: Scope, program: ir.Program, *, to_run: bool) -> list[Problem]:
    """Reports the warnings, and returns those that every run must show too."""
    linter = _Linter(files, scope, program)
    if not to_run:
        check_drawings(program, scope.report)
    # An imported table may be huge, and its dead rules are dead in Golly too.
    if not (to_run and limits.is_imported(program.text)):
        linter.check_rules(program)
    for line in (line for scene in program.scenes for line in scene.passes):
        linter.check_rules(line.within(program))
    linter.check_fills()
    linter.check_unused()
    for warning in (*pitfalls.lost_in_declarations(scope), *scope.warnings):
        linter.warn(*warning)
    return linter.pitfalls


def check_drawings(program: ir.Program, report: Report) -> None:
    """Reports drawings that do not fit. A run checks this later, as `--size` may be larger."""
    tested = {line.span for test in program.tests for line in test.given.lines}
    for scene in program.scenes:
        if not any(line.span in tested for line in scene.lines) and not program.edges.infinite:
            report_misfits(scene, program.size, report, "the world")


class _Linter:
    def __init__(self, files: Files, scope: Scope, program: ir.Program) -> None:
        self._scope, self._program, file = scope, program, files.entry
        self.pitfalls: list[Problem] = []
        self._source = file.source
        self._allowances = {
            each.source: Allowances(each, scope.report if each is file else Report())
            for each in files.parsed
        }
        self._anything = Certainty(program.every_state)
        self._has_scenes = any(isinstance(node, tree.Scene) for node in file.statements)
        self._written: dict[Span, tree.Rule | tree.Fill] = {
            part.span: part
            for part in nested(files.statements)
            if isinstance(part, tree.Rule | tree.Fill)
        }
        self._levels_depend = any(
            s.statement in scope.params.dependents and s.kind == "family" for s in scope.symbols
        )

    def warn(self, code: str, span: Span, cause: str, fix: str = "") -> None:
        applies = span.source == self._source or code in _OF_USED_FILES
        if applies and not self._allowances[span.source].covers(code, span):
            self._scope.report.warning(code, span, cause, fix)
            # A param that nothing uses misleads only whoever has given it another value.
            is_set_in_vain = code == "unused-param" and span.text in self._scope.params.overridden
            if code in PITFALLS or is_set_in_vain:
                self.pitfalls.append(Problem(code, span, cause, fix))

    def _depends_on_params(self, span: Span, nodes: Iterator[ir.Node]) -> bool:
        return span in self._scope.params.dependents or (
            self._levels_depend and any(map(_is_level, nodes))
        )

    def check_rules(self, program: ir.Program) -> None:
        skipped, dependent = set(), set()
        for one_pass in program.passes:
            for rule in one_pass.rules:
                if self._depends_on_params(rule.span, rule.images[0].nodes()):
                    dependent.add(rule.name)
                if not self._program.is_hex:
                    for pitfall in pitfalls.turned_hexagons(rule, self._rule(rule)):
                        self.warn(*pitfall)
                is_used = rule.span.source != self._source  # its rules are meant to come last
                if is_used or rule.name in dependent or not self._can_match(rule):
                    skipped.add(rule.name)
                else:
                    self._check_changes(rule, marked=bool(one_pass.marks))
            for pitfall in pitfalls.blocked_moves(program, one_pass, dependent, skipped):
                self.warn(*pitfall)
        for rule, takers in shadowed(program, skipped):
            names = [f"{quoted(taker.name)} (line {taker.span.line})" for taker in takers[:4]]
            others = listed(names + ["others"] * (len(takers) > 4), "and")
            verb = "comes first and takes" if len(takers) == 1 else "come first and take"
            cause = f"the rule {quoted(rule.name)} never fires: {others} {verb} all its cells"
            fix = "the first rule that matches wins, so move this one up, or into a later pass"
            self.warn("shadowed-rule", self._rule(rule).name.span, cause, fix)

    def check_fills(self) -> None:
        for scene in self._program.scenes:
            for place, line in enumerate(scene.lines, 1):
                node = self._written.get(line.span)
                if not (isinstance(line, ir.Fill) and isinstance(node, tree.Fill)):
                    continue
                if node.assignments:
                    for pitfall in pitfalls.lost_in_fill(self._scope, scene.lines[:place], node):
                        self.warn(*pitfall)
                if (
                    line.condition
                    and node.condition
                    and not self._depends_on_params(line.span, ir.walk(line.condition))
                ):
                    self._can_hold(Conjunction(self._anything), line.condition, node.condition)

    def _rule(self, rule: ir.Rule) -> tree.Rule:
        node = self._written[rule.span]
        assert isinstance(node, tree.Rule)
        return node

    def _can_match(self, rule: ir.Rule) -> bool:
        """Warns if the rule cannot match. Its images are all turns of the first, so one will do."""
        image, node = rule.images[0], self._rule(rule)
        cells = self._anything.narrowed([(ir.HERE, image.own)])
        cells = cells.narrowed((cell.offset, cell.states) for cell in image.picture)
        for (dx, dy), states in cells.cells.items():
            if not states:
                x, y = next(
                    (x, y)
                    for y, row in enumerate(node.picture.rows)
                    for x, cell in enumerate(row)
                    if cell.own
                )
                span = node.picture.rows[y + dy][x + dx].states.span
                cause = f"no state is in {quoted(span.text)}, so this rule never matches"
                self.warn("never-true", span, cause, "`&` means both at once, and `|` either")
                return False
        facts = Conjunction(cells)
        return all(
            self._can_hold(facts, condition, written)
            for condition, written in zip(image.conditions, node.conditions, strict=True)
        )

    def _can_hold(self, facts: Conjunction, condition: ir.Node, written: tree.Expression) -> bool:
        """Warns if the condition cannot hold, and otherwise adds it to the facts."""
        for part, node in _paired(ir.parts("and", [condition]), written, "and"):
            if facts.truth(part) is False:
                self._warn_never(facts, part, node)
                return False
            if isinstance(part, ir.Apply) and part.operator == "or":
                for option, inner in _paired(part.operands, node, "or"):
                    if inner is not node and facts.cells.truth(option) is False:
                        self._warn_never(facts, option, inner)
            facts.assume(part)
        return True

    def _warn_never(self, facts: Conjunction, condition: ir.Node, node: tree.Expression) -> None:
        cause = f"{quoted(node.span.text)} is never true"
        if Conjunction(self._anything).truth(condition) is not False:
            cause += " together with what comes before it"
        fix = ""
        match condition, node:
            case ir.Apply("in", (_, ir.Constant(low), ir.Constant(high))), _ if low > high:
                fix = f"a range runs upwards: `{high}..{low}`"
            case (
                ir.Apply(_, (number, *_)),
                tree.Compare(_, _, subject) | tree.Within(_, False, subject),
            ) if facts.cells.truth(condition) is False:
                low, high = facts.cells.bounds(number)
                if max(-low, high) < 2**31:
                    values = f"is always {low}" if low == high else f"runs from {low} to {high}"
                    fix = f"here {quoted(subject.span.text)} {values}"
        self.warn("never-true", node.span, cause, fix)

    def _check_changes(self, rule: ir.Rule, marked: bool) -> None:
        image = rule.images[0]
        known = self._anything.given(image.demands)
        has_fields = any(quantity.kind != "layer" for quantity in self._program.quantities)
        written, picture = self._rule(rule).changes, self._rule(rule).picture
        for change, span, node in zip(image.changes, rule.change_spans, written, strict=True):
            if isinstance(change, ir.Aimed) or change == ir.STAY:
                continue
            losses = pitfalls.lost_in_change(self._scope, known, change, node, picture)
            if lost := next(losses, None):
                self.warn(*lost)
                continue
            if node.emit or not all(_keeps(known, *target) for target in change.written):
                continue
            assigns = any(target.assignments for target in change.written)
            held = "those values" if assigns else "that state"
            if change.kind == "become":
                reason = f"the cell already holds {held}"
            elif node.rewrite:
                reason = "the cells already hold all that"
            elif change.kind == "set":
                reason = f"that cell already holds {held}"
            elif (
                change.kind == "swap"
                and not (marked or has_fields)
                and _keeps(known, change.offset, ir.Read(ir.HERE), ())
            ):
                reason = "both cells hold the same state"
            else:
                continue
            cause = f"{quoted(span.text)} changes nothing, as {reason}"
            self.warn("no-effect", span, cause, "if that is meant, write `stay`")

    def check_unused(self) -> None:
        in_play = self._states_in_play()
        # A vector's two components are one statement, so using either one is enough.
        used = {symbol.statement for symbol in self._scope.symbols if symbol.uses}
        for symbol in self._scope.symbols:
            code = "unused-state" if symbol.kind == "family" else f"unused-{symbol.kind}"
            is_in_play = code == "unused-state" and (symbol.states or 0) & in_play
            if code not in WARNINGS or symbol.statement in used or is_in_play:
                continue
            cause = f"the {symbol.kind} {quoted(symbol.name)} is never used"
            self.warn(code, symbol.span, cause, f"remove it, or add `// allow: {code}`")

    def _states_in_play(self) -> ir.StateSet:
        """The states that are used without being named."""
        program = self._program
        states = ir.ONLY_EMPTY
        scenes = [*program.scenes, *(test.given for test in program.tests)]
        pictures = [rows for t in program.tests for e in t.expectations for rows in e.alternatives]
        for line in (line for scene in scenes for line in scene.lines):
            if isinstance(line, ir.Draw):
                pictures.append(line.rows)
            elif isinstance(line, ir.Fill) and self._has_scenes:
                states |= line.states
        for state in {state for rows in pictures for row in rows for state in row}:
            states |= 0 if state is None else 1 << state
        # Any state can be painted, so a rule uses all those that it can see or run into.
        if any(one_pass.sends for one_pass in program.passes):
            return program.every_state
        for image in (rule.images[0] for rule in program.rules):
            if any(case.kind != "become" for case in image.cases):
                return program.every_state
            states |= image.own
            for node in image.nodes():
                if isinstance(node, ir.Is | ir.Count):
                    states |= node.states
                elif isinstance(node, ir.Nested) or (
                    isinstance(node, ir.Read | ir.Stored) and node.offset != ir.HERE
                ):
                    return program.every_state
        return states


def _paired(
    parts: Sequence[ir.Node], written: tree.Expression, operator: str
) -> Iterator[tuple[ir.Node, tree.Expression]]:
    """Each operand of a flattened `and` or `or`, with the text that it came from."""
    nodes, pending = [], [written]
    while pending:
        node = pending.pop()
        if isinstance(node, tree.Group):
            pending.append(node.inner)
        elif isinstance(node, tree.Logic) and node.operator == operator:
            pending += reversed(node.operands)
        else:
            nodes.append(node)
    # A `let` may stand for several operands.
    return zip(parts, nodes if len(nodes) == len(parts) else [written] * len(parts), strict=True)


def _is_level(node: ir.Node) -> TypeGuard[ir.Lookup]:
    return isinstance(node, ir.Lookup) and node.name == "level"


def _keeps(
    known: Knowledge, offset: ir.Offset, result: ir.Node | None, assigned: Sequence[ir.Assignment]
) -> bool:
    """Whether the result and the values are surely what the cell at `offset` holds already."""
    held = known.held(offset)
    if any(value != ir.Stored(quantity, offset) for quantity, value in assigned):
        return False
    if result in (None, ir.Read(offset)):
        return True
    if isinstance(result, ir.Lookup) and ir.Read(offset) in ir.children(level := result.index):
        return _is_level(level) and all(result.at(level.at(s)) == s for s in ir.members(held))
    return held.bit_count() == 1 and known.outcomes(result) == held
