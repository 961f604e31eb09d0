"""What a worker does: a batch of consecutive runs.

Other releases call `run_batch` to learn that they differ, so its name and arguments must stay.
"""

import pickle
import threading
import time
from functools import lru_cache, partial
from itertools import pairwise
from statistics import median

from rulec import ir
from rulec.api.launch import Launch
from rulec.base.errors import RulecError, printable
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.tools.sweeps.axes import numeral
from rulec.tools.sweeps.study import Study, blaming
from rulec.tools.sweeps.trial import rows_of
from rulec.version import __version__

# A batch that passes one of these stops early, and leaves its other runs to later batches.
_MOST_SECONDS = 2.0
_MOST_CHARACTERS = 1 << 20

# A worker may have several threads, which should not all compile the same rules.
_starting = threading.Lock()


def other_version(who: str, theirs: str, ours: str) -> RulecError:
    return RulecError(
        f"{who} has rulec {theirs}, and this sweep was started with rulec {ours}; "
        "install the same version on every machine"
    )


def run_batch(
    version: str, packed: bytes, first: int, count: int
) -> tuple[int, str, float, dict[int, str]]:
    """How many runs were done, their lines of CSV, the median one's seconds, and NaNs by run."""
    if version != __version__:
        raise other_version("a worker", __version__, version)
    lines: list[str] = []
    nans: dict[int, str] = {}
    marks, characters = [time.perf_counter()], 0
    for run in range(first, first + count):
        lines.append(_lines(packed, run, nans))
        marks.append(time.perf_counter())
        characters += len(lines[-1])
        if marks[-1] - marks[0] > _MOST_SECONDS or characters > _MOST_CHARACTERS:
            break
    return len(lines), "".join(lines), median(b - a for a, b in pairwise(marks)), nans


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> Study:
    return pickle.loads(packed)


@lru_cache(maxsize=4)
def _launch(packed: bytes, point: int) -> Launch:
    study = _unpacked(packed)
    return study.launch_at(study.point(point))


def _simulation(launch: Launch, seed: int, start: Start | None = None) -> Simulation:
    with _starting:
        return (launch.resumed(start) if start else launch).simulation(seed)


def _lines(packed: bytes, run: int, nans: dict[int, str]) -> str:
    study = _unpacked(packed)
    number, seed = divmod(run, study.seeds)
    point, launch = study.point(number), _launch(packed, number)
    with blaming(point):
        simulation = _simulation(launch, seed)
        places = _places(study, simulation.program)
        rows = rows_of(study, simulation, partial(_simulation, launch, seed))
    # A run that ends early may have been stepped past its last row.
    if (nan := simulation.first_nan) and nan.generation <= rows[-1].generation:
        settings = [*(f"{name}={numeral(value)}" for name, value in point.items()), f"seed {seed}"]
        nans[run] = printable(f"with {', '.join(settings)}: {nan.summary}")
    # Every field is a number, so none needs quoting.
    prefix = ",".join([*map(numeral, point.values()), str(seed)])
    fields, lines = ["0"] * len(study.states), []
    for generation, counts, measured in rows:
        for place, count in zip(places, counts, strict=True):
            fields[place] = str(count)
        if simulation.program.edges.infinite:
            fields[places[ir.EMPTY]] = ""
        lines.append(f"{prefix},{generation},{','.join([*fields, *map(str, measured)])}\n")
    return "".join(lines)


def _places(study: Study, program: ir.Program) -> list[int]:
    """The column of each state."""
    columns = {name: place for place, name in enumerate(study.states)}
    for state in program.states:
        if state.name not in columns:
            raise RulecError(
                f"there is a state `{state.name}`, which the ends of the ranges do not have, "
                "so the output has no column for it; sweep this part on its own"
            )
    return [columns[state.name] for state in program.states]
