"""The snowflake, against a plain loop of its model."""

import numpy as np

from tests.rulesets.bundled import where, world

UNIT = 1_000_000


def around(plane):
    steps = (0, 1), (1, 1), (1, 0), (0, -1), (-1, -1), (-1, 0)
    return sum(np.roll(plane, step, (0, 1)) for step in steps)


def share(fraction, amount):
    return np.floor(np.float32(fraction) * amount.astype(np.float32) + np.float32(0.5)).astype(int)


def test_it_follows_the_model_and_has_the_symmetry_of_a_hexagon():
    flake = world("snowflake", size=(61, 71))
    ice, cloud = where(flake, "ice"), where(flake, "cloud")
    vapour, liquid, solid = (np.array(flake.fields[n]) for n in ("vapour", "liquid", "solid"))
    for _ in range(8 * 30):
        air, sides = ~ice & ~cloud, around(ice.astype(int))
        rim, mixed = air & (sides > 0), ((1 + sides) * vapour + around(vapour)) // 7
        vapour = np.where(air, mixed * ~rim, vapour)
        solid += rim * share(0.005, mixed)
        liquid += rim * (mixed - share(0.005, mixed))
        in_notch = np.where(around(vapour) < 25_000, 400_000, UNIT)
        attaches = rim & (liquid >= np.select([sides < 3, sides == 3], [1_600_000, in_notch]))
        solid, liquid, ice = solid + attaches * liquid, liquid * ~attaches, ice | attaches
        melted = rim * share(0.015, liquid)
        vapour, liquid = vapour + melted, liquid - melted
    flake.step(30)
    assert np.array_equal(where(flake, "ice"), ice)
    assert np.array_equal(flake.fields["solid"], solid)

    crystal = {(x - 30, y - 35): solid[y, x] for y, x in np.argwhere(ice).tolist()}
    assert crystal == {(x - y, x): mass for (x, y), mass in crystal.items()}
    assert crystal == {(y, x): mass for (x, y), mass in crystal.items()}
    arm = max(x for x, y in crystal if y == 0)
    assert arm > 10 and (arm - 2, arm // 2) not in crystal  # it has arms, with notches between
