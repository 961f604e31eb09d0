"""The values that one param takes in a sweep: a value, a list, or ranges with a step."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from itertools import islice

from rulec import ir
from rulec.api.arguments import shown
from rulec.base.errors import RulecError
from rulec.front.check.names.defines import overridden
from rulec.front.diagnostics.report import quoted

MOST_VALUES = 100_000

_MOST_DIGITS = 100  # what -D reads on either side of the point


@dataclass(frozen=True)
class Axis:
    param: ir.Param
    values: tuple[Fraction, ...]


def numeral(value: Fraction) -> str:
    """The shortest exact decimal, which both pandas and -D read."""
    exact = Context(prec=_MOST_DIGITS, traps=[Inexact])
    try:
        number = exact.divide(Decimal(value.numerator), Decimal(value.denominator))
    except Inexact:
        raise RulecError(
            f"{quoted(str(value))} cannot be written in {_MOST_DIGITS} decimal digits; round it"
        ) from None
    plain = f"{number:f}"
    return plain if len(plain) <= _MOST_DIGITS else f"{number:e}"


def read_axis(param: ir.Param, given: object) -> Axis | Fraction:
    """An Axis for a list or a range, however short; a lone value is not swept."""
    items: Iterable[object]
    if isinstance(given, str) and ("," in given or ".." in given):
        items = given.split(",")
    elif isinstance(given, set | frozenset):
        items = sorted(given, key=lambda item: _value(param, item))
    elif _is_list(given):
        items = given  # type: ignore[assignment]
    else:
        return _value(param, given)
    values: dict[Fraction, None] = {}
    for item in islice(items, MOST_VALUES + 1):
        is_range = isinstance(item, str) and ".." in item
        for value in _range(param, str(item)) if is_range else [_value(param, item)]:
            if value in values:
                raise RulecError(
                    f"`{param.name}` takes the value {numeral(value)} twice; "
                    "to repeat a point, give more seeds"
                )
            values[value] = None
        if len(values) > MOST_VALUES:
            raise RulecError(f"`{param.name}` takes more than the limit of {MOST_VALUES:,} values")
    if not values:
        raise RulecError(f"the list of values for `{param.name}` is empty")
    return Axis(param, tuple(values))


def _is_list(given: object) -> bool:
    lone = isinstance(given, str | bytes) or getattr(given, "ndim", None) == 0
    return isinstance(given, Iterable) and not lone


def _value(param: ir.Param, given: object) -> Fraction:
    if isinstance(given, str) and not given.strip():
        raise RulecError(f"a value is missing from the list or the range for `{param.name}`")
    if isinstance(given, str) and ":" in given:
        raise _bad_range(param, given, f"write it as {_example(param)}")
    if isinstance(given, int) and abs(given) >= 2**63:
        raise RulecError(f"the value for `{param.name}`, {shown(given)}, is past the limit of 2^63")
    value = overridden(param, given if isinstance(given, Fraction) else str(given).strip()).value
    numeral(value)
    return value


def _example(param: ir.Param) -> str:
    example = {"integer": "2..10:2", "decimal": "0.5..0.7:0.01", "percentage": "10%..50%:5%"}
    return f"FIRST..LAST:STEP, such as {example[param.kind]}"


def _bad_range(param: ir.Param, text: str, cause: str) -> RulecError:
    return RulecError(f"bad range {quoted(text.strip())} for `{param.name}`: {cause}")


def _range(param: ir.Param, text: str) -> list[Fraction]:
    ends, colon, stride = (part.strip() for part in text.partition(":"))
    bounds = [part.strip() for part in ends.split("..")]
    if len(bounds) != 2 or not all(bounds) or "..." in text or ":" in stride or ".." in stride:
        raise _bad_range(param, text, f"write it as {_example(param)}")
    if not stride and (colon or param.kind != "integer"):
        raise _bad_range(param, text, f"it needs a step; write it as {_example(param)}")
    if len({part.endswith("%") for part in (*bounds, stride) if part.strip("0.")}) > 1:
        raise _bad_range(param, text, "write % on all three of its numbers, or on none")
    first, last = (_value(param, bound) for bound in bounds)
    free = replace(param, bounds=None)  # a step need not lie in the param's range
    step = _value(free if param.kind == "integer" else replace(free, kind="decimal"), stride or 1)
    if last < first:
        raise _bad_range(param, text, "it runs backwards; put the lower end first")
    if step <= 0:
        raise _bad_range(param, text, "the step must be above 0")
    steps, over = divmod(last - first, step)
    if steps >= MOST_VALUES:
        raise _bad_range(param, text, f"it has more than the limit of {MOST_VALUES:,} values")
    if over:
        scale, sign = (100, "%") if stride.endswith("%") else (1, "")
        near = (numeral(end * scale) + sign for end in (last - over, last - over + step))
        cause = "both ends are included, and the steps miss the last; end at " + " or ".join(near)
        raise _bad_range(param, text, cause)
    return [first + step * number for number in range(steps + 1)]
