"""The HashLife engine."""

from collections.abc import Callable, Iterable, Iterator
from math import inf
from time import perf_counter
from typing import NamedTuple

from rulec.base.errors import RulecError
from rulec.base.memory import memory_limit
from rulec.base.tuning import TUNING, Tuning
from rulec.engines import quadtrees
from rulec.engines.hashlife import limits
from rulec.engines.hashlife.jump import Jumper
from rulec.engines.hashlife.store import SquareStore
from rulec.engines.hashlife.trees import Forest, Tree
from rulec.engines.protocol import Engine
from rulec.engines.quadtrees import BLOCK_SIDE
from rulec.ir import Program
from rulec.kernels.hashlife.advance import HELD
from rulec.world.grid import Block, Box, Cells, Quadtree

_FEW_BLOCKS = 1 << 8
_FIRST_STRIDE = 1 << 6


class _Root(NamedTuple):
    """It is replaced in one assignment, so that Ctrl-C never finds it half changed."""

    slot: int  # 0 or 1: where `SquareStore.held` has the root, which a collection renumbers
    level: int
    x: int
    y: int
    generation: int


class HashLifeEngine(Engine):
    name, holds_tree = "hashlife", True

    def __init__(
        self, program: Program, memory: int | None = None, tuning: Tuning = TUNING
    ) -> None:
        """`memory` caps the table of squares, in bytes."""
        limits.check(program)
        from rulec.engines.hashlife.base_case import base_case  # brings in the code generators

        self._program, self._tuning, self._base = program, tuning, base_case(program, tuning)
        self._store = SquareStore(self._base.leaves.size, memory)
        self._forest = Forest(self._store, self._base.leaves)
        self._jumper = Jumper(self._store, self._base)
        self._stride, self._tidy_at = _FIRST_STRIDE * self._base.period, tuning.tidy_bytes
        side = self._base.leaves.side
        self._world = _Root(0, 1, -side, -side, 0)
        self._store.hold(2 * HELD)

    @property
    def generation(self) -> int:
        return self._world.generation

    @generation.setter
    def generation(self, generation: int) -> None:
        self._world = self._world._replace(generation=generation)

    @property
    def _tree(self) -> Tree:
        slot, level, x, y, _ = self._world
        return Tree(int(self._store.held[slot]), level, x, y)

    def _become(self, tree: Tree, generation: int) -> None:
        slot = 1 - self._world.slot
        self._store.held[slot] = tree.root
        self._world = _Root(slot, tree.level, tree.x, tree.y, generation)
        self._store.held[1 - slot] = 0

    def _rebuild(self, change: Callable[[Tree], Tree]) -> None:
        self._jumper.release()
        self._become(self._store.building(lambda: change(self._tree)), self.generation)

    def step(self, generations: int) -> None:
        self.step_until(self.generation + generations, inf)

    def step_until(self, generation: int, deadline: float) -> None:
        """Advance to `generation`, or as far as can be done before `perf_counter` says `deadline`.

        A long way goes in jumps that grow, so that stopping loses little more than half the work.
        """
        if (generation - self.generation).bit_length() > limits.MOST_JUMP_BITS:
            raise RulecError(f"HashLife steps less than 2^{limits.MOST_JUMP_BITS} generations")
        origin, used = self.generation, self._store.used
        while (left := generation - self.generation) and perf_counter() < deadline:
            if not self._tree.root:
                self.generation = generation
            elif ahead := -self.generation % self._base.period:
                self._jump(min(left, ahead), deadline)  # whole futures are kept for phase 0 only
                origin = self.generation
            else:
                self._stride_on(left, self.generation - origin, deadline)
        self._tidy(self._store.used - used)

    def _stride_on(self, left: int, done: int, deadline: float) -> None:
        """Make one jump and adapt the stride, which shrinks if the table fills too often."""
        length = left if left < 2 * self._stride else self._stride
        before, goal = self._store.crowdings, self.generation + length
        self._jump(length, deadline, before + self._tuning.most_crowdings)
        crowdings = self._store.crowdings - before
        if crowdings > self._tuning.most_crowdings:
            if length < 2 * self._base.generations:
                raise self._store.full()
            while 2 * self._stride > length:
                self._stride //= 2
        elif self.generation == goal and crowdings <= self._tuning.most_crowdings // 4:
            if length == self._stride >= 2**64:  # only a pattern that repeats gets this far
                self._stride <<= self._stride.bit_length()
            elif (done + length) % (2 * self._stride) == 0:
                self._stride *= 2

    def _tidy(self, added: int) -> None:
        """Collect now and then, or many short steps would fill the memory with old squares."""
        if self._store.used > self._tidy_at and added < self._store.used // 16:
            self._store.collect(keep_results=True)
            self._tidy_at = max(self._tuning.tidy_bytes, 4 * self._store.used)

    def _jump(self, generations: int, deadline: float, most_crowdings: float = inf) -> None:
        """If the jump passes either limit it is given up, and the world stays as it was."""
        self._rebuild(lambda tree: self._framed(tree, generations))
        tree = self._tree
        self._jumper.begin(tree, generations, self.generation % self._base.period)
        while (root := self._jumper.work()) is None:
            if perf_counter() > deadline or self._store.crowdings > most_crowdings:
                return
        margin = self._forest.box(tree).width // 4
        middle = Tree(root, tree.level - 1, tree.x + margin, tree.y + margin)
        self._become(middle, self.generation + generations)
        self._jumper.release()

    def _framed(self, tree: Tree, generations: int) -> Tree:
        """Widen the tree until nothing can leave its middle half in that many generations."""
        tree = self._forest.widened(self._forest.narrowed(tree))
        while self._jumper.horizon(tree.level) < generations:
            tree = self._forest.widened(tree)
        return self._forest.widened(tree)

    def read(self, box: Box) -> Cells:
        return self._forest.read(self._tree, box)

    def write(self, block: Block) -> None:
        self._rebuild(lambda tree: self._forest.written(tree, block))

    def plant(self, tree: Quadtree) -> None:
        self._rebuild(lambda _: self._forest.planted(tree))

    def fill(self, blocks: Iterable[Block]) -> None:
        self.plant(quadtrees.build(blocks))

    def content(self) -> Quadtree:
        return self.quadtree()

    def quadtree(self) -> Quadtree:
        while self._forest.box(self._tree).width < 16:
            self._rebuild(self._forest.widened)
        return self._forest.quadtree(self._tree)

    def blocks(self) -> Iterator[Block]:
        for number, block in enumerate(quadtrees.expand(self.quadtree())):
            if number == _FEW_BLOCKS:  # a caller may want only a few blocks of a vast pattern
                self._require_room_to_list()
            yield block

    def _require_room_to_list(self) -> None:
        if 2 * self.block_count() * BLOCK_SIDE**2 > memory_limit():
            raise RulecError(
                "the pattern is too large to list cell by cell; a .mc file can hold it"
            )

    def block_count(self) -> int:
        """About how many blocks there are."""
        return self._forest.occupied(self._tree, BLOCK_SIDE)

    def counts(self) -> list[int]:
        return self._forest.counts(self._tree, len(self._program.states))

    def bounds(self) -> Box | None:
        return self._forest.bounds(self._tree)
