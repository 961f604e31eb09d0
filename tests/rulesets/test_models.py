"""The random rulesets against theory."""

from math import log, sinh, sqrt

import numpy as np
import pytest

from tests.rulesets.bundled import cluster, history, where, world


def spans(p, seed):
    rock = world("percolation", {"p": p}, size=(24, 25), seed=seed)
    pores = where(rock, "pore")
    reached = cluster(pores, np.arange(25)[:, None] == 0)
    before = None
    while before != (before := rock.counts()):
        rock.step()
    assert (where(rock, "wet") == reached).all()
    assert rock.counts()["spanned"] == 24 * reached[-2].any()
    return reached[-2].any()


@pytest.mark.parametrize(("p", "least", "most"), [(0.5, 0, 3), (0.5927, 6, 14), (0.69, 17, 20)])
def test_half_of_the_rocks_percolate_at_the_threshold(p, least, most):
    assert least <= sum(spans(p, seed) for seed in range(20)) <= most


@pytest.mark.parametrize("dawdle", [0, 0.25])
@pytest.mark.parametrize("density", [0.15, 0.35, 0.65, 0.85])
def test_traffic_flow_against_density(density, dawdle):
    """Schadschneider and Schreckenberg's exact flow; without dawdling it is min(d, 1 - d)."""
    lane = np.random.default_rng(1).permutation(np.arange(200) < 200 * density)
    road = world("traffic", {"dawdle": dawdle}, init=np.tile(lane, (8, 1)))
    road.step(150)
    flow = history(road, 50)["moving"].mean() / 1600
    exact = (1 - sqrt(1 - 4 * (1 - dawdle) * density * (1 - density))) / 2
    assert flow == pytest.approx(exact, abs=0.006 if dawdle else 1e-9)


def magnetisation(boltzmann):
    magnet = world("ising", {"boltzmann": boltzmann}, init="cold", size=(64, 64))
    magnet.step(150)
    return 2 * history(magnet, 250)["up"].mean() / 64**2 - 1


@pytest.mark.parametrize("boltzmann", [0.08, 0.12, 0.14])
def test_ising_magnetisation_is_onsagers(boltzmann):
    temperature = -4 / log(boltzmann)
    exact = (1 - sinh(2 / temperature) ** -4) ** (1 / 8)
    assert magnetisation(boltzmann) == pytest.approx(exact, abs=0.01)


def test_ising_has_no_magnetisation_above_the_critical_temperature():
    assert abs(magnetisation(0.26)) < 0.05


def test_the_forest_burns_as_fast_as_it_grows():
    forest = world("forest-fire", {"growth": 0.05, "lightning": 0.001}, size=(64, 64))
    forest.step(100)
    counts = history(forest, 300)
    assert counts["fire"].mean() == pytest.approx(0.05 * counts["ground"].mean(), rel=0.03)


def attack_rate(**params):
    outbreak = world("epidemic", params, size=(64, 64))
    while outbreak.counts()["infected"]:
        outbreak.step(10)
    counts = outbreak.counts()
    return counts["recovered"] / (counts["recovered"] + counts["susceptible"])


def test_a_one_day_illness_is_bond_percolation_with_its_threshold_at_a_half():
    below, above = (attack_rate(infection=p, recovery=1, vaccination=0) for p in (0.42, 0.58))
    assert below < 0.1 and above > 0.8


def test_vaccinating_half_protects_the_rest():
    assert attack_rate() > 0.9 and attack_rate(vaccination=0.5) < 0.1


def test_predators_peak_after_their_prey_and_both_survive():
    counts = history(world("predator-prey", size=(96, 96)), 250)
    assert counts["prey"].argmax() < counts["predator"].argmax()
    assert counts["prey"][-1] > 100 and counts["predator"][-1] > 100


def test_the_crystal_is_one_piece_and_full_of_gaps():
    frost = world("aggregation", size=(48, 48), edges="wall")
    frost.step(300)
    crystal = frost.cells > 1
    seed = np.zeros_like(crystal)
    seed[23, 23] = True
    assert (cluster(crystal, seed) == crystal).all()
    box = np.ptp(np.argwhere(crystal), axis=0) + 1
    assert 100 < crystal.sum() < 0.4 * box.prod()


def test_crowds_form_lanes():
    def order():
        east, west = (where(crowd, name).sum(axis=1) for name in ("eastbound", "westbound"))
        return np.abs(east - west).sum() / (east + west).sum()

    crowd = world("crowd", size=(48, 32))
    assert order() < 0.3
    crowd.step(200)
    assert order() > 0.8


def test_confetti_is_thrown_by_its_weights():
    party = world("confetti", init="empty", size=(100_000, 2))
    party.step()
    thrown = [party.counts()[name] for name in ("pink", "gold", "mint", "blue")]
    assert thrown == pytest.approx([2000, 1000, 500, 500], rel=0.15)


def test_flames_cool_as_they_rise():
    fire = world("fire", size=(48, 96))
    fire.step(70)
    heat = fire.cells[:80, 16:32].reshape(4, -1).mean(axis=1)
    assert (np.diff(heat) > 1).all()
