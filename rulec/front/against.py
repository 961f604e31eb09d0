"""Putting one file's tests to another file's rules, as a teacher does with a hand-in.

A test brings along its settings, its scene, and every param, `let`, measure, class and
neighbourhood that it needs, under names that no file can spell. So the hand-in cannot change what
a test means. States, properties, fields, layers and events are the hand-in's, found by name.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rulec import ir
from rulec.front.check.names import built_ins
from rulec.front.check.names.scope import Scope
from rulec.front.check.program import check
from rulec.front.diagnostics.report import Report, TooManyErrors
from rulec.front.diagnostics.text import RulesError
from rulec.front.pipeline import analyse
from rulec.front.syntax import tree
from rulec.front.syntax.loading import Files

_BROUGHT = (tree.Param, tree.Let, tree.Measure, tree.Class, tree.Neighbourhood)
_FOUND = ("state", "family", "property", "field", "layer")


class Spec:
    """A file whose tests are for other files. Raises RulesError if it has mistakes."""

    def __init__(self, source: bytes, path: str) -> None:
        found = analyse(source, path)
        if not (found.program and found.files):
            raise RulesError(each for each in found.diagnostics if each.severity == "error")
        self.program, statements = found.program, found.files.statements
        own = found.files.entry.statements
        self._tests = [node for node in own if isinstance(node, tree.Test)]
        self._scenes = [node for node in own if isinstance(node, tree.Scene)]
        self._declared = {n.name.text: n for n in statements if isinstance(n, _BROUGHT)}
        self._settings = {
            type(node): node
            for file in found.files.parsed
            for node in file.statements
            if isinstance(node, tree.Edges | tree.Conflicts)
        }
        self._hiding = {s.name for s in found.symbols if s.kind in _FOUND} & built_ins.NAMES
        self._legend = tuple((s.glyph, s.name) for s in self.program.states if s.glyph)

    def put_to(self, files: Files, number: int) -> ir.Program:
        """The program of `files`, with this one test. Raises RulesError if it lacks a name."""
        test = self._tests[number]
        brought: list[Any] = [self._with_settings(test, number), *self._scene_of(test)]
        # A param that the test sets is meant for the rules, so it is the hand-in's.
        shared = {line.name.text for line in test.lines if isinstance(line, tree.Param)}
        private = {n.name.text for n in _parts(brought) if isinstance(n, tree.Pass | tree.Rule)}
        for node in brought:  # The list grows as declarations turn out to need others.
            for name in (part.text for part in _parts(node) if isinstance(part, tree.Name)):
                if name in self._declared and name not in private and name not in shared:
                    private.add(name)
                    brought.append(self._with_members(self._declared[name]))

        def moved(node: Any) -> Any:
            match node:
                case tree.Edges() | tree.Conflicts():  # `wall` and `flow` are only words here.
                    return node
                case tree.Name(span, text) if text in private:
                    return tree.Name(span, f"spec.{text}")
                case tree.Name(_, text) if text in self._hiding:
                    # A state called `log` hides the function only where its file can see it.
                    return tree.Name(files.entry.source.start, text)
                case tree.Rows(span, rows):
                    return tree.Rows(span, rows, self._legend)
            return _rebuilt(node, moved)

        grid = tree.Grid(
            test.span, tree.Name(test.span, "hex" if self.program.is_hex else "square")
        )
        return rules_of(files, grid, *map(moved, brought))

    def _with_settings(self, test: tree.Test, number: int) -> tree.Test:
        span, size = test.span, self.program.tests[number].size
        settings: dict[Any, object] = {
            tree.Size: tree.Size(span, *(tree.Number(span, "integer", side) for side in size)),
            tree.Edges: tree.Edges(span, (tree.Edge(span, tree.Name(span, "wrap")),)),
            **self._settings,
        }
        own = {type(line) for line in test.lines}
        missing: list[Any] = [node for kind, node in settings.items() if kind not in own]
        return tree.Test(span, test.name, (*missing, *test.lines))

    def _scene_of(self, test: tree.Test) -> list[tree.Scene]:
        match [line.start for line in test.lines if isinstance(line, tree.Given)]:
            case [tree.Name(_, name)]:
                return [scene for scene in self._scenes if scene.name and scene.name.text == name]
            case []:
                return self._scenes[:1]
        return []

    def _with_members(self, node: tree.Statement) -> tree.Statement:
        """An open class is written out, since the states that join it are not brought along."""
        if not isinstance(node, tree.Class) or node.states:
            return node
        span = node.span
        members: list[tree.States] = [tree.Complement(span, tree.AnyState(span))]
        for number in ir.members(dict(self.program.classes)[node.name.text]):
            state = self.program.states[number]
            name = tree.Name(span, state.name.partition("[")[0])
            level = tree.Number(span, "integer", state.level)
            members.append(name if name.text == state.name else tree.Member(span, name, level))
        return tree.Class(span, node.name, tree.Combined(span, "|", tuple(members)))


def rules_of(files: Files, *added: tree.Statement) -> ir.Program:
    """The program, with these statements in place of its tests and scenes. Raises RulesError.

    A `grid` among them takes the place of its own too.
    """
    dropped = tree.Test, tree.Scene, *(tree.Grid for n in added if isinstance(n, tree.Grid))

    def exchanged(statements: Any) -> list[tree.Statement]:
        return [*(n for n in statements if not isinstance(n, dropped)), *added]

    old = files.entry
    entry = tree.File(old.source, tuple(exchanged(old.statements)), old.tokens, old.comments)
    parsed = [*files.parsed[:-1], entry]
    files, report = replace(files, parsed=parsed, statements=exchanged(files.statements)), Report()
    with suppress(TooManyErrors):
        program = check(files, Scope(report), {})
    if report.errors:
        raise RulesError(report.diagnostics)
    return program


def _parts(node: object) -> Iterator[object]:
    yield node
    if isinstance(node, tuple | list):
        for part in node:
            yield from _parts(part)


def _rebuilt(node: Any, change: Callable[[Any], Any]) -> Any:
    """A node of the syntax tree, or a tuple of them, with each of its parts changed."""
    if not isinstance(node, tuple):
        return node
    return getattr(node, "_make", tuple)(map(change, node))
