import os
from pathlib import Path

import pytest

from rulec.base.memory import memory_limit
from rulec.engines.tiled import threads

MOUNTS = Path("/sys/fs/cgroup")
V1, V2 = "4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n", "0::/jobs/a\n"


@pytest.fixture
def confine(monkeypatch):
    """Make the kernel's files say that the process is in these groups, with these limits."""
    kernel = {}
    read_from_disk = Path.read_text

    def read(path, *arguments, **options):
        if path in kernel:
            return kernel[path]
        if path.is_relative_to(MOUNTS):
            raise FileNotFoundError(path)
        return read_from_disk(path, *arguments, **options)

    monkeypatch.setattr(Path, "read_text", read)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)

    def write(membership, files):
        kernel[Path("/proc/self/cgroup")] = membership
        kernel.update({MOUNTS / name: f"{text}" for name, text in files.items()})
        threads._cores_in_quota.cache_clear()

    yield write
    threads._cores_in_quota.cache_clear()


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/\n", {"cpu.max": "200000 100000\n"}, 2),
        (V2, {"jobs/a/cpu.max": "250000 100000"}, 3),
        (V2, {"jobs/a/cpu.max": "max 100000", "jobs/cpu.max": "10000 100000"}, 1),
        (V2, {"jobs/b/cpu.max": "100000 100000"}, 64),
        (V2, {"cpu.max": "9900000 100000"}, 64),
        (V1, {"cpu/cpu.cfs_quota_us": 400000, "cpu/cpu.cfs_period_us": 100000}, 4),
        (V1, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
    ],
)
def test_a_cpu_quota_limits_the_cores(confine, membership, files, cores):
    confine(membership, files)
    assert threads.usable_cores() == cores


@pytest.mark.parametrize(
    ("membership", "file"), [(V2, "jobs/memory.max"), (V1, "memory/memory.limit_in_bytes")]
)
def test_an_enclosing_group_limits_the_memory(confine, membership, file):
    confine(membership, {file: 123456})
    assert memory_limit() == 123456
