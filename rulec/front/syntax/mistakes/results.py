"""Mistakes with events, with pictures as results, and with choosing a cell."""

from rulec.base.span import Problem
from rulec.front.syntax.mistakes.stop import Stop

_CHOICE = "`let (i, j) = best(sugar, moore)`"
_ENTRIES = ("NAME", "at", "*")  # how a cell of a result starts
_BEFORE_A_PAIR = ("if", "=", "and", "or", "not", "==", "!=")


def about_results(stop: Stop) -> Problem | None:
    found, previous = stop.found, stop.previous
    if stop.part == "let" and found.kind == "," and len(stop.own_tokens) == 1:
        return stop.here("a pair of names stands in brackets", f"as in {_CHOICE}")
    if stop.part in ("let", "if") and _is_in_a_pair(stop):
        fix = "take the two one at a time, as in `if i != 0 or j != 0` or `let i = 1`"
        return stop.here("a pair of numbers is an offset, and not a value", fix)
    if stop.part != "->":
        return None
    kinds = [token.kind for token in stop.own_tokens]
    if found.text in ("best", "pick") and previous.kind in ("move", "swap", "set"):
        cause = f"what `{found.text}` chooses needs names before it can be an offset"
        return stop.here(cause, f"write {_CHOICE} before the arrow, and `{previous.text} (i, j)`")
    if found.kind == "," and stop.following.text == "emit" and "emit" not in kinds:
        return stop.here("`emit` follows its change without a comma", "as in `-> fire emit boom`")
    if kinds[-2:] == ["emit", "NAME"] and found.kind == "(":
        return stop.here("an event has a place, but no value", "keep the value in a layer")
    if kinds[-2:] == ["emit", "NAME"] and not found.starts_line:
        cause = "a change emits one event, which comes last"
        return stop.here(cause, "as in `-> move (0, 1) emit step`")
    if kinds.count("{") > kinds.count("}"):
        if found.kind in ("|", "&", "!", "move", "swap", "set", "stay"):
            cause = "each cell of a result is a single state, or `*` to leave it alone"
            return stop.here(cause, "as in `-> { air at(0, 0) * }`")
        if found.kind == ",":
            cause = "the cells of a row are separated by spaces"
            return stop.here(cause, "a line break or `;` ends the row")
    elif previous.kind == "}" and found.text == "with":
        cause = "each cell of a result has its own `with`"
        return stop.here(cause, "as in `-> { air [fire with heat = 9] }`")
    elif _is_a_bare_picture(stop):
        fix = "to rewrite several cells, put them in braces: `-> { air sand }`"
        return stop.here("a change has one state for its own cell", fix)
    return None


def _is_in_a_pair(stop: Stop) -> bool:
    """Whether it stopped at the comma of something like `(i, j)`."""
    last, ahead = ([token.kind for token in part] for part in (stop.read[-2:], stop.ahead[:3]))
    return last[0] == "(" and stop.caller in _BEFORE_A_PAIR and ahead[::2] == [",", ")"]


def _is_a_bare_picture(stop: Stop) -> bool:
    """Whether the change starts as `sand air` or `[sand] air` does."""
    kinds = [token.kind for token in (*stop.own_tokens, *stop.ahead[:4])]
    if stop.found.starts_line or len(stop.own_tokens) > 1:
        return False
    if kinds[:3] == ["[", "NAME", "]"]:
        return kinds[3] in _ENTRIES
    return (
        kinds[0] == "NAME" and kinds[1] in _ENTRIES and stop.following.kind in (*_ENTRIES, "}", ";")
    )
