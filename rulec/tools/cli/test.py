"""`rulec test`."""

from __future__ import annotations

import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulec.base.errors import RulecError, printable
from rulec.base.files import replacing
from rulec.base.suffixes import misnaming
from rulec.tools.cli import values
from rulec.tools.cli.colour import wants_colour
from rulec.tools.cli.options import ENGINES

if TYPE_CHECKING:
    from rulec import ir
    from rulec.session.nans import FirstNan
    from rulec.session.testing.coverage import Coverage
    from rulec.session.testing.report import Result, Status


@click.command("test")
@click.argument("paths", nargs=-1, metavar="[FILE|FOLDER]...")
@click.option("-k", "keyword", metavar="TEXT", help="Run only the tests whose names contain TEXT.")
@click.option(
    "--seeds",
    type=values.whole_number(1, 2**32),
    help="Try each test with the seeds 0 to N - 1.  [default: 16]",
)
@click.option("-s", "--seed", type=values.SEED, metavar="SEED", help="Try only this seed.")
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    help="The engine that runs the tests.  [default: reference, or auto for a big test]",
)
@click.option(
    "--junit",
    type=click.Path(dir_okay=False, readable=False),
    help="Also write the results as JUnit XML.",
)
@click.option(
    "--timeout",
    type=values.SECONDS,
    default=60,
    show_default=True,
    help="Stop a test after this long, and go on to the next. 0 sets no limit.",
)
@click.option("--coverage", is_flag=True, help="List the rules and changes that no test fired.")
def command(
    paths: tuple[str, ...],
    keyword: str | None,
    seeds: int | None,
    seed: int | None,
    engine: str | None,
    junit: str | None,
    timeout: float,
    coverage: bool,
) -> None:
    """Run the `test` blocks of rule files.

    With no FILE or FOLDER, runs those of every .rules file under the current folder.
    """
    if seed is not None and seeds is not None:
        raise click.UsageError("give either --seed or --seeds, not both")
    if coverage and engine not in (None, "reference"):
        raise click.UsageError("--coverage needs the reference engine")
    if junit and junit.lower().endswith(".rules"):
        raise click.UsageError(f"--junit names the report to write, not a rule file: {junit}")

    from rulec.session.testing import report as testing_report
    from rulec.session.testing import running as testing
    from rulec.tools.cli.rule_files import expand

    tried = [seed] if seed is not None else range(seeds) if seeds else testing.SEEDS
    engine = "reference" if coverage else engine
    session = _Session(keyword or "", tried, engine, coverage, timeout or inf)
    files = expand(paths)
    results = [result for path in files for result in session.run_file(path, files)]
    if junit:
        if warning := misnaming(junit, "JUnit XML", ".xml"):
            click.echo(printable(warning), err=True)
        with replacing(junit) as draft:
            draft.write_bytes(testing_report.junit(results))
    if keyword and not results:
        raise RulecError(f"no test has `{keyword}` in its name")
    if len({result.path for result in results}) > 1:
        _say(f"in all: {_tally(results)}")
    if any(result.status != "passed" for result in results):
        raise click.exceptions.Exit(1)


@dataclass(frozen=True)
class _Session:
    keyword: str
    seeds: Sequence[int]
    engine: str | None
    coverage: bool
    timeout: float

    def run_file(self, path: Path, files: Sequence[Path]) -> Iterator[Result]:
        from rulec.front.diagnostics.text import RulesError
        from rulec.front.pipeline import compile_source, run_warnings
        from rulec.session.testing.coverage import Coverage
        from rulec.session.testing.report import Result
        from rulec.tools.cli.rule_files import is_mere_part, read, say_warnings

        try:
            program = compile_source(read(path), str(path))
        except RulecError as error:
            if isinstance(error, RulesError) and is_mere_part(path, files):
                return
            _say(error.render(colour=True))
            yield Result(str(path), "the file compiles", 1, "error", message=error.render(False))
            return
        say_warnings(run_warnings(program))
        coverage = Coverage(program) if self.coverage else None
        tests = [test for test in program.tests if _folded(self.keyword) in _folded(test.name)]
        results = [self._run_test(program, test, coverage) for test in tests]
        if results or not self.keyword:
            _say(f"{printable(str(path))}: {_tally(results)}")
            if coverage:
                _say(printable("\n".join(coverage.report())))
        yield from results

    def _run_test(self, program: ir.Program, test: ir.Test, coverage: Coverage | None) -> Result:
        from rulec.session.testing.report import Result, describe
        from rulec.session.testing.running import run_test
        from rulec.session.testing.time_limit import OutOfTime, time_limit

        def unfinished(status: Status, message: str) -> Result:
            line, seconds = test.span.line, time.perf_counter() - began
            _announce(status.upper(), f"{path}:{line}", test, printable(message))
            return Result(path, test.name, line, status, seconds, message)

        path, began = program.path, time.perf_counter()
        observer = coverage.observe if coverage else None
        nans: dict[int, FirstNan] = {}
        try:
            with time_limit(self.timeout):
                failure = run_test(
                    program,
                    test,
                    engine=self.engine,
                    seeds=self.seeds,
                    observer=observer,
                    nans=nans,
                )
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
                _say(printable(f'warning: in "{test.name}", with seed {seed}: {nans[seed]}'))
        seconds = time.perf_counter() - began
        if failure is None:
            return Result(path, test.name, test.span.line, "passed", seconds)
        again = ["rulec", "test", path, "-k", test.name, "-s", str(failure.seed)]
        again += ["--engine", self.engine] if self.engine and self.engine != "reference" else []
        advice = f"\n\nto repeat it: {printable(shlex.join(again))}"
        line = failure.expectation.span.line
        _announce("FAILED", f"{path}:{line}", test, describe(failure, _red) + advice)
        return Result(path, test.name, line, "failure", seconds, describe(failure) + advice)


def _folded(text: str) -> str:
    from unicodedata import normalize

    return normalize("NFC", text.casefold())


def _announce(verdict: str, place: str, test: ir.Test, details: str) -> None:
    from textwrap import indent

    heading = printable(f'{place}: "{test.name}"')
    _say(f"{_red(verdict)} {heading}\n{indent(details, '  ')}\n")


def _tally(results: Sequence[Result]) -> str:
    words = {
        "passed": "passed",
        "failure": "failed",
        "timeout": "timed out",
        "error": "could not run",
    }
    numbers = {word: sum(r.status == status for r in results) for status, word in words.items()}
    return ", ".join(f"{number} {word}" for word, number in numbers.items() if number) or "no tests"


def _red(text: str) -> str:
    return click.style(text, fg="red", bold=True)


def _say(text: str) -> None:
    click.echo(text, color=wants_colour(sys.stdout))
