"""The syntax tree: what was written, and where. Comments are kept beside it.

The nodes are named tuples because dataclasses take several times longer to define, which every
run would wait for.
"""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, dataclass_transform

from rulec.base.span import Source, Span
from rulec.front.syntax.tokens import Token

if TYPE_CHECKING:
    # mypy compares tuples part by part, which takes minutes for types as recursive as these.
    @dataclass_transform(frozen_default=True)
    class Node: ...
else:
    Node = NamedTuple


class Name(Node):
    span: Span
    text: str  # in NFC


class Word(Node):
    """A keyword, a mark or a colour that matters by its spelling."""

    span: Span
    text: str


class Quoted(Node):
    span: Span
    text: str  # without the quotes


class Number(Node):
    span: Span
    kind: Literal["integer", "decimal", "percentage"]
    value: Fraction | int  # 35% is 7/20


class Range(Node):
    span: Span
    low: Expression
    high: Expression


class Offset(Node):
    span: Span
    dx: Expression
    dy: Expression


# Sets of states.


class Member(Node):
    span: Span
    family: Name
    subscript: Expression | Range


class AnyState(Node):
    span: Span


class Complement(Node):
    span: Span
    operand: States


class Combined(Node):
    span: Span
    operator: Literal["|", "&"]
    operands: tuple[States, ...]


class SetGroup(Node):
    span: Span
    inner: States


States: TypeAlias = Name | Member | AnyState | Complement | Combined | SetGroup


# Numbers and conditions.


class Variable(Node):
    span: Span
    name: Literal["x", "y", "t", "width", "height"]


class Level(Node):
    span: Span
    offset: Offset | None = None


class Count(Node):
    span: Span
    states: States | At | Call
    area: Name | Call | None = None


class Total(Node):
    span: Span
    operand: Expression | States


class Call(Node):
    """A function, a `let`, an area, or a quantity read at an offset, as its name turns out."""

    span: Span
    function: Name
    arguments: tuple[Argument, ...]


class Conditional(Node):
    span: Span
    condition: Expression
    then: Expression
    otherwise: Expression


class Negative(Node):
    span: Span
    operand: Expression


class Product(Node):
    span: Span
    operator: Literal["*", "/", "%"]
    left: Expression
    right: Expression


class Sum(Node):
    span: Span
    signs: tuple[str, ...]  # one for each term; the first is `+`
    terms: tuple[Expression, ...]


class At(Node):
    span: Span
    offset: Offset


class Is(Node):
    span: Span
    cell: At
    states: States | At | Call


class Chance(Node):
    span: Span
    probability: Expression


class Moved(Node):
    span: Span
    name: Name


class Compare(Node):
    span: Span
    operator: Literal["==", "!=", "<", "<=", ">", ">="]
    left: Expression
    right: Expression


class Within(Node):
    span: Span
    negated: bool
    value: Expression
    choices: tuple[Expression | Range, ...]


class Not(Node):
    span: Span
    operand: Expression


class Logic(Node):
    span: Span
    operator: Literal["and", "or"]
    operands: tuple[Expression, ...]


class Group(Node):
    span: Span
    inner: Expression


Amount: TypeAlias = Number | Name
Arithmetic: TypeAlias = Number | Variable | Level | Count | Total | Negative | Product | Sum
Truth: TypeAlias = Is | Chance | Moved | Compare | Within | Not | Logic
Expression: TypeAlias = Arithmetic | Truth | Name | Member | At | Call | Conditional | Group
# A set that is one name or one member, in brackets or not, arrives as an Expression.
Argument: TypeAlias = Expression | States | Range | Offset | Quoted


class New(Node):
    span: Span
    state: Name | Member | At | Call


class Assignment(Node):
    span: Span
    name: Name
    value: Expression


Result: TypeAlias = Name | Member | At | Call | New


# Statements.


class Broken(Node):
    """A statement, or a line of a block, that did not parse. Its error has been reported."""

    span: Span
    tokens: tuple[Token, ...]


class Use(Node):
    span: Span
    file: Quoted | Name  # a name stands for a bundled library


class Size(Node):
    span: Span
    width: Expression
    height: Expression


class Edge(Node):
    span: Span
    kind: Name
    state: Name | Member | None = None


class Edges(Node):
    span: Span
    sides: tuple[Edge, ...]


class Grid(Node):
    span: Span
    shape: Name


class Conflicts(Node):
    span: Span
    policy: Name


class Param(Node):
    span: Span
    name: Name
    value: Number
    bounds: Range | None = None


