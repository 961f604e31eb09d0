"""Words of memory that refer to each other and to kernels. `runtime.setup` loads them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rulec.kernels.runtime.records import ERRORS, ROOT, World
from rulec.kir.language import Record, fields
from rulec.kir.statements import Function
from rulec.lower.data import Formulas, Item, Table
from rulec.lower.plan import Part


class Address(NamedTuple):
    word: int  # counted from the first record

    def of(self, kind: type[Record], field: str, number: int = 0) -> "Address":
        """A field of one of the records that start here."""
        names = list(fields(kind))
        return Address(self.word + number * len(names) + names.index(field))


class Kernel(NamedTuple):
    """An export, or the name of a function that the host supplies."""

    function: Function | Callable[..., object] | str
    part: Part | None = None  # that a generated one is compiled with
    is_hot: bool = False  # it is worth a version for each kind of processor

    @property
    def name(self) -> str:
        return getattr(self.function, "name", None) or getattr(
            self.function, "__name__", str(self.function)
        )


Word: TypeAlias = Item | Address | Kernel
ALLOCATE, RELEASE = Kernel("allocate"), Kernel("release")


class Segment:
    """Its first record is a World."""

    def __init__(self) -> None:
        self._table = Table([0] * len(fields(World)))
        self._pointers: list[int] = []
        self._calls: list[int] = []
        self.kernels = {ALLOCATE: 0, RELEASE: 1}
        self.errors = list(ERRORS)

    @property
    def formulas(self) -> Formulas:
        return self._table.formulas

    def error(self, text: str) -> int:
        self.errors.append(text)
        return len(self.errors) - 1

    def put(self, address: Address, word: Word) -> None:
        if isinstance(word, Address):
            self._pointers.append(ROOT + address.word)
            word = 8 * (ROOT + word.word)
        elif isinstance(word, Kernel):
            self._calls.append(ROOT + address.word)
            word = self.kernels.setdefault(word, len(self.kernels))
        self._table.put(address.word, word)

    def fill(self, address: Address, kind: type[Record], given: Mapping[str, Word]) -> None:
        numbers = {name: number for number, name in enumerate(fields(kind), address.word)}
        for name, word in given.items():
            self.put(Address(numbers[name]), word)

    def room(self, words: int) -> Address:
        """Zeros, in cache lines of their own, since threads may write to them."""
        first = len(self._table) + -len(self._table) % 8
        self._table.words += [0] * (first + words + -words % 8 - len(self._table))
        return Address(first)

    def table(self, words: Table | Iterable[Item]) -> Address:
        return Address(
            self._table.extend(words) if isinstance(words, Table) else self._table.add(words)
        )

    def array(self, values: NDArray[Any]) -> Address:
        data = values.tobytes()
        first = len(self._table)
        self._table.words += np.frombuffer(data + bytes(-len(data) % 8), "<i8").tolist()
        return Address(first)

    def records(self, kind: type[Record], *each: Mapping[str, Word]) -> Address:
        """Fields that are not given are 0."""
        size = len(fields(kind))
        first = self.room(size * len(each))
        for number, given in enumerate(each):
            self.fill(Address(first.word + number * size), kind, given)
        return first

    def words(self) -> NDArray[np.int64]:
        """With its `Header`, and the lists of the words to relocate."""
        header = [ROOT + len(self._table), len(self._pointers), len(self._calls)]
        parts = header, [0] * (ROOT - len(header)), self._table.words, self._pointers, self._calls
        return np.concatenate([np.array(part, "<i8") for part in parts])
