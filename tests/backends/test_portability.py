import os
import subprocess
import sys

import pytest

from rulec.backends.numba.machine import host
from tests.commands import rulec


def test_a_processor_without_wide_vectors_gives_the_same_frames():
    run = [
        "run",
        "hourglass",
        "-s",
        1,
        "--size",
        "70x50",
        "--every",
        9,
        "-m",
        2,
        "--format",
        "text",
    ]
    plain = rulec(*run, env=os.environ | {"NUMBA_CPU_NAME": "generic"})
    assert plain.returncode == 0
    assert plain.stdout == rulec(*run, "--engine", "reference").stdout


@pytest.mark.parametrize(
    "variables",
    [
        {"NUMBA_CPU_NAME": "generic"},
        {"NUMBA_CPU_NAME": "skylake-avx512"},
        {"NUMBA_CPU_NAME": "nocona"},
        {"NUMBA_CPU_FEATURES": "+sse4.2"},
        {"NUMBA_ENABLE_AVX": "0"},
    ],
    ids=str,
)
def test_the_processor_is_the_one_that_numba_would_take(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    ask = "from numba.core import codegen; print(*codegen.JITCPUCodegen('').magic_tuple()[1:])"
    answer = subprocess.check_output([sys.executable, "-c", ask], text=True)
    cpu, features = host.__wrapped__()[1:3]
    assert [cpu, *features.removeprefix("+64bit").lstrip(",").split()] == answer.split()


def test_host_names_this_processor(monkeypatch):
    unnamed = host.__wrapped__()
    monkeypatch.setenv("NUMBA_CPU_NAME", "host")
    assert host.__wrapped__() == unnamed
