"""`rulec lsp`: the language server."""

import sys

import click

from rulec.base.errors import RulecError


@click.command("lsp")
# Many editors pass this to every server that they start.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command() -> None:
    """Serve an editor, by the Language Server Protocol.

    The editor starts this command, and talks to it over standard input and output.
    """
    try:
        import pygls.lsp.server  # noqa: F401
    except ImportError as error:
        install = 'in a checkout of rulec, run: pip install ".[lsp]"'
        raise RulecError(f"the language server needs pygls 2.1 or later; {install}") from error
    from rulec.tools.lsp.server import serve

    if sys.stdin.isatty():
        raise RulecError("`rulec lsp` is for an editor to start; docs/tools.md shows how")
    if not serve():
        raise click.exceptions.Exit(1)
