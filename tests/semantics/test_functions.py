"""`normal()`, and a cell with as many numbers as it may hold."""

import math

import numpy as np
import pytest

import rulec


def stepped(text, generations=1):
    """A world of the reference engine, once compiled code is seen to agree with it."""
    worlds = [rulec.loads(text).world(seed=3, engine=name) for name in ("reference", "bytes")]
    for world in worlds:
        world.step(generations)
    assert np.array_equal(worlds[0].cells, worlds[1].cells)
    for name, values in worlds[0].fields.items():
        assert np.array_equal(values, worlds[1].fields[name]), name
    return worlds[0]


def test_normal_draws_are_independent_and_follow_the_bell_curve():
    world = stepped("""
        size 300 x 300
        layer a in -9.0..9.0
        layer b in -9.0..9.0
        layer c in -9.0..9.0
        state air black
        rule r { [air] -> a = normal(), b = normal(), c = atan2(a, b) + tanh(a) }
    """, 2)  # fmt: skip
    a, b = (world.fields[name].ravel().astype(float) for name in "ab")
    shares = [(1 + math.erf(x / math.sqrt(2))) / 2 for x in np.sort(a)]
    assert np.abs(shares - np.linspace(0, 1, a.size)).max() < 1.63 / 300  # Kolmogorov's, at 1%
    assert abs(b.mean()) < 0.01 and abs(b.std() - 1) < 0.01 and abs(b).max() > 3.8
    assert abs(np.corrcoef(a, b)[0, 1]) < 0.01


def test_normal_says_how_to_give_a_mean():
    with pytest.raises(rulec.RulesError, match=r"mean \+ deviation \* normal\(\)"):
        rulec.loads("state air black\nrule r { [air] if normal(5, 2) > 1 -> stay }")


def test_thirty_two_fields_travel_with_their_particle():
    numbers = range(32)
    fields = "\n".join(f"field f{n} in 0..255 = {n}" for n in numbers)
    world = stepped(f"""
        size 70 x 6
        {fields}
        state air black
        state sand grainy gold white
        state water blue
        pass fall {{ rule down {{ [sand] -> move (0, 1) }} }}
        pass sink {{ rule trade {{ [sand] water -> swap (1, 0) }} }}
        pass age {{
            rule up {{ [sand] if moved(fall) -> {", ".join(f"f{n} = f{n} + 1" for n in numbers)} }}
        }}
        init {{ fill sand if x == 0 and y == 0
               fill water if x == 1 and y == 2 }}
    """, 3)  # fmt: skip
    assert [world.fields[f"f{n}"][3, 1] for n in numbers] == [n + 3 for n in numbers]
