"""What the editor asks of rulec. Each request brings the user's files, and gets JSON back."""

import gc
import json
import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from rulec.base.errors import RulecError
from rulec.front.diagnostics.text import RulesError


def prepare() -> None:
    """Called once, before any request."""
    gc.set_threshold(100_000)  # compiling makes many objects, and few of them are garbage
    os.mkdir("/work")
    os.chdir("/work")


def answer(text: str) -> str:
    """The request names a function, as in `worlds.build`. Its module loads when first needed.

    The current folder becomes a copy of the request's files.
    """
    request = json.loads(text)
    module, name = request["name"].split(".")
    function: Callable[..., Any] = getattr(import_module(f"{__package__}.{module}"), name)
    try:
        _lay_out(request["files"])
        return json.dumps({"result": function(**request["arguments"])})
    except RulecError as error:
        return json.dumps({"error": str(error), "inRules": isinstance(error, RulesError)})
    except (MemoryError, RecursionError):
        return json.dumps({"error": "this needs more memory than the browser gives"})


def _lay_out(files: dict[str, str]) -> None:
    for path in list(Path().rglob("*.rules")):
        if str(path) not in files:
            path.unlink()
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8", errors="replace")
