"""How many generations to step for each frame of the window."""

from collections import deque
from math import inf

FPS = 60
SPEEDS = (1, 2, 4, 8, 15, 30, 60, 120, 240, 600, 2400, 10_000, inf)  # steps a second

_BUDGET = 0.012  # seconds of stepping for one frame
_JUMP_BUDGET = 0.1  # the same on the way to a far generation, when frames matter less
_MOST_STEPS = 1 << 20  # in one frame; at full speed HashLife would double them for ever


class Pace:
    """A step is `every` generations. A slow world loses speed before the window loses frames."""

    def __init__(self, every: int) -> None:
        self.every = every
        self.pending = 0  # generations that were asked for, and are yet to be stepped
        self._credit = 0.0
        self._affordable = 1
        self._clock: float | None = None  # up to when frames have been counted
        self._done = 0
        self._marks: deque[tuple[float, int]] = deque()

    def due(self, speed: float, now: float) -> int:
        """The generations to step now, at `speed` steps a second, or 0 for a pause."""
        # In whole frames, so that 60 a second is one each frame, whatever the jitter.
        # A frame that is a little late is followed by an early one, so a small lag is let stand.
        clock = now if self._clock is None else self._clock
        frames = max(1, int((now - clock) * FPS) - 1)
        self._clock = min(clock + frames / FPS, now + 1 / FPS)
        if not speed:
            self._credit = 0
        elif not self.pending:
            steps, self._credit = divmod(min(self._credit + frames * speed / FPS, _MOST_STEPS), 1)
            self.pending = self.every * min(int(steps), max(1, self._affordable // self.every))
        return min(self.pending, self._affordable)

    def stepped(self, generations: int, seconds: float) -> None:
        self.pending -= generations
        self._done += generations
        budget = _JUMP_BUDGET if self.pending else _BUDGET
        fitting = generations * int(1000 * budget / max(seconds, 1e-9)) // 1000
        self._affordable = max(1, min(fitting, max(2 * generations, self._affordable)))

    def disturbed(self) -> None:
        """Step cautiously again, since a world at rest may become slow after an edit."""
        self._affordable = min(self._affordable, 4)

    def measured(self, now: float) -> float:
        """The generations a second, over about the last second."""
        marks = self._marks
        if not marks or marks[-1][1] != self._done:
            marks.append((now, self._done))
        while len(marks) > 2 and marks[1][0] < now - 1:
            marks.popleft()
        seconds = marks[-1][0] - marks[0][0]
        return min(marks[-1][1] - marks[0][1], 10**300) / seconds if seconds else 0

    def rest(self) -> None:
        self._marks.clear()
