import os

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
