"""Weights are honoured, and nobody is favoured."""

import numpy as np
import pytest

from tests.semantics.chances import assert_shares
from tests.small_worlds import world

STATES = "state air '.' black\n" + "".join(f"state {name} '{name}' red\n" for name in "abcdefgh")


def after_a_step(rules, *tile, copies=(60, 60)):
    """How often each state turns up in a world tiled with the rows given."""
    simulation = world(STATES + rules, *[row * copies[0] for row in tile] * copies[1])
    simulation.step()
    return simulation.read().reshape(copies[1], len(tile), copies[0], -1).transpose(1, 3, 0, 2)


def tally(cells):
    return np.bincount(cells.ravel(), minlength=9)


@pytest.mark.parametrize(
    ("changes", "shares"),
    [
        ("-> a -> b -> c", [0, 1, 1, 1]),
        ("-> 3: a -> 0: b -> 0.5: c -> stay", [1, 3, 0, 0.5]),
        ("-> 12.5%: a -> 60%: b", [27.5, 12.5, 60, 0]),
        ("-> 0.05%: a -> 99.9%: b -> 0.05%: c", [0, 0.05, 99.9, 0.05]),
        ("-> 1: a -> 2000: b -> 2: c", [0, 1, 2000, 2]),
        ("if chance(0.1%) -> a", [99.9, 0.1, 0, 0]),
        ("if chance(50%) and chance(50%) -> 50%: a", [7, 1, 0, 0]),
        ("if chance(50%) -> a }\nrule next { [air] if chance(50%) -> b", [1, 2, 1, 0]),
    ],
)
def test_weights_and_chances(changes, shares):
    cells = after_a_step(f"rule r {{ [air] {changes} }}", ".", copies=(700, 600))
    assert_shares(tally(cells)[:4], shares)


def test_each_repeat_draws_afresh():
    cells = after_a_step("pass p repeat 3 { rule r { [air] -> 50%: a } }", ".")
    assert_shares(tally(cells)[:2], [1, 7])


def test_each_matching_image_is_as_likely():
    cells = after_a_step("rule r rotate { [a] air -> move (1, 0) }", "...", ".ab", "...")
    assert_shares([(cells[spot] == 1).sum() for spot in [(0, 1), (1, 0), (2, 1)]], [1, 1, 1])


AIMS = {"a": (1, 1), "b": (0, 1), "c": (-1, 1), "d": (1, 0), "e": (-1, 0), "f": (1, -1)}
AIMS |= {"g": (0, -1), "h": (-1, -1)}


@pytest.mark.parametrize("tile", ["abc d.e fgh", "a.c ... .g.", "... d.e ...", ".bc ..e f.h"])
@pytest.mark.parametrize(
    ("policy", "kind"),
    [("exclusive", "move"), ("flow", "move"), ("maxflow", "move"), ("flow", "swap")],
)
def test_no_neighbour_is_favoured_in_a_conflict(tile, policy, kind):
    rules = "".join(f"rule {name} {{ [{name}] -> {kind} {aim} }}\n" for name, aim in AIMS.items())
    cells = after_a_step(f"conflicts {policy}\n{rules}", *tile.split())
    assert_shares(tally(cells[1, 1]), [0, *(name in tile for name in AIMS)])


def test_maxflow_is_fair_among_the_longest_chains():
    rules = "".join(f"rule {name} {{ [{name}] -> move {aim} }}\n" for name, aim in AIMS.items())
    cells = after_a_step(f"conflicts maxflow\n{rules}", "..b..", "dd.ee", ".....")
    assert_shares(tally(cells[1, 2])[[2, 4, 5]], [0, 1, 1])


@pytest.mark.parametrize("policy", ["exclusive", "flow", "maxflow"])
def test_sand_drifts_neither_left_nor_right(policy):
    rules = """
        rule fall { [a]; air -> move (0, 1) }
        rule slide mirror { air [a]; air * -> move (-1, 1) }
        size 64 x 48
        init { fill 45% a }
    """
    simulation = world(f"{STATES}conflicts {policy}{rules}")
    slides = np.zeros(3, int)

    def count_slides(run):
        slides[:] += np.bincount(run.proposals.dx[run.outcome.granted] + 1, minlength=3)

    simulation.engine.observer = count_slides
    simulation.step(150)
    assert_shares(slides[[0, 2]], [1, 1])


def test_a_fill_honours_its_probability_and_takes_each_state_alike():
    simulation = world(f"{STATES}size 300 x 300\ninit {{ fill 30% a | b | c }}")
    assert_shares(simulation.counts()[:4], [7, 1, 1, 1])
