"""The `rulec` and `sdl` commands. Each subcommand is the `command` of a module in `commands`."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from rulec.base.errors import RulecError, printable, unknown
from rulec.tools.cli.messages import wants_colour
from rulec.version import __version__

_COMMANDS = [
    *("run", "play", "view", "check", "test", "explain", "fmt", "new"),
    *("build", "list", "import", "export", "sweep", "compile", "bench", "lsp"),
]
_MODULES = {"list": "list_rulesets", "import": "import_rule", "export": "export_rule"}


class _LazyGroup(click.Group):
    """Imports only the command that is asked for, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in _COMMANDS and not name.startswith("-") and not ctx.resilient_parsing:
            if os.path.isfile(name) or name.endswith(".rules"):
                ctx.fail(printable(f"a command comes first, as in `rulec run {name}`"))
            ctx.fail(printable(str(unknown("command", name, _COMMANDS))))
        return super().resolve_command(ctx, args)


def _load(name: str) -> click.Command:
    return import_module(f"rulec.tools.cli.commands.{_MODULES.get(name, name)}").command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="rulec")
def group() -> None:
    """Compile and run cellular automata and falling-sand worlds."""


def _fail(error: RulecError) -> int:
    click.echo(error.render(wants_colour(sys.stderr)), err=True)
    return 1


def _abandon_stdout() -> None:
    """Python flushes stdout as it exits, and would meet the same error again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _prepare_streams() -> None:
    # Python has None for a stream that was closed at the start, as by `>&-`.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    # On Windows a pipe has an encoding such as cp1252, which lacks most characters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _arguments() -> list[str]:
    """Windows leaves it to each program to expand wildcards. One that matches nothing stays."""
    if sys.platform != "win32":
        return sys.argv[1:]
    from glob import glob

    expanded = []
    for argument in map(os.path.expanduser, sys.argv[1:]):
        pattern = argument.replace("[", "[[]")  # on Windows a bracket is only ever itself
        is_wild = "*" in argument or "?" in argument
        expanded += (is_wild and sorted(glob(pattern, recursive=True))) or [argument]
    return expanded


def _run(command: click.Command, name: str) -> NoReturn:
    # Starting up makes many objects and little garbage, which Python would keep searching for.
    gc.set_threshold(100_000)
    _prepare_streams()
    status = 0
    try:
        try:
            with command.make_context(name, _arguments()) as context:
                command.invoke(context)
        except click.exceptions.Exit as leaving:
            status = leaving.exit_code
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except RulecError as error:
        status = _fail(error)
    except (KeyboardInterrupt, click.Abort):
        status = 130
    except MemoryError:
        status = _fail(RulecError("this needs more memory than the machine has"))
    except BrokenPipeError:
        _abandon_stdout()
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        status = _fail(RulecError(f"{place}{error.strerror or error}"))
        _abandon_stdout()
    gc.freeze()  # or Python would search all that a compile left behind for cycles, only to exit
    sys.exit(status)


def main() -> NoReturn:
    _run(group, "rulec")


def sdl() -> NoReturn:
    _run(_load("view"), "sdl")
