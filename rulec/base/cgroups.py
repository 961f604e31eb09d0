"""The limits that a container or a job scheduler has set for this process, on Linux."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP, _MOUNTS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def cgroup_limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for each enclosing group in which they set a limit."""
    for folder in _groups(controller):
        with suppress(OSError, ValueError):  # no limit is written `max` or -1
            numbers = [int(word) for name in files for word in (folder / name).read_text().split()]
            if min(numbers) > 0:
                yield numbers


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of its parents, as far up as they are mounted."""
    with suppress(OSError, ValueError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            # Version 1 has a mount for each controller, and version 2 a nameless one for all.
            if not controllers or controller in controllers.split(","):
                mount, own = _MOUNTS / (controllers and controller), Path(group.lstrip("/"))
                yield from (mount / each for each in (own, *own.parents))
