"""Joining a world's kernels, its tables and its host into one binary, with zig's tools."""

import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rulec.base.errors import RulecError, require_extra
from rulec.base.files import replacing
from rulec.building.platforms import Platform
from rulec.building.tables import Tables, records_text
from rulec.native import cache

PREFIX = "NAME_"  # of the functions in `host/`, which a library gives its own

_MARK = b"built by rulec"  # in the first line of the header and of the types
_C_FLAGS = (
    *("-O2", "-std=c11", "-ffreestanding", "-ffp-contract=off", "-fno-math-errno"),
    *("-fno-strict-aliasing", "-fno-stack-protector", "-fvisibility=hidden", "-fwrapv"),
    "-w",  # A user can do nothing about warnings, and they would bury an error.
)
_WINDOWS_IMPORTS = {
    "ucrtbase": ("calloc", "free", "memcpy", "memmove", "memset"),
    "ntdll": ("__chkstk",),
}


class Linked(NamedTuple):
    binary: bytes
    import_library: bytes | None  # which Windows' linkers need beside a DLL


def host_file(name: str) -> str:
    return (files("rulec.building") / "host" / name).read_text("utf-8")


def require_replaceable(*paths: Path, marks: Sequence[bytes] = ()) -> None:
    """The user did not name these outputs, and may have written files of those names.

    An earlier build's text says so in its first line. Its binary file holds all of the `marks`.
    """
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            start = file.read(1 << 16) if marks else file.readline(100)
            if not all(mark in start for mark in marks or [_MARK]):
                cause = "it is there already, and rulec did not write it"
                raise RulecError(f"cannot write {path}: {cause}; move it, or choose another -o")


def require_linker() -> None:
    require_extra("build", "ziglang")


def link(tables: Tables, platform: Platform, file_name: str, prefix: str = PREFIX) -> Linked:
    """A library records its own `file_name`, by which programs then look for it."""
    objects = cache.objects(list(tables.units.values()), in_parallel=True)
    with TemporaryDirectory(prefix="rulec-") as name:
        folder = Path(name)
        sources = {"records.h": records_text(), "tables.c": tables.text}
        for each in (files("rulec.building") / "host").iterdir():
            sources[each.name] = each.read_text("utf-8").replace(PREFIX, prefix)
        for each_name, text in sources.items():
            _write(folder / each_name, text.encode())
        names = [f"{unit.prefix()}.o" for unit in objects]
        for each_name, code in zip(names, objects.values(), strict=True):
            _write(folder / each_name, code)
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
    if platform.suffix == ".wasm":
        return [f"-mcpu={platform.targets[0].cpu}", "-msimd128"]
    # Windows needs the tables to walk a stack, as debuggers, profilers and crash reports do.
    return ["-fasynchronous-unwind-tables" if platform.suffix == ".dll" else "-fPIC"]


def _output(platform: Platform, file_name: str) -> str:
    return file_name if platform.suffix == ".dll" else "out"


def _linker(folder: Path, platform: Platform, file_name: str) -> list[str]:
    is_arm, output = platform.triple.startswith("aarch64"), _output(platform, file_name)
    match platform.suffix:
        case ".wasm":
            stack = "--stack-first", "-z", f"stack-size={1 << 20}"
            return ["wasm-ld", "--no-entry", "--export-dynamic", "-s", *stack, "-o", output]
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
