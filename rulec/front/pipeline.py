"""From the text of a rule file to the checked program."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rulec.base.collector import without_collections
from rulec.base.errors import RulecError
from rulec.base.files import read_used
from rulec.front.check.lints.warnings import check_drawings, lint
from rulec.front.check.names.defines import Defines
from rulec.front.check.names.scope import Scope, Symbol
from rulec.front.check.overrides import lone_set
from rulec.front.check.overrides import override as override
from rulec.front.check.program import check
from rulec.front.diagnostics.record import Diagnostic
from rulec.front.diagnostics.report import Report, TooManyErrors, quoted
from rulec.front.diagnostics.text import RulesError
from rulec.front.grammar import tables
from rulec.front.syntax.loading import Files, Reader, load
from rulec.front.syntax.parser import parse
from rulec.front.syntax.source import decode
from rulec.front.syntax.tree import Class, File
from rulec.ir import Program, StateSet


class Analysis(NamedTuple):
    program: Program | None  # None if there is an error
    diagnostics: list[Diagnostic]  # errors and warnings, in file order
    files: Files | None  # None only if the file could not be read at all
    symbols: list[Symbol]

    @property
    def tree(self) -> File | None:
        return self.files.entry if self.files else None


class Compiled(NamedTuple):
    program: Program | None
    diagnostics: list[Diagnostic]

    def result(self) -> Program:
        if self.program is None:
            raise RulesError(self.diagnostics)
        return self.program


def compile_source(
    source: str | bytes,
    path: str = "<string>",
    defines: Defines | None = None,
    read: Reader = read_used,
) -> Program:
    """The program, with `defines` in place of its params' values. Raises RulesError."""
    return compilation(source, path, defines, read).result()


def compilation(source: str | bytes, path: str, defines: Defines | None, read: Reader) -> Compiled:
    """As `compile_source`, but it keeps the warnings, and never raises."""
    return Compiled(*_run(source, path, read, defines or {}, to_run=True)[:2])


def analyse(source: str | bytes, path: str = "<string>", read: Reader = read_used) -> Analysis:
    """Everything that can be said about a file without running it. Never raises."""
    return _run(source, path, read, {}, to_run=False)


def parse_source(source: str | bytes, path: str, read: Reader = read_used) -> Files:
    """The file and all that it uses, parsed but not checked. Raises RulesError."""
    report, files = Report(), None
    with suppress(TooManyErrors):
        decoded = decode(source, path, report)
        files = decoded and load(decoded, tables(), read, report)
    if report.errors or not files:
        raise RulesError(report.diagnostics)
    return files


def run_warnings(program: Program) -> list[Diagnostic]:
    """The warnings that mean wrong results. Whatever runs, builds or loads a program shows them."""
    report = Report()
    for pitfall in program.pitfalls:
        report.warning(*pitfall)
    return report.diagnostics


def misfits(program: Program) -> list[Diagnostic]:
    """The errors of drawings that do not fit, which a run meets only when it paints them."""
    with suppress(TooManyErrors):
        check_drawings(program, report := Report())
    return report.diagnostics


def compile_set(text: str, program: Program) -> StateSet:
    """The states of a set such as `liquid & !lava`. Raises RulecError."""
    report, states = Report(), None
    with suppress(TooManyErrors):
        source = decode(f"class given_set = {' '.join(text.split())}", "<set>", report)
        match source and parse(source, tables(), report).statements:
            case [Class(states=written)] if written and not report.errors:
                states = lone_set(program, written, report)
            case _:
                raise RulecError(
                    f"{quoted(text)} is not a set of states; write a name, or join names with "
                    "`|`, `&` and `!`, as in `sand | water`"
                )
    if states is None or report.errors:
        raise RulecError(report.diagnostics[0].message)
    return states


def format_source(source: str | bytes, path: str = "<string>") -> str:
    """The formatted text, with LF line ends. Raises RulesError if the source does not parse."""
    from rulec.front.syntax.formatting.formatter import formatted

    return formatted(source, path, tables())


@without_collections()
def _run(
    source: str | bytes, path: str, read: Reader, defines: Defines, *, to_run: bool
) -> Analysis:
    report = Report()
    scope = Scope(report)
    files = program = None
    with suppress(TooManyErrors):
        if decoded := decode(source, path, report):
            files = load(decoded, tables(), read, report)
        # Without one of the files, every name that it declares would be another error.
        if files and files.complete:
            program = check(files, scope, defines)
            if not report.errors:
                pitfalls = lint(files, scope, program, to_run=to_run)
                program = replace(program, pitfalls=tuple(pitfalls))
    return Analysis(None if report.errors else program, report.diagnostics, files, scope.symbols)
