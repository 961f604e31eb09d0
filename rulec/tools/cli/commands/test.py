"""`rulec test`."""

from math import inf

import click

from rulec.base.errors import RulecError
from rulec.base.files import check_writable, replacing
from rulec.base.suffixes import misnaming
from rulec.tools.cli import values
from rulec.tools.cli.messages import say
from rulec.tools.cli.options import ENGINES


@click.command("test")
@click.argument("paths", nargs=-1, metavar="[FILE|FOLDER]...")
@click.option("-k", "keyword", metavar="TEXT", help="Run only the tests whose names contain TEXT.")
@click.option(
    "--seeds",
    type=values.whole_number(1, 2**32),
    help="Try each test with the seeds 0 to N - 1.  [default: 16]",
)
@click.option("-s", "--seed", type=values.SEED, metavar="SEED", help="Try only this seed.")
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    help="The engine that runs the tests.  [default: reference, or auto for a big test]",
)
@click.option(
    "--junit",
    type=click.Path(dir_okay=False, readable=False),
    help="Also write the results as JUnit XML.",
)
@click.option(
    "--timeout",
    type=values.SECONDS,
    default=60,
    show_default=True,
    help="Stop a test after this long, and go on to the next. 0 sets no limit.",
)
@click.option("--coverage", is_flag=True, help="List the rules and changes that no test fired.")
@click.option(
    "--against",
    metavar="SPEC",
    help="Run the tests of SPEC on each hand-in in FOLDER, and print a row for each.",
)
def command(
    paths: tuple[str, ...],
    keyword: str | None,
    seeds: int | None,
    seed: int | None,
    engine: str | None,
    junit: str | None,
    timeout: float,
    coverage: bool,
    against: str | None,
) -> None:
    """Run the `test` blocks of rule files.

    With no FILE or FOLDER, runs those of every .rules file under the current folder.
    """
    if seed is not None and seeds is not None:
        raise click.UsageError("give either --seed or --seeds, not both")
    if coverage and engine not in (None, "reference"):
        raise click.UsageError("--coverage needs the reference engine")
    if against is not None and coverage:
        raise click.UsageError("give either --against or --coverage, not both")
    if against is not None and not paths:
        raise click.UsageError("name the hand-ins too, as in --against spec.rules handins")
    if junit and junit.lower().endswith(".rules"):
        raise click.UsageError(f"--junit names the report to write, not a rule file: {junit}")

    from rulec.session.testing.report import junit_xml
    from rulec.session.testing.running import SEEDS
    from rulec.tools.cli.rule_files import expand
    from rulec.tools.cli.testing import TestRunner, report, tally

    tried = [seed] if seed is not None else range(seeds) if seeds else SEEDS
    engine = "reference" if coverage else engine
    runner = TestRunner(keyword or "", tried, engine, coverage, timeout or inf)
    if against is None:
        files = expand(paths)
        results = [result for path in files for result in runner.run_file(path, files)]
    else:
        from rulec.tools.cli.marking import mark

        if junit:
            check_writable(junit, [against, *paths])
        results = mark(against, paths, runner, junit)
    if junit:
        if warning := misnaming(junit, "JUnit XML", ".xml"):
            say(warning)
        with replacing(junit) as draft:
            draft.write_bytes(junit_xml(results))
    if keyword and not results:
        raise RulecError(f"no test has `{keyword}` in its name")
    if against is None and len({result.path for result in results}) > 1:
        report(f"in all: {tally(results)}")
    if any(result.status != "passed" for result in results):
        raise click.exceptions.Exit(1)
