"""The names of a program: what each stands for, where it is declared, and where it is used.

Throughout the checker, None is the error type: it stands for something whose mistake has been
reported, and whatever is built from it is None too, with no further error.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar

from rulec import ir
from rulec.base.span import Problem, Source, Span
from rulec.front.check.names import built_ins
from rulec.front.check.names.bindings import Let
from rulec.front.check.names.budget import Budget
from rulec.front.check.names.param_uses import ParamUses
from rulec.front.check.names.unknown_names import UnknownNames
from rulec.front.check.names.values import StateTable, Wanted
from rulec.front.diagnostics.report import Report, quoted, with_article
from rulec.front.syntax import tree

Kind: TypeAlias = Literal[
    "state", "family", "class", "param", "neighbourhood", "property", "field", "layer", "let",
    "measure", "event", "rule", "pass", "scene",
]  # fmt: skip
_OWN_NAMESPACE = ("rule", "pass", "scene")
_NUMBERS: tuple[Kind, ...] = ("param", "let", "property", "field", "layer", "measure")
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Property:
    name: str
    kind: Literal["whole", "real", "state"]
    values: tuple[Any, ...]  # for each state
    formulas: tuple[ir.Node, ...] = ()


@dataclass(eq=False, slots=True)
class Symbol:
    name: str
    kind: Kind
    span: Span  # of the name, where it is declared
    statement: Span
    # A StateSet for a state or a class; None for a rule, a pass or a scene, and after an error.
    value: ir.StateSet | ir.Family | ir.Param | ir.Area | ir.Quantity | Property | Let | None = None
    uses: list[Span] = field(default_factory=list)
    is_empty_class: bool = False  # an open class with no members, or a class that uses one

    @property
    def states(self) -> ir.StateSet | None:
        """The states that it names, if it is a state, a family or a class without errors."""
        if isinstance(self.value, ir.Family):
            return self.value.states()
        return self.value if isinstance(self.value, int) else None


def complete(parts: Iterable[_T | None]) -> tuple[_T, ...] | None:
    """All the parts, or None if one is in error. Each is checked either way."""
    checked = tuple(parts)
    good = tuple(part for part in checked if part is not None)
    return good if len(good) == len(checked) else None


def line_of(span: Span, seen_from: Span) -> str:
    """Words such as `line 3`, with the file's name if it is not that of `seen_from`."""
    name = re.split(r"[/\\]", span.source.path)[-1]
    return f"line {span.line}" + (f" of {quoted(name)}" if span.source != seen_from.source else "")


