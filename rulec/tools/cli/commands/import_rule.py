"""`rulec import`: a rule of Golly's, as a `.rules` file."""

from pathlib import Path

import click

from rulec.tools.cli.messages import say_file_warnings
from rulec.tools.cli.rule_files import write_text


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
