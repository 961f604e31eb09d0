"""Declaring every name of a program, and then giving each its value."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from unicodedata import normalize

from rulec import ir
from rulec.front.check.declarations.blocks import Blocks
from rulec.front.check.declarations.classes import define_classes
from rulec.front.check.declarations.events import event_number
from rulec.front.check.declarations.params import define_params
from rulec.front.check.declarations.quantities import define_property, define_quantities
from rulec.front.check.declarations.states import add_stand_in, add_states
from rulec.front.check.expressions.areas import neighbourhood
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.bindings import Frame, Let
from rulec.front.check.names.defines import Defines
from rulec.front.check.names.scope import Kind, Scope, Symbol
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree
from rulec.front.syntax.loading import Files
from rulec.front.syntax.tokens import DECLARING, STATEMENTS

_KINDS: dict[type, Kind] = {
    tree.Param: "param",
    tree.Class: "class",
    tree.Neighbourhood: "neighbourhood",
    tree.Property: "property",
    tree.Let: "let",
    tree.Measure: "measure",
    tree.Rule: "rule",
    tree.Pass: "pass",
}

Declared = list[tuple[tree.Statement, Symbol]]


def declare_all(scope: Scope, files: Files, defines: Defines, own: Iterable[ir.Param]) -> None:
    """Declares and defines every name. `own` are the params that a test overrides."""
    scope.used_files = files.uses
    names = _Names(scope)
    for file in files.parsed:
        for node in file.statements:
            if file is files.entry or not isinstance(node, tree.Scene):
                names.declare(node)
    declared = names.declared
    for change in (c for node, _ in declared if isinstance(node, tree.Rule) for c in node.changes):
        if change.emit:
            event_number(scope, change.emit)
    define_params(scope, names.params, defines, own)
    _define_states(scope, files, declared)
    blocks = Blocks(scope, [(n, s) for n, s in declared if isinstance(n, tree.State)])
    define_classes(scope, [(n, s) for n, s in declared if isinstance(n, tree.Class)], blocks)
    for node, symbol in declared:
        if isinstance(node, tree.Neighbourhood):
            with scope.params.watching(node.span):
                symbol.value = neighbourhood(Expressions(scope), node)
        elif isinstance(node, tree.Property):
            symbol.value = define_property(scope, node, symbol, blocks)
    define_quantities(scope, [(n, s) for n, s in declared if isinstance(n, tree.Quantity)], blocks)
    # A `let` that a constant used was checked before all names had values, so check it again.
    for _, symbol in declared:
        if isinstance(symbol.value, Let) and symbol.value.status == "sound":
            symbol.value.status = "untried"


class _Names:
    def __init__(self, scope: Scope) -> None:
        self.declared: Declared = []  # with the amendments of states
        self.params: dict[Symbol, list[tree.Param]] = {}
        self._scope = scope
        self._again: set[object] = set()  # what each file has declared again

    def declare(self, node: tree.Statement | tree.Send) -> None:
        scope = self._scope
        match node:
            case tree.State(span, name):
                first = scope.peek(name.text)
                only_block = node.items is not None and not (node.steady or node.grainy)
                amended = first if (node.colours or only_block) and not node.glyphs else None
                was = amended.kind if amended else None
                if amended and was in ("state", "family") and scope.uses_file(span, amended.span):
                    scope.note_use(amended, name)
                    self.declared.append((node, amended))
                elif first and was == "state" and first.span.source == span.source:
                    cause = f"{quoted(name.text)} is already the state on line {first.span.line}"
                    fix = "put these colours or items there; only a used file's state is amended"
                    scope.report.error("duplicate", name.span, cause, fix)
                    scope.unknown.suppressed.add(name.text)
                else:
                    self._add(node, name, "family" if node.bounds else "state")
            case tree.Quantity(_, kind, names):
                for name in names:
                    self._add(node, name, kind)
            case tree.Param(_, name):
                symbol = self._declared_again(name, "param") or self._add(node, name, "param")
                self.params.setdefault(symbol, []).append(node)
            case tree.Pass(name=name, lines=lines):
                if not self._declared_again(name, "pass"):
                    self._add(node, name, "pass")
                for line in lines:
                    self.declare(line)
            case tree.Let(span, name, second=tree.Name() as second):
                cause = "a `let` names a pair only inside a rule"
                scope.report.error("syntax", span, cause, "move it in after the rule's picture")
                scope.unknown.suppressed |= {name.text, second.text}
            case tree.Let(_, name) | tree.Measure(_, name):
                self._add(node, name, _KINDS[type(node)]).value = Let(node, Frame({}))
            case tree.Class() | tree.Neighbourhood() | tree.Property() | tree.Rule():
                self._add(node, node.name, _KINDS[type(node)])
            case tree.Scene(_, title, steps):
                if title:
                    self._add(node, title, "scene")
                for step in steps:
                    if isinstance(step, tree.Pass):
                        self.declare(step)
            case tree.Broken():
                scope.unknown.suppressed.update(_possible_names(node))
                named = any(token.kind.endswith("NAME") for token in node.tokens[1:2])
                scope.unknown.nameless += node.tokens[0].kind in DECLARING | {"pass"} and not named

    def _add(self, node: tree.Statement, name: tree.Name, kind: Kind) -> Symbol:
        symbol = self._scope.declare(name, kind, node.span)
        self.declared.append((node, symbol))
        return symbol

    def _declared_again(self, name: tree.Name, kind: Kind) -> Symbol | None:
        """The earlier symbol, if this joins a pass of another file or overrides a used param."""
        scope, key = self._scope, (kind, name.text, name.span.source)
        first = scope.peek(name.text, kind)
        if not first or first.kind != kind or first.span.source == name.span.source:
            return None
        if key in self._again or (kind == "param" and not scope.uses_file(name.span, first.span)):
            return None
        self._again.add(key)
        first.uses.append(name.span)
        return first


def _define_states(scope: Scope, files: Files, declared: Declared) -> None:
    symbols = {id(node): symbol for node, symbol in declared if symbol.statement == node.span}
    statements = files.statements
    for node in statements:
        if isinstance(node, tree.State) and id(node) in symbols:
            with scope.params.watching(node.span):
                add_states(scope, node, symbols[id(node)])
        elif isinstance(node, tree.Broken) and _may_declare_state(node):
            if node.tokens[0].kind == "state" or not scope.states:
                add_stand_in(scope, "?")
            scope.states.incomplete = True
    if not scope.states and not any(isinstance(node, tree.Broken) for node in statements):
        fix = "start with the empty state, as in `state air '.' black`"
        cause = "this file declares no states" if statements else "this file is empty"
        scope.report.error("no-states", files.entry.source.start, cause, fix)
    scope.states.incomplete |= not scope.states


def _may_declare_state(node: tree.Broken) -> bool:
    """Whether a statement that did not parse may have been a `state`, perhaps misspelt."""
    first = node.tokens[0].kind
    return first == "state" or (first not in STATEMENTS and first != "}")


def _possible_names(node: tree.Broken) -> Iterator[str]:
    """The names that a statement might have declared, had it parsed."""
    first = node.tokens[0].kind
    if first in ("pass", "init"):
        tokens = node.tokens[:3]
    elif first in DECLARING or first not in STATEMENTS:
        tokens = node.tokens
    else:
        tokens = ()
    emitted = (name for word, name in pairwise(node.tokens) if word.text == "emit")
    for token in (*tokens, *emitted):
        yield normalize("NFC", token.text.strip("'\""))
