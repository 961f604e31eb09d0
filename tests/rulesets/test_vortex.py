"""`vortex` against the lattice Boltzmann method, as it is usually written with NumPy."""

import numpy as np

from tests.rulesets.bundled import where, world

NAMES = ("still", "e", "w", "n", "s", "ne", "sw", "nw", "se")
STEPS = np.array([(0, 0), (1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, 1), (-1, -1), (1, 1)])
OPPOSITE = (0, 2, 1, 4, 3, 6, 5, 8, 7)
WEIGHTS = np.array([16, 4, 4, 4, 4, 1, 1, 1, 1])[:, None, None] / 36


def equilibrium(density, velocity):
    along = np.tensordot(STEPS, velocity, 1)
    return WEIGHTS * density * (1 + 3 * along + 4.5 * along**2 - 1.5 * (velocity**2).sum(0))


def test_the_flow_round_the_cylinder_is_numpys():
    stream = world("vortex", size=(96, 48))
    solid, f = where(stream, "solid"), np.array([stream.fields[name] for name in NAMES], float)
    viscosity = 0.1 * 20 / 100  # the speed times the diameter, over the Reynolds number
    for _ in range(150):
        density = f.sum(0)
        velocity = np.tensordot(STEPS.T, f, 1) / density
        after = f + (equilibrium(density, velocity) - f) / (3 * viscosity + 0.5)
        after[:, :, :1] = equilibrium(1, np.array([0.1, 0])[:, None, None])
        for k, step in enumerate(STEPS):
            arriving, blocked = (np.roll(each, step, (1, 0)) for each in (after[k], solid))
            f[k] = np.where(solid, f[k], np.where(blocked, after[OPPOSITE[k]], arriving))
    stream.step(150)
    assert np.abs([stream.fields[name] for name in NAMES] - f).max() < 1e-5
    assert velocity[0, 24, 28] < 0 < 0.14 < velocity[0].max()  # It runs back behind the cylinder.
