"""Letting a browser stop a world that takes too long, although it runs on the page's own thread.

The loops count their rounds, and now and then call the host, which may throw.
"""

from rulec.kir.build import call as called
from rulec.kir.expressions import Number, cast
from rulec.kir.language import Longs, call
from rulec.kir.statements import Assign, Statement

_COUNT = 8  # an address in the first page of memory, which holds nothing else
_WATCH = 3  # the import after `allocate` and `release`
_ROUNDS = 1024  # between two calls


def _count_round(count: Longs) -> None:
    count[0] += 1
    if count[0] % _ROUNDS == 0:
        call(_WATCH)


def each_round() -> list[Statement]:
    return [Assign((), called(_count_round, cast(Longs, Number(_COUNT))))]
