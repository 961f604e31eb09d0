"""Checking a whole program."""

from collections.abc import Iterable
from dataclasses import replace

from rulec import ir
from rulec.front.check.declarations.declaring import declare_all
from rulec.front.check.declarations.shades import check_shades
from rulec.front.check.expressions import lets
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.bindings import Let
from rulec.front.check.names.defines import Defines
from rulec.front.check.names.scope import Property, Scope
from rulec.front.check.proofs.conservation import broken_by_changes, broken_by_policy
from rulec.front.check.proofs.empty_space import leaks, leaks_in_test
from rulec.front.check.proofs.forbidden import check_forbidden
from rulec.front.check.statements.passes import check_passes
from rulec.front.check.statements.scenes import Scenes
from rulec.front.check.statements.settings import Settings, check_settings, is_hex
from rulec.front.check.statements.tests import Tests, Variants, own_params
from rulec.front.diagnostics.report import Report, quoted
from rulec.front.syntax import tree
from rulec.front.syntax.loading import Files


def check(files: Files, scope: Scope, defines: Defines) -> ir.Program:
    """The program. If there are errors, it lacks the parts that have them, and must not be run."""
    program, tests = _without_tests(files, scope, defines, ())
    nodes = [node for node in files.entry.statements if isinstance(node, tree.Test)]
    is_sound = not (scope.report.errors or scope.unknown)
    variants = Variants(scope, nodes, lambda inner, own: _variant(files, inner, defines, own))
    checked = []
    for node in nodes:
        own = own_params(scope, node)
        checked.append(variants.check(node, own) if own and is_sound else tests.check(node))
    program = replace(program, tests=tuple(filter(None, checked)))
    scope.unknown.report()
    if not scope.states.incomplete:
        _prove(program, scope.report)
    variants.report()
    for symbol in scope.symbols:
        symbol.uses[:] = dict.fromkeys(symbol.uses)  # a `let` is checked once for each use
    return program


def _variant(
    files: Files, scope: Scope, defines: Defines, own: Iterable[ir.Param]
) -> tuple[ir.Program, Tests]:
    program, tests = _without_tests(files, scope, defines, own)
    if not scope.states.incomplete:
        _prove(replace(program, edges=ir.Edges()), scope.report)  # a test has edges of its own
    return program, tests


def _without_tests(
    files: Files, scope: Scope, defines: Defines, own: Iterable[ir.Param]
) -> tuple[ir.Program, Tests]:
    scope.is_hex = is_hex(scope, files)
    declare_all(scope, files, defines, own)
    check_forbidden(scope, files.statements)
    measures = _try_lets(scope)
    settings = Settings()
    for file in files.parsed:
        settings = check_settings(scope, file.statements, settings)
    passes, runs, loops = check_passes(scope, files)
    scenes = Scenes(scope, files.entry)
    shades = check_shades(scope, files)
    conserved = _promises(scope, files.statements)
    values = [symbol.value for symbol in scope.symbols]
    real_params = {v.name for v in values if isinstance(v, ir.Param) and v.kind != "integer"}
    program = ir.Program(
        sources=tuple(file.source for file in (files.entry, *files.parsed[:-1])),
        size=settings.size or (2**16, 2**16),
        edges=settings.edges or ir.Edges(),
        conflicts=settings.conflicts or "flow",
        states=tuple(scope.states),
        families=tuple(value for value in values if isinstance(value, ir.Family)),
        params=tuple(value for value in values if isinstance(value, ir.Param)),
        passes=passes,
        scenes=scenes.all,
        conserved=conserved,
        tests=(),
        runs=runs,
        loops=loops,
        marks=tuple(scope.marks),
        events=tuple(scope.events),
        quantities=tuple(scope.quantities),
        measures=measures,
        settable=frozenset(real_params - scope.params.compiled_in),
        demands=tuple(scope.params.demands),
        shades=shades,
        is_hex=scope.is_hex,
        properties=tuple(_property(value) for value in values if isinstance(value, Property)),
        classes=tuple(
            ir.Class(symbol.name, symbol.value)
            for symbol in scope.symbols
            if symbol.kind == "class" and isinstance(symbol.value, int)
        ),
    )
    return program, Tests(scope, scenes, settings)


def _property(checked: Property) -> ir.Property:
    name, state = checked.name, ir.Read(ir.HERE)
    table = ir.Lookup(name, checked.values, state, is_data=True, formulas=checked.formulas)
    return ir.Property(name, checked.kind == "state", table)


def _try_lets(scope: Scope) -> tuple[ir.Measure, ...]:
    """Checks every top-level `let` and measure, used or not, and returns the measures."""
    checker, measures = Expressions(scope), []
    for symbol in scope.symbols:
        let = symbol.value
        if not isinstance(let, Let) or let.status == "broken":
            continue
        if symbol.kind == "measure":
            if isinstance(value := lets.try_out(checker, let), ir.Node):
                measures.append(ir.Measure(symbol.name, value, symbol.statement))
        elif let.status == "untried":
            lets.try_out(checker, let)
    return tuple(measures)


def _promises(scope: Scope, statements: Iterable[tree.Statement]) -> tuple[ir.Conserved, ...]:
    return tuple(
        ir.Conserved(counted, written.span)
        for node in statements
        if isinstance(node, tree.Conserve)
        for written in node.sets
        if (counted := _counted(scope, written)) is not None
    )


def _counted(scope: Scope, written: tree.States) -> ir.StateSet | ir.Quantity | None:
    symbol = scope.peek(written.text) if isinstance(written, tree.Name) else None
    if not (isinstance(written, tree.Name) and symbol and symbol.kind in ("field", "layer")):
        return Expressions(scope).states(written)
    scope.note_use(symbol, written)
    if not isinstance(quantity := symbol.value, ir.Quantity):
        return None
    if quantity.is_real:
        cause = f"{quoted(symbol.name)} is real, and rounding keeps no sum of reals exactly"
        fix = "give it a whole range, in smaller units"
        scope.report.error("not-conserved", written.span, cause, fix)
        return None
    return quantity


def _prove(program: ir.Program, report: Report) -> None:
    # A rule that is in error might have kept the later ones away from empty space.
    if not report.errors:
        found = {leak.span: leak for leak in leaks(program)} if program.edges.infinite else {}
        for test in (test for test in program.tests if test.edges.infinite):
            for leak in leaks_in_test(program, test):
                cause = f"{leak.cause} (in the test on line {test.span.line})"
                found.setdefault(leak.span, leak._replace(cause=cause))
        for leak in found.values():
            report.error(*leak)
    breaches = broken_by_changes(program)
    if by_policy := broken_by_policy(program, program.conflicts):
        breaches.append(by_policy)
    for breach in breaches:
        report.error(*breach)