class Scope:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.symbols: list[Symbol] = []  # with the `let`s of rules
        self.is_hex = False
        self.states = StateTable()
        self.quantities: list[ir.Quantity] = []
        self.unknown = UnknownNames(report, self.states)
        self.params = ParamUses()
        self.budget = Budget()
        self.marks: dict[str, int] = {}  # of the passes that `moved` names
        self.events: dict[str, int] = {}
        self.choices: set[Span] = set()  # the calls that stand after a `let (i, j) =`
        self.used_files: Mapping[Source, set[Source]] = {}
        self.warnings: list[Problem] = []  # the lints report these, unless they are allowed
        self.mistakes = 0  # counts errors in expressions, repeated ones included
        self.empty_uses = 0  # counts the uses of empty classes
        self._names: dict[tuple[str, str], Symbol] = {}
        self._said: set[object] = set()

    def error_once(self, code: str, span: Span, cause: str, fix: str = "") -> None:
        """Reports an error once, though a `let` or a family's block is checked many times."""
        self.mistakes += 1
        if self.is_first((code, span)):
            self.report.error(code, span, cause, fix)

    def too_large(self, span: Span, cause: str, fix: str) -> None:
        self.mistakes += 1
        if self.is_first(cause):
            self.report.error("limit", span, cause, fix)

    def warn(self, code: str, span: Span, cause: str, fix: str = "") -> None:
        if self.is_first((code, span)):
            self.warnings.append(Problem(code, span, cause, fix))

    def warn_of_divisions(self, divisions: Iterable[Span], where: str) -> None:
        for span in divisions:
            cause = f"{quoted(span.text)} divides whole numbers and rounds down, but stands {where}"
            fix = "to keep the fraction, put `1.0 *` before the dividend; to drop it, use `floor`"
            self.warn("whole-division", span, cause, fix)

    def is_first(self, key: object) -> bool:
        is_first = key not in self._said
        self._said.add(key)
        return is_first

    def uses_file(self, user: Span, declaration: Span) -> bool:
        return declaration.source in self.used_files.get(user.source, ())

    def declare(self, name: tree.Name, kind: Kind, statement: Span) -> Symbol:
        symbol = Symbol(name.text, kind, name.span, statement)
        key = (_namespace(kind), name.text)
        if self.is_free(name, kind, self._names.get(key)):
            self._names[key] = symbol
            self.symbols.append(symbol)
        else:
            self.unknown.suppressed.add(name.text)
        return symbol

    def is_free(self, name: tree.Name, kind: Kind, first: Symbol | None) -> bool:
        """Whether the name may be declared. It is an error if `first` or a built-in area has it."""
        if name.text in built_ins.TAKEN and kind not in _OWN_NAMESPACE:
            cause = f"`{name.text}` is already the name of a built-in neighbourhood"
            self.report.error("duplicate", name.span, cause, "choose another name")
            return False
        if first:
            place = line_of(first.span, name.span)
            cause = f"{quoted(name.text)} is already the {first.kind} on {place}"
            fix = "give one of them another name"
            if kind == first.kind == "state" and self.uses_file(name.span, first.span):
                fix = "to amend it, give new colours or a block, and no glyph"
            self.report.error("duplicate", name.span, cause, fix)
        return first is None

    def peek(self, name: str, kind: Kind = "state") -> Symbol | None:
        """The symbol of this name in the namespace of `kind`."""
        return self._names.get((_namespace(kind), name))

    def sees(self, span: Span, symbol: Symbol) -> bool:
        """Whether the symbol is declared in the file of the span, or in one that it uses."""
        return span.source == symbol.span.source or self.uses_file(span, symbol.span)

    def declared(self, name: tree.Name) -> Symbol | None:
        """The symbol of this name, unless the name means the built-in one where it stands."""
        symbol = self._names.get(("", name.text))
        if symbol and name.text in built_ins.NAMES and not self.sees(name.span, symbol):
            return None
        return symbol

    def note_use(self, symbol: Symbol, name: tree.Name) -> None:
        symbol.uses.append(name.span)
        self.params.uses += symbol.is_empty_class or symbol.statement in self.params.dependents
        self.empty_uses += symbol.is_empty_class

    def find(
        self, name: tree.Name, kinds: tuple[Kind, ...], wanted: str, fix: str = ""
    ) -> Symbol | None:
        """The symbol, if it is of one of `kinds`. `wanted` says in words what is needed."""
        namespace = _namespace(kinds[0])
        symbol = self._names.get((namespace, name.text))
        if symbol:
            self.note_use(symbol, name)
            if symbol.kind in kinds:
                return symbol
        if name.text in self.unknown.suppressed:
            return None
        if symbol or (not namespace and name.text in built_ins.TAKEN):
            kind = with_article(symbol.kind if symbol else "neighbourhood")
            cause = f"{quoted(name.text)} is {kind}, but {with_article(wanted)} is needed here"
            self.error_once("wrong-kind", name.span, cause, fix)
        elif kinds[0] == "pass" and self.peek(name.text, "rule"):
            fix = f"{quoted(name.text)} is a rule, and `moved` takes the name of a pass"
            self.unknown.note(name, namespace, "pass", (), fix)
        else:
            noun = wanted if " or " in wanted else kinds[0]
            self.unknown.note(name, namespace, noun, self._names_of(kinds))
        return None

    def note_unknown(
        self, name: tree.Name, wanted: Wanted, called: bool, local: Iterable[str]
    ) -> None:
        """Notes an unknown name in an expression, with the known names that might be meant."""
        if name.text in self.unknown.suppressed:
            return
        kinds: tuple[Kind, ...] = (*_NUMBERS, "state", "family", "class", "event")
        noun = "function" if called else {"single state": "state"}.get(wanted, wanted)
        if called and wanted == "single state":
            kinds, noun = ("property", "let"), "change"
        elif called or wanted == "number":
            kinds = _NUMBERS if called else (*_NUMBERS, "event")
        elif wanted == "single state":
            kinds = ("state", "property", "let")
        known = (each for names in (local, self._names_of(kinds)) for each in names)
        self.unknown.note(name, "", "value" if noun == "anything" else noun, known)

    def _names_of(self, kinds: tuple[Kind, ...]) -> Iterable[str]:
        return (symbol.name for symbol in self._names.values() if symbol.kind in kinds)


def _namespace(kind: Kind) -> str:
    return kind if kind in _OWN_NAMESPACE else ""
