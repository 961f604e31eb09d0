"""Trees and tables that make no short list of rules."""

import random

import numpy as np
import pytest

import rulec
from rulec.formats.golly import long_tables
from rulec.formats.golly.diagrams import ORDER
from rulec.formats.rules import imported
from tests.formats.golly.test_rulefiles import table


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_tree(levels):
    """Each level lists its nodes, whose entries count from the first node of the level below."""
    rows, start = [], 0
    for number, level in enumerate(levels, 1):
        below, start = start, len(rows)
        rows += [" ".join(map(str, [number, *(below + n for n in node)])) for node in level]
    sizes = (
        f"num_states={len(levels[0][0])}\nnum_neighbors={len(levels) - 1}\nnum_nodes={len(rows)}"
    )
    with open("T.rule", "w") as file:
        file.write("\n".join(["@RULE T", "@TREE", sizes, *rows]))


def stepped(text, cells, engine="reference"):
    world = rulec.loads(text).world(init=cells, engine=engine)
    world.step()
    return world.cells


def test_a_sum_modulo_4_runs_as_in_golly(tmp_path):
    signs = [1, -1] * 4 + [1]
    levels = [[[(n + sign * s) % 4 for s in range(4)] for n in range(4)] for sign in signs]
    write_tree([*levels[:-1], levels[-1][:1]])
    (tmp_path / "p.rle").write_text("x = 3, y = 2, rule = T\nA.C$.BA!")
    ruleset = rulec.load("p.rle")
    world = ruleset.world()
    world.step(5)
    assert (len(ruleset.rules), sum(world.counts().values())) == (1, 132)
    world.save("half.rle")
    assert rulec.load("half.rle").world().counts() == world.counts()


@pytest.mark.parametrize(("states", "depth", "width"), [(3, 9, 30), (20, 5, 40), (256, 9, 4)])
def test_a_random_tree_gives_what_walking_it_gives(states, depth, width):
    rng = np.random.default_rng(states)
    levels = [rng.integers(width if n else states, size=(width, states)) for n in range(depth)]
    levels[-1] = levels[-1][:1]
    write_tree(levels)
    cells, nodes = rng.integers(states, size=(40, 70)), 0
    for level, (dx, dy) in zip(levels[::-1], ORDER[-depth:], strict=True):
        nodes = level[nodes, np.roll(cells, (-dy, -dx), (0, 1))]
    text = imported("T.rule:T70,40")
    assert text.count("\nrule ") == 1
    for engine in ("reference", "auto"):
        assert (stepped(text, cells, engine) == nodes).all()


def test_a_tree_that_wakes_empty_space_needs_a_grid():
    levels = [[[(n + s) % 5 for s in range(5)] for n in range(5)]] * 8
    write_tree([*levels, [[1, 0, 2, 3, 4]]])
    with pytest.raises(rulec.RulecError, match="brings empty space to life"):
        imported("T.rule")


@pytest.mark.parametrize("symmetry", ["none", "rotate4reflect", "permute"])
def test_a_long_table_means_the_same_as_a_tree(symmetry, tmp_path, monkeypatch):
    rng = random.Random(1)
    rows = (
        ",".join([*(rng.choice(["0", "1", "2", "3", v]) for v in "abcde"), rng.choice("0123")])
        for _ in range(60)
    )
    variables = [f"var {v}={{1,3}}" for v in "abcde"]
    body = "\n".join([*variables, "a,0,0,b,0,a", *rows])
    (tmp_path / "T.rule").write_text(table(body, symmetry=symmetry, states=4))
    as_lines = imported("T.rule:T70,70")
    monkeypatch.setattr(long_tables, "_LONG", 10)
    as_tree = imported("T.rule:T70,70")
    assert as_tree.count("\nrule ") == 1 < as_lines.count("\nrule ")
    cells = np.random.default_rng(1).integers(4, size=(70, 70))
    assert (stepped(as_tree, cells) == stepped(as_lines, cells)).all()
