"""A world as a C library, and its header."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from rulec.api.launch import Launch
from rulec.base.tuning import TUNING, Tuning
from rulec.kernels.runtime.records import LIBRARY_THREADS
from rulec.kir.language import MOST_LANES
from rulec.tools.building.contents import Contents
from rulec.tools.building.linking import PREFIX, link, require_linker
from rulec.tools.building.outputs import host_file, require_replaceable
from rulec.tools.building.platforms import Platform
from rulec.world.events import MOST_LISTED

_CONSTANTS = "/* The world's own constants. */"


def library_files(
    launch: Launch, path: Path, platform: Platform, tuning: Tuning = TUNING
) -> dict[Path, bytes]:
    contents, stem = (
        Contents(launch, MOST_LANES, tuning, threads=LIBRARY_THREADS),
        path.stem.removeprefix("lib") or path.stem,
    )
    require_linker()
    require_replaceable(header_path := path.with_name(f"{stem}.h"))
    prefix = f"{_identifier(stem).lower()}_"
    prefix = prefix if prefix[0].isalpha() else f"world_{prefix.lstrip('_')}"
    imports_path = path.with_suffix(".lib")
    if platform.suffix == ".dll":
        symbols = f"__IMPORT_DESCRIPTOR_{path.stem}", f"__imp_{prefix}quantity_name"
        require_replaceable(imports_path, marks=[os.fsencode(name) + b"\0" for name in symbols])
    binary, imports = link(contents, platform, path.name, prefix)
    header = host_file("world.h").replace(f"{PREFIX}H", f"{prefix.upper()}H")
    header = header.replace(PREFIX, prefix)
    header = header.replace(_CONSTANTS, _constants(contents, prefix.upper()))
    files = {path: binary, header_path: header.encode()}
    return files | ({imports_path: imports} if imports else {})


def _identifier(name: str) -> str:
    """`heat[-3]` gives `heat_minus3`, and `café` gives `cafe`."""
    plain = normalize("NFKD", name.replace("[-", "[minus")).encode("ascii", "ignore").decode()
    return "_".join(re.findall(r"\w+", plain))


def _constants(contents: Contents, prefix: str) -> str:
    program = contents.program
    lines = ["/* What it was built with. A world may have any other size and seed. */"]
    settings = {"WIDTH": program.size[0], "HEIGHT": program.size[1]}
    lines += [f"#define {prefix}{name} {value}" for name, value in settings.items()]
    lines += [] if contents.seed is None else [f"#define {prefix}SEED {contents.seed}ull"]
    lines.append(f"#define {prefix}MOST_EVENTS {MOST_LISTED}  /* that one step lists */")
    named = {
        ("STATE", "STATES"): [each.name for each in program.states],
        ("SCENE", "SCENES"): [each.name or "unnamed" for each in contents.scenes],
        ("QUANTITY", "QUANTITIES"): [each.name for each in program.quantities],
        ("PARAM", "PARAMS"): [each.name for each in program.params],
        ("CLASS", "CLASSES"): [each.name for each in program.classes],
        ("PROPERTY", "PROPERTIES"): [each.name for each in program.properties],
        ("MEASURE", "MEASURES"): [each.name for each in program.measures],
        ("EVENT", "EVENTS"): list(program.events),
    }
    for (kind, plural), names in named.items():
        members = [f"    {prefix}{kind}_{name}," for name in _distinct(names)]
        lines += ["", "enum {", *members, f"    {prefix}{plural}  /* how many */", "};"]
    return "\n".join(lines)


def _distinct(names: Iterable[str]) -> list[str]:
    """Where two names come out alike, the later has its number added."""
    found: list[str] = []
    for number, name in enumerate(names):
        spelt = _identifier(name).upper()
        while not spelt or spelt in found:
            spelt = f"{spelt}_{number}".lstrip("_")
        found.append(spelt)
    return found
