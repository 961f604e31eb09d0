"""Mistakes with events, with pictures as results, and with choosing a cell."""

from rulec.base.span import Problem
from rulec.front.syntax.mistakes.stop import Stop

_CHOICE = "`let (i, j) = best(sugar, moore)`"


def about_results(stop: Stop) -> Problem | None:
    found, previous = stop.found, stop.previous
    if stop.part == "let" and found.kind == "," and len(stop.own_tokens) == 1:
        return stop.here("a pair of names stands in brackets", f"as in {_CHOICE}")
    if stop.part != "->":
        return None
    kinds = [token.kind for token in stop.own_tokens]
    if found.text in ("best", "pick") and previous.kind in ("move", "swap", "set"):
        cause = f"what `{found.text}` chooses needs names before it can be an offset"
        return stop.here(cause, f"write {_CHOICE} before the arrow, and `{previous.text} (i, j)`")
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
    elif kinds == ["NAME"] and found.kind in ("NAME", "at", "*") and not found.starts_line:
        fix = "to rewrite several cells, put them in braces: `-> { air sand }`"
        if stop.following.kind in ("NAME", "at", "*", "}", ";"):
            return stop.here("a change has one state for its own cell", fix)
    return None
