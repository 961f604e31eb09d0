"""The picture of a sweep: a panel for each state and measure, against its params or time."""

from collections import deque
from collections.abc import Iterable
from itertools import groupby
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike, NDArray

from rulec.render.plots import MOST_MARKERS, MOST_PANELS, against_time, panels
from rulec.tools.sweeps.axes import Axis
from rulec.tools.sweeps.study import Study, states_named

_MOST_LABELS = 7

Reals = NDArray[np.float64]
Groups = dict[tuple[str, str], list[int]]  # the columns that make each title and unit


class Summary(NamedTuple):
    """A column's statistics over the seeds. The arrays run along the swept params, or time."""

    title: str
    unit: str
    mean: Reals
    low: Reals  # one standard deviation either way, within what was seen
    high: Reals


def _groups(study: Study) -> Groups:
    """The columns that each panel sums, numbered from the generation's. A family is one panel."""
    names = dict.fromkeys(state.partition("[")[0] for state in study.states)
    groups = {(name, "cells"): [1 + n for n in states_named(name, study.states)] for name in names}
    if len(groups) == 1:  # the sum of a lone family is just the size of the world
        groups = {(name, "cells"): [1 + n] for n, name in enumerate(study.states)}
    if study.launch_at(study.point(0)).program.edges.infinite:
        groups = {key: [n for n in columns if n != 1] for key, columns in groups.items()}
        groups = {key: columns for key, columns in groups.items() if columns}
    for number, name in enumerate(study.measures, 1 + len(study.states)):
        groups[name, "value"] = [number]
    return groups


def _values(study: Study, groups: Groups, rows: Iterable[list[bytes]]) -> Reals:
    """The sum of each group's columns, in each row."""
    table = np.fromiter(
        ([float(field or 0) for field in row[len(study.axes) + 1 :]] for row in rows),
        (np.float64, 1 + len(study.states) + len(study.measures)),
    )
    table[~np.isfinite(table)] = np.nan  # which a plot leaves out
    return np.array([table[:, columns].sum(axis=1) for columns in groups.values()])


def _band(mean: Reals, spread: Reals, least: Reals, most: Reals) -> Reals:
    return np.array([mean, np.maximum(mean - spread, least), np.minimum(mean + spread, most)])


def summarise(study: Study, records: Iterable[list[bytes]]) -> list[Summary]:
    """Summarise each run's last row. With `until`, that row's generation gets a panel too."""
    swept, groups = len(study.axes), _groups(study)
    if study.until:
        groups["end of the run", "generation"] = [0]
    figures = np.empty((3, len(groups), study.points))
    for number, (_, rows) in enumerate(groupby(records, lambda row: row[:swept])):
        ends = (deque(run, 1)[0] for _, run in groupby(rows, lambda row: row[swept]))
        values = _values(study, groups, ends)
        spread = values.std(axis=1, ddof=min(1, study.seeds - 1))
        figures[..., number] = _band(values.mean(axis=1), spread, values.min(1), values.max(1))
    shape = [len(axis.values) for axis in study.axes]
    return [
        Summary(title, unit, *(figure.reshape(shape) for figure in figures[:, number]))
        for number, (title, unit) in enumerate(groups)
    ]


