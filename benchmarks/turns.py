"""Cells that take turns, against numba loops written for each model, and against Mesa."""

from collections.abc import Iterator
from functools import partial
from random import Random

import numba
import numpy as np

import rulec
from benchmarks.harness import (
    HERE,
    PeerMissing,
    Result,
    cost,
    in_turns,
    require_close,
    require_same,
    seconds,
    speed,
)

STEPS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
NEWCOMER = ((1, 6), (1, 4), (5, 25), (60, 100))  # the ranges of vision, appetite, wealth and life


@numba.njit
def contact_loop(sick, rate, generations):
    height, width = sick.shape
    for _ in range(generations * sick.size):
        y, x = int(np.random.random() * height), int(np.random.random() * width)
        if sick[y, x]:
            if np.random.random() * (1 + rate) < 1:
                sick[y, x] = 0
            else:
                way = int(np.random.random() * 4)
                sick[(y + STEPS[way, 0]) % height, (x + STEPS[way, 1]) % width] = 1


def contact(side: int = 256, generations: int = 200) -> Result:
    world = rulec.load("contact").world(size=(side, side), seed=1, threads=1)
    world.step(1000)
    sick = np.array(world.cells, np.uint8)
    contact_loop(sick, 1.8, 1)
    ours, theirs = in_turns(
        lambda: seconds(partial(world.step, generations)) / generations,
        lambda: seconds(partial(contact_loop, sick, 1.8, generations)) / generations,
    )
    require_close("the density", world.measures()["density"], sick.mean(), 0.03)
    return speed(f"`contact`, {side}², a generation", ours, "a numba loop", theirs, 1)


@numba.njit
def sugarscape_loop(capacity, sugar, taken, agents, generations):
    """An agent is a row: y, x, and the numbers of `NEWCOMER`."""
    side, order = len(capacity), np.arange(len(agents))
    for _ in range(generations):
        np.random.shuffle(order)
        for number in order:
            agent = agents[number]
            y, x = agent[0], agent[1]
            best, ties, goal_y, goal_x = 8 * sugar[y, x], 1, y, x
            for far in range(1, agent[2] + 1):
                for way in range(4):
                    j, i = (y + far * STEPS[way, 0]) % side, (x + far * STEPS[way, 1]) % side
                    worth = 8 * sugar[j, i] - far
                    if worth >= best and not taken[j, i]:
                        ties = ties + 1 if worth == best else 1
                        if ties == 1 or np.random.random() * ties < 1:
                            best, goal_y, goal_x = worth, j, i
            taken[y, x], taken[goal_y, goal_x] = False, True
            agent[0], agent[1] = goal_y, goal_x
            agent[4] += sugar[goal_y, goal_x] - agent[3]
            agent[5] -= 1
            sugar[goal_y, goal_x] = 0
            if agent[4] <= 0 or agent[5] < 0:
                for n, (low, high) in enumerate(NEWCOMER):
                    agent[2 + n] = np.random.randint(low, high + 1)
        for y in range(side):
            for x in range(side):
                sugar[y, x] = min(sugar[y, x] + 1, capacity[y, x])


def in_mesa(capacity: np.ndarray, agents: np.ndarray):
    """The same model, on the grid and the agents that Mesa's own Sugarscape uses."""
    try:
        import mesa
        from mesa.discrete_space import CellAgent, OrthogonalVonNeumannGrid
    except ImportError:
        raise PeerMissing("Mesa is not installed; it comes with the `bench` extra") from None
    side, model, sugar = len(capacity), mesa.Model(), capacity.copy()
    grid = OrthogonalVonNeumannGrid((side, side), torus=True, random=Random(1))

    class Forager(CellAgent):
        def __init__(self, y: int, x: int, *numbers: int) -> None:
            super().__init__(model)
            self.cell = grid[y, x]
            self.vision, self.appetite, self.wealth, self.life = numbers

        def step(self) -> None:
            (y, x), options = self.cell.coordinate, [(self.cell, 0)]
            for far in range(1, self.vision + 1):
                for j, i in ((y + far, x), (y - far, x), (y, x + far), (y, x - far)):
                    if (cell := grid[j % side, i % side]).is_empty:
                        options.append((cell, far))
            worths = [8 * sugar[cell.coordinate] - far for cell, far in options]
            best = max(worths)
            goals = [cell for (cell, _), w in zip(options, worths, strict=True) if w == best]
            self.cell = self.random.choice(goals)
            self.wealth += sugar[self.cell.coordinate] - self.appetite
            self.life, sugar[self.cell.coordinate] = self.life - 1, 0
            if self.wealth <= 0 or self.life < 0:
                drawn = (self.random.randint(*ends) for ends in NEWCOMER)
                self.vision, self.appetite, self.wealth, self.life = drawn

    def step(generations: int) -> None:
        for _ in range(generations):
            model.agents.shuffle_do("step")
            np.minimum(sugar + 1, capacity, out=sugar)

    for row in agents.tolist():
        Forager(*row)
    return model, step


def sugarscape(side: int = 200, generations: int = 300) -> Iterator[Result]:
    world = rulec.load("sugarscape").world(size=(side, side), seed=1, threads=1)
    world.step(300)
    taken, fields = np.array(world.cells, bool), world.fields
    numbers = (fields[name][taken] for name in ("vision", "appetite", "wealth", "life"))
    agents = np.column_stack((*taken.nonzero(), *numbers))
    capacity, sugar = (np.array(fields[name], np.int8) for name in ("capacity", "sugar"))
    loop = partial(sugarscape_loop, capacity, sugar, taken, agents)
    loop(1)
    model, mesa_step = in_mesa(capacity.astype(int), agents)
    ours, looped, modelled = in_turns(
        lambda: seconds(partial(world.step, generations)) / generations,
        lambda: seconds(partial(loop, generations)) / generations,
        lambda: seconds(partial(mesa_step, 10)) / 10,
    )
    wealth = world.fields["wealth"].sum() / len(agents)
    for theirs in (agents[:, 4], model.agents.get("wealth")):
        require_close("the mean wealth", wealth, np.mean(theirs), wealth / 8)
    work = f"`sugarscape`, {side}², a generation"
    yield speed(work, ours, "a numba loop", looped, 1)
    yield speed(work, ours, "Mesa", modelled, 100)


def maze() -> Result:
    rules = rulec.load(HERE / "rules" / "maze.rules")

    def dig(side: int) -> float:
        world = rules.world(size=(side, side), seed=1, threads=1)
        taken = seconds(world.step)
        require_same("the cells of the maze", world.counts()["path"], 2 * (side // 2) ** 2 - 2)
        return taken

    dig(11)
    large, small = in_turns(partial(dig, 1001), partial(dig, 201))
    return cost("A maze by `order one`, 1001²", large, "201²", small, 30)


def measure() -> Iterator[Result]:
    yield contact()
    yield maze()
    yield from sugarscape()
