"""A world as an ES module, with its WebAssembly inside."""

import base64
import json
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from rulec import ir
from rulec.building.linking import PREFIX, host_file, link, require_linker, require_replaceable
from rulec.building.platforms import WEB
from rulec.building.subject import Subject, file_name, input_of, param_range
from rulec.building.tables import Tables
from rulec.formats.launch import Launch

_EMPTY_SCENE = ir.Scene("empty world", ())  # for `reset(null)`; a file cannot give this name


def module_text(launch: Launch) -> str:
    """It declares only `World` and `info`, and is safe to put inside a `script` element."""
    subject = Subject.of(launch)
    scenes = (*subject.program.scenes, _EMPTY_SCENE)
    subject = replace(subject, program=replace(subject.program, scenes=scenes))
    require_linker()
    tables = Tables(subject, WEB.targets)
    binary = zlib.compress(link(tables, WEB, "world.wasm").binary, 9)
    info = json.dumps(_info(subject, tables), separators=(",", ":")).replace("<", "\\u003c")
    script = host_file("world.js").replace("export function", "function")
    arguments = (
        f'JSON.parse({json.dumps(info)}),\n"{PREFIX}",\n"{base64.b64encode(binary).decode()}"'
    )
    return (
        "// Built by rulec.\n"
        f"const {{ World, info }} = (() => {{\n{script}\nreturn define(\n{arguments});\n}})();\n"
        "export { World, info };"
    )


def module_files(launch: Launch, path: Path) -> dict[Path, bytes]:
    """TypeScript looks for the types of `x.mjs` in `x.d.mts`, and other tools in `x.d.ts`."""
    require_replaceable(*(type_paths := [path.with_suffix(end) for end in (".d.ts", ".d.mts")]))
    module = {path: f"{module_text(launch)}\n".encode()}
    return module | dict.fromkeys(type_paths, host_file("world.d.ts").encode())


def _info(subject: Subject, tables: Tables) -> dict[str, Any]:
    program = subject.program
    return {
        "width": program.size[0],
        "height": program.size[1],
        "seed": None if subject.seed is None else str(subject.seed),
        "states": [
            {"name": each.name, "colours": list(map(_css, each.colours))} for each in program.states
        ],
        "scenes": [each.name for each in tables.scenes.all[:-1]],
        "quantities": [
            {"name": q.name, "kind": q.kind, "real": q.is_real, "low": q.low, "high": q.high}
            for q in program.quantities
        ],
        "params": list(map(_param, program.params)),
        "sources": [{"path": file_name(s.path), "text": s.text} for s in program.sources],
    }


def _param(param: ir.Param) -> dict[str, Any]:
    low, high = param_range(param) or (None, None)
    settable = input_of(param) is not None
    value = float(param.value)
    return {"name": param.name, "value": value, "low": low, "high": high, "settable": settable}


def _css(colour: int) -> str:
    return "#" + colour.to_bytes(3, "little").hex()
