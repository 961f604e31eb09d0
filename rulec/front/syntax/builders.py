"""For each production of the grammar, the function that makes its node from its children."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any, Literal
from unicodedata import normalize

from rulec.base.span import Span
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import limits, tree
from rulec.front.syntax.tokens import Token, limit_passed

# These make an operation that holds others, and so count towards the limit on nesting.
NESTING = frozenset(
    {"union", "meet", "complement", "any_of", "all_of", "not_"}
    | {"terms", "factors", "negative", "call", "built_in", "count", "conditional"}
)


class Refused(Exception):
    """The grammar allows this, but the language does not. It holds `Report.error`'s arguments."""


def _name(span: Span, token: Token) -> tree.Name:
    return tree.Name(span, normalize("NFC", token.text))


def _word(span: Span, token: Token) -> tree.Word:
    return tree.Word(span, token.text)


def _quoted(span: Span, token: Token) -> tree.Quoted:
    return tree.Quoted(span, token.text[1:-1])


def _number(span: Span, *tokens: Token) -> tree.Number:
    sign = -1 if tokens[0].kind == "-" else 1
    digits = tokens[sign < 0]
    is_whole = tokens[-1].kind == "INTEGER"
    if limit := limit_passed(digits, is_whole):
        raise Refused("limit", span, f"this number is past the limit: {limit}")
    if is_whole:
        return tree.Number(span, "integer", sign * int(digits.text.lstrip("0") or 0))
    value = sign * Fraction(Decimal(digits.text))
    if tokens[-1].text == "%":
        return tree.Number(span, "percentage", value / 100)
    return tree.Number(span, "decimal", value)


