"""Checking, lowering and the WebAssembly back end run where there is no LLVM, as in a browser."""

import subprocess

from rulec.tools.playground.packages import fetch
from tests.building.hosts import HERE, workout
from tests.building.samples import TUNED, bundled
from tests.commands import ROOT, needs
from tests.sampling import either

BUILD = """
from pathlib import Path
from rulec.api.launch import Launch
from rulec.tools.building.javascript import module_text

for path in Path("/out").glob("*.rules"):
    path.with_suffix(".mjs").write_text(module_text(Launch(path.read_bytes(), path.name)))
"""


@needs("npm")
def test_a_module_that_pyodide_builds_has_the_same_frames(tmp_path):
    """There, NumPy's own integers have 32 bits."""
    launches = {
        "tuned": TUNED,
        **{name: bundled(name) for name in ("wireworld", either("sand", "sandbox"))},
    }
    for name, launch in launches.items():
        source = launch.source if isinstance(launch.source, bytes) else launch.source.encode()
        (tmp_path / f"{name}.rules").write_bytes(source)
    command = ["node", HERE / "pyodide.mjs", fetch(ROOT / "build"), ROOT, tmp_path, BUILD]
    subprocess.run(command, check=True)
    for name, launch in launches.items():
        script = workout(launch, [(131, 70)], steps=(3,))
        script.check(["node", HERE / "driver.mjs", tmp_path / f"{name}.mjs"])
