"""Checking `size`, `edges` and `conflicts`, of a file or of a test, and a file's `grid`."""

from collections.abc import Iterable
from typing import NamedTuple

from rulec import ir
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.scope import Scope
from rulec.front.diagnostics.report import listed, quoted, suggestion
from rulec.front.syntax import tree
from rulec.front.syntax.loading import Files

_EDGES = {"wrap": None, "wall": ir.EMPTY, "extend": ir.EXTEND, "infinite": None}
_GRIDS = ("square", "hex")


class Settings(NamedTuple):
    """The settings of a file or a test. One that has an error is None."""

    size: tuple[int, int] | None = (40, 30)
    edges: ir.Edges | None = ir.Edges()
    conflicts: ir.Policy | None = "flow"


def check_settings(scope: Scope, lines: Iterable[object], outer: Settings) -> Settings:
    """The `outer` settings, overridden by those among `lines`."""
    size, edges, conflicts = outer
    seen: dict[str, int] = {}
    for node in lines:
        match node:
            case tree.Size():
                keyword, size = "size", _size(scope, node)
            case tree.Edges():
                keyword, edges = "edges", _edges(scope, node)
            case tree.Conflicts():
                keyword, conflicts = "conflicts", _policy(scope, node.policy)
            case tree.Broken(_, tokens):
                size = None if tokens[0].kind == "size" else size
                edges = None if tokens[0].kind == "edges" else edges
                conflicts = None if tokens[0].kind == "conflicts" else conflicts
                continue
            case _:
                continue
        if keyword in seen:
            cause = f"`{keyword}` is already set on line {seen[keyword]}"
            scope.report.error("duplicate", node.span, cause, "remove one of them")
        seen.setdefault(keyword, node.span.line)
    return Settings(size, edges, conflicts)


def is_hex(scope: Scope, files: Files) -> bool:
    """The last file with a `grid` decides, for the rules of all of them."""
    shape = "square"
    for file in files.parsed:
        nodes = [node for node in file.statements if isinstance(node, tree.Grid)]
        for node in nodes[1:]:
            cause = f"`grid` is already set on line {nodes[0].span.line}"
            scope.report.error("duplicate", node.span, cause, "remove one of them")
        if nodes and (shape := nodes[0].shape.text) not in _GRIDS:
            cause, fix = f"{quoted(shape)} is not a kind of grid", _choices(shape, _GRIDS)
            scope.report.error("bad-setting", nodes[0].shape.span, cause, fix)
    return shape == "hex"


def size_problem(width: int, height: int) -> tuple[str, str] | None:
    """The code and the cause, if no world can have this size."""
    if width < 1 or height < 1:
        return "bad-setting", f"a world of {width} x {height} has no cells: each side is at least 1"
    if width * height > ir.MAX_CELLS:
        return "limit", f"a world of {width} x {height} is larger than the limit of 2^32 cells"
    return None


def _size(scope: Scope, node: tree.Size) -> tuple[int, int] | None:
    constants = Expressions(scope)
    width, height = (constants.constant(side, "a size") for side in (node.width, node.height))
    if width is None or height is None:
        return None
    if problem := size_problem(width, height):
        scope.report.error(problem[0], node.span, problem[1])
        return None
    return width, height


def _choices(word: str, known: tuple[str, ...]) -> str:
    return suggestion(word, known) or "choose " + listed([f"`{name}`" for name in known], "or")


def _policy(scope: Scope, name: tree.Name) -> ir.Policy | None:
    for policy in ir.POLICIES:
        if policy == name.text:
            return policy
    cause = f"{quoted(name.text)} is not a conflict policy"
    scope.report.error("bad-setting", name.span, cause, _choices(name.text, ir.POLICIES))
    return None


def _edges(scope: Scope, node: tree.Edges) -> ir.Edges | None:
    errors = scope.report.errors
    walls: list[int | None] = []
    for side in node.sides:
        kind = side.kind.text
        if kind not in _EDGES:
            fix = _choices(kind, tuple(_EDGES))
            if scope.peek(kind):
                fix = f"did you mean {quoted('wall ' + kind)}?"
            cause = f"{quoted(kind)} is not a kind of edge"
            scope.report.error("bad-setting", side.kind.span, cause, fix)
        elif kind != "wall" and side.state:
            cause = f"only a wall is made of a state, and `{kind}` takes nothing after it"
            fix = "two kinds of edge are separated by a comma, as in `edges wrap, wall`"
            scope.report.error("bad-setting", side.state.span, cause, fix)
        elif kind == "infinite" and len(node.sides) > 1:
            cause = "`infinite` holds for all four sides, so it stands alone"
            scope.report.error("bad-setting", node.span, cause, "write `edges infinite`")
            return None
        elif side.state is None:
            walls.append(_EDGES[kind])
        elif (wall := _wall(scope, side.state)) is not None:
            walls.append(wall)
    if scope.report.errors > errors or len(walls) < len(node.sides):
        return None
    return ir.Edges(walls[0], walls[-1], infinite=node.sides[0].kind.text == "infinite")


def _wall(scope: Scope, node: tree.Name | tree.Member) -> int | None:
    if isinstance(node, tree.Member):
        states = Expressions(scope).states(node)
    else:
        symbol = scope.find(node, ("state",), "single state")
        states = symbol.states if symbol else None
    return None if states is None else states.bit_length() - 1