def _chain(span: Span, operands: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(operands) > limits.TERMS:
        raise Refused(
            "limit", span, f"this expression has more terms than the limit of {limits.TERMS:,}"
        )
    return operands


def _terms(span: Span, *parts: Any) -> tree.Sum:
    return tree.Sum(span, ("+", *(sign.text for sign in parts[1::2])), _chain(span, parts[::2]))


def _built_in(span: Span, function: Token, *parts: Any) -> tree.Call:
    return tree.Call(span, _name(function.span, function), parts[1::2])


def _as_set(node: Any) -> tree.States:
    """Turns an argument that was parsed as an expression into a set of states."""
    if isinstance(node, tree.Group):
        return tree.SetGroup(node.span, _as_set(node.inner))
    if not isinstance(node, tree.States):
        cause = f"{quoted(node.span.text)} is not a set of states, which `|` and `&` join"
        raise Refused("syntax", node.span, cause, "conditions are joined with `and` or `or`")
    return node


def _combined(operator: Literal["|", "&"], span: Span, *operands: Any) -> tree.Combined:
    return tree.Combined(span, operator, _chain(span, tuple(map(_as_set, operands))))


def _take(parts: list[Any], kind: Any) -> Any:
    """Remove and return the first of `parts` if it is of this kind: an optional child."""
    return parts.pop(0) if parts and isinstance(parts[0], kind) else None


def _take_all(parts: list[Any], kind: Any) -> tuple[Any, ...]:
    taken = tuple(part for part in parts if isinstance(part, kind))
    parts[:] = [part for part in parts if not isinstance(part, kind)]
    return taken


def _colours(parts: list[Any]) -> tuple[tree.Word, ...]:
    return tuple(
        tree.Word(part.span, str(part.value) if isinstance(part, tree.Number) else part.text)
        for part in parts
    )


def _state(span: Span, name: tree.Name, *rest: Any) -> tree.State:
    parts = list(rest)
    items = parts.pop() if parts and type(parts[-1]) is tuple else None
    bounds, glyphs = _take(parts, tree.Range), _take(parts, tree.Quoted)
    look = token.text if (token := _take(parts, Token)) else ""
    steady, grainy = look == "steady", look == "grainy"
    return tree.State(span, name, bounds, glyphs, steady, grainy, _colours(parts), items)


def _block(span: Span, *parts: Any) -> tuple[Any, ...]:
    for before, item in pairwise(parts):
        separated = isinstance(before, tree.Word) or isinstance(item, tree.Word)
        if not separated and before.span.end_line == item.span.line:
            cause = "the items of a block are separated by `;` or line breaks"
            raise Refused("syntax", item.span, cause, "put a `;` before this one")
    return tuple(part for part in parts if not isinstance(part, tree.Word))


def _shade(span: Span, states: Any, value: Any, bounds: tree.Range, *rest: Any) -> tree.Shade:
    parts = list(rest)
    return tree.Shade(span, states, value, bounds, _take_tagged(parts), _colours(parts))


def _quantity(span: Span, holder: Any, *rest: Any) -> tree.Quantity:
    parts = list(rest)
    names = parts.pop(0), _take(parts, tree.Name)
    bounds, start = parts.pop(0), _take(parts, tree.Expression)
    return tree.Quantity(span, holder.text, tuple(filter(None, names)), bounds, start)


def _rows(parts: tuple[Any, ...]) -> tuple[tuple[Any, ...], ...]:
    """The cells of a picture, whose rows end at a `;` or a line break."""
    rows: list[list[Any]] = []
    row_line = 0
    for part in parts:
        if isinstance(part, tree.Word):
            row_line = 0
            continue
        if part.span.line > row_line:
            rows.append([])
        rows[-1].append(part)
        row_line = part.span.end_line
    return tuple(map(tuple, rows))


class _Tagged:
    """Wraps an optional child, to tell it from a neighbouring child of the same type."""

    def __init__(self, span: Span, value: Any) -> None:
        self.value = value


def _take_tagged(parts: list[Any]) -> Any:
    tagged = _take(parts, _Tagged)
    return tagged.value if tagged else None


def _take_assignments(parts: list[Any]) -> tuple[tree.Assignment, ...]:
    return parts.pop(0) if parts and type(parts[0]) is tuple else ()


def _change(span: Span, *rest: Any) -> tree.Change:
    parts = list(rest)
    emit = parts.pop() if isinstance(parts[-1], tree.Emit) else None
    weight, result = _take_tagged(parts), _take(parts, tree.Result)
    before, action = _take_assignments(parts), _take(parts, tree.Action)
    assignments = before or _take_assignments(parts)
    return tree.Change(span, weight, result, action, assignments, _take(parts, tree.Rewrite), emit)


def _entry(span: Span, *rest: Any) -> tree.Entry:
    parts = list(rest)
    return tree.Entry(span, _take(parts, tree.Result), _take_assignments(parts))


def _setting(span: Span, offset: tree.Offset, *rest: Any) -> tree.Action:
    parts = list(rest)
    return tree.Action(span, "set", offset, _take(parts, tree.Result), _take_assignments(parts))


def _rule(span: Span, name: tree.Name, *rest: Any) -> tree.Rule:
    parts = list(rest)
    symmetries, lets = _take_all(parts, tree.Word), _take_all(parts, tree.Let)
    changes = _take_all(parts, tree.Change)
    for let in lets:
        if let.parameters:
            cause = "a `let` in a rule takes no arguments"
            raise Refused("syntax", let.name.span, cause, "move it out of the rule and its pass")
    return tree.Rule(span, name, symmetries, parts[0], lets, tuple(parts[1:]), changes)


def _send(span: Span, name: tree.Name, offset: tree.Offset, *rest: Any) -> tree.Send:
    parts = list(rest)
    symmetries = _take_all(parts, tree.Word)
    return tree.Send(span, name, offset, symmetries, parts.pop(0), _take_tagged(parts))


def _pass(span: Span, name: tree.Name, *rest: Any) -> tree.Pass:
    parts, clauses = list(rest), dict[str, Any]()
    while clause := _take_tagged(parts):
        word, value = clause
        if clauses.setdefault(word.text, value) is not value:
            raise Refused("duplicate", word.span, f"this pass already has `{word.text}`")
    order, repeat, until = map(clauses.get, ("order", "repeat", "until"))
    return tree.Pass(span, name, order, repeat, until, tuple(parts))


def _scene(span: Span, *rest: Any) -> tree.Scene:
    parts = list(rest)
    return tree.Scene(span, _take(parts, tree.Name), tuple(parts))


def _fill(span: Span, *rest: Any) -> tree.Fill:
    parts = list(rest)
    probability, states = _take_tagged(parts), _take(parts, tree.States | tree.At)
    return tree.Fill(span, probability, states, _take_assignments(parts), _take_tagged(parts))


def _after(span: Span, keyword: tree.Word, generation: tree.Amount, *parts: Any) -> tree.After:
    within = keyword.text == "within"
    if isinstance(parts[0], tree.Rows):
        return tree.After(span, within, generation, parts, None)
    return tree.After(span, within, generation, (), parts[0])


BUILDERS: dict[str, Callable[..., Any]] = {
    "name": _name,
    "indexed_name": _name,
    "integer": _number,
    "decimal": _number,
    "percentage": _number,
    "number": _number,
    "string": _quoted,
    "glyphs": _quoted,
    "hex_colour": _word,
    "symmetry": _word,
    "row_end": _word,
    "stay": _word,
    "comparator": _word,
    "holder": _word,
    "deadline": _word,
    "look": lambda span, token: token,
    "use": tree.Use,
    "size": tree.Size,
    "edge": tree.Edge,
    "edges": lambda span, *sides: tree.Edges(span, sides),
    "conflicts": tree.Conflicts,
    "grid": tree.Grid,
    "param": tree.Param,
    "let": lambda span, name, *parts: tree.Let(span, name, parts[:-1], parts[-1]),
    "pair": lambda span, first, second, value: tree.Let(span, first, (), value, second),
    "property": tree.Property,
    "measure": tree.Measure,
    "quantity": _quantity,
    "state": _state,
    "block": _block,
    "value": tree.Assignment,
    "joins": lambda span, *classes: tree.Joins(span, classes),
    "like": tree.Like,
    "shade": _shade,
    "class_": tree.Class,
    "neighbourhood": lambda span, name, *offsets: tree.Neighbourhood(span, name, offsets),
    "offset": tree.Offset,
    "conserve": lambda span, *sets: tree.Conserve(span, sets),
    "forbid": tree.Forbid,
    "union": partial(_combined, "|"),
    "meet": partial(_combined, "&"),
    "member": tree.Member,
    "members": tree.Member,
    "any_state": tree.AnyState,
    "complement": tree.Complement,
    "set_group": tree.SetGroup,
    "pass_": _pass,
    "clause": lambda span, *parts: _Tagged(span, parts),
    "rule": _rule,
    "send": _send,
    "picture": lambda span, *parts: tree.Picture(span, _rows(parts)),
    "rewrite": lambda span, *parts: tree.Rewrite(span, _rows(parts)),
    "entry": _entry,
    "emit": tree.Emit,
    "cell": tree.Cell,
    "own_cell": lambda span, states: tree.Cell(span, states, own=True),
    "change": _change,
    "weight": _Tagged,
    "moving": lambda span, kind, offset: tree.Action(span, kind.text, offset),
    "setting": _setting,
    "new": tree.New,
    "assignments": lambda span, *assignments: assignments,
    "assignment": tree.Assignment,
    "any_of": lambda span, *operands: tree.Logic(span, "or", _chain(span, operands)),
    "all_of": lambda span, *operands: tree.Logic(span, "and", _chain(span, operands)),
    "not_": tree.Not,
    "compare": lambda span, left, operator, right: tree.Compare(span, operator.text, left, right),
    "within": lambda span, value, *choices: tree.Within(span, False, value, _chain(span, choices)),
    "not_within": lambda span, value, *rest: tree.Within(span, True, value, _chain(span, rest)),
    "is_": tree.Is,
    "range": tree.Range,
    "terms": _terms,
    "factors": lambda span, left, operator, right: tree.Product(span, operator.text, left, right),
    "negative": tree.Negative,
    "level": tree.Level,
    "count": tree.Count,
    "total": tree.Total,
    "chance": tree.Chance,
    "moved": tree.Moved,
    "group": tree.Group,
    "variable": lambda span, token: tree.Variable(span, token.text),
    "conditional": tree.Conditional,
    "built_in": _built_in,
    "call": lambda span, name, *arguments: tree.Call(span, name, arguments),
    "at": tree.At,
    "scene": _scene,
    "fill": _fill,
    "share": _Tagged,
    "bare_share": _Tagged,
    "only_if": _Tagged,
    "draw": lambda span, *parts: tree.Draw(span, parts[0] if len(parts) > 1 else None, parts[-1]),
    "rows": lambda span, *rows: tree.Rows(span, rows),
    "test": lambda span, name, *lines: tree.Test(span, name, lines),
    "given": tree.Given,
    "after": _after,
}
