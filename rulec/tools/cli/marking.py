"""The work of `rulec test --against`: a row for each hand-in."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from rich.cells import cell_len

from rulec import ir
from rulec.base.errors import RulecError, printable
from rulec.base.files import locate
from rulec.front.against import Spec
from rulec.session.testing.report import Result
from rulec.tools.cli.rule_files import read
from rulec.tools.cli.testing import TestRunner, announce, report
from rulec.tools.marking.handins import submissions
from rulec.tools.marking.worker import Worker

_LETTERS = {"passed": ".", "failure": "F", "timeout": "T", "error": "E"}


def mark(name: str, paths: Sequence[str], runner: TestRunner, junit: str | None) -> list[Result]:
    """Prints the table, and gives a result for each test of each hand-in."""
    source = read(path := locate(name))
    tests = {n: t for n, t in enumerate(Spec(source, str(path)).program.tests) if runner.wants(t)}
    if not tests:
        named = f" with `{runner.keyword}` in its name" * bool(runner.keyword)
        raise RulecError(f"{path} has no test{named}")
    for argument in paths:
        if not os.path.lexists(argument):
            raise RulecError(f"{argument}: no such file or folder")
    left_out = [str(path), *filter(None, [junit])]
    groups = [group for each in dict.fromkeys(paths) for group in submissions(each, left_out)]
    if not groups:
        raise RulecError(f"{paths[0]}: there is no hand-in in this folder")
    width = max(cell_len(_one_line(str(file))) for group in groups for file in group)
    marked = []
    with closing(Worker(source, str(path), runner.seeds, runner.engine, runner.timeout)) as worker:
        for group in groups:
            for file in _without_parts(worker, group):
                marked.append(list(_results(worker, file, tests)))
                report(_row(marked[-1], width))
    if len(marked) > 1:
        full = sum(all(each.status == "passed" for each in results) for results in marked)
        report(f"{full} of {len(marked)} hand-ins passed every test")
    else:
        for result in (each for each in marked[0] if each.status != "passed"):
            details = printable(result.message)
            announce(result.status.upper(), f"{path}:{result.line}", result.name, details)
    return [result for results in marked for result in results]


def _without_parts(worker: Worker, group: list[Path]) -> list[Path]:
    """One student's files, less those that another of them uses."""
    if len(group) == 1:
        return group
    used = {path for file in group for path in worker.verdict(file, None).used}
    return [file for file in group if os.path.realpath(file) not in used] or group


def _results(worker: Worker, file: Path, tests: dict[int, ir.Test]) -> Iterator[Result]:
    checked = worker.verdict(file, None)
    for number, test in tests.items():
        began = time.perf_counter()
        verdict = worker.verdict(file, number) if checked.status == "passed" else checked
        seconds = time.perf_counter() - began
        yield Result(str(file), test.name, test.span.line, verdict.status, seconds, verdict.message)


def _row(results: list[Result], width: int) -> str:
    name, wrong = _one_line(results[0].path), [r for r in results if r.status != "passed"]
    score = f"{len(results) - len(wrong):{len(str(len(results)))}}/{len(results)}"
    letters = "".join(_LETTERS[result.status] for result in results)
    cause = wrong[0].message.partition("\n")[0] if wrong else ""
    if wrong and wrong[0].status != "error":
        cause = f'"{wrong[0].name}": {cause}'
    padding = " " * (width - cell_len(name))
    return f"{name}{padding}  {score}  {letters}  {_one_line(cause)}".rstrip()


def _one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")
