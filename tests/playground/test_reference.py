"""The playground tests and explains by the reference engine, with NumPy's 32-bit integers."""

import subprocess

from rulec.tools.playground.packages import fetch
from tests.building.hosts import HERE
from tests.commands import ROOT, needs

RUN = """
from pathlib import Path
import rulec
from rulec.front.pipeline import compile_source
from rulec.session.testing.running import run_test

for path in sorted(Path(rulec.__file__).parents[1].glob("tests/conformance/**/*.rules")):
    program = compile_source(path.read_bytes(), str(path))
    for test in program.tests:
        try:
            outcome = "failed" if run_test(program, test, seeds=[0]) else "passed"
        except Exception as error:
            outcome = repr(error)
        print(outcome, path.name, test.name, flush=True)
"""


@needs("npm")
def test_the_conformance_tests_pass_under_pyodide(tmp_path):
    command = ["node", HERE / "pyodide.mjs", fetch(ROOT / "build"), ROOT, tmp_path, RUN]
    lines = subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.splitlines()
    assert len(lines) > 100
    assert not "\n".join(line for line in lines if not line.startswith("passed"))
