"""Worlds of the physics library. All share the sandbox's kernels, which are compiled once."""

from functools import cache

import numpy as np

import rulec
from rulec.base.files import bundled_rulesets


@cache
def sandbox(**params):
    return rulec.load(bundled_rulesets()["sandbox"], params)


def tank(width, height, seed=1, **params):
    return sandbox(**params).world(size=(width, height), init="empty", seed=seed, threads=1)


def total(world, name):
    return int(world.mask(name).sum())


def columns(world, name):
    return np.nonzero(world.mask(name))[1]


def rows(world, name):
    return np.nonzero(world.mask(name))[0]


def set_heat(world, name, heat):
    world.fields["heat"] = np.where(world.mask(name), heat, world.fields["heat"])


def within(world, generations, holds, every=10):
    """Step until it holds, but not past that generation."""
    while not holds() and world.generation < generations:
        world.step(min(every, generations - world.generation))
    return holds()


def falls_asleep(world, generations=5000):
    engine = world._simulation.engine
    return within(world, generations, lambda: engine.awake_cells() == 0, every=50)


def comes_to_rest_whole(world, counts):
    return falls_asleep(world) and world.counts() == counts


def surface(world, x, name="water"):
    """The top row of a liquid in that column."""
    return int(world.mask(name)[:, x].argmax())
