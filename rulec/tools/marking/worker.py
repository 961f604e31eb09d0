"""A process that marks hand-ins, and is replaced when one of them crashes it or never ends."""

import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any

from rulec.backends.numba import cache
from rulec.base.errors import RulecError
from rulec.front.against import Spec
from rulec.tools.marking.marker import Marker, Verdict

_COMPILING = 600.0  # seconds for one test
_LONGEST_WAIT = 1_000_000  # seconds; the system refuses a much longer one


class Worker:
    """Only the arguments cross to the process, which checks the spec again for itself."""

    def __init__(
        self, source: bytes, path: str, seeds: Sequence[int], engine: str | None, timeout: float
    ) -> None:
        self._arguments, self._timeout = (source, path, seeds, engine), timeout
        self._process: Any = None

    def verdict(self, path: Path, number: int | None) -> Verdict:
        if not self._process:
            self._start()
        try:
            self._pipe.send((path, number))
            if verdict := self._answer():
                return verdict
            verdict = Verdict("timeout", f"it ran past the limit of {self._timeout:g} s")
        except (EOFError, ConnectionError):
            verdict = Verdict("error", "rulec crashed on this, or was stopped for lack of memory")
        self.close()
        return verdict

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
        self._process = None

    def _answer(self) -> Verdict | None:
        """None if the time runs out. Compiling has its own allowance, as the cache affects it."""
        left, compiling = {False: self._timeout, True: _COMPILING}, 0
        while True:
            began, clock = monotonic(), compiling > 0
            if not self._pipe.poll(min(max(left[clock], 0), _LONGEST_WAIT)):
                return None
            left[clock] -= monotonic() - began
            if isinstance(message := self._pipe.recv(), Verdict):
                return message
            compiling += message

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, *self._arguments), daemon=True)
        process.start()
        self._process = process
        theirs.close()
        try:
            self._pipe.recv()  # Neither the time to start nor a failure is the hand-in's fault.
        except (EOFError, ConnectionError):
            raise RulecError("the process that runs the hand-ins could not start") from None


def _serve(pipe: Any, source: bytes, path: str, seeds: Sequence[int], engine: str | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, the command ends this process.

    @contextmanager
    def announced(name: str) -> Iterator[None]:
        pipe.send(1)
        try:
            yield
        finally:
            pipe.send(-1)

    cache.on_compile.append(announced)
    marker = Marker(Spec(source, path), seeds, engine)
    with suppress(EOFError, ConnectionError):
        pipe.send(None)
        while True:
            request = pipe.recv()
            try:
                verdict = marker.verdict(*request)
            except Exception as error:
                verdict = Verdict("error", f"rulec crashed on this: {error!r}")
            pipe.send(verdict)