def follow(study: Study, records: Iterable[list[bytes]]) -> tuple[Reals, list[Summary]]:
    """Summarise the one point at each generation. A run that has ended stays at its last row."""
    groups, every = _groups(study), study.every or 1
    rows = max(-(-study.generations // every), 1)
    mean, squares = np.zeros((2, len(groups), rows))
    least, most, longest = mean + np.inf, mean - np.inf, 0
    for count, (_, run) in enumerate(groupby(records, lambda row: row[0]), 1):
        values = _values(study, groups, run)
        longest = max(longest, values.shape[1])
        values = np.pad(values, ((0, 0), (0, rows - values.shape[1])), "edge")
        squares += (values - mean) ** 2 * (count - 1) / count  # as Welford does, in one pass
        mean += (values - mean) / count
        least, most = np.minimum(least, values), np.maximum(most, values)
    figures = _band(mean, np.sqrt(squares / max(study.seeds - 1, 1)), least, most)[..., :longest]
    times = np.minimum(float(every) * np.arange(1, longest + 1), float(study.generations))
    summaries = [Summary(*key, *figures[:, number]) for number, key in enumerate(groups)]
    return times + float(study.first_generation), summaries


def draw(study: Study, records: Iterable[list[bytes]], path: str) -> None:
    times, summaries = (None, summarise(study, records)) if study.axes else follow(study, records)
    by_range = sorted(range(len(summaries)), key=lambda n: _priority(summaries[n]))
    shown = [summaries[number] for number in sorted(by_range[:MOST_PANELS])]
    with panels(path, _title(study), len(shown)) as axes:
        for panel, summary in zip(axes, shown, strict=True):
            panel.set_title(summary.title)
            if times is not None:
                _line(panel, times, summary, slice(None))
                against_time(panel)
            else:
                (_curve if len(study.axes) == 1 else _heat_map)(panel, study, summary)


def _title(study: Study) -> str:
    when = " at the end of each run" if study.axes else ""
    if study.average_from is not None:
        when = f", averaged from generation {study.average_from:,}"
    what = "mean" if len(study.axes) == 2 else "mean and standard deviation"
    over = f"{what} over {study.seeds:,} seeds" if study.seeds > 1 else "one seed"
    return f"{Path(study.launch.path).name}{when}: {over}"


def _line(panel: Axes, x: ArrayLike, summary: Summary, order: slice | list[int]) -> None:
    mean = summary.mean[order]
    panel.fill_between(x, summary.low[order], summary.high[order], alpha=0.25, linewidth=0)
    panel.plot(x, mean, marker="." if len(mean) <= MOST_MARKERS else "")
    panel.set_ylabel(summary.unit)


def _priority(summary: Summary) -> tuple[bool, float]:
    """Measures come first, since the author chose them, and then what varies most."""
    return summary.unit != "value", -float(np.ptp(np.nan_to_num(summary.mean)))


def _ascending(axis: Axis) -> list[int]:
    return sorted(range(len(axis.values)), key=axis.values.__getitem__)


def _curve(panel: Axes, study: Study, summary: Summary) -> None:
    (axis,) = study.axes
    order = _ascending(axis)
    x = [float(axis.values[index]) for index in order]
    _line(panel, x, summary, order)
    panel.set_xlabel(axis.param.name)
    panel.grid(alpha=0.3)
    # Values such as 0.001, 0.01, 0.1 would otherwise crowd at the left.
    if len(x) > 2 and 0 < 100 * x[0] <= x[-1] and x[len(x) // 2] < x[-1] / 5:
        panel.set_xscale("log")
    else:
        panel.xaxis.set_major_locator(
            MaxNLocator(5, steps=[1, 2, 5, 10], integer=axis.param.kind == "integer")
        )
        if axis.param.kind == "percentage":
            panel.xaxis.set_major_formatter(PercentFormatter(1))


def _heat_map(panel: Axes, study: Study, summary: Summary) -> None:
    """Each point gets a square of the same size, however the values are spaced."""
    orders = [_ascending(axis) for axis in study.axes]
    means = summary.mean[np.ix_(*orders)].T
    # A scale around 0 would show negative counts.
    least, most = (None, None) if np.nan_to_num(means).any() else (0, 1)
    image = panel.imshow(means, origin="lower", aspect="auto", vmin=least, vmax=most)
    panel.figure.colorbar(image, ax=panel, label=summary.unit)
    for side, axis, order in zip((panel.xaxis, panel.yaxis), study.axes, orders, strict=True):
        places = range(0, len(order), ceil(len(order) / _MOST_LABELS))
        scale, sign = (100, "%") if axis.param.kind == "percentage" else (1, "")
        side.set_ticks(places, [f"{float(axis.values[order[n]] * scale):g}{sign}" for n in places])
        side.set_label_text(axis.param.name)
