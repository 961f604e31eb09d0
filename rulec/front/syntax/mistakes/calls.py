"""Mistakes between the brackets of a function or a read."""

from rulec.front.diagnostics.report import quoted
from rulec.front.syntax.mistakes.stop import COMPARATORS, Mistake, Stop


def about_calls(stop: Stop) -> Mistake | None:
    found, caller = stop.found, stop.caller
    if caller in ("min", "max") and found.kind in (",", ")") and "+" in stop.expected:
        over_area = "least" if caller == "min" else "most"
        fix = (
            f"for more, write `{caller}(a, {caller}(b, c))`"
            if found.kind == ","
            else f"over the neighbours, write `{over_area}(...)`"
        )
        return stop.here(f"`{caller}` takes two numbers", fix)
    if caller == "count" and found.kind in COMPARATORS and _is_closed_later(stop):
        fix = "to count by a condition, write `sum(if heat > 3 then 1 else 0)`"
        return stop.here("`count` takes a set of states, not a condition", fix)
    if caller == "INDEXED_NAME" and found.kind == "," and stop.part != "state":
        name = stop.read[stop.read.index(stop.unclosed[-1]) - 1].text
        fix = f"to read a value at an offset, write {quoted(f'{name}(dx, dy)')}"
        return stop.here("square brackets hold one index, of a family", fix)
    return None


def _is_closed_later(stop: Stop) -> bool:
    """Otherwise the mistake is a missing bracket."""
    kinds = [token.kind for token in stop.ahead if token.line == stop.found.line]
    return kinds.count(")") > kinds.count("(")
