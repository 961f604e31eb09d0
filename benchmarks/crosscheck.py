"""Compare rulec with the real bgolly, cell by cell, on random rules and soups.

    python -m benchmarks.crosscheck [--cases N] [--seed S] [--engine E] [--corpus FOLDER]

Import: random rule strings, tables and trees, on every kind of grid. Export: random programs.
Each case also saves its world half way, and has bgolly finish the run from that file.
Then each slip that Golly passes over is made in one case, which must still agree, with a warning.
"""

from __future__ import annotations

import argparse
import base64
import csv
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.slips import SLIPS, Slip
from rulec.base.errors import RulecError
from rulec.engines import quadtrees
from rulec.formats.golly.export import exported
from rulec.formats.patterns import read_pattern
from rulec.formats.rules import rules_for
from rulec.formats.saving import save_world
from rulec.formats.starts import start_from
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from rulec.world.grid import Quadtree

GENERATIONS = 12
LETTERS = ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce", ""]
TABLES = {
    "vonNeumann": (4, "none permute rotate4 rotate4reflect reflect_horizontal"),
    "Moore": (8, "none permute rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal"),
    "hexagonal": (6, "none permute rotate2 rotate3 rotate6 rotate6reflect"),
    "oneDimensional": (2, "none permute reflect"),
}
# What the corpus lists and rulec must refuse, by the words of the refusal.
REFUSALS = {
    "golly_counter-demo.rle": "JvN29",
    "golly_Klein-bottle.rle": "Klein bottle",
    "golly_R100-NN-bug.rle": "range of 100",
    "golly_torus-with-shift.rle": "shifted torus",
}


class Case(NamedTuple):
    rule: str
    algorithm: str
    states: int = 2
    golly_file: str = ""  # the text of `rule`.rule
    program: str = ""  # what rulec runs, where that is not imported

    @property
    def hashed(self) -> bool:
        """Whether bgolly's algorithm reads and writes macrocell files."""
        return self.algorithm not in ("QuickLife", "Larger than Life")


def _lists(rng: random.Random, *, b0: bool = False) -> tuple[str, str, str]:
    """Birth, survival and the neighbourhood's suffix."""
    suffix, most = rng.choice([("", 8), ("", 8), ("V", 4), ("H", 6)])
    lettered = not suffix and rng.random() < 0.6

    def side(least: int) -> str:
        text = ""
        for count in (count for count in range(least, most + 1) if rng.random() < 0.45):
            text += str(count)
            if lettered and LETTERS[count] and rng.random() < 0.7:
                some = rng.sample(LETTERS[count], rng.randrange(1, len(LETTERS[count])))
                text += rng.choice(["", "-"]) + "".join(some)
        return text

    return "0" * b0 + side(1), side(0), suffix


def _algorithm(b0: bool) -> str:
    return "QuickLife" if b0 else "HashLife"


def life_like(rng: random.Random, *, b0: bool = False) -> Case:
    birth, survival, suffix = _lists(rng, b0=b0)
    forms = ["B{b}/S{s}", "b{b}s{s}", "S{s}/B{b}", "{s}/{b}"]
    return Case(rng.choice(forms).format(b=birth, s=survival) + suffix, _algorithm(b0))


def generations(rng: random.Random) -> Case:
    (birth, survival, suffix), states = _lists(rng), rng.choice([3, 4, 7, 30, 256])
    return Case(f"{survival}/{birth}/{states}{suffix}", "Generations", states)


def mapped(rng: random.Random) -> Case:
    table = bytearray(rng.randbytes(rng.choice([4, 64])))
    b0 = table[0] >= 0x80
    rule = "MAP" + base64.b64encode(table).decode().rstrip("=")
    return rng.choice(
        [Case(rule, _algorithm(b0)), *[Case(f"{rule}/4", "Generations", 4)] * (not b0)]
    )


def larger(rng: random.Random) -> Case:
    radius, states = rng.randint(2, 4), rng.choice([0, 2, 3, 6])
    cells = 2 * radius * (radius + 1)
    spans = [sorted(rng.sample(range(1, cells + 1), 2)) for _ in "SB"]
    listed = "S{}..{},B{}..{}".format(*spans[0], *spans[1])
    rule = f"R{radius},C{states},M{rng.randrange(2)},{listed},N{rng.choice('MNC')}"
    return Case(rule, "Larger than Life", max(states, 2))


