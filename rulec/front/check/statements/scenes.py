"""Checking scenes, and the rows of glyphs that they and tests are drawn with."""

from fractions import Fraction

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.base.span import Span
from rulec.front.check.declarations.states import glyphs_of
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names import places
from rulec.front.check.names.scope import Scope
from rulec.front.check.statements.fills import check_fill
from rulec.front.check.statements.passes import check_scene_pass
from rulec.front.check.statements.pictures import rectangular
from rulec.front.diagnostics.report import Report, listed
from rulec.front.syntax import tree


def report_misfits(scene: ir.Scene, size: tuple[int, int], report: Report, user: str) -> None:
    """Reports each drawing that does not fit. Messages call the world `user`."""
    world = Knowledge(0, variables={"width": (size[0], size[0]), "height": (size[1], size[1])})
    for line in scene.lines:
        if not isinstance(line, ir.Draw):
            continue
        width, height = len(line.rows[0]), len(line.rows)
        x, y, place = 0, 0, ""
        if line.position:
            x, y = (world.bounds(number)[0] for number in line.position)
            place = f" at ({x}, {y})"
        if min(x, y) < 0 or x + width > size[0] or y + height > size[1]:
            drawing = f"this drawing of {width} x {height}{place}"
            cause = f"{drawing} does not fit {user}, which is {size[0]} x {size[1]}"
            report.error("bad-scene", line.span, cause, "move it, or make `size` larger")


class Scenes:
    def __init__(self, scope: Scope, file: tree.File) -> None:
        self._scope, self._start = scope, file.source.start
        self._error = scope.report.error
        self._unknown_glyphs: set[str] = set()
        self.by_name: dict[str, ir.Scene] = {}
        unnamed: tree.Scene | None = None
        for node in file.statements:
            if not isinstance(node, tree.Scene):
                continue
            if unnamed and not node.name:
                cause = f"the scene on line {unnamed.span.line} has no name either"
                self._error("duplicate", node.span, cause, "name one, as in `init dunes {`")
            unnamed = unnamed if node.name else node
            lines = [self._line(line) for line in node.lines]
            name = node.name.text if node.name else ""
            self.by_name.setdefault(name, ir.Scene(name, tuple(filter(None, lines))))

    @property
    def all(self) -> tuple[ir.Scene, ...]:
        anything = ir.Fill(self._scope.states.every, Fraction(1), None, self._start)
        return tuple(self.by_name.values()) or (ir.Scene("", (anything,)),)

    def _line(self, node: tree.Fill | tree.Draw | tree.Pass | tree.Broken) -> ir.SceneLine | None:
        if isinstance(node, tree.Pass):
            return check_scene_pass(self._scope, node)
        if isinstance(node, tree.Fill):
            return check_fill(self._scope, node)
        if isinstance(node, tree.Broken):
            return None
        rows = self.rows(node.rows)
        if node.position is None:
            return ir.Draw(rows, None, node.span) if rows else None
        checker = Expressions(self._scope, places.position())
        x, y = checker.whole(node.position.dx), checker.whole(node.position.dy)
        return ir.Draw(rows, (x, y), node.span) if rows and x and y else None

    def rows(self, node: tree.Rows) -> ir.Rows | None:
        texts = ["".join(glyphs_of(row.text).split()) for row in node.rows]
        known: dict[str, int | None] = {"*": None, **self._scope.states.glyphs}
        if node.legend is not None:
            numbers = {state.name: number for number, state in enumerate(self._scope.states)}
            drawn = {glyph: name for glyph, name in node.legend if glyph in "".join(texts)}
            if missing := [name for name in drawn.values() if name not in numbers]:
                self._error("unknown-name", node.span, f"no state is named `{missing[0]}`")
                return None
            known = {"*": None, **{glyph: numbers[name] for glyph, name in drawn.items()}}
        unknown = set("".join(texts)) - known.keys()
        if (fresh := unknown - self._unknown_glyphs) and not self._scope.states.incomplete:
            self._unknown_glyphs |= fresh
            row, text = next(
                pair for pair in zip(node.rows, texts, strict=True) if fresh & set(pair[1])
            )
            glyph = next(glyph for glyph in text if glyph in fresh)
            self._report_glyph(glyph, row, sorted(fresh - {glyph}))
        lengths = [(row.span, len(text)) for row, text in zip(node.rows, texts, strict=True)]
        if not rectangular(self._scope, lengths, "spaces in a row are ignored, and do not count"):
            return None
        if not texts[0]:
            self._error("bad-scene", node.span, "these rows have no cells")
        if unknown or not texts[0]:
            return None
        return tuple(tuple(map(known.__getitem__, text)) for text in texts)

    def _report_glyph(self, glyph: str, row: tree.Quoted, others: list[str]) -> None:
        span, glyphs = row.span, list(self._scope.states.glyphs)
        if glyph in row.text:
            column = span.column + 1 + row.text.index(glyph)
            span = Span(span.source, span.line, column, span.line, column + 1)
        if glyph.swapcase() in glyphs:
            fix = f"did you mean `{glyph.swapcase()}`?"
        elif 0 < len(glyphs) <= 12:
            fix = "the glyphs are " + listed([f"`{known}`" for known in glyphs], "and")
        else:
            fix = f"a state's glyph follows its name, as in `state sand '{glyph}' yellow`"
        missing = listed([f"`{one}`" for one in (glyph, *others[:9])], "or")
        self._error("unknown-glyph", span, f"no state has the glyph {missing}", fix)
