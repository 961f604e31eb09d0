"""Checking a set of states that is written outside the file, against the finished program."""

from rulec import ir
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.scope import Kind, Scope
from rulec.front.diagnostics.report import Report
from rulec.front.syntax import tree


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
