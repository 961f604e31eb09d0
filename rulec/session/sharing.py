"""Sharing a world between threads, and with the child of a fork."""

import os
import threading
from contextlib import AbstractContextManager
from typing import NoReturn
from weakref import WeakSet

from rulec.base.errors import RulecError


class Shared:
    """Inside `with world.lock:` no other thread steps, edits or reads the world."""

    def __init__(self) -> None:
        self._mutex = threading.RLock()
        self.lock: AbstractContextManager[object] = self._mutex
        _living.add(self)


class _Orphaned(AbstractContextManager[object]):
    """Replaces a lock whose thread was lost in a fork, perhaps in the middle of a generation."""

    def __enter__(self) -> NoReturn:
        raise RulecError(
            "another thread was using this world when the process forked, so the child cannot; "
            "fork between steps, or make the world in the child"
        )

    def __exit__(self, *_: object) -> None:
        pass


def _mark_orphans() -> None:
    for shared in _living:
        if shared._mutex.acquire(blocking=False):
            shared._mutex.release()
        else:
            shared.lock = _Orphaned()


_living: WeakSet[Shared] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_mark_orphans)
