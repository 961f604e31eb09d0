"""What every benchmark shares: the shape of a result, and ways to time things."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Result:
    work: str
    ours: str  # what rulec measured, with its unit
    peer: str  # what that is compared with
    value: float  # the figure that the target is about
    target: float
    unit: str = "×"
    at_most: bool = False  # the target is a ceiling

    @property
    def met(self) -> bool:
        return self.value <= self.target if self.at_most else self.value >= self.target


class PeerMissing(Exception):
    """A benchmark cannot run. The message says what to install."""


def require(program: str, package: str) -> str:
    if path := shutil.which(program):
        return path
    raise PeerMissing(f"`{program}` is not installed; it comes with {package}")


def require_same(what: str, ours: object, theirs: object) -> None:
    """A time means nothing unless both sides did the same work."""
    if ours != theirs:
        raise AssertionError(f"{what}: rulec has {ours}, and its peer {theirs}")


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def run(command: Sequence[object], **environment: str) -> tuple[float, str]:
    """The wall time of a command, and what it printed."""
    started = time.perf_counter()
    done = subprocess.run(
        [str(word) for word in command],
        env=os.environ | environment,
        check=True,
        capture_output=True,
        text=True,
    )
    return time.perf_counter() - started, done.stdout
