"""The records of a grid's surveys, and the rooms that they need."""

from rulec import ir
from rulec.blueprint.segment import Address, Kernel, Segment, Word
from rulec.kernels.tiles import layout, regions, totals
from rulec.kernels.tiles.labels import SPARE_PIECES, Labels, Patch
from rulec.kernels.tiles.surveys import Value
from rulec.kir.language import fields
from rulec.lower.plan import Membership, Plan, Survey


class Surveys:
    def __init__(self, segment: Segment, plan: Plan, hexagonal: bool, tile_cells: int) -> None:
        self._most_pieces = 4 * tile_cells  # the last tile of a row or a column takes what is left
        self._segment, self._plan, self._hexagonal = segment, plan, hexagonal
        self.labels: dict[Membership, Address] = {}
        self.rooms: list[dict[str, Word]] = []

    def of_pass(self, number: int, steps: Address, first: int, numbers: Address) -> dict[str, Word]:
        """Fields of its runs. `first` is the number of its first step."""
        surveys, segment = self._plan.passes[number].surveys, self._segment
        records = segment.records(layout.Survey, *[{}] * len(surveys))
        for place, survey in enumerate(surveys):
            record = records.of(layout.Survey, "function", place)
            own_steps = steps.of(layout.Step, "function", first)
            segment.fill(
                record, layout.Survey, self._fields(survey, numbers) | {"steps": own_steps}
            )
            room = record.of(layout.Survey, "tiles")
            self.rooms.append({"place": room, "bytes_a_tile": 8 * survey.words, "bytes": 8})
            if survey.members:
                size = 8 * len(survey.values)
                self._for_each_piece(Address(numbers.word + survey.values[0].answer), 2 * size)
                self._for_one_tile(record.of(layout.Survey, "fresh"), size)
            first += len(survey.stages)
        return {"surveys": records, "survey_count": len(surveys)}

    def _fields(self, survey: Survey, numbers: Address) -> dict[str, Word]:
        answers = [Address(numbers.word + value.answer) for value in survey.values]
        given = zip(survey.values, answers, strict=True)
        values = self._segment.records(Value, *(v._asdict() | {"answer": a} for v, a in given))
        function = regions.survey_regions if survey.members else totals.survey_totals
        return {
            "function": Kernel(function, is_hot=True),
            "watches": self._segment.table([*self._plan.changes_to(survey.stages), -1]),
            "is_volatile": survey.is_volatile,
            "is_nested": survey.is_nested,
            "values": values,
            "value_count": len(answers),
            "words": survey.words,
            "labels": self._labels_of(survey.members) if survey.members else 0,
        }

    def _labels_of(self, members: Membership) -> Address:
        if members not in self.labels:
            planes = {"keys": members.keys.number, "pieces": members.pieces.number}
            self.labels[members] = labels = self._segment.records(
                Labels, {**planes, "outsider": members.outsider, "hexagonal": self._hexagonal}
            )
            for name, size in {"patches": 8 * len(fields(Patch)), "queue": 4}.items():
                self.rooms.append({"place": labels.of(Labels, name), "bytes_a_tile": size})
            for name, size in {"links": 8, "parents": 4, "sums": 8}.items():
                self._for_each_piece(labels.of(Labels, name), size)
        return self.labels[members]

    def _for_one_tile(self, place: Address, size: int) -> None:
        """For each piece of the largest tile, which in some grids is the whole world."""
        if self._most_pieces > ir.MAX_CELLS:
            self._for_each_piece(place, size)
        else:
            self.rooms.append({"place": place, "bytes": size * self._most_pieces})

    def _for_each_piece(self, place: Address, size: int) -> None:
        self.rooms.append(
            {"place": place, "bits_a_cell": 8 * size, "bytes_a_tile": SPARE_PIECES * size}
        )
