"""What a sweep is to do: its points, its seeds and its columns, checked before any work starts."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product
from math import prod
from unicodedata import normalize

from rulec import ir
from rulec.api.launch import Launch
from rulec.base.errors import RulecError, unknown
from rulec.front.diagnostics.record import Diagnostic
from rulec.front.diagnostics.text import RulesError
from rulec.front.pipeline import run_warnings
from rulec.session.start import Start
from rulec.tools.sweeps.axes import Axis, numeral, read_axis

MOST_RUNS = 10_000_000
MOST_ROWS = 1_000_000_000
MOST_COUNTS_A_RUN = 10_000_000  # a worker sends all the rows of a run in one message
STILL, EXTINCT = "still", "extinct:"

_POINTS_CHECKED = 64
_OWN_COLUMNS = ("seed", "generation")


@dataclass(frozen=True)
class Study:
    """Runs are numbered from 0 in the order of the output: the seed varies fastest."""

    launch: Launch  # with the params that are not swept
    axes: tuple[Axis, ...]
    seeds: int
    generations: int
    every: int | None
    until: str | None
    states: tuple[str, ...] = ()  # of all points together, as a param may set a family's length
    measures: tuple[str, ...] = ()
    average_from: int | None = None  # the first generation of the means that are a run's one row
    warnings: tuple[Diagnostic, ...] = ()  # those that arise only with the swept values

    @property
    def first_generation(self) -> int:
        """The generation at which a run starts, which is not 0 for a saved world."""
        start = self.launch.start
        return start.generation if isinstance(start, Start) else 0

    @property
    def points(self) -> int:
        return prod(len(axis.values) for axis in self.axes)

    @property
    def runs(self) -> int:
        return self.points * self.seeds

    @property
    def columns(self) -> list[str]:
        def named(kind: str, names: Iterable[str]) -> list[str]:
            return [f"{kind}.{name}" if name in _OWN_COLUMNS else name for name in names]

        params = (axis.param.name for axis in self.axes)
        return [
            *named("param", params),
            *_OWN_COLUMNS,
            *named("state", self.states),
            *named("measure", self.measures),
        ]

    def point(self, number: int) -> dict[str, Fraction]:
        values = {}
        for axis in reversed(self.axes):
            number, index = divmod(number, len(axis.values))
            values[axis.param.name] = axis.values[index]
        return dict(reversed(values.items()))

    def launch_at(self, point: Mapping[str, Fraction]) -> Launch:
        return replace(self.launch, defines={**self.launch.defines, **point})


def design(
    launch: Launch,
    params: Iterable[tuple[str, object]],
    seeds: int,
    generations: int,
    every: int | None,
    until: str | None,
    average_from: int | None = None,
) -> Study:
    said = run_warnings(launch.program)
    declared = {param.name: param for param in launch.program.params}
    given: dict[str, Axis | Fraction] = {}
    for spelt, values in params:
        if (name := normalize("NFC", spelt)) not in declared:
            raise unknown("param", name, declared)
        if name in given:
            raise RulecError(f"`{name}` is given twice; list its values at once, as {name}=1,2")
        given[name] = read_axis(declared[name], values)
    fixed = {name: value for name, value in given.items() if isinstance(value, Fraction)}
    axes = tuple(axis for axis in given.values() if isinstance(axis, Axis))
    # A Path may not unpickle on another system, and no worker reads the file.
    launch = replace(launch, defines={**launch.defines, **fixed}, threads=1, rules_file=None)
    until = until if until is None else normalize("NFC", until.strip())
    measures = tuple(measure.name for measure in launch.program.measures)
    study = Study(launch, axes, seeds, generations, every, until, (), measures, average_from)
    _check_runs(study)
    study = _surveyed(study, said)
    (_check_rows if average_from is None else _check_average)(study)
    if until is not None:
        _check_until(until, study.states)
    return study


def states_named(name: str, states: Iterable[str]) -> list[int]:
    """The numbers of a state, or of a family's members."""
    return [n for n, state in enumerate(states) if name in (state, state.partition("[")[0])]


