"""The command, and what its modules and libraries say to bad arguments."""

import os
import re
import resource
import signal
import struct
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from rulec import World
from rulec.backends.numba import cache
from rulec.tools.building import javascript, library, platforms
from rulec.tools.building.outputs import host_file
from tests.building.hosts import HERE, built, c_program, on_x86_linux, write
from tests.building.samples import TUNED, bundled
from tests.commands import needs, rulec

C_LIBRARY = {"calloc", "free", "memcpy", "memmove", "memset", "strtod"}
C_LIBRARY |= {"pthread_create", "pthread_join", "sched_yield"}


@needs("node")
def test_the_module(tmp_path):
    built(TUNED, "node", tmp_path)
    subprocess.run(["node", HERE / "mistakes.mjs", tmp_path / "w.mjs"], check=True)
    text = (tmp_path / "w.mjs").read_text()
    assert not re.search("</script|<!--|someone", text) and text.isascii()
    assert text == javascript.module_text(TUNED) + "\n"


def test_the_types_name_every_member_of_a_world():
    script, types = (
        host_file(name).partition("class World {")[2] for name in ("world.js", "world.d.ts")
    )
    members = set(
        re.findall(r"^    (?:(?:static )?async |get )?(\w+)\(", script.split("\n  }")[0], re.M)
    )
    assert members == set(re.findall(r"^  (?:\w+ )?(\w+)[(:<]", types.split("\n}")[0], re.M))


@on_x86_linux
@needs("cc")
@needs("qemu-x86_64")
def test_the_library(tmp_path):
    driver = built(TUNED, "c", tmp_path)
    world = World(replace(TUNED, size=(9, 4), engine="reference"))
    world.params["slip"] = 0.125
    world.save(saved := tmp_path / "saved.npz")
    subprocess.run([c_program(HERE / "mistakes.c", tmp_path), saved], check=True)
    symbols = subprocess.check_output(["nm", "-D", tmp_path / "libw.so"], text=True)
    assert set(re.findall(r" U (\w+)", symbols)) <= C_LIBRARY
    declared = set(re.findall(r"\b(w_\w+)\(", (tmp_path / "w.h").read_text()))
    assert set(re.findall(r" [^U ] (\w+)", symbols)) == declared
    too_old = ["qemu-x86_64", "-cpu", "core2duo", *driver]
    done = subprocess.run(too_old, input="new 9 9 1", capture_output=True, text=True)
    assert done.returncode == 1 and "this processor is too old" in done.stderr


@pytest.mark.parametrize(
    ("name", "architecture", "machine"),
    [("libgray-scott.dylib", "arm64", 0x100000C), ("gray-scott.dll", "arm64", 0xAA64)],
)
def test_libraries_for_other_systems(name, architecture, machine, tmp_path):
    """They cannot be run here."""
    path = tmp_path / name
    system = platforms.library_platform(path.suffix, architecture)
    files = library.library_files(bundled("life"), path, system)
    binary, others = files.pop(path), sorted(each.name for each in files)
    if path.suffix == ".dll":
        start = struct.unpack_from("<I", binary, 60)[0]
        assert struct.unpack_from("<4sH", binary, start) == (b"PE\0\0", machine)
        assert others == ["gray-scott.h", "gray-scott.lib"] and b"ucrtbase.dll" in binary
    else:
        assert struct.unpack_from("<II", binary) == (0xFEEDFACF, machine)
        assert others == ["gray-scott.h"] and b"@rpath/libgray-scott.dylib" in binary
    assert b"gray_scott_step" in binary


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("life -o x.mjs --edges infinite", "the infinite plane cannot be built"),
        ("life -o x.so --edges infinite", "the infinite plane cannot be built"),
        ("sand -o x.wasm", ".mjs, .so"),
        ("sand -o x.mjs --arch arm64", "--arch is for a library"),
        ("sand -o nowhere/x.mjs", "there is no such folder"),
        ("sand -o x.mjs --init nothing", "no scene is named"),
        ("wireworld -o x.html --size 9x9", "drawing does not fit in a world of this size, 9x9"),
        ("sand", "Missing option '-o'"),
    ],
)
def test_refusals(arguments, words, tmp_path):
    done = rulec("build", *arguments.split(), cwd=tmp_path)
    assert done.returncode and words in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_generation_that_would_lose_digits_is_refused(tmp_path):
    (tmp_path / "late.rle").write_text(f"#CXRLE Gen={2**53}\nx = 1, y = 1, rule = B3/S23\no!")
    done = rulec("build", "late.rle", "--edges", "wrap", "-o", "x.mjs", cwd=tmp_path)
    assert done.returncode and "must start below 2^53" in done.stderr


