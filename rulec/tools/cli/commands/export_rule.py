"""`rulec export`: a `.rules` file, as a rule that Golly loads."""

from pathlib import Path

import click

from rulec.base.files import locate
from rulec.tools.cli.messages import say, say_warnings
from rulec.tools.cli.rule_files import note_namesake, write_text


@click.command("export")
@click.argument("file")
@click.option(
    "-o", "output", type=click.Path(path_type=Path), metavar="FILE", help="Write to this file."
)
def command(file: str, output: Path | None) -> None:
    """Turn a .rules file into a .rule file that Golly loads.

    The rule takes the name of the output file, or else of FILE. Golly finds it only in a file
    of that name.
    """
    from rulec.formats.golly.export import exported, rule_name
    from rulec.formats.golly.rulefiles import is_rule_name
    from rulec.formats.text import excerpt, read_file
    from rulec.front.pipeline import compile_source, run_warnings

    if output and output.suffix.lower() == ".rules":
        raise click.UsageError("Golly's rule files end in .rule, and -o names a .rules file")
    name = output.stem if output and output.suffix.lower() == ".rule" else None
    if name is not None and not is_rule_name(name):
        raise click.UsageError(
            f"a pattern cannot name the rule {excerpt(name)} to Golly, which finds a rule by its "
            f"file's name; call the file {rule_name(name)}.rule"
        )
    note_namesake(file)
    path = locate(file)
    program = compile_source(read_file(path), str(path))
    say_warnings(run_warnings(program))
    text = exported(program, name or rule_name(path.stem))
    write_text(text, output, path, "a rule for Golly", ".rule")
    if output and name and not (name.isascii() and output.suffix == ".rule"):
        say(f"warning: Golly may not find {output}; call it {rule_name(name)}.rule")
