"""A rule file together with all that it uses."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from rulec.base.errors import RulecError
from rulec.base.span import Source, Span
from rulec.front.diagnostics.report import Report, quoted
from rulec.front.syntax import limits, tree
from rulec.front.syntax.parser import parse
from rulec.front.syntax.source import decode
from rulec.front.syntax.tables import Tables

# Takes the path of the file that says `use`, what it names, and the most bytes that are wanted.
# Gives the file's path, the same however it is named, and its bytes. Raises RulecError.
Reader: TypeAlias = Callable[[str, str, int], tuple[str, bytes]]

_MOST_KEPT = 32
# Used files that have no mistake to report. They seldom change from one edit to the next.
_clean_files: dict[Source, tree.File] = {}


@dataclass
class Files:
    parsed: list[tree.File] = field(default_factory=list)  # each after all that it uses
    uses: dict[Source, set[Source]] = field(default_factory=dict)  # directly or through others
    named: dict[Span, Source] = field(default_factory=dict)  # by the name after each `use`
    # The statements of all files. Those of a used file stand in place of its first `use`.
    statements: list[tree.Statement] = field(default_factory=list)
    complete: bool = True  # every `use` could be followed

    @property
    def entry(self) -> tree.File:
        return self.parsed[-1]


def load(entry: Source, tables: Tables, read: Reader, report: Report) -> Files:
    loader = _Loader(tables, read, report, limits.source_bytes(entry.text))
    loader.add(entry)
    return loader.files


class _Loader:
    def __init__(self, tables: Tables, read: Reader, report: Report, most_bytes: int) -> None:
        self.files = Files()
        self._tables, self._read, self._report = tables, read, report
        self._sources: dict[str, Source | None] = {}  # by path; None for what is not text
        self._under_way: list[str] = []
        self._most_bytes = self._room = most_bytes

    def add(self, source: Source) -> None:
        self._sources[source.path] = source
        self._room -= len(source.text.encode())
        self._under_way.append(source.path)
        file = self._parsed(source)
        uses = self.files.uses[source] = set()
        state = None
        for node in file.statements:
            if isinstance(node, tree.Use):
                if used := self._follow(node, state):
                    uses |= {used, *self.files.uses[used]}
                    self.files.named[node.file.span] = used
                self.files.complete &= used is not None
                continue
            if isinstance(node, tree.State):
                state = state or node
            elif isinstance(node, tree.Broken) and node.tokens[0].kind == "use":
                self.files.complete = False
            self.files.statements.append(node)
        self.files.parsed.append(file)
        self._under_way.pop()

    def _parsed(self, source: Source) -> tree.File:
        if file := _clean_files.get(source):
            return file
        found = len(self._report.diagnostics)
        file = parse(source, self._tables, self._report)
        if self._under_way[1:] and len(self._report.diagnostics) == found:
            if len(_clean_files) >= _MOST_KEPT:
                _clean_files.clear()
            _clean_files[source] = file
        return file

    def _follow(self, node: tree.Use, state: tree.State | None) -> Source | None:
        name, span, error = node.file.text, node.file.span, self._report.error
        if not node.span.text.startswith("use"):
            return None  # the parser guessed the keyword, and has reported that
        if state:
            fix = f"move it above line {state.span.line}"
            error("bad-use", node.span, "`use` comes before every `state`", fix)
            return None
        if isinstance(node.file, tree.Quoted) and not name.endswith(".rules"):
            fix = 'as in `use "powders.rules"`; a bundled library has no quotes, as in `use shapes`'
            error("bad-use", span, "the name of a used file ends in `.rules`", fix)
            return None
        try:
            path, data = self._read(span.source.path, name, self._room + 1)
        except RulecError as failure:
            cause, _, fix = str(failure).partition("; ")
            error("unreadable-file", span, cause, fix)
            return None
        if path in self._under_way:
            circle = [*self._under_way[self._under_way.index(path) :], path]
            cause = f"this makes a circle: {' uses '.join(map(quoted, circle))}"
            error("bad-use", span, cause, "move what they share into a file of its own")
            return None
        if path not in self._sources:
            if len(data) > self._room:
                limit = f"the limit of {self._most_bytes >> 20} MiB"
                error("limit", span, f"with this one, the files are larger than {limit}")
            elif len(self._sources) >= limits.FILES:
                error("limit", span, f"with this one, the files pass the limit of {limits.FILES}")
            elif source := decode(data, path, self._report):
                self.add(source)
        return self._sources.setdefault(path, None)
