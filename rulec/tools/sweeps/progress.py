"""A sweep's progress bar and its few messages, on stderr."""

import sys
from contextlib import suppress
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from rulec.base.errors import printable


def say(message: str) -> None:
    with suppress(OSError):  # the terminal may be gone
        print(printable(message), file=sys.stderr, flush=True)


class Bar:
    """Shows only on a terminal."""

    def __init__(self, finished: int, runs: int) -> None:
        self._progress = Progress(
            BarColumn(bar_width=24),
            TextColumn("{task.completed:,} of {task.total:,} runs,"),
            TimeRemainingColumn(),
            TextColumn("left{task.description}"),
            console=Console(stderr=True, force_jupyter=False),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
            speed_estimate_period=120,
            disable=not sys.stderr.isatty(),
        )
        self._task = self._progress.add_task(" (starting)", total=runs, completed=finished)
        self._deserted = False

    def __enter__(self) -> Self:
        self._progress.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._progress.disable:
            with suppress(OSError):
                self._progress.stop()

    def show(self, finished: int, threads: int) -> None:
        if not threads and not self._deserted:
            say("waiting for a worker to join the scheduler")
        self._deserted = not threads
        self._progress.update(self._task, completed=finished, description="")
