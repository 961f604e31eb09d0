"""`--engine auto` on the infinite plane: moving the world between tiles and HashLife.

Whether HashLife pays depends on how much the pattern repeats itself, which only running it shows.
So in a long step the other engine gets a tenth of the time to try on a copy, and the quicker one
keeps the world. Both give the same cells, so only the speed depends on the clock.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import inf
from time import perf_counter

from rulec import ir
from rulec.base.memory import memory_limit
from rulec.engines import quadtrees
from rulec.engines.canvas import is_in_range
from rulec.engines.hashlife import limits
from rulec.engines.hashlife.engine import HashLifeEngine
from rulec.engines.hashlife.store import TableFull
from rulec.engines.protocol import Engine
from rulec.engines.quadtrees import BLOCK_SIDE, expanded_blocks
from rulec.world.grid import Block, Box, Quadtree

LONG_STEP = 1 << 13  # a shorter one is never tried on HashLife
HUGE_STEP = 1 << 24  # and one as long as this is never tried on tiles

_FEW_BLOCKS = 1 << 12
_MOST_COORDINATE = 1 << 60  # the tiled engines' limit on a coordinate, and on the generation
_TRIAL_SHARE = 0.1
_LEAST_TRIAL = 0.1  # seconds
_CLEAR_LEAD = 1.5
_LONGEST_RETREAT = 1  # seconds: a world that takes longer to expand stays where it is
_SECONDS_A_CELL = 2e-8  # the time that moving a world to the other engine takes
_FAR_OUT = "the pattern lies too far out for the other engines"


def _out_of_range(box: Box | None, generation: int) -> bool:
    return max(generation, *map(abs, box or (0,))) >= _MOST_COORDINATE


def beyond_tiles(start: Sequence[Block] | Quadtree, generation: int) -> str | None:
    if isinstance(start, Quadtree):
        # A tree that shares few squares is no smaller than its cells, and is better expanded.
        nodes = len(start.leaves) + sum(map(len, start.levels))
        if expanded_blocks(start) > max(_FEW_BLOCKS, nodes / 64):
            return "the pattern is too large to expand"
        if _out_of_range(quadtrees.bounds(start), 0):
            return _FAR_OUT
    if _out_of_range(None, generation):
        return "the generation is too high for the other engines"
    return None


class _Runner:
    """An engine, and how fast it has lately gone."""

    def __init__(self, engine: Engine, reason: str) -> None:
        self.engine, self.reason = engine, reason
        self.spent = 0.0
        self.speed = 0.0  # generations a second
        self._origin, self._chunk = engine.generation, 8

    def run(self, goal: int, seconds: float) -> None:
        engine, started = self.engine, perf_counter()
        if isinstance(engine, HashLifeEngine):
            engine.step_until(goal, started + seconds)
            # It gets on in jumps that double, so half of one is likely to be under way.
            done = 1.5 * (engine.generation - self._origin) + 1
            self.speed = done / (self.spent + perf_counter() - started)
        else:
            while engine.generation < goal and (now := perf_counter()) < started + seconds:
                engine.step(generations := min(goal - engine.generation, self._chunk))
                taken = perf_counter() - now + 1e-9
                self.speed = generations / taken
                self._chunk = min(2 * generations, int(self.speed * seconds / 4) + 1)
        self.spent += perf_counter() - started


class Switch:
    """Holds the engine that has the world. Wherever Ctrl-C lands, that world is complete."""

    def __init__(
        self,
        program: ir.Program,
        start: Sequence[Block] | Quadtree,
        generation: int,
        tiles: Callable[[], tuple[Engine, str]],
        memory: int | None,
    ) -> None:
        """Choose an engine that suits the start. The caller then fills it."""
        self._program, self._tiles, self._memory = program, tiles, memory
        self._short_steps, self._patience = 0.0, 0.25  # seconds of short steps on HashLife
        self.current: tuple[Engine, str]
        if (reason := beyond_tiles(start, generation)) and self._may_jump:
            self.current = HashLifeEngine(program, memory), reason
        else:
            self.current = tiles()

    @cached_property
    def _may_jump(self) -> bool:
        return limits.allows(self._program)

    def write(self, block: Block) -> None:
        engine = self.current[0]
        if not is_in_range(block.box) and not engine.holds_tree and self._may_jump:
            self.current = self._moved(engine, _FAR_OUT)
        self.current[0].write(block)

    def step(self, generations: int) -> None:
        engine = self.current[0]
        on_tiles = not engine.holds_tree
        if on_tiles and (generations < LONG_STEP or not self._may_jump):
            engine.step(generations)
        elif generations >= HUGE_STEP:
            if on_tiles:
                self.current = self._moved(engine, "a step this long is best taken in jumps")
            self.current[0].step(generations)
        elif generations >= LONG_STEP:
            self._race(engine.generation + generations)
        else:
            self._step_briefly(engine, generations)

    def _step_briefly(self, engine: Engine, generations: int) -> None:
        """Tiles are better at short steps, so go back once that has mattered for long enough."""
        started = perf_counter()
        engine.step(generations)
        self._short_steps += perf_counter() - started
        if self._short_steps > self._patience:
            self._patience *= 2
            if self._cost_of_moving(engine) < min(self._short_steps, _LONGEST_RETREAT):
                self.current, self._short_steps = self._moved(engine, ""), 0.0

    def _race(self, goal: int) -> None:
        leader, started = _Runner(*self.current), perf_counter()
        tried, least = 0.0, _LEAST_TRIAL
        while leader.engine.generation < goal:
            try:
                leader.run(goal, max(0.02, leader.spent / 4))
            except TableFull:
                if self._cost_of_moving(leader.engine) > _LONGEST_RETREAT:
                    raise
                self.current = self._moved(leader.engine, "")
                leader, least = _Runner(*self.current), inf
                continue
            elapsed = perf_counter() - started - tried
            ahead = (goal - leader.engine.generation) / (leader.speed + 1e-9)
            allowed = min(_TRIAL_SHARE * (elapsed + ahead) - tried, max(1, elapsed), ahead / 2)
            if allowed >= least:  # finding the cost takes time too, so it waits until then
                least = max(least, self._cost_of_moving(leader.engine))
            if allowed < least:
                continue
            trial_started = perf_counter()
            try:
                rival = _Runner(*self._moved(leader.engine, "it proved quicker for this long step"))
                rival.run(goal, allowed)
            except TableFull:
                least = inf
                continue
            tried += perf_counter() - trial_started
            least = max(least, 2 * allowed)
            if rival.engine.generation == goal or rival.speed > _CLEAR_LEAD * leader.speed:
                leader, self.current = rival, (rival.engine, rival.reason)
            del rival

    def _cost_of_moving(self, engine: Engine) -> float:
        """In seconds, roughly."""
        if not isinstance(engine, HashLifeEngine):
            return _SECONDS_A_CELL * sum(block.cells.size for block in engine.blocks())
        cells = engine.block_count() * BLOCK_SIDE**2
        if 8 * cells > memory_limit() or _out_of_range(engine.bounds(), engine.generation):
            return inf
        return _SECONDS_A_CELL * cells

    def _moved(self, engine: Engine, why_hashlife: str) -> tuple[Engine, str]:
        """A copy of the world on the other kind of engine."""
        if engine.holds_tree:
            copy, reason = self._tiles()
        else:
            copy, reason = HashLifeEngine(self._program, self._memory), why_hashlife
        copy.fill(engine.blocks())
        copy.generation = engine.generation
        return copy, reason
