"""`rulec build`: a world that runs without Python."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from rulec.base.files import check_writable, replacing
from rulec.tools.cli.interrupts import Interrupts
from rulec.tools.cli.messages import say
from rulec.tools.cli.options import files_read, launch_from, world_options

_LIBRARIES = (".so", ".dylib", ".dll")
_SUFFIXES = (".html", ".mjs", *_LIBRARIES)


@click.command("build")
@world_options(without=["engine", "threads", "memory"])
@click.option("-o", "output", metavar="FILE", required=True, help="What to make: see above.")
@click.option(
    "--arch",
    type=click.Choice(["x86-64", "arm64"], case_sensitive=False),
    help="The processor of a library.  [default: this machine's]",
)
def command(output: str, arch: str | None, **flags: Any) -> None:
    """Build FILE into something that runs without Python.

    \b
    The suffix of -o chooses what:
      sand.html       a page to play in, which works offline
      sand.mjs        a JavaScript module, with its types
      libsand.so      a C library for Linux, with sand.h
      libsand.dylib   the same for macOS
      sand.dll        the same for Windows
    """
    path = Path(output)
    if (suffix := path.suffix.lower()) not in _SUFFIXES:
        raise click.UsageError(f"-o chooses what to build by its suffix: {', '.join(_SUFFIXES)}")
    if arch and suffix not in _LIBRARIES:
        raise click.UsageError(f"--arch is for a library; a {suffix} file runs on any processor")
    check_writable(output, files_read(flags))
    launch = launch_from(**flags)
    from rulec.tools.building import javascript
    from rulec.tools.cli.progress import Progress
    from rulec.tools.page.packing import page_text

    with Interrupts(), ExitStack() as drafts:
        if suffix == ".html":
            files = {path: page_text(launch).encode()}
        elif suffix == ".mjs":
            files = javascript.module_files(launch, path)
        else:
            from rulec.tools.building import library, platforms  # which bring in LLVM

            platform = platforms.library_platform(suffix, arch or platforms.own_architecture())
            with Progress():
                files = library.library_files(launch, path, platform)
        # No file is renamed until all are written, or a new library could get an old header.
        for each, content in files.items():
            check_writable(str(each), files_read(flags))
            drafts.enter_context(replacing(each)).write_bytes(content)
    say(f"wrote {', '.join(map(str, files))}")