def table(rng: random.Random) -> Case:
    states, neighbourhood = rng.randint(2, 5), rng.choice(list(TABLES))
    ring, symmetries = TABLES[neighbourhood]
    lines = [f"n_states:{states}", f"neighborhood:{neighbourhood}"]
    lines.append(f"symmetries:{rng.choice(symmetries.split())}")
    names = rng.sample("abcdefghijklmnopqrst", 14)
    for name in names:
        values = rng.sample(range(states), rng.choice([2, states, max(2, states - 1)]))
        lines.append(f"var {name}={{{','.join(map(str, values))}}}")
    lines.append(",".join("0" * (ring + 2)))
    for _ in range(rng.randint(3, 10)):
        row = rng.sample(names, ring + 1)
        for _ in range(rng.randrange(3)):
            row[rng.randrange(len(row))] = rng.choice([str(rng.randrange(states)), *row[:2]])
        lines.append(",".join([*row, rng.choice([str(rng.randrange(states)), rng.choice(row)])]))
    return Case("Random", "RuleLoader", states, "\n".join(["@RULE Random", "@TABLE", *lines, ""]))


def bound(rng: random.Random) -> Case:
    """A short table whose bound variables take thousands of values together."""
    neighbourhood = rng.choice(["Moore", "hexagonal"])
    ring, symmetries = TABLES[neighbourhood]
    states, symmetry = 14, rng.choice([name for name in symmetries.split() if name != "permute"])
    lines = [f"n_states:{states}", f"neighborhood:{neighbourhood}", f"symmetries:{symmetry}"]
    for name in "abcdefghi":
        lines.append(f"var {name}={{{','.join(map(str, rng.sample(range(states), states - 1)))}}}")
    lines.append(",".join("0" * (ring + 2)))
    for _ in range(3):
        names = rng.sample("abcdefghi", 9)
        row = rng.sample([*names[:3], *names[: ring - 2]], ring + 1)
        lines.append(",".join([*row, rng.choice(["1", row[0], max(names[:3])])]))
    return Case("Random", "RuleLoader", states, "\n".join(["@RULE Random", "@TABLE", *lines, ""]))


def tree(rng: random.Random) -> Case:
    states, neighbours = rng.choice([(2, 8), (3, 8), (3, 4), (5, 4)])
    rows: list[list[int]] = []
    below = list(range(states))
    for level in range(1, neighbours + 2):
        nodes = [rng.choices(below, k=states) for _ in range(1 if level > neighbours else 3)]
        nodes[0][0] = below[0]  # empty space stays empty
        below = list(range(len(rows), len(rows) + len(nodes)))
        rows += [[level, *node] for node in nodes]
    lines = [f"num_states={states}", f"num_neighbors={neighbours}", f"num_nodes={len(rows)}"]
    lines += [" ".join(map(str, row)) for row in rows]
    return Case("Random", "RuleLoader", states, "\n".join(["@RULE Random", "@TREE", *lines, ""]))


def export(rng: random.Random) -> Case:
    def some() -> str:
        return rng.choice(
            ["air", "rock", "heat", "heat[1]", "!air", "!rock", "*", "(air | heat[2])"]
        )

    def near() -> str:
        return f"({rng.randint(-1, 1)}, {rng.randint(-1, 1)})"

    def rule(number: int) -> str:
        area = rng.choice(["moore", "vonneumann", "hex"])
        condition = rng.choice(
            [
                f"count({some()}, {area}) in {rng.randrange(4)}..{rng.randint(3, 6)}",
                f"(level{near()} - 2 * level) % 3 == 1 or at{near()} is {some()}",
                f"count(heat[level + 1], {area}) >= {rng.randint(1, 2)}",
                f"not max(level{near()}, abs(level - 2)) / 2 > 0",
            ]
        )
        symmetry = rng.choice(["", "", "mirror", "flip", "rotate", "rotate mirror"])
        results = ["air", "rock", "heat[level - 1]", "heat[level + 2]", "stay"]
        result = rng.choice(results + [f"at{near()}"] * 3 * (not symmetry))
        picture = f"{some()} {some()} ; {some()} [{some()}]"
        return f"rule r{number} {symmetry} {{ {picture} if {condition} -> {result} }}"

    rules = ["rule rest { [air] if count(!air) == 0 -> stay }", *map(rule, range(6))]
    cooling = "pass cool { rule cool { [heat[3]] -> heat[2] } }"
    passes = ["pass main {\n" + "\n".join(rules) + "\n}", *[cooling] * rng.randrange(2)]
    rng.shuffle(passes)
    text = "\n".join(["state air black", "state rock gray", "state heat[1..3] red yellow", *passes])
    return Case("Random", "RuleLoader", 5, exported(compile_source(text), "Random"), text)


