"""Joining a world's kernels, its segment and its C functions into a library, with zig's tools."""

import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from importlib.resources import files
from inspect import isfunction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rulec.backends.numba import cache
from rulec.backends.numba.machine import Target
from rulec.base.errors import RulecError, require_extra
from rulec.base.files import replacing
from rulec.blueprint.segment import Kernel
from rulec.engines.tiled.binding import unit_of
from rulec.kernels.runtime.records import BAD_GENERATION, NO_MEMORY
from rulec.tools.building.contents import Contents
from rulec.tools.building.exports import LIBRARY_EXPORTS
from rulec.tools.building.outputs import host_file
from rulec.tools.building.platforms import Platform
from rulec.tools.building.saves import archive, as_written

PREFIX = "NAME_"  # of the functions in `host/`, which a library gives its own

_SOURCES = ("world.c", "world.h", "threads.c", "saves.c", "zip.c")
_PLAIN = frozenset(range(32, 127)) - set(b'"\\?')  # bytes that a literal in C may hold as they are
_C_FLAGS = (
    *("-O2", "-std=c11", "-ffreestanding"),
    *("-fno-strict-aliasing", "-fno-stack-protector", "-fvisibility=hidden"),
    "-w",  # A user can do nothing about warnings, and they would bury an error.
)
_WINDOWS_IMPORTS = {
    "ucrtbase": ("calloc", "free", "memcpy", "memmove", "memset", "strtod"),
    "kernel32": ("CreateThread", "WaitForSingleObject", "CloseHandle", "SwitchToThread"),
    "ntdll": ("__chkstk",),
}


class Linked(NamedTuple):
    binary: bytes
    import_library: bytes | None  # which Windows' linkers need beside a DLL


def require_linker() -> None:
    require_extra("build", "ziglang")


def _literal(text: str) -> str:
    spelt = (chr(b) if b in _PLAIN else f"\\{b:03o}" for b in text.encode(errors="replace"))
    return f'"{"".join(spelt)}"'


def _array(declaration: str, items: Iterable[str]) -> str:
    return f"static const {declaration} = {{{', '.join(items)}}};"


def _contents_text(contents: Contents, targets: Sequence[Target]) -> tuple[str, list[cache.Unit]]:
    """What `world.c` includes, and the kernels that it names. Hot ones have several versions."""
    program, prototypes, units = contents.program, dict[str, None](), dict[cache.Unit, None]()

    def symbol(kernel: Kernel, target: Target = targets[0]) -> str:
        unit = unit_of(kernel, program.path, target if kernel.is_hot else targets[0])
        count = kernel.function.__code__.co_argcount if isfunction(kernel.function) else 0
        name, units[unit] = unit.prefix() + kernel.name, None
        prototypes[f"Word {name}({', '.join(['Word'] * count) or 'void'});"] = None
        return name

    lines = [f"#define RT_{each.__name__} {symbol(Kernel(each))}" for each in LIBRARY_EXPORTS]
    versions = [["allocate", "release", *(symbol(k, t) for k in contents.kernels)] for t in targets]
    rows = ("{" + ", ".join(f"(Kernel){name}" for name in each) + "}" for each in versions)
    words = contents.segment.words().view("<u8").tolist()
    lines.append(_array(f"Kernel kernels[][{len(versions[0])}]", rows))
    lines.append(_array("uint64_t segment[]", (f"{word}u" for word in words)))
    errors = map(_literal, contents.segment.errors[1:])
    lines.append(_array("char *const errors[]", ["0", *errors]))
    for name in ("states", "scenes", "quantities", "params", "measures", "classes", "properties"):
        named = getattr(contents if name == "scenes" else program, name)
        lines.append(_array(f"char *const {name}[]", [*(_literal(n.name) for n in named), "0"]))
    lines.append(_array("char *const events[]", [*map(_literal, program.events), "0"]))
    count = len(program.states)
    rows = (", ".join(str(held >> n & 1) for n in range(count)) for _, held in program.classes)
    lines.append(_array(f"uint8_t members[][{count}]", (f"{{{row}}}" for row in (*rows, 0))))
    return "\n".join([*prototypes, *lines, *_saving(contents), ""]), list(units)


