"""Mistakes that come from the habits of other languages: operators, choices and calls."""

from rulec.base.span import Problem
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax.automaton import span_of
from rulec.front.syntax.mistakes.stop import COMPARATORS, Stop

_CHOICE = "write `if CONDITION then A else B`"
_BITS = "`bit(n, i)` gives bit `i` of `n`; to shift, multiply or divide by a power of 2"
_POWER = "write `pow(a, b)`, or `a * a` for a square"
_OPERATORS = {"**": _POWER, "^": _POWER, ">>": _BITS, "<<": _BITS, "?": _CHOICE}
_IN_TURNS = ("async", "asynchronous", "sequential", "random", "shuffled", "sampled", "ask")


def about_turns(stop: Stop) -> Problem | None:
    found = stop.found
    if found.text in _IN_TURNS and stop.part in ("pass", "rule") and "{" in stop.expected:
        cause = f"`{found.text}` does not say how cells take turns; a pass's `order` does"
        return stop.here(cause, "as in `pass walk order shuffled { rule ... }`")
    if found.text in ("order", "until") and stop.part == "rule" and "{" in stop.expected:
        example = "order shuffled" if found.text == "order" else "until still"
        fix = f"as in `pass walk {example} {{ rule ... }}`"
        return stop.here(f"only a pass can have `{found.text}`", fix)
    if stop.part != "pass":
        return None
    words = [token.text for token in (*stop.own_tokens, found)]
    if words[-3:] == ["repeat", "until", "still"]:
        fix = "write `until still` alone, or with a limit, as in `repeat 100 until still`"
        return Problem("syntax", stop.read[-2].span, "`repeat` is followed by a number", fix)
    if words in (["until", "still"], *(["order", each] for each in ("shuffled", "sampled", "one"))):
        fix = f"as in `pass walk {' '.join(words)} {{ rule ... }}`"
        return Problem("syntax", stop.previous.span, "a pass needs a name first", fix)
    if stop.previous.kind in ("order", "until"):
        ends = "`still`" if stop.previous.kind == "until" else "`shuffled`, `sampled` or `one`"
        return stop.missing(f"`{stop.previous.kind}` is followed by {ends}")
    return None


def about_operators(stop: Stop) -> Problem | None:
    found, previous, following = stop.found, stop.previous, stop.following
    if not stop.in_expression and stop.part != "->":
        return None
    for text, first, last in stop.spellings:
        cause = f"`{text}` has no meaning here"
        if text in _OPERATORS and stop.in_expression:
            return Problem("syntax", span_of(first, last), cause, _OPERATORS[text])
        if text in ("+=", "-=", "*=", "/=", "++", "--"):
            name = (stop.read[-2] if first is previous else previous).text
            amount = "..." if text[1] == "=" else "1"
            fix = f"write {quoted(f'{name} = {name} {text[0]} {amount}')}"
            return Problem("syntax", span_of(first, last), cause, fix)
    times = found.kind == "(" and previous.kind in ("INTEGER", "DECIMAL") and "*" in stop.expected
    if times and not found.starts_line:
        return stop.here("a product needs its `*`", f"write {quoted(previous.text + ' * (')}")
    if found.kind in ("&", "|") and following.kind == "INTEGER" and stop.in_expression:
        compares = [token.kind in COMPARATORS for token in stop.read[-2:-1]]
        return None if any(compares) else stop.here(f"`{found.text}` does not join numbers", _BITS)
    return None


def about_attributes(stop: Stop) -> Problem | None:
    found, name = stop.found, stop.following
    if found.text != "." or name.kind not in ("NAME", "level") or not stop.touching(found, name):
        return None
    if stop.part == "use":
        file = f"{stop.previous.text}.{name.text}"
        cause, fix = "a file's name stands in double quotes", quoted(f'use "{file}"')
        return Problem("bad-quotes", span_of(stop.previous, name), cause, f"write {fix}")
    if stop.previous.kind not in ("NAME", ")", "]") or stop.in_picture:
        return None
    own, below = quoted(name.text), quoted(f"{name.text}(0, 1)")
    fix = f"write {own} for the own cell, or {below} for the cell at an offset"
    return Problem("syntax", span_of(found, name), "a cell's values are not read with a `.`", fix)


def about_choices(stop: Stop) -> Problem | None:
    found = stop.found
    if found.text.lower() in ("elif", "elsif", "elseif") and "else" in stop.expected:
        return stop.here(f"`{found.text}` is not a keyword", "write `else if`", "unknown-keyword")
    if "then" in stop.expected:
        return stop.missing("this choice of a value needs a `then`", _CHOICE)
    if "else" in stop.expected:
        return stop.missing("this choice of a value needs an `else`", _CHOICE)
    rest = [token.text for token in stop.ahead if token.line == found.line]
    if found.kind == "if" and stop.in_expression and "else" in rest:
        return stop.here("the condition comes before both values", _CHOICE)
    return None


def about_calls(stop: Stop) -> Problem | None:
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
    """Whether the bracket is closed later on the line. If not, that is the real mistake."""
    kinds = [token.kind for token in stop.ahead if token.line == stop.found.line]
    return kinds.count(")") > kinds.count("(")
