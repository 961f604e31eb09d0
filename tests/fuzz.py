"""`make fuzz`: compare compiled engines and Node with the reference engine, on fresh programs."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

import click

import rulec
from rulec.base.files import replacing
from rulec.base.tuning import TUNING
from rulec.engines.protocol import Unsupported
from rulec.front.pipeline import compile_source
from tests import boundaries, programs, quantity_programs, ties
from tests.building.hosts import assert_node_agrees
from tests.engines.agreement import SMALL_TILES, assert_agrees
from tests.expressions import ENDS
from tests.shrinking import shrunk

_HEADER = "// fuzz "


class Trial(NamedTuple):
    """All that a comparison needs besides the program."""

    engine: str = "bytes"
    seed: int = 0
    steps: tuple = (1, 1, 2, 5, 3)
    threads: int = 1
    small_tiles: bool = False


def invented(rng):
    """A program and a trial of it. Some of the finite worlds are built, and run under Node."""
    text, trial = _for_an_engine(rng)
    is_built = trial.seed % 3 == 0 and not compile_source(text).edges.infinite
    return text, Trial("node", trial.seed, trial.steps) if is_built else trial


def _for_an_engine(rng):
    seed, threads = rng.getrandbits(64), rng.choice((1, 2, 3))
    trial = Trial(seed=seed, threads=threads, small_tiles=rng.random() < 0.7)
    once, plane = trial._replace(steps=(1,)), {"infinite": True, "size": (33, 9)}
    program = rng.choice((programs, quantity_programs, quantity_programs)).program
    match rng.randrange(16):
        case 0:
            aims = rng.sample(boundaries.EVERY_AIM, 40)
            low, members = rng.randint(-300, 300), rng.choice((3, 12, 40, 255))
            return boundaries.arithmetic(rng, aims, low, members), once
        case 1:
            end = rng.choice([end for end in ENDS if abs(end) < 2**62])
            return boundaries.levels_at(rng, end, rng.choice((3, 15, 16, 128, 255))), once
        case 2:
            edges = rng.choice(("wrap", "wall on", "infinite"))
            return boundaries.counts(rng, rng.choice(boundaries.AREA_SIZES), edges), once
        case 3:
            tie, reach = rng.choice(ties.TIES), rng.choice((1, 2))
            clash, kinds = rng.choice(ties.clashes(tie, reach)), rng.choices(("swap", "set"), k=3)
            edges = rng.choice(("wrap", "wall", "infinite"))
            text, seed = ties.rivals(tie, clash, reach, kinds, edges, rng.randrange(10))
            return text, once._replace(seed=seed)
        case 4:
            return ties.thresholds(rng, seed), once
        case 5:
            text = program(rng, quiet=True, movers=rng.random() < 0.5, size=(131, 20))
            return text, trial._replace(steps=(1, 25, 4, 1, 8))
        case 6:
            return program(rng, **plane), trial
        case 7:
            return program(
                rng, rules=60 if program is programs.program else 12, size=(37, 11)
            ), trial
        case 8:
            text = program(rng, bitwise=True, rules=2, **rng.choice(({}, plane)))
            return text, trial._replace(engine="bits")
        case 9:
            text = program(rng, bitwise=True, rules=2, coordinates=False, **plane)
            return text, trial._replace(engine="hashlife", steps=(1, 2, 16, 3))
        case 10 | 11:
            size = rng.choice((1, 2, 5, 9, 40, 70)), rng.choice((1, 2, 4, 7))
            text = program(rng, turns=True, quiet=rng.random() < 0.3, size=size)
            return text, trial._replace(steps=(1, 1, 3))
    return program(rng, movers=rng.random() < 0.3), trial


def fault(text, trial):
    """What goes wrong, as the kind of error and its message, or None."""
    try:
        options = {"seed": trial.seed, "threads": trial.threads, "steps": trial.steps}
        tuning = SMALL_TILES if trial.small_tiles else TUNING
        if trial.engine == "node":
            assert_node_agrees(text, trial.seed, trial.steps)
        else:
            assert_agrees(text, trial.engine, tuning=tuning, **options)
    except (rulec.RulesError, Unsupported):
        raise
    except Exception as error:
        return type(error), str(error)
    return None


def keep(path, text, trial):
    with replacing(path) as draft:
        draft.write_text(f"{_HEADER}{json.dumps(trial._asdict())}\n{text}", "utf-8")


def kept(path):
    text = path.read_text("utf-8-sig")
    header = text.partition("\n")[0]
    try:
        return text, Trial(**json.loads(header.removeprefix(_HEADER)))
    except (ValueError, TypeError):
        raise click.ClickException(f"{path}:1: expected `{_HEADER}{{...}}`, with JSON") from None


def shrink(path, text, trial, kind, seconds):
    """The file holds the smallest program so far, so Ctrl-C loses nothing."""
    deadline = time.monotonic() + seconds

    def fails(smaller):
        try:
            found = time.monotonic() < deadline and fault(smaller, trial)
        except rulec.RulecError:
            return False
        return bool(found) and found[0] is kind

    for smaller in shrunk(text, fails):
        keep(path, smaller, trial)


def search(seconds, seed, folder):
    """The file of the first fault, or None."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{seed}.rules"
    click.echo(f"seed {seed}; if a kernel crashes, its program is in {path}")
    rng, deadline, agreed = Random(seed), time.monotonic() + seconds, 0
    while time.monotonic() < deadline:
        text, trial = invented(rng)
        keep(path, text, trial)
        try:
            found = fault(text, trial)
        except Unsupported:
            continue
        if found:
            click.echo(f"`{trial.engine}` fails: {found[0].__name__}: {found[1]}\nshrinking {path}")
            shrink(path, text, trial, found[0], max(seconds, 120))
            return path
        agreed += 1
    path.unlink(missing_ok=True)
    click.echo(f"the engines agree on {agreed} programs")
    return None


@click.command()
@click.argument("replay", required=False, type=click.Path(True, dir_okay=False, path_type=Path))
@click.option("--seconds", default=60.0, help="How long to search.")
@click.option("--seed", type=int, default=lambda: Random().getrandbits(32), help="Of the search.")
@click.option("--folder", default="build/fuzz", type=Path, help="Where a fault is kept.")
def command(replay, seconds, seed, folder):
    """Search for a program on which the engines differ, or try the file REPLAY again."""
    if replay:
        text, trial = kept(replay)
        try:
            found = fault(text, trial)
        except rulec.RulecError as error:
            raise click.ClickException(str(error)) from None
        if found:
            raise click.ClickException(f"`{trial.engine}` fails: {found[0].__name__}: {found[1]}")
        click.echo("the engines agree")
    elif path := search(seconds, seed, folder):
        click.echo(f"\n{path.read_text('utf-8')}\nto repeat it: make fuzz REPLAY={path}")
        sys.exit(1)


if __name__ == "__main__":
    # Kernels that are run once would push the user's own out of the cache.
    with tempfile.TemporaryDirectory(prefix="rulec-fuzz-") as cache:
        os.environ["RULEC_CACHE_DIR"] = cache
        command()
