"""A world as an ES module, with its WebAssembly inside."""

import base64
import json
import zlib
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from rulec import ir
from rulec.api.launch import Launch
from rulec.backends.wasm.encoding import PAGE
from rulec.backends.wasm.functions import Kept, compile_module
from rulec.backends.wasm.vectors import LANES
from rulec.base.tuning import TUNING, Tuning
from rulec.blueprint.lattice import lattice_of
from rulec.blueprint.scenes import file_name
from rulec.kernels.runtime.records import NO_MEMORY
from rulec.kir.reader import exported
from rulec.tools.building import watchdog
from rulec.tools.building.contents import Contents
from rulec.tools.building.exports import EXPORTS
from rulec.tools.building.outputs import host_file, require_replaceable, scripts
from rulec.tools.building.saves import archive

HOST = "building/host/world.js"


def module_text(launch: Launch, tuning: Tuning = TUNING) -> str:
    host = "\n".join(scripts(HOST, set())).encode("ascii", "backslashreplace").decode()
    built = f"const {{ World, info }} = {definition(Contents(launch, LANES, tuning))};"
    return f"// Built by rulec.\n{host}\n{built}\nexport {{ World, info }};"


def definition(contents: Contents) -> str:
    """A call of `define`, which gives `{ World, info }`. It is safe inside a `script` element."""
    *described, packed = arguments(contents)
    texts = (json.dumps(json.dumps(each, separators=(",", ":"))) for each in described)
    listed = "".join(f"JSON.parse({each}),\n" for each in texts).replace("<", "\\u003c")
    return f'define(\n{listed}"{packed}")'


def arguments(
    contents: Contents, *, watched: bool = False, kept: Kept | None = None
) -> tuple[dict[str, Any], dict[str, Any], str]:
    """Those of `define` in world.js. A `watched` world also needs the import `watch`."""
    binary, runtime = _compiled(contents, watched, kept)
    return _info(contents), runtime, base64.b64encode(zlib.compress(binary)).decode()


def _compiled(contents: Contents, watched: bool, kept: Kept | None) -> tuple[bytes, dict[str, Any]]:
    """The WebAssembly, and what its host has to know of it."""
    functions: list[Any] = [each.function for each in contents.kernels]
    table = [exported(each) if isinstance(each, FunctionType) else each for each in functions]
    segment = contents.segment.words().tobytes()
    imports = {"allocate": 1, "release": 1} | ({"watch": 0} if watched else {})
    addresses = [1, 2, *(1 + len(imports) + number for number in range(len(table)))]
    data = segment + np.array(addresses, "<i8").tobytes()
    exports = {each.__name__: exported(each) for each in EXPORTS}
    each_round = watchdog.each_round() if watched else []
    return compile_module(imports, table, exports, data, each_round, kept), {
        "segment": PAGE,
        "kernels": PAGE + len(segment),
        "end": PAGE + len(data) + -len(data) % 16,
        "errors": contents.segment.errors,
        "noMemory": NO_MEMORY,
        "archive": archive(contents.launch),
        "lattice": lattice_of(contents.program),
    }


def module_files(launch: Launch, path: Path, tuning: Tuning = TUNING) -> dict[Path, bytes]:
    """TypeScript looks for the types of `x.mjs` in `x.d.mts`, and other tools in `x.d.ts`."""
    require_replaceable(*(type_paths := [path.with_suffix(end) for end in (".d.ts", ".d.mts")]))
    module = {path: f"{module_text(launch, tuning)}\n".encode()}
    return module | dict.fromkeys(type_paths, host_file("world.d.ts").encode())


def _info(contents: Contents) -> dict[str, Any]:
    program = contents.program
    return {
        "width": program.size[0],
        "height": program.size[1],
        "seed": None if contents.seed is None else str(contents.seed),
        "states": [
            {"name": each.name, "colours": list(map(_css, each.colours))} for each in program.states
        ],
        "classes": [
            {"name": name, "states": ir.members(states)} for name, states in program.classes
        ],
        "families": [
            {"name": each.name, "states": ir.members(each.states())} for each in program.families
        ],
        "properties": [each.name for each in program.properties],
        "scenes": [each.name for each in contents.scenes],
        "measures": [each.name for each in program.measures],
        "events": program.events,
        "quantities": [
            {"name": q.name, "kind": q.kind, "real": q.is_real, "low": q.low, "high": q.high}
            for q in program.quantities
        ],
        "params": [_param(each, each.name in program.settable) for each in program.params],
        "sources": [{"path": file_name(s.path), "text": s.text} for s in program.sources],
    }


def _param(param: ir.Param, settable: bool) -> dict[str, Any]:
    low, high = param.range if param.bounds or param.kind == "percentage" else (None, None)
    value = float(param.value)
    return {"name": param.name, "value": value, "low": low, "high": high, "settable": settable}


def _css(colour: int) -> str:
    return "#" + colour.to_bytes(3, "little").hex()
