"""The rulesets in which cells take turns, against published values and plain loops."""

from random import Random

import numpy as np
import pytest

from tests.rulesets.bundled import cluster, where, world


def mean_of(measure, running, generations):
    values = []
    for _ in range(generations // 5):
        running.step(5)
        values.append(running.measures()[measure])
    return np.mean(values)


def test_the_contact_process_has_its_published_density_and_threshold():
    infection = world("contact", engine="auto", size=(160, 160))
    infection.step(1500)
    assert mean_of("density", infection, 3000) == pytest.approx(0.229, abs=0.005)
    infection.params["lambda"] = 1.58
    infection.step(8000)
    assert infection.measures()["density"] == 0


def test_cooperators_survive_only_if_all_go_together():
    together = world("dilemma", engine="auto", init="mixed")
    together.step(200)
    assert mean_of("cooperators", together, 500) == pytest.approx(0.318, abs=0.01)
    in_turns = world("dilemma", {"in_turns": 1}, engine="auto", size=(49, 49))
    in_turns.step(400)
    assert in_turns.measures()["cooperators"] == 0


def gini(wealth):
    wealth = np.sort(wealth)
    ranks = 2 * np.arange(1, len(wealth) + 1) - len(wealth) - 1
    return (ranks * wealth).sum() / len(wealth) / wealth.sum()


def ginis_of_a_plain_loop(capacity, places, generations, rng):
    """An agent is its vision, appetite, wealth and life."""

    def newcomer():
        return [rng.randint(*ends) for ends in ((1, 6), (1, 4), (5, 25), (60, 100))]

    sugar, agents, side = capacity.copy(), {place: newcomer() for place in places}, len(capacity)
    for _ in range(generations):
        for y, x in rng.sample(list(agents), len(agents)):
            agent = agents.pop((y, x))
            steps = range(-agent[0], agent[0] + 1)
            seen = {
                ((y + n * a) % side, (x + n * (1 - a)) % side): n for n in steps for a in (0, 1)
            }
            free = [place for place in seen if place not in agents]
            goal = max(free, key=lambda place: (sugar[place], -abs(seen[place]), rng.random()))
            agent[2:], sugar[goal] = (agent[2] + sugar[goal] - agent[1], agent[3] - 1), 0
            agents[goal] = agent if agent[2] > 0 and agent[3] >= 0 else newcomer()
        sugar = np.minimum(sugar + 1, capacity)
        yield gini([agent[2] for agent in agents.values()])


def test_sugarscape_has_the_gini_of_a_sequential_loop():
    scape = world("sugarscape", engine="auto")
    places = map(tuple, np.argwhere(where(scape, "agent")).tolist())
    expected = list(ginis_of_a_plain_loop(scape.fields["capacity"], places, 600, Random(1)))[150:]
    scape.step(150)
    found = []
    for _ in range(300):
        scape.step(10)
        found.append(gini(scape.fields["wealth"][where(scape, "agent")]))
    assert np.mean(found) == pytest.approx(np.mean(expected), abs=0.01)


def test_a_dungeon_is_always_connected_and_has_rooms():
    for seed in range(10):
        dungeon = world("dungeon", engine="auto", seed=seed)
        open_ = ~where(dungeon, "rock")
        assert (cluster(open_, where(dungeon, "water")) == open_).all()
        assert np.lib.stride_tricks.sliding_window_view(open_, (5, 5)).all((2, 3)).sum() >= 5