class Let(Node):
    span: Span
    name: Name
    parameters: tuple[Name, ...]  # none in a rule
    value: Expression
    second: Name | None = None  # the `j` of `let (i, j)`


class Property(Node):
    span: Span
    name: Name
    default: Expression


class Measure(Node):
    span: Span
    name: Name
    value: Expression


class Quantity(Node):
    span: Span
    kind: Literal["field", "layer"]
    names: tuple[Name, ...]  # two for a vector
    bounds: Range
    start: Expression | None


class Joins(Node):
    span: Span
    classes: tuple[Name, ...]


class Like(Node):
    span: Span
    state: Name | Member


class State(Node):
    span: Span
    name: Name
    bounds: Range | None  # a family has them
    glyphs: Quoted | None
    steady: bool
    grainy: bool
    colours: tuple[Word, ...]
    items: tuple[Assignment | Joins | Like, ...] | None  # None without a block


class Shade(Node):
    span: Span
    states: States
    value: Expression
    bounds: Range
    condition: Expression | None
    colours: tuple[Word, ...]  # `own` is among them as a word


class Class(Node):
    span: Span
    name: Name
    states: States | None = None  # an open class has none


class Neighbourhood(Node):
    span: Span
    name: Name
    offsets: tuple[Offset, ...]


class Conserve(Node):
    span: Span
    sets: tuple[States, ...]


class Forbid(Node):
    span: Span
    states: States
    reason: Quoted


class Cell(Node):
    span: Span
    states: States
    own: bool = False


class Picture(Node):
    span: Span
    rows: tuple[tuple[Cell, ...], ...]


class Action(Node):
    span: Span
    kind: Literal["move", "swap", "set"]
    offset: Offset
    other: Result | None = None
    assignments: tuple[Assignment, ...] = ()  # to the target of a `set`


class Entry(Node):
    """One cell of a picture that is a result. `*` has no result or assignments."""

    span: Span
    result: Result | None
    assignments: tuple[Assignment, ...]


class Rewrite(Node):
    """A picture as a result."""

    span: Span  # with the braces
    rows: tuple[tuple[Entry, ...], ...]


class Emit(Node):
    span: Span
    name: Name


class Change(Node):
    """`stay` has no result, action, assignments or rewrite."""

    span: Span  # from the arrow on
    weight: Amount | Group | Chance | None
    result: Result | None
    action: Action | None
    assignments: tuple[Assignment, ...]  # to the own cell, or to the mover
    rewrite: Rewrite | None
    emit: Emit | None


class Rule(Node):
    span: Span
    name: Name
    symmetries: tuple[Word, ...]
    picture: Picture
    lets: tuple[Let, ...]  # written among the conditions; their spans give the order
    conditions: tuple[Expression, ...]
    changes: tuple[Change, ...]


class Send(Node):
    span: Span
    quantity: Name
    offset: Offset
    symmetries: tuple[Word, ...]
    amount: Expression
    condition: Expression | None


class Pass(Node):
    span: Span
    name: Name
    order: Name | None
    repeat: Expression | None
    until: Name | None
    lines: tuple[Rule | Send | Pass | Broken, ...]


class Rows(Node):
    span: Span
    rows: tuple[Quoted, ...]
    # For rows that come from another program: each of its glyphs, with the name of the state.
    legend: tuple[tuple[str, str], ...] | None = None


class Fill(Node):
    """In `fill p with ...`, `p` arrives as the states, even if it names a param."""

    span: Span
    probability: Amount | None
    states: States | At | None
    assignments: tuple[Assignment, ...]
    condition: Expression | None


class Draw(Node):
    span: Span
    position: Offset | None
    rows: Rows


class Scene(Node):
    span: Span
    name: Name | None
    lines: tuple[Fill | Draw | Pass | Broken, ...]


class Given(Node):
    span: Span
    start: Rows | Name


class After(Node):
    span: Span
    within: bool  # at some generation up to this one
    generation: Amount
    alternatives: tuple[Rows, ...]
    condition: Expression | None


Setting: TypeAlias = Size | Edges | Conflicts | Grid


class Test(Node):
    span: Span
    name: Quoted
    lines: tuple[Setting | Param | Given | Fill | After | Broken, ...]


Declaration: TypeAlias = Param | Let | Property | Measure | Quantity | State | Class | Neighbourhood
Statement: TypeAlias = (
    Use | Setting | Declaration | Conserve | Forbid | Shade | Rule | Pass | Scene | Test | Broken
)


class File(Node):
    source: Source
    statements: tuple[Statement, ...]
    tokens: list[Token]  # all but the comments, and a last one for the end of the file
    comments: list[Token]
