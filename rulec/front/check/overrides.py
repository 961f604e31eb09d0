"""Checking what is given from outside a file: a size, edges, a policy, or a set of states."""

from dataclasses import replace
from operator import index
from unicodedata import normalize

from rulec import ir
from rulec.base.errors import RulecError, unknown
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.scope import Kind, Scope
from rulec.front.check.proofs.conservation import broken_by_policy
from rulec.front.check.proofs.empty_space import leaks
from rulec.front.check.statements.settings import size_problem
from rulec.front.diagnostics.record import Diagnostic
from rulec.front.diagnostics.report import Report, quoted
from rulec.front.syntax import tree
from rulec.ir.materials import state_named


def override(
    program: ir.Program,
    *,
    size: tuple[int, int] | None = None,
    edges: str | None = None,
    conflicts: str | None = None,
) -> tuple[ir.Program, list[Diagnostic]]:
    """The program under these settings, and any warnings. Its tests keep their own settings."""
    report = Report()
    if size is not None:
        program = replace(program, size=_size(size))
    if edges is not None:
        program = replace(program, edges=_edges(program, edges))
    if conflicts is not None:
        program = replace(program, conflicts=_policy(conflicts))
        if breach := broken_by_policy(program, program.conflicts):
            report.warning(*breach)
    return program, report.diagnostics


def _size(size: tuple[int, int]) -> tuple[int, int]:
    try:
        width, height = map(index, size)
    except (TypeError, ValueError):
        raise RulecError(f"a size is two whole numbers, (width, height), not {size!r}") from None
    if max(abs(width), abs(height)) >= 2**63:
        raise RulecError("this size is past the limit of 2^32 cells")
    if problem := size_problem(width, height):
        raise RulecError(problem[1])
    return width, height


def _policy(name: str) -> ir.Policy:
    for policy in ir.POLICIES:
        if policy == name:
            return policy
    raise unknown("conflict policy", str(name), ir.POLICIES)


def _edges(program: ir.Program, text: str) -> ir.Edges:
    sides = [side.split() for side in normalize("NFC", str(text)).split(",")]
    if sides == [["infinite"]]:
        for leak in leaks(program):
            span = leak.span
            raise RulecError(f"{span.source.path}:{span.line}:{span.column}: {leak.cause}")
        return ir.Edges(infinite=True)
    walls: list[int | None] = []
    for side in sides:
        match side:
            case ["wrap"]:
                walls.append(None)
            case ["extend"]:
                walls.append(ir.EXTEND)
            case ["wall"]:
                walls.append(ir.EMPTY)
            case ["wall", name]:
                walls.append(state_named(name, program))
    if len(walls) != len(sides) or len(sides) > 2:
        raise RulecError(
            f"{quoted(str(text))} is not a kind of edge; write `wrap`, `wall`, `wall STATE`, "
            "`extend`, two of those with a comma between them, or `infinite`"
        )
    return ir.Edges(walls[0], walls[-1])


def lone_set(program: ir.Program, written: tree.States, report: Report) -> ir.StateSet | None:
    scope, span = Scope(report), program.sources[0].start
    scope.states.extend(program.states)
    named: dict[Kind, dict[str, ir.StateSet | ir.Family | ir.Param]] = {
        "state": {s.name: 1 << n for n, s in enumerate(program.states) if "[" not in s.name},
        "family": {family.name: family for family in program.families},
        "class": dict(program.classes),
        "param": {param.name: param for param in program.params},
    }
    for kind, values in named.items():
        for name, value in values.items():
            scope.declare(tree.Name(span, name), kind, span).value = value
    for quantity in program.quantities:
        if quantity.kind != "grain":
            scope.declare(tree.Name(span, quantity.name), quantity.kind, span)
    states = Expressions(scope).states(written)
    scope.unknown.report()
    return states
