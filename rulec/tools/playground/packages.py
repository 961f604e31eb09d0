"""Fetching Pyodide, the editor and the wheels, at the versions that the lock files name."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from rulec.base.errors import RulecError

_LOCKS = [
    Path(__file__).with_name(name) for name in ("package.json", "package-lock.json", "wheels.txt")
]
_PYODIDE = ["--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32"]


def fetch(parent: Path) -> Path:
    """A folder under `parent` that holds `node_modules` and `wheels`. It is only filled once."""
    digest = hashlib.sha256(b"".join(lock.read_bytes() for lock in _LOCKS)).hexdigest()[:12]
    folder, draft = parent / f"packages-{digest}", parent / "packages-draft"
    parent.mkdir(parents=True, exist_ok=True)
    with FileLock(parent / "packages.lock"):
        if not folder.exists():
            draft.mkdir(exist_ok=True)
            for lock in _LOCKS:
                shutil.copy(lock, draft)
            run(draft, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
            pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
            run(draft, *pip, *_PYODIDE, "--require-hashes", "-r", "wheels.txt", "-d", "wheels")
            draft.rename(folder)
    return folder


def run(folder: Path, program: str, *arguments: object, **environment: str) -> None:
    if not (path := shutil.which(program)):
        raise RulecError(f"`{program}` is not installed; the playground is built with Node.js")
    command = [path, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        raise RulecError(f"`{program}` failed:\n{done.stderr.strip()[-4000:]}")