KINDS: dict[str, Callable[[random.Random], Case]] = {
    "life-like": life_like,
    "B0": lambda rng: life_like(rng, b0=True),
    "generations": generations,
    "MAP": mapped,
    "wolfram": lambda rng: Case(f"W{2 * rng.randrange(128)}", "HashLife"),
    "larger": larger,
    "table": table,
    "bound": bound,
    "tree": tree,
    "export": export,
}


def _soup(rng: random.Random, states: int) -> str:
    """Written here, so that nothing of rulec's has a hand in what both programs start from."""

    def cell() -> str:
        state = rng.choice([0, 1, rng.randrange(states)])
        prefix, letter = divmod(state - 1, 24)
        return " pqrstuvwxy"[prefix].strip() + chr(ord("A") + letter) if state else "."

    width, height = rng.randint(9, 14), rng.randint(9, 14)
    rows = "$\n".join("".join(cell() for _ in range(width)) for _ in range(height))
    rows = rows.translate(str.maketrans(".A", "bo")) if states == 2 else rows
    position = rng.choice(["", f"#CXRLE Pos={rng.randint(-8, -7)},{rng.randint(-8, -7)}\n"])
    return f"{position}x = {width}, y = {height}, rule = RULE\n{rows}!\n"


def _live_cells(blocks) -> np.ndarray:
    """Rows of (y, x, state), in order."""
    rows = [np.empty((0, 3), np.int64)]
    for x, y, cells, _ in blocks:
        ys, xs = np.nonzero(cells)
        rows.append(np.stack([ys + y, xs + x, cells[ys, xs]], axis=1))
    return np.unique(np.concatenate(rows), axis=0)


def bgolly(case: Case, start: Path, generation: int) -> np.ndarray:
    out = start.with_name("out.mc" if case.hashed else "out.rle")
    out.unlink(missing_ok=True)
    options = ["-a", case.algorithm, "-s", f"{start.parent}/", "-m", str(generation), "-i", "1"]
    command = ["bgolly", "-q", "-q", *options, "-o", out, start]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    if not out.exists():
        raise RulecError(f"bgolly refused {start.name}: {done.stderr.strip().splitlines()[-1]}")
    content = read_pattern(out).content
    return _live_cells(quadtrees.expand(content) if isinstance(content, Quadtree) else content)


def _differs(ours: np.ndarray, theirs: np.ndarray, *, anywhere: bool) -> bool:
    if anywhere and len(ours) and len(theirs):
        ours, theirs = (cells - [*cells[0, :2], 0] for cells in (ours, theirs))
    return not np.array_equal(ours, theirs)


