"""`rulec.sweep`."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rulec.api.arguments import path_of, shown, whole
from rulec.api.ruleset import Ruleset, load, started
from rulec.base.errors import RulecError, require_extra, unknown
from rulec.engines.choice import ENGINES
from rulec.formats.maps.codes import Codes
from rulec.tools.sweeps.journal import Journal
from rulec.tools.sweeps.running import Workers, running_sweep
from rulec.tools.sweeps.study import Study, design


def sweep(
    rules: Ruleset | str | os.PathLike[str],
    params: Mapping[str, Any] | None = None,
    *,
    generations: int,
    seeds: int = 1,
    every: int | None = None,
    until: str | None = None,
    average_from: int | None = None,
    size: tuple[int, int] | None = None,
    init: str | os.PathLike[str] | ArrayLike | None = None,
    fields: Mapping[str, Any] | None = None,
    codes: Codes | None = None,
    nodata: Mapping[str, float] | None = None,
    conflicts: str | None = None,
    edges: str | None = None,
    engine: str = "auto",
    output: str | os.PathLike[str] | None = None,
    plot: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    client: Any = None,
) -> dict[str, NDArray[Any]]:
    """Run `rules` for every combination of `params`, each with the seeds 0 to `seeds` - 1.

    A param takes a value, a list or array of values, or text such as "0.5..0.7:0.01". `until` is
    "still" or "extinct:STATE". With `average_from`, a run's one row holds its means from that
    generation on. `client` is a Dask client or a scheduler's address; without one, `workers`
    local processes are started. `output` names a CSV file, and `plot` a picture. `init`,
    `fields`, `codes` and `nodata` are as for `Ruleset.world`.

    Returns the table as an array for each column, which `pandas.DataFrame` takes as it is.
    """
    if params is not None and not isinstance(params, Mapping):
        raise RulecError(f"params must be a dict such as {{'p': [0.5, 0.6]}}, not {shown(params)}")
    if engine not in ENGINES:
        raise unknown("engine", str(engine), ENGINES)
    ruleset = rules if isinstance(rules, Ruleset) else load(path_of(rules, "sweep"))
    launch = replace(ruleset._launch, size=size, conflicts=conflicts, edges=edges, engine=engine)
    launch = started(launch, init, fields, codes, nodata)
    inputs = [rules, launch.rules_file, init, codes, *(file.path for file in launch.fields)]
    study = design(
        launch,
        [(str(name), values) for name, values in (params or {}).items()],
        whole(seeds, "seeds", 1),
        whole(generations, "generations", 0),
        None if every is None else whole(every, "every", 1),
        None if until is None else str(until),
        None if average_from is None else whole(average_from, "average_from", 0),
    )
    for warning in study.warnings:
        warnings.warn(str(warning), stacklevel=2)
    table = None if output is None else path_of(output, "output")
    picture = None if plot is None else path_of(plot, "plot")
    with running_sweep(study, _workers(workers, client), table, picture, inputs) as journal:
        return _columns(study, journal)


def _workers(workers: int | None, client: Any) -> Workers:
    if client is None:
        return Workers(count=None if workers is None else whole(workers, "workers", 1))
    if workers is not None:
        raise RulecError("give workers or client, not both")
    if isinstance(client, str):
        return Workers(scheduler=client)
    require_extra("sweep", "distributed")
    from distributed import Client

    if not isinstance(client, Client) or client.asynchronous:
        raise RulecError(
            f"client takes a blocking dask.distributed.Client or an address, not {shown(client)}"
        )
    if client.status != "running":
        raise RulecError(f"the client is {client.status}, and not running")
    return Workers(client=client)


def _columns(study: Study, journal: Journal) -> dict[str, NDArray[Any]]:
    decimal = {n for n, axis in enumerate(study.axes) if axis.param.kind != "integer"}
    pieces: list[list[NDArray[Any]]] = [[] for _ in study.columns]
    for batch in journal.batches():
        columns = zip(*(line.split(b",") for line in batch.splitlines()), strict=True)
        for number, fields in enumerate(columns):
            pieces[number].append(_array(fields, number in decimal))
    return dict(zip(study.columns, map(np.concatenate, pieces), strict=True))


def _array(fields: tuple[bytes, ...], decimal: bool) -> NDArray[Any]:
    # The empty state of the infinite plane has no count, and a real measure is never bare digits.
    if decimal or not all(field.removeprefix(b"-").isdigit() for field in fields):
        return np.array([float(field or "nan") for field in fields])
    numbers = [int(field) for field in fields]
    return np.array(numbers, np.int64 if max(numbers) < 2**63 else object)
