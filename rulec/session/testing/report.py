"""What `rulec test` says: a failure for people, and every result for CI."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal
from xml.etree import ElementTree

import numpy as np

from rulec.base.errors import printable
from rulec.front.diagnostics.report import counted
from rulec.session.glyphs import Glyphs
from rulec.session.testing.running import Failure, differences
from rulec.world.grid import Box

_MOST_SHOWN = (30, 40)  # three panels of this width fit in 100 columns

Status = Literal["passed", "failure", "timeout", "error"]  # an error is a test that could not run


@dataclass(frozen=True)
class Result:
    path: str
    name: str
    line: int
    status: Status
    seconds: float = 0.0
    message: str = ""  # its first line is a summary


def describe(failure: Failure, highlight: Callable[[str], str] = str) -> str:
    """A line that says what went wrong, and the evidence. `highlight` styles a wrong cell."""
    if failure.expectation.condition is None:
        return "\n".join(_wrong_cells(failure, highlight))
    return "\n".join(_wrong_values(failure))


def _wrong_cells(failure: Failure, highlight: Callable[[str], str]) -> Iterator[str]:
    program, cells, alternatives = failure.program, failure.cells, failure.expectation.alternatives
    rows = min(alternatives, key=lambda rows: differences(rows, cells).sum())
    wrong = differences(rows, cells)
    top, left = np.argwhere(wrong)[0].tolist()
    wanted, found = (program.states[s or 0].name for s in (rows[top][left], int(cells[top, left])))
    number = int(wrong.sum())
    closest = f" from the closest of {len(alternatives)} alternatives" * (len(alternatives) > 1)
    yield (
        f"{_when(failure)}, {counted(number, 'cell')} differ{'s' * (number == 1)}{closest}: "
        f"({left}, {top}) is {found}, not {wanted}"
    )
    yield ""
    shown = _part_around(left, top, program.size)
    xs, ys = range(shown.x, shown.x + shown.width), range(shown.y, shown.y + shown.height)
    glyphs = Glyphs(program, (s for y in ys for x in xs for s in (rows[y][x], int(cells[y, x]))))
    panel = max(len(xs) * glyphs.width, len("expected")) + 3
    gap = " " * (panel - len(xs) * glyphs.width)
    yield f"  {'expected':{panel}}{'actual':{panel}}differences"
    for y in ys:
        expected = "".join(glyphs[rows[y][x]] for x in xs)
        actual = "".join((highlight if wrong[y, x] else str)(glyphs[int(cells[y, x])]) for x in xs)
        marks = "".join(highlight("X") if wrong[y, x] else "-" for x in xs)
        yield f"  {expected}{gap}{actual}{gap}{marks}"
    yield ""
    if shown[2:] != program.size:
        yield f"  (only x in {xs[0]}..{xs[-1]} and y in {ys[0]}..{ys[-1]} are shown)"
    yield f"  {glyphs.legend()}"


def _part_around(x: int, y: int, size: tuple[int, int]) -> Box:
    width, height = map(min, size, _MOST_SHOWN)
    left = min(max(x - width // 2, 0), size[0] - width)
    return Box(left, min(max(y - height // 2, 0), size[1] - height), width, height)


def _wrong_values(failure: Failure) -> Iterator[str]:
    program, (*others, last) = failure.program, failure.readings or ["the condition is false"]
    yield f"{_when(failure)}, {', '.join(others)}{' and ' * bool(others)}{last}"
    yield ""
    yield f"  expected   {printable(' '.join(failure.expectation.span.text.split()))}"
    if program.size[0] <= 3 * _MOST_SHOWN[0] and program.size[1] <= _MOST_SHOWN[1]:
        rows = failure.cells.tolist()
        glyphs = Glyphs(program, (state for row in rows for state in row))
        for y, row in enumerate(rows):
            yield f"  {'' if y else 'actual':11}{''.join(glyphs[state] for state in row)}"
        yield from ("", f"  {glyphs.legend()}")


def _when(failure: Failure) -> str:
    generations = counted(failure.expectation.generation, "generation")
    if failure.expectation.within:
        return f"never within {generations} with seed {failure.seed}; at the end"
    return f"after {generations} with seed {failure.seed}"


def junit_xml(results: Sequence[Result]) -> bytes:
    """The results as JUnit XML, with a suite for each file."""
    root = ElementTree.Element("testsuites", _tally("rulec", results))
    for path, group in groupby(results, lambda result: printable(result.path)):
        members = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _tally(path, members))
        for result in members:
            place = {"classname": path, "file": path, "line": str(result.line)}
            name, time = printable(result.name), f"{result.seconds:.3f}"
            case = ElementTree.SubElement(suite, "testcase", place, name=name, time=time)
            if result.status != "passed":
                text = printable(result.message)
                tag = "failure" if result.status == "failure" else "error"
                summary = text.split("\n")[0]
                ElementTree.SubElement(case, tag, message=summary, type=result.status).text = text
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _tally(name: str, results: Sequence[Result]) -> dict[str, str]:
    return {
        "name": name,
        "tests": str(len(results)),
        "failures": str(sum(result.status == "failure" for result in results)),
        "errors": str(sum(result.status in ("error", "timeout") for result in results)),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