@contextmanager
def blaming(point: Mapping[str, Fraction]) -> Iterator[None]:
    """Says at which point of the sweep an error arose."""
    try:
        yield
    except RulecError as error:
        if not point:
            raise
        cause = str(error)
        if isinstance(error, RulesError):
            first = next(each for each in error.diagnostics if each.severity == "error")
            cause = f"{first.file}:{first.line}:{first.column}: {first.message}"
        place = ", ".join(f"{name}={numeral(value)}" for name, value in point.items())
        raise RulecError(f"with {place}: {cause}") from None


def _check_runs(study: Study) -> None:
    if study.runs > MOST_RUNS:
        factors = [f"{len(axis.values):,} of `{axis.param.name}`" for axis in study.axes]
        seeds = f"{study.seeds:,} seeds" if study.seeds < 10**18 else "too many seeds"
        raise RulecError(
            f"this sweep has more than the limit of {MOST_RUNS:,} runs "
            f"({' x '.join([*factors, seeds])}); take larger steps or fewer seeds"
        )


def _check_rows(study: Study) -> None:
    rows = -(-study.generations // study.every) if study.every else 1
    most = min(
        MOST_ROWS // study.runs, MOST_COUNTS_A_RUN // (len(study.states) + len(study.measures))
    )
    if rows > most:
        raise RulecError(
            f"each run of this sweep would write more than its limit of {most:,} rows; "
            f"take a row every {-(-study.generations // most)} generations, or more seldom"
        )


def _check_average(study: Study) -> None:
    first = max(study.average_from or 0, study.first_generation)
    last = study.first_generation + study.generations
    if first > last:
        raise RulecError(f"a run ends at generation {last}, so it has no average from {first} on")
    most = MOST_COUNTS_A_RUN // (len(study.states) + len(study.measures))
    if (last - first) // (study.every or 1) > most:
        raise RulecError(
            f"each run of this sweep would average more than its limit of {most:,} rows; "
            f"take a row every {-(-(last - first) // most)} generations, or more seldom"
        )


def _surveyed(study: Study, said: Iterable[Diagnostic]) -> Study:
    """With the states of all its points, and their warnings that have not been `said`.

    Checks the rules at every point of a small sweep; of a large one, at corners and between.
    """
    ends = [(min(axis.values), max(axis.values)) for axis in study.axes]
    names = [axis.param.name for axis in study.axes]
    corners = [dict(zip(names, at, strict=True)) for at in islice(product(*ends), _POINTS_CHECKED)]
    between = map(study.point, range(0, study.points, -(-study.points // _POINTS_CHECKED)))
    levels: dict[str, dict[int, ir.State]] = {}
    warnings = {each.identity: each for each in said}
    known = len(warnings)
    for point in (*between, *corners):
        with blaming(point):
            launch = study.launch_at(point)
            _ = launch.fields and launch.field_values  # a param may narrow a range
            for warning in run_warnings(launch.program):
                warnings.setdefault(warning.identity, warning)
            for state in launch.program.states:
                levels.setdefault(state.name.partition("[")[0], {})[state.level] = state
    states = tuple(family[level].name for family in levels.values() for level in sorted(family))
    return replace(study, states=states, warnings=tuple(warnings.values())[known:])


def _check_until(until: str, states: tuple[str, ...]) -> None:
    if until.startswith(EXTINCT):
        if not states_named(name := until.removeprefix(EXTINCT), states):
            raise unknown("state", name, dict.fromkeys(each.partition("[")[0] for each in states))
    elif until != STILL:
        name = until if states_named(until, states) else "STATE"
        raise RulecError(f"a run can go on until `{STILL}` or `{EXTINCT}{name}`, not `{until}`")