def _saving(contents: Contents) -> list[str]:
    """What `saves.c` needs. A param's `written` value is NaN if its file alone gives it none."""
    launch, params = contents.launch, contents.program.params
    described, written = archive(launch), as_written(launch)
    labels, types = zip(("cells", "u1"), *described["planes"], strict=True)
    values = {each.name: float(each.value).hex() for each in written.params} if written else {}
    numbers = {"VERSION": described["version"], "SIDE": described["side"]}
    numbers |= {"MOST_BYTES": described["mostBytes"]}
    numbers |= {"NO_MEMORY": NO_MEMORY, "BAD_GENERATION": BAD_GENERATION}
    settable = (str(int(each.name in contents.program.settable)) for each in params)
    return [
        *(f"#define {name} {number}" for name, number in numbers.items()),
        _array("char TOO_LARGE[]", [_literal(described["tooLarge"])]),
        _array("char notes[]", [_literal("\n".join(described["notes"]))]),
        _array("char *const labels[]", [*map(_literal, labels), "0"]),
        _array("char *const types[]", map(_literal, types)),
        _array("uint8_t settable[]", [*settable, "0"]),
        _array(
            "double written[]", [*(values.get(p.name, '__builtin_nan("")') for p in params), "0"]
        ),
    ]


def link(contents: Contents, platform: Platform, file_name: str, prefix: str) -> Linked:
    """A library records its own `file_name`, by which programs then look for it."""
    text, units = _contents_text(contents, platform.targets)
    objects = cache.objects(units, in_parallel=True)
    with TemporaryDirectory(prefix="rulec-") as name:
        folder = Path(name)
        sources = {each: host_file(each).replace(PREFIX, prefix) for each in _SOURCES}
        sources["contents.h"] = text
        for each_name, text in sources.items():
            _write(folder / each_name, text.encode())
        names = [f"{unit.prefix()}.o" for unit in units]  # not in the order of the cache's hits
        for each_name, unit in zip(names, units, strict=True):
            _write(folder / each_name, objects[unit])
        compiler = "clang", f"--target={platform.triple}", *_C_FLAGS, *_c_flags(platform)
        _zig(
            folder,
            *compiler,
            f"-isystem{files('ziglang') / 'lib' / 'include'}",
            "-c",
            "world.c",
            "-o",
            "world.o",
        )
        # Through a file, since Windows limits the length of a command.
        _write(folder / "objects", "\n".join(["world.o", *names]).encode())
        _zig(folder, *_linker(folder, platform, file_name), "@objects")
        imports = (folder / "out.lib").read_bytes() if platform.suffix == ".dll" else None
        return Linked((folder / _output(platform, file_name)).read_bytes(), imports)


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as draft:  # whose error names the file, and so the disk that is full
        draft.write_bytes(content)


def _c_flags(platform: Platform) -> list[str]:
    # Windows needs the tables to walk a stack, as debuggers, profilers and crash reports do.
    return ["-fasynchronous-unwind-tables" if platform.suffix == ".dll" else "-fPIC"]


def _output(platform: Platform, file_name: str) -> str:
    return file_name if platform.suffix == ".dll" else "out"


def _linker(folder: Path, platform: Platform, file_name: str) -> list[str]:
    is_arm, output = platform.triple.startswith("aarch64"), _output(platform, file_name)
    match platform.suffix:
        case ".so":
            flags = "-shared", "-s", "-Bsymbolic", "-z", "noexecstack", f"-soname={file_name}"
            return ["ld.lld", *flags, "-o", output]
        case ".dylib":
            system = f"{'aarch64' if is_arm else 'x86_64'}-macos.11.0"
            flags = "-dynamic", "-target", system, "-fno-compiler-rt", "-fno-ubsan-rt", "-fstrip"
            name = "-install_name", f"@rpath/{file_name}"
            return ["build-lib", *flags, *name, "--name", "world", f"-femit-bin={output}"]
    for library, names in _WINDOWS_IMPORTS.items():
        (folder / "imports.def").write_text("\n".join([f"LIBRARY {library}.dll\nEXPORTS", *names]))
        machine = "arm64" if is_arm else "i386:x86-64"
        _zig(folder, "dlltool", "-m", machine, "-d", "imports.def", "-l", f"{library}.lib")
    flags = "-dll", "-noentry", "-nodefaultlib", "-Brepro", "-implib:out.lib", f"-out:{output}"
    return ["lld-link", *flags, *(f"{library}.lib" for library in _WINDOWS_IMPORTS)]


def _zig(folder: Path, *arguments: str) -> None:
    caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(folder / "cache"))
    done = subprocess.run(
        [sys.executable, "-m", "ziglang", *arguments],
        cwd=folder,
        env={**os.environ, **caches},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise RulecError(f"`zig {arguments[0]}` failed in {folder}:\n{done.stderr.strip()[:2000]}")
