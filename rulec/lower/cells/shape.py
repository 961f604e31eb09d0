"""Which stages and planes a pass needs, from what the program proves about it."""

from dataclasses import dataclass
from functools import cached_property

from rulec import ir
from rulec.analysis import effects
from rulec.analysis.intervals import Knowledge
from rulec.analysis.matches import may_chain, proved
from rulec.analysis.writes import Writes, other_writes, own_writes, target_writes
from rulec.kir.expressions import Plane
from rulec.kir.printer import identifier
from rulec.lower.cells.storage import Storage
from rulec.lower.merging import merged

_LARGEST_BYTE = 255
MOST_UNROLLED = 12  # actions; more are looped over


@dataclass(frozen=True)
class Action:
    """A move, a swap, a set or one cell of a picture, and the code by which a cell proposes it."""

    code: int
    kind: str
    offset: ir.Offset


@dataclass(frozen=True)
class Picture:
    code: int
    writes: dict[ir.Offset, Writes]  # to each cell but its own


class PassShape:
    def __init__(self, program: ir.Program, number: int) -> None:
        self.program, self.number = program, number
        self.one_pass = one_pass = program.passes[number]
        changes = dict.fromkeys(effects.changes(one_pass.rules))
        pictures = dict.fromkeys(each.picture for each in changes if each.kind == "picture")

        def offsets(*kinds: str) -> list[ir.Offset]:
            used = {at for change in changes if change.kind in kinds for at in change.aims}
            return sorted(used - {ir.HERE}, key=lambda offset: offset[::-1])

        # Codes follow the order of offsets, which settles choices and ties. A swap's is even,
        # and a set's is the next one. The one after that is a vote for a picture.
        self.moves = [Action(code, "move", at) for code, at in enumerate(offsets("move"), 1)]
        self.per_offset = step = 4 if pictures else 2
        first, traded = len(self.moves) + step & -step, offsets(*effects.TRADES)
        codes = {at: first + step * index for index, at in enumerate(traded)}
        self.swaps = [Action(codes[at], "swap", at) for at in offsets("swap")]
        self.sets = [Action(codes[at] + 1, "set", at) for at in offsets("set")]
        self.pairs = sorted(self.swaps + self.sets, key=lambda action: action.code)
        self.first_picture, anything = first + step * len(traded), Knowledge(program.every_state)
        self.pictures = {
            cells: Picture(code, {c.offset: target_writes(program, anything, c) for c in cells})
            for code, cells in enumerate(pictures, self.first_picture)
        }
        # Each way to ask for another cell, with the vote by which that cell elects it.
        self.claims = [(action, action.code) for action in self.pairs]
        for picture in self.pictures.values():
            self.claims += [
                (Action(picture.code, "picture", at), codes[at] + 2) for at in picture.writes
            ]
        self.claims.sort(key=lambda claim: claim[1])
        self.trades = bool(self.pairs or pictures)
        self.own_code = self.first_picture + len(pictures)  # the vote for a cell's own proposal
        self.emitting = {each.kind for each in changes if each.event is not None}
        self.wide = self.own_code > _LARGEST_BYTE
        self.codes = {(a.kind, a.offset): a.code for a in self.moves + self.pairs}

        # The quantities that proposals rewrite, with None for the state.
        self.in_place: set[ir.Quantity | None] = set()
        self.holds: set[ir.Quantity | None] = set()
        self.others: set[ir.Quantity | None] = set()
        self.pictured = {
            each for one in self.pictures.values() for cell in one.writes.values() for each in cell
        }
        for image in (image for rule in one_pass.rules for image in rule.images):
            known = proved(image) if program.quantities else anything
            for change in image.cases:
                self.holds.update(written := own_writes(program, known, change))
                self.in_place.update(written if change.kind == "become" else ())
                self.others.update(other_writes(program, known, change))
        self.only_in_place = not self.moves and not self.trades
        self.applies = bool(self.moves or (self.trades and self.in_place))
        self.overwrites = program.conflicts == "overwrite"
        self.chains = program.conflicts in ("flow", "maxflow") and may_chain(one_pass)
        self.longest_first = self.chains and program.conflicts == "maxflow" and len(self.moves) > 1
        self.pulls = (
            self.chains
            and 1 < len(self.moves) <= MOST_UNROLLED
            and not self._may_cycle(program.edges)
        )
        # With one offset there is one contender, and a chain needs no word of admission.
        self.admits = bool(self.moves) and not self.overwrites
        self.admits &= not self.chains or len(self.moves) > 1

    def code_of(self, change: ir.Change) -> int:
        if change.kind == "picture":
            return self.pictures[change.picture].code
        return self.codes[change.kind, change.offset]

    def named(self, verb: str) -> str:
        """The name of one of its stages."""
        return identifier(verb, self.number, self.one_pass.name)

    @cached_property
    def merged(self) -> list[ir.Rule]:
        return merged(self.program, self.one_pass.rules)

    def _may_cycle(self, edges: ir.Edges) -> bool:
        """Whether moves can form a ring of more than two. Those that all lean one way cannot."""
        offsets = [move.offset for move in self.moves]
        for axis, wall in enumerate((edges.left_right, edges.top_bottom)):
            ways = {step > 0 for offset in offsets if (step := offset[axis])}
            if len(ways) < 2 and (wall is not None or edges.infinite or not ways):
                level = {offset[1 - axis] for offset in offsets if not offset[axis]}
                wraps = (edges.top_bottom, edges.left_right)[axis] is None and not edges.infinite
                if not level or (len(set(map(abs, level))) == 1 and not wraps):
                    return False
        return True

    @cached_property
    def carries_marks(self) -> bool:
        """Whether a mark that exists by the end of this pass is read afterwards."""
        runs, made = self.program.runs, self.one_pass.marks
        for marked in self._marks_found:
            made |= marked
        first = next(index for index, run in enumerate(runs) if run.number == self.number)
        return bool(made) and any(
            isinstance(node, ir.Moved) and made >> node.mark & 1
            for number in {run.number for run in runs[first + 1 :]}
            for node in effects.nodes(self.program.passes[number].rules)
        )

    @cached_property
    def _marks_found(self) -> list[int]:
        found = zip(self.program.runs, effects.marks_in_force(self.program), strict=True)
        return [marked for run, marked in found if run.number == self.number]

    @property
    def finds_marks(self) -> bool:
        """Whether any occupant can be marked already when the pass runs."""
        return any(self._marks_found)

    def verdict_planes(self, storage: Storage) -> tuple[Plane, Plane]:
        """Where stage 3 finds how each cell stands, and where it writes whom each elects.

        To save memory, each is a plane that stage 2 has finished reading by then.
        """
        return (storage.pick, storage.status) if self.chains else (storage.status, storage.pick)