@pytest.mark.parametrize(
    ("output", "own"),
    [
        ("libsand.so", "sand.h"),
        ("sand.dll", "sand.lib"),
        ("sand.mjs", "sand.d.ts"),
        ("sand.mjs", "sand.d.mts"),
    ],
)
def test_a_file_of_the_users_own_is_kept(output, own, tmp_path):
    content = b"!<arch>\n__IMPORT_DESCRIPTOR_sand\0__imp_sand_mine\0"
    (tmp_path / own).write_bytes(content)
    done = rulec("build", "sand", "-o", output, cwd=tmp_path)
    assert done.returncode and own in done.stderr and "rulec did not write it" in done.stderr
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [content]


def test_the_side_files_of_an_earlier_build_are_replaced(tmp_path):
    for _ in range(2):
        done = rulec("build", "life", "-o", "my life.dll", "--arch", "arm64", cwd=tmp_path)
        assert done.stderr == "wrote my life.dll, my life.h, my life.lib\n"


@pytest.mark.parametrize("kilobytes", [4, 40])
def test_a_failed_write_is_said_in_a_few_lines(kilobytes, tmp_path):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (kilobytes << 10,) * 2)
    done = rulec("build", "life", "-o", "x.dll", "--arch", "arm64", cwd=tmp_path, preexec_fn=limit)
    assert done.returncode == 1 and done.stderr.count("\n") <= 3
    assert "File too large" in done.stderr and tempfile.gettempdir() in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_build_that_is_told_to_end_leaves_nothing(tmp_path):
    code = (
        "import os, signal; from rulec.tools.building import linking\n"
        "from rulec.tools.cli.main import main\n"
        "linking._zig = lambda *_: os.kill(os.getpid(), signal.SIGTERM)\nmain()"
    )
    command = [sys.executable, "-c", code, "build", "life", "-o", "x.dll", "--arch", "arm64"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert done.returncode == 128 + signal.SIGTERM and not list(tmp_path.iterdir())


def test_without_the_linker_it_says_what_to_install(tmp_path):
    code = (
        "import sys; sys.modules['ziglang'] = None; from rulec.tools.cli.main import main; main()"
    )
    command = [sys.executable, "-c", code, "build", "sand", "-o", "libsand.so"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and 'pip install ".[build]"' in done.stderr


@pytest.mark.parametrize("output", ["sandbox.html", "sandbox.mjs"])
def test_the_web_needs_neither_the_linker_nor_llvm(output, tmp_path):
    """On a terminal, where other commands watch the cache of kernels to show their progress."""
    code = (
        "import sys; sys.modules.update(ziglang=None, numba=None, llvmlite=None)\n"
        "sys.stderr.isatty = lambda: True\nfrom rulec.tools.cli.main import main; main()"
    )
    command = [sys.executable, "-c", code, "build", "sandbox", "-o", output]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and f"wrote {output}" in done.stderr, done.stderr


def test_a_module_is_the_same_bytes_in_every_process(tmp_path):
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        rulec("build", "sandbox", "-o", f"{seed}.mjs", cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "1.mjs").read_bytes() == (tmp_path / "2.mjs").read_bytes()


def test_a_library_is_the_same_bytes_whatever_was_in_the_cache(monkeypatch):
    system = platforms.library_platform(".dll", "arm64")
    build = partial(library.library_files, bundled("life"), Path("w.dll"), system)
    first, objects = build(), cache.objects

    def misses_last(units, **options):
        return dict(reversed(objects(units, **options).items()))

    monkeypatch.setattr(cache, "objects", misses_last)
    assert build() == first


@on_x86_linux
@needs("objdump")
def test_every_function_of_a_dll_that_makes_a_call_has_an_unwind_table(tmp_path):
    system = platforms.library_platform(".dll", "x86-64")
    write(library.library_files(bundled("life"), tmp_path / "w.dll", system))
    dump = subprocess.check_output(["objdump", "-pd", tmp_path / "w.dll"], text=True)
    rows = re.findall(r"(?m)^ \w{16}:\t(\w{16}) (\w{16}) \w{16}$", dump)
    covered = [range(int(start, 16), int(end, 16)) for start, end in rows]
    calls = [int(place, 16) for place in re.findall(r"(?m)^ +(\w+):.*\tcall", dump)]
    assert calls and all(any(call in function for function in covered) for call in calls)
