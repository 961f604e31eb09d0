"""Packing Python for the browser. This runs under Pyodide, whose bytecode no other Python writes.

It first makes each kind of request, so as to learn which modules are worth compiling. That also
leaves the parser's tables in the cache.
"""

import base64
import json
import sys
import sysconfig
from importlib._bootstrap_external import _code_to_hash_pyc  # type: ignore[attr-defined]
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from rulec.base.files import bundled_rulesets
from rulec.tools.playground.requests import answer, prepare

# Folders of the wheels. lark only builds the parser's tables, which are in the cache by then.
_UNUSED = {"lark", "tests", "testing", "include", "f2py", "fft", "polynomial", "random"}


def pack(folder: str) -> None:
    _use_everything()
    modules = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    standard = next(path for path in sys.path if path.endswith(".zip"))
    with ZipFile(standard) as old, ZipFile(f"{folder}/python_stdlib.zip", "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            if (path := f"{standard}/{name}") in modules:
                new.writestr(f"{name}c", _bytecode(old.read(name), path))
            else:
                new.writestr(name, old.read(name))
    packages = Path(sysconfig.get_path("purelib"))
    with ZipFile(f"{folder}/packages.zip", "w", ZIP_DEFLATED) as new:
        for file in sorted(filter(_is_needed, packages.rglob("*"))):
            name, content = str(file.relative_to(packages)), file.read_bytes()
            is_own = name.startswith("rulec/")  # whose kernels are read from their source
            if str(file) in modules and name.endswith(".py"):
                compiled = cache_from_source(name) if is_own else f"{name}c"
                new.writestr(compiled, _bytecode(content, str(file)))
                if not is_own:
                    continue
            new.writestr(name, content)


def _is_needed(path: Path) -> bool:
    is_unused = "rulec" not in path.parts and _UNUSED.intersection(path.parts)
    return path.is_file() and not is_unused and path.suffix not in (".pyi", ".pyc", ".a", ".pxd")


def _bytecode(source: bytes, path: str) -> bytes:
    """Python takes it on trust, without a look at the source or its date."""
    return bytes(_code_to_hash_pyc(compile(source, path, "exec"), bytes(8), checked=False))


def _use_everything() -> None:
    files = {"sand.rules": bundled_rulesets()["sand"].read_text("utf-8")}

    def ask(function: str, /, **arguments: Any) -> Any:
        reply = answer(json.dumps({"name": function, "files": files, "arguments": arguments}))
        return json.loads(reply)["result"]

    prepare()
    ask("worlds.build", main="sand.rules")
    ask("worlds.test", main="sand.rules", number=0)
    ask("editing.check", main="sand.rules", file="sand.rules")
    ask("editing.formatting", file="sand.rules")
    glider = base64.b64encode(b"x = 3, y = 3\nbo$2bo$3o!").decode()
    ask("worlds.open_pattern", main="sand.rules", name="glider.rle", drawing=glider)