def check(kind: str, seed: int, folder: Path, engine: str, slip: Slip | None = None) -> str | None:
    """What went wrong in one random case, if anything did."""
    rng = random.Random(f"{kind} {seed}")
    case = KINDS[kind](rng)
    sides = f"{rng.randint(16, 21)},{rng.randint(16, 21)}"
    tubes = [":T0,17", ":P18,0"] * (kind not in ("larger", "export") and case.states < 256)
    grid = rng.choice(["", "", f":T{sides}", f":T{sides}", f":P{sides}", *tubes])
    grid = slip.grid if slip else grid
    start = folder / "start.rle"
    soup = _soup(rng, case.states).replace("RULE", case.rule + grid)
    for path, text in ((start, soup), (folder / "Random.rule", case.golly_file)):
        path.write_text(slip.made_in(text) if slip else text)

    pattern = read_pattern(start)
    messages = list(pattern.warnings)
    text = rules_for(pattern, start, warn=messages.append).text
    if bool(messages) != bool(slip and slip.warns):
        return f"{pattern.rule}: {messages[0] if messages else 'there is no warning'}"
    if case.program:
        settings = [line for line in text.split("\n") if line.startswith(("size ", "edges "))]
        text = "\n".join([*settings, case.program])
    program = compile_source(text, str(start))
    world = Simulation(program, start_from(pattern, program, False), engine=engine)
    world.step(GENERATIONS // 2)
    # bgolly 3.3 disagrees with itself when HashLife takes a MAP rule from a macrocell file.
    trusted = case.hashed and (kind, case.algorithm) != ("MAP", "HashLife")
    saves = [folder / "half.rle", *[folder / "half.mc"] * trusted]
    for path in saves:
        save_world(path, world)
    world.step(GENERATIONS // 2)

    ours = _live_cells(world.blocks())
    if not program.edges.infinite:
        ours -= [program.size[1] // 2, program.size[0] // 2, 0]
    # Only a macrocell file says where bgolly's cells are, and only a grid or `Pos` fixes ours.
    anywhere = not case.hashed or grid in tubes or not (grid or pattern.positioned)
    for path in [start] if case.program else [start, *saves]:
        if _differs(ours, bgolly(case, path, GENERATIONS), anywhere=anywhere):
            return f"{case.rule}{grid}: the cells differ when bgolly runs {path.name}"
    return None


def corpus_rows(corpus: Path) -> list[dict[str, str]]:
    with (corpus / "index.tsv").open(encoding="utf-8") as index:
        rows = csv.DictReader(index, delimiter="\t")
        return [row for row in rows if row["file"].startswith("patterns/")]


def check_corpus_row(corpus: Path, row: dict[str, str], engine: str) -> str | None:
    path = corpus / row["file"]
    refusal = REFUSALS.get(path.name)
    try:
        pattern = read_pattern(path)
        program = compile_source(rules_for(pattern, path, [corpus / "rules"]).text, str(path))
        start = start_from(pattern, program, False)
    except RulecError as error:
        return None if refusal and refusal in str(error) else str(error)
    if refusal:
        return "it should have been refused"
    if isinstance(start.content, Quadtree):
        found = [sum(quadtrees.populations(start.content))]
    else:
        found = [sum(np.count_nonzero(block.cells) for block in start.content)]
    if row["pop_after_32"]:
        world = Simulation(program, start, engine=engine)
        world.step(32)
        found.append(sum(world.counts()[1:]))
    listed = [int(row[key]) for key in ("pop_start", "pop_after_32") if row[key]]
    return None if found[: len(listed)] == listed else f"populations {found}, not {listed}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--cases", type=int, default=25, help="of each kind")
    parser.add_argument("--seed", type=int, default=0, help="of the first case")
    parser.add_argument("--engine", default="auto")
    parser.add_argument(
        "--corpus", type=Path, help="also run the patterns in this index.tsv's folder"
    )
    options = parser.parse_args()
    if not shutil.which("bgolly"):
        sys.exit("crosscheck needs bgolly, which is in Debian's package `golly`")
    failures = 0

    def report(name: str, problems: dict[str, str | None]) -> None:
        nonlocal failures
        failed = {case: problem for case, problem in problems.items() if problem}
        print(f"{name:12} {len(problems) - len(failed)} of {len(problems)} agree", flush=True)
        for case, problem in failed.items():
            print(f"  {case}: {problem}")
        failures += len(failed)

    def attempt(kind: str, seed: int, folder: Path, slip: Slip | None = None) -> str | None:
        try:
            return check(kind, seed, folder, options.engine, slip)
        except RulecError as error:
            return str(error)

    seeds = range(options.seed, options.seed + options.cases)
    with tempfile.TemporaryDirectory() as folder:
        for kind in KINDS:
            report(kind, {f"--seed {seed}": attempt(kind, seed, Path(folder)) for seed in seeds})
        slips = SLIPS.items()
        report("slips", {name: attempt(s.kind, options.seed, Path(folder), s) for name, s in slips})
    if corpus := options.corpus:
        rows = corpus_rows(corpus)
        report("corpus", {r["file"]: check_corpus_row(corpus, r, options.engine) for r in rows})
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
