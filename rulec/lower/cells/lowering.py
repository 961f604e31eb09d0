"""What the stages of one program share."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.analysis.reach import Reach, extent
from rulec.analysis.watches import Mishap
from rulec.kernels.draws import below_by_state, top_bytes
from rulec.kir.build import call, load
from rulec.kir.expressions import BITS, Expression, Number, Plane, Variable, cast, operand
from rulec.kir.language import Floats, as_real
from rulec.kir.printer import identifier
from rulec.kir.statements import Body, Function
from rulec.lower.cells import void
from rulec.lower.cells.shape import MOST_UNROLLED, Action, PassShape
from rulec.lower.cells.storage import Storage
from rulec.lower.data import Item, Table
from rulec.lower.loops import KEY, NUMBERS, X, Y
from rulec.lower.plan import Membership

_T = TypeVar("_T")
_WORTH_AMENDING = 32  # bits a cell. Fewer are copied in less time than it takes to list them


@dataclass(frozen=True)
class Aim:
    """An action: numbers where a loop is unrolled, and variables where it is not."""

    code: Expression
    dx: Expression
    dy: Expression
    reach: Reach | None = None

    def ahead(self, plane: Plane) -> Expression:
        """What the target of this cell's action holds."""
        return load(plane, self.dx, self.dy, self.reach)

    def behind(self, plane: Plane) -> Expression:
        """What the cell holds whose action would aim here."""
        return load(plane, -self.dx, -self.dy, self.reach)


def _amended(program: ir.Program, shapes: list[PassShape], storage: Storage) -> set[Plane]:
    """The planes that get one buffer, which halves the memory that has to fit in the cache.

    Programs without moves do better in waves. Where strips touch at their sides, rims would not do.
    """
    planes = {*storage.quantities.values()}
    if program.edges.left_right is None or all(shape.only_in_place for shape in shapes):
        return set()
    return planes if sum(BITS[plane.type] for plane in planes) >= _WORTH_AMENDING else set()


class Lowering:
    def __init__(self, program: ir.Program, mishaps: tuple[Mishap, ...] = ()) -> None:
        self.program, self.mishaps = program, mishaps
        self.logs = False
        self.shapes = [PassShape(program, number) for number in range(len(program.passes))]
        self.busy_void = void.is_busy(program)
        self.storage = Storage(program, "u16" if any(s.wide for s in self.shapes) else "u8")
        self.amended = _amended(program, self.shapes, self.storage)
        places = {} if program.edges.infinite else dict.fromkeys("xy", (0, ir.MAX_CELLS))
        self.known = Knowledge(program.every_state, variables=places)
        self.table_room = 0
        self._memberships: dict[tuple[ir.StateSet, bool, ir.Node | None], Membership] = {}

    def begin(self, number: int) -> None:
        """Start on a pass. Its code must not depend on what other passes needed."""
        self.number, self.sum_rows = number, 0
        self.counts_held = False
        self.numbers = Table()
        self.weighed: dict[ir.Node, int] = {}  # where among the sums each has its room
        # For each region: which number points to its records, its place there, and of how many.
        self.answers: dict[ir.Node, tuple[int, int, int]] = {}
        self._shared: dict[Hashable, Any] = {}
        self.counters: dict[object, Function] = {}
        self.shared_draws: dict[int, Expression] = {}  # top bytes that several rules use

    def shared(self, name: Hashable, make: Callable[[], _T]) -> _T:
        """Data of one name are handed over once, so that what is worked out from them is too."""
        if name not in self._shared:
            self._shared[name] = make()
        return self._shared[name]

    def answer(self, node: ir.Node) -> int:
        """The place among the numbers where a survey leaves a total."""
        return self.shared(("answer", node), lambda: self.reserve(0))

    def membership(self, node: ir.Region) -> Membership:
        """Every pass shares it. A member's key is the region's, or its state, or else 1."""
        if (name := (node.states, node.alike, node.key)) not in self._memberships:
            others = ir.members(~node.states & (1 << 256) - 1)  # bytes that no member holds
            outsider = min(others, default=-1) if node.alike else 0
            keys = self.storage.add(f"keys_{len(self._memberships)}", "u8")
            pieces = self.storage.add(f"pieces_{len(self._memberships)}", "i32")
            self._memberships[name] = Membership(*name, outsider, keys, pieces)
        return self._memberships[name]

    def draw(self, body: Body, purpose: int) -> tuple[Expression, ...]:
        """The top bytes, and what it takes to find the rest: as `kernels.draws` wants them."""
        place = KEY, operand(purpose), X, Y
        top = self.shared_draws.get(purpose) or body.let(call(top_bytes, *place))
        return top, *place

    def state(self, number: int) -> Expression:
        return Number(number, identifier("STATE", number, self.program.states[number].name).upper())

    def reserve(self, *numbers: Item) -> int:
        """Hand numbers to the kernels as data. The result is the index of the first."""
        return self.numbers.add(numbers)

    def datum(self, node: ir.Node) -> Expression:
        """A number that is the same at every cell, which is handed to the kernels as data."""
        place = self.reserve(node)
        return cast(Floats, NUMBERS)[2 * place] if ir.kind_of(node) == "real" else NUMBERS[place]

    def unpacked(self, number: Expression, real: bool) -> Expression:
        return call(as_real, cast("i32", number)) if real else number

    def below_by_state(self, draws: Iterable[tuple[int, Item]], wanted: Expression) -> Expression:
        """Each state has a purpose and a threshold. A lane past the world may hold any byte."""
        numbers = [number for draw in draws for number in draw]
        table = NUMBERS + self.reserve(*numbers, *[0] * (512 - len(numbers)))
        states = self.storage.cells.pointer
        return call(below_by_state, KEY, table, states, X, Y, wanted)

    def rows(
        self, body: Body, table: Sequence[Sequence[Any]], *names: str, unrolled: int
    ) -> Iterator[list[Expression]]:
        """What the caller writes for each row is unrolled, or else becomes the body of a loop."""
        if len(table) <= unrolled:
            yield from ([*map(operand, row)] for row in table)
            return
        first, entry = self.reserve(*(number for row in table for number in row)), Variable("entry")
        with body.loop(entry, first, len(self.numbers), len(names)):
            yield [body.new(name, NUMBERS[entry + place]) for place, name in enumerate(names)]

    def each(
        self, body: Body, actions: Sequence[Action], unrolled: int = MOST_UNROLLED
    ) -> Iterator[Aim]:
        table = [(action.code, *action.offset) for action in actions]
        for code, dx, dy in self.rows(body, table, "action", "dx", "dy", unrolled=unrolled):
            yield Aim(
                code, dx, dy, None if isinstance(dx, Number) else extent(r[1:] for r in table)
            )
