"""A sweep from beginning to end, for the command and for Python alike."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from rulec.base.errors import RulecError, require_extra
from rulec.base.files import check_writable, replacing
from rulec.base.suffixes import misnaming
from rulec.engines.tiled.threads import usable_cores
from rulec.render.plots import PLOTS, check_plot
from rulec.tools.sweeps.journal import Journal, opened
from rulec.tools.sweeps.progress import Bar, say
from rulec.tools.sweeps.settings import settings_of
from rulec.tools.sweeps.study import Study

_NOT_TABLES = (*PLOTS, ".gif", ".jpg", ".mp4", ".xlsx", ".parquet", ".json", ".gz", ".zip")
_MOST_WORKERS_A_CORE = 8
_MOST_NANS_SHOWN = 10


@dataclass(frozen=True)
class Workers:
    """Who does the runs. If no field is given, there is a local worker for each core."""

    count: int | None = None
    scheduler: str | None = None
    client: Any = None


@contextmanager
def running_sweep(
    study: Study, workers: Workers, output: str | None, plot: str | None, inputs: Sequence[object]
) -> Iterator[Journal]:
    """Do every run and write the files. The journal outlives a block that fails."""
    require_extra("sweep", "dask", "distributed", *(["matplotlib"] if plot is not None else []))
    _check_workers(workers)
    _check_files(study, output, plot, inputs)
    with opened(output, settings_of(study)) as journal:
        if journal.finished:
            say(f"resuming: {journal.finished:,} of {study.runs:,} runs are done")
        try:
            try:
                if journal.finished < study.runs:
                    _run(study, workers, journal)
            finally:
                _warn_of_nans(journal.nans(), study.seeds)
            if output is not None:
                with replacing(output) as draft, draft.open("wb") as file:
                    write_csv(study, journal, file)
            if plot is not None:
                from rulec.tools.sweeps.plot import draw

                draw(study, journal.records(), plot)
        except (KeyboardInterrupt, RulecError):
            if journal.finished and journal.lasting:
                say(
                    f"stopped after {journal.finished:,} of {study.runs:,} runs, which are kept "
                    f"in {journal.path}; start the same sweep again to resume"
                )
            raise
        yield journal


def write_csv(study: Study, journal: Journal, file: IO[bytes]) -> None:
    # A name is letters, digits and `_`, perhaps with an index, so none needs quoting.
    file.write((",".join(study.columns) + "\n").encode())
    file.writelines(journal.batches())
    file.flush()


def _run(study: Study, workers: Workers, journal: Journal) -> None:
    with Bar(journal.finished, study.runs) as bar:
        from rulec.tools.sweeps import cluster
        from rulec.tools.sweeps.dispatch import dispatch

        connection: AbstractContextManager[Any]
        if workers.client is not None:
            connection = nullcontext(workers.client)
        elif workers.scheduler is not None:
            connection = cluster.remote(workers.scheduler)
        else:
            left = study.runs - journal.finished
            connection = cluster.local(min(workers.count or usable_cores(), left))
        with connection as client:
            dispatch(client, study, journal, lambda threads: bar.show(journal.finished, threads))


def _warn_of_nans(nans: dict[int, str], seeds: int) -> None:
    """Only the first of each point is named, so that its other seeds do not bury other points."""
    if nans:
        firsts = [next(same) for _, same in groupby(nans, lambda run: run // seeds)]
        say(f"warning: NaN came up in {len(nans):,} of the runs, whose rows may be wrong")
        for run in firsts[:_MOST_NANS_SHOWN]:
            say(f"  {nans[run]}")
        if rest := firsts[_MOST_NANS_SHOWN:]:
            say(f"  and at {len(rest):,} more of the points")


def _check_workers(workers: Workers) -> None:
    cores = usable_cores()
    if workers.count and workers.count > (most := _MOST_WORKERS_A_CORE * cores):
        raise RulecError(
            f"that is too many workers for {cores} cores: the limit here is {most}, "
            f"and more than {cores} are no faster"
        )


def _check_files(
    study: Study, output: str | None, plot: str | None, inputs: Sequence[object]
) -> None:
    if output is not None:
        check_writable(output, inputs)
    if output is not None and (suffix := Path(output).suffix.lower()) in _NOT_TABLES:
        hint = "; a picture is a plot" if suffix in PLOTS else ""
        raise RulecError(f"cannot write {output}: the output of a sweep is CSV{hint}")
    if output is not None and (warning := misnaming(output, "CSV", ".csv")):
        say(warning)
    if plot is None:
        return
    check_plot(plot, inputs)
    if not study.axes and study.first_generation + study.generations >= 2**1000:
        raise RulecError("a plot against time ends before generation 2^1000")
    if len(study.axes) > 2:
        raise RulecError(f"a plot needs one or two swept params, and there are {len(study.axes)}")
    if not study.axes and (not study.every or study.average_from is not None):
        raise RulecError(
            "a plot needs one or two swept params; for one against time, "
            + ("give --every K" if study.average_from is None else "leave --average-from out")
        )
