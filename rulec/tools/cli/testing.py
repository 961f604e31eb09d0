"""The work of `rulec test`: running each file's tests, and printing how they went."""

import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Any
from unicodedata import normalize

import click

from rulec import ir
from rulec.base.errors import RulecError, printable
from rulec.front.diagnostics.text import RulesError
from rulec.front.pipeline import compile_source, run_warnings
from rulec.session.nans import FirstNan
from rulec.session.testing.coverage import Coverage
from rulec.session.testing.report import Result, Status, describe
from rulec.session.testing.running import run_test
from rulec.tools.cli.messages import say_warnings, wants_colour
from rulec.tools.cli.rule_files import is_mere_part, read
from rulec.tools.cli.time_limit import OutOfTime, time_limit

_WORDS = {"passed": "passed", "failure": "failed", "timeout": "timed out", "error": "could not run"}


@dataclass(frozen=True)
class TestRunner:
    keyword: str
    seeds: Sequence[int]
    engine: str | None
    coverage: bool
    timeout: float

    def wants(self, test: ir.Test) -> bool:
        return _folded(self.keyword) in _folded(test.name)

    def run_file(self, path: Path, files: Sequence[Path]) -> Iterator[Result]:
        try:
            program = compile_source(read(path), str(path))
        except RulecError as error:
            if isinstance(error, RulesError) and is_mere_part(path, files):
                return
            report(error.render(colour=True))
            yield Result(str(path), "the file compiles", 1, "error", message=error.render(False))
            return
        say_warnings(run_warnings(program))
        coverage = Coverage(program) if self.coverage else None
        tests = [test for test in program.tests if self.wants(test)]
        results = [self._run_test(program, test, coverage) for test in tests]
        if results or not self.keyword:
            report(f"{printable(str(path))}: {tally(results)}")
            if coverage:
                report(printable("\n".join(coverage.report())))
        yield from results

    def _run_test(self, program: ir.Program, test: ir.Test, coverage: Coverage | None) -> Result:
        def unfinished(status: Status, message: str) -> Result:
            line, seconds = test.span.line, time.perf_counter() - began
            announce(status.upper(), f"{path}:{line}", test.name, printable(message))
            return Result(path, test.name, line, status, seconds, message)

        path, began = program.path, time.perf_counter()
        observer = coverage.observe if coverage else None
        nans: dict[int, FirstNan] = {}
        options: dict[str, Any] = {"engine": self.engine, "seeds": self.seeds}
        try:
            with time_limit(self.timeout):
                failure = run_test(program, test, **options, observer=observer, nans=nans)
        except OutOfTime:
            advice = "shorten the test, or allow it longer with --timeout"
            return unfinished("timeout", f"stopped after {self.timeout:g} s; {advice}")
        except MemoryError:
            return unfinished("error", "this needs more memory than the machine has")
        except RulecError as error:
            return unfinished("error", str(error))
        finally:
            if nans:
                seed = min(nans)
                report(printable(f'warning: in "{test.name}", with seed {seed}: {nans[seed]}'))
        seconds = time.perf_counter() - began
        if failure is None:
            return Result(path, test.name, test.span.line, "passed", seconds)
        again = ["rulec", "test", path, "-k", test.name, "-s", str(failure.seed)]
        again += ["--engine", self.engine] if self.engine and self.engine != "reference" else []
        advice = f"\n\nto repeat it: {printable(shlex.join(again))}"
        line = failure.expectation.span.line
        announce("FAILED", f"{path}:{line}", test.name, describe(failure, _red) + advice)
        return Result(path, test.name, line, "failure", seconds, describe(failure) + advice)


def _folded(text: str) -> str:
    return normalize("NFC", text.casefold())


def announce(verdict: str, place: str, name: str, details: str) -> None:
    heading = printable(f'{place}: "{name}"')
    report(f"{_red(verdict)} {heading}\n{indent(details, '  ')}\n")


def tally(results: Sequence[Result]) -> str:
    numbers = {word: sum(r.status == status for r in results) for status, word in _WORDS.items()}
    return ", ".join(f"{number} {word}" for word, number in numbers.items() if number) or "no tests"


def _red(text: str) -> str:
    return click.style(text, fg="red", bold=True)


def report(text: str) -> None:
    click.echo(text, color=wants_colour(sys.stdout))
