"""Sharing a world between threads, and with the child of a fork."""

import os
import threading
from contextlib import AbstractContextManager
from typing import NoReturn
from weakref import WeakSet

from rulec.base.errors import RulecError


class Shared:
    """Inside `with world.held:` no other thread steps, edits or reads the world."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.held: AbstractContextManager[object] = self._lock
        _living.add(self)


class _Orphaned(AbstractContextManager[object]):
    """Held by a thread that a fork left behind, perhaps in the middle of a generation."""

    def __enter__(self) -> NoReturn:
        raise RulecError(
            "another thread was using this world when the process forked, so the child cannot; "
            "fork between steps, or make the world in the child"
        )

    def __exit__(self, *_: object) -> None:
        pass


def _mark_orphans() -> None:
    for shared in _living:
        if shared._lock.acquire(blocking=False):
            shared._lock.release()
        else:
            shared.held = _Orphaned()


_living: WeakSet[Shared] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_mark_orphans)
