"""The events of a step, as the reference engine keeps them."""

import numpy as np

from rulec.engines.reference.runs import Run
from rulec.engines.reference.settle import emitted
from rulec.engines.reference.view import Numbers
from rulec.world.events import MOST_LISTED, Events


def rows_of(run: Run) -> Numbers:
    """A row for each event of the run, as in `Events.rows`."""
    events, box = emitted(run.proposals, run.outcome), run.view.box
    y, x = np.nonzero(events >= 0)
    generation = np.zeros_like(x)
    return np.stack((generation, y + box.y, x + box.x, events[y, x]), axis=1)


class EventLog:
    def __init__(self, kinds: int) -> None:
        self.last = [0] * kinds  # how often each happened in the last generation
        self.forget()

    def forget(self) -> None:
        self._counts, self._age, self._room = [0] * len(self.last), 0, MOST_LISTED
        self._rows: list[Numbers] = [np.zeros((0, 4), np.int64)]

    def add(self, runs: list[Numbers]) -> None:
        """Note one more generation."""
        rows = np.concatenate([self._rows[0], *runs])
        self.last = np.bincount(rows[:, 3].astype(np.intp), minlength=len(self.last)).tolist()
        self._counts = [a + b for a, b in zip(self._counts, self.last, strict=True)]
        self._age += 1
        if self._room and len(rows):
            rows[:, 0] = self._age
            self._rows.append(rows[np.lexsort(rows.T[::-1])[: self._room]])
            self._room -= len(self._rows[-1])

    def events(self) -> Events:
        rows = np.concatenate(self._rows)
        rows[:, 0] = self._age - rows[:, 0]
        return Events(rows, self._counts)
