"""The frames of a stream, read on a thread so that the window never waits for them."""

import queue
import threading
import zlib
from collections import deque
from collections.abc import Iterator

import numpy as np

from rulec.render.pixels import Packed


class Reel:
    """A position among frames. It keeps as many past ones, compressed, as fit in `room` bytes."""

    def __init__(self, frames: Iterator[Packed], room: int) -> None:
        self.frame: Packed | None = None
        self.number = 0  # of `frame`, from 1
        self.total: int | None = None  # known once the stream has ended
        self.failure: Exception | None = None  # what ended it, if not its end
        self._room = room
        self._past: deque[bytes] = deque()
        self._past_bytes = self._taken = 0
        # Short, so that a writer that is faster than the window waits, and memory stays flat.
        self._arriving: queue.Queue[Packed | Exception | None] = queue.Queue(2)
        threading.Thread(target=self._read, args=(frames,), daemon=True).start()

    def _read(self, frames: Iterator[Packed]) -> None:
        try:
            for frame in frames:
                self._arriving.put(frame)
            self._arriving.put(None)
        except Exception as error:  # raised again on the window's thread
            self._arriving.put(error)

    def forward(self, patience: float) -> bool:
        """Move to the next frame, if it is there within so many seconds."""
        if self.number < self._taken:
            self._recall(self.number + 1)
            return True
        if self.total is not None:
            return False
        try:
            arrival = self._arriving.get(timeout=patience)
        except queue.Empty:
            return False
        if arrival is None or isinstance(arrival, Exception):
            self.total, self.failure = self._taken, arrival
            return False
        self.frame = arrival
        self.number = self._taken = self._taken + 1
        if self._room:
            self._keep(arrival)
        return True

    def back(self) -> bool:
        if self.number - 1 <= self._taken - len(self._past):
            return False
        self._recall(self.number - 1)
        return True

    def _keep(self, frame: Packed) -> None:
        self._past.append(zlib.compress(frame.data, 1))
        self._past_bytes += len(self._past[-1]) + 64
        while self._past_bytes > self._room and len(self._past) > 1:
            self._past_bytes -= len(self._past.popleft()) + 64

    def _recall(self, number: int) -> None:
        assert self.frame is not None
        pixels = zlib.decompress(self._past[number - self._taken - 1])
        self.frame, self.number = np.frombuffer(pixels, np.uint32).reshape(self.frame.shape), number
