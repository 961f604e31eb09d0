"""Sweeps without Dask: what a cluster's output is compared with."""

import pickle

from rulec.api.launch import Launch
from rulec.tools.sweeps.study import design
from rulec.tools.sweeps.worker import run_batch
from rulec.version import __version__


def study(
    rules, params=(), seeds=1, generations=10, every=None, until=None, average_from=None, **options
):
    """`rules` is the text of a file, or the name of one."""
    options = {"engine": "reference", **options}
    launch = (
        Launch(rules, "test.rules", **options) if "\n" in rules else Launch.open(rules, **options)
    )
    return design(launch, dict(params).items(), seeds, generations, every, until, average_from)


def lines_of(one, runs):
    packed = pickle.dumps(one)
    return "".join(run_batch(__version__, packed, run, 1)[1] for run in runs)


def serial(one):
    return ",".join(one.columns) + "\n" + lines_of(one, range(one.runs))


def records(one):
    return [line.split(",") for line in lines_of(one, range(one.runs)).splitlines()]
