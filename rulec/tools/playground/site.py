"""Building the playground as static files."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import chdir
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from rulec.base.files import bundled, bundled_rulesets
from rulec.tools.page.setup import description
from rulec.tools.playground import editing, worlds
from rulec.tools.playground.packages import fetch, run
from rulec.tools.playground.tutorial import steps

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parents[1]
_FIRST = "sand"  # what a newcomer sees
_PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")


def build_playground(folder: Path, tutorial: str, scratch: Path, ready: Iterable[str]) -> None:
    """The rulesets in `ready` are compiled now, so that they run while the compiler loads.

    `scratch` keeps the packages from one build to the next.
    """
    packages = fetch(scratch).resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as temporary:
        (draft := Path(temporary, "playground").resolve()).mkdir()
        _add_python(draft / "python", packages)
        _add_examples(draft, {_FIRST, *ready})
        _write(draft / "tutorial.json", steps(tutorial))
        _add_web(draft, packages)
        if folder.exists():
            folder.rename(Path(temporary, "old"))
        draft.rename(folder)


def _add_python(folder: Path, packages: Path) -> None:
    folder.mkdir()
    pyodide, own = packages / "node_modules" / "pyodide", folder / "rulec.zip"
    for name in _PYODIDE:  # some hosts do not know that .mjs is JavaScript
        shutil.copy(pyodide / name, folder / name.replace(".mjs", ".js"))
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes())
    _write(folder / "pyodide-lock.json", lock | {"packages": {}})  # so none is ever asked for
    with ZipFile(own, "w") as archive:
        for place, path in _own_files():
            archive.writestr(f"rulec/{place.as_posix()}", path.read_bytes())
    wheels = sorted((packages / "wheels").iterdir())
    run(folder, "node", _HERE / "archive.mjs", pyodide, folder, own, *wheels)
    own.unlink()


def _own_files() -> Iterator[tuple[Path, Path]]:
    """As a wheel has them."""
    places = {_PACKAGE: ""} | {
        bundled(name): name for name in ("grammars", "libraries", "rulesets")
    }
    found = {
        Path(name, path.relative_to(folder)): path
        for folder, name in places.items()
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".pyc" and not path.is_relative_to(_HERE / "web")
    }
    return iter(sorted(found.items()))


def _add_examples(folder: Path, ready: set[str]) -> None:
    texts = {name: path.read_text("utf-8") for name, path in bundled_rulesets().items()}
    library = sorted(bundled("libraries").rglob("*.rules"))
    about = {
        name: " ".join(description(text).split("\n\n")[0].split()) for name, text in texts.items()
    }
    libraries = {
        p.relative_to(bundled("libraries")).as_posix(): p.read_text("utf-8") for p in library
    }
    _write(folder / "catalogue.json", {"examples": about, "libraries": libraries})
    (folder / "examples").mkdir()
    with TemporaryDirectory() as work, chdir(work):
        for name, text in texts.items():
            example: dict[str, object] = {"text": text}
            if name in ready:
                Path(file := f"{name}.rules").write_text(text, "utf-8")
                example |= {"build": worlds.build(file), "marks": editing.marks(file)}
                Path(file).unlink()
            _write(folder / "examples" / f"{name}.json", example)


def _add_web(folder: Path, packages: Path) -> None:
    """Last, since the service worker lists every other file."""
    web = _HERE / "web"
    shutil.copy(web / "index.html", folder)
    licences = sorted((packages / "node_modules").rglob("LICEN[CS]E*"))  # the wheels keep their own
    notices = (f"{each.parent.name}\n\n{each.read_text('utf-8')}" for each in licences)
    (folder / "licences.txt").write_text("\n\n".join(notices), "utf-8")
    player = (files("rulec.tools.page") / "web" / "page.html").read_text("utf-8")
    player = player.replace('<link rel="stylesheet" href="controls.css">\n', "")
    player = player.replace('"page.css"', '"frame.css"').replace('"main.js"', '"frame.js"')
    (folder / "frame.html").write_text(player, "utf-8")
    entries = ("main.js", "frame.js", "worker.js", "playground.css", "frame.css")
    esbuild = [packages / "node_modules" / "esbuild" / "bin" / "esbuild", "--bundle", "--minify"]
    esbuild += ["--format=esm", f"--outdir={folder}", "--log-level=warning"]
    modules = {"NODE_PATH": str(packages / "node_modules")}
    run(web, "node", *esbuild, *entries, f'--define:RELEASE="{_digest(_PACKAGE)}"', **modules)
    names = sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
    facts = {"FILES": names, "RELEASE": _digest(folder)}
    defines = (f"--define:{name}={json.dumps(value)}" for name, value in facts.items())
    run(web, "node", *esbuild, "--format=iife", "offline.js", *defines)


def _digest(folder: Path) -> str:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def _write(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, separators=(",", ":")), "utf-8")
