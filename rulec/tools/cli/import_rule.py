"""`rulec import`: a rule of Golly's, as a `.rules` file."""

import os
from pathlib import Path

import click

from rulec.base.errors import printable
from rulec.base.files import replacing
from rulec.base.suffixes import misnaming
from rulec.tools.cli.rule_files import say_file_warnings


@click.command("import")
@click.argument("rule")
@click.option(
    "-o", "output", type=click.Path(path_type=Path), metavar="FILE", help="Write to this file."
)
def command(rule: str, output: Path | None) -> None:
    """Turn a rule string or a Golly rule file into a .rules file.

    RULE is a string such as B36/S23, 345/2/4, B2-a/S12:T100,100 or R5,C2,S33-57,B34-45; or a
    .rule, .table or .tree file; or a pattern file, for the rule that it names.
    """
    from rulec.formats.file_warnings import shown
    from rulec.formats.rules import imported

    messages: list[str] = []
    text = imported(rule, messages.append)
    say_file_warnings(shown(messages))
    write_text(text, output, rule, "a rulec program", ".rules")


def write_text(
    text: str, output: Path | None, source: str | Path, content: str, suffix: str
) -> None:
    if output is None or str(output) == "-":
        click.echo(text.encode(), nl=False)
    elif os.path.isfile(output) and os.path.isfile(source) and output.samefile(source):
        raise click.UsageError(f"-o would write over {printable(str(source))}; choose another name")
    else:
        if warning := misnaming(output, content, suffix):
            click.echo(printable(warning), err=True)
        with replacing(output) as draft:
            draft.write_bytes(text.encode())
