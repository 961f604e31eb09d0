"""Mistakes in declaring quantities, assigning to them and sending them."""

from itertools import takewhile

from rulec.base.span import Problem
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax.mistakes.stop import CONDITION_WORDS, Stop
from rulec.front.syntax.mistakes.wording import EXAMPLES, SYNONYMS

_SEPARATED = "assignments are separated by commas"


def about_quantities(stop: Stop) -> Problem | None:
    found, previous, part = stop.found, stop.previous, stop.part
    example = f"as in `{EXAMPLES.get(part)}`"
    if part in ("field", "layer") and (previous.kind, stop.following.kind) == (part, "["):
        fix = f"as in `{part} {found.text} in 0..9`; each further number is a {part} of its own"
        return stop.here(f"a {part} is one number for each cell, and has no index", fix)
    if part in ("field", "layer") and found.kind == "," and stop.unclosed:
        return stop.here("a vector has two components", f"as in `{part} (vx, vy) in -1.0..1.0`")
    if part in ("field", "layer") and not stop.unclosed and previous.kind != part:
        if found.kind == "," and "in" in stop.expected:
            fix = f"declare each on its own line, or a vector as `{part} (vx, vy) in -1.0..1.0`"
            return stop.here(f"`{part}` declares one name", fix)
        ranged = any(token.kind == "in" for token in stop.read)
        if ".." in stop.expected or not ranged:
            return stop.missing(f"a {part} needs `in` and a range", example)
    if part == "property" and found.kind == "in" and "=" in stop.expected:
        fix = f"{example}; a value that changes is a `field`"
        return stop.here("a property is a constant, with a default and no range", fix)
    if part == "shade" and found.kind == "," and "HEX_COLOUR" in stop.expected:
        return stop.here("colours are separated by spaces", "remove the comma")
    if part in ("shade", "param") and ".." in stop.expected:
        return stop.missing("a range has two ends", "as in `in 0.1..5`")
    if part == "shade" and "in" in stop.expected and ":" not in stop.expected:
        return stop.missing("a shade needs `in` and a range", example)
    if part != "state":
        return None
    if (previous.kind, found.kind) == ("]", "[") or (found.kind == "," and "]" in stop.expected):
        fix = "keep each further number in a field, as in `field age in 0..3`"
        return stop.here("a family has one index", fix)
    if previous.kind == "}" and found.kind in ("NAME", "HEX_COLOUR", "GLYPHS", "steady"):
        fix = "as in `state sand 's' gold { density = 16 }`"
        return stop.here("a state's block comes last", fix)
    if not stop.unclosed and found.kind in ("=", "in") and len(stop.read) > 2:
        fix = "as in `state sand gold { in powder; density = 16 }`"
        return stop.here("a state's values and classes stand in braces", fix)
    if "}" in stop.expected and found.kind == ",":
        return stop.here("the items of a block are separated by `;` or line breaks", "write `;`")
    if stop.unclosed and "=" in stop.expected:
        fix = f"write {quoted(previous.text + ' = ...')}, or {quoted('in ' + previous.text)}"
        return Problem("syntax", previous.span, "this needs a value, or `in` if it is a class", fix)
    return None


def about_sends(stop: Stop) -> Problem | None:
    example = f"as in `{EXAMPLES['send']}`"
    if stop.part in ("->", "rule", "if"):
        near = [*stop.read[-4:], stop.found, stop.following, *stop.ahead[2:3]]
        for first, third in zip(near, near[2:], strict=False):
            if (first.text, third.text) == ("send", "to"):
                cause = "a `send` stands in a pass, not in a rule"
                return Problem("syntax", first.span, cause, example)
    if stop.part != "send":
        return None
    if stop.previous.kind == "to":
        fix = "`to (1, 0) rotate` reaches the four sides, and `to (1, 1) rotate` the corners"
        is_area = stop.found.text in ("moore", "vonneumann")
        return stop.here("`to` needs an offset in brackets", fix if is_area else example)
    if stop.found.kind == "if" and ":" in stop.expected:
        return stop.here("a send's `if` comes last, after the amount", "as in `: 2 if heat > 9`")
    return None


def about_starting_values(stop: Stop) -> Problem | None:
    """Mistakes in giving starting values in scenes and tests, where `fill` does that."""
    found = stop.found
    if "fill" not in stop.expected:
        return None
    if found.text == "with" and stop.part == "if":
        return stop.here("`with` comes before the `if`", "as in `fill sand with heat = 9 if y > 3`")
    assigns = (found.kind, stop.following.kind) == ("NAME", "=") and found.text not in SYNONYMS
    if assigns or (found.text == "with" and stop.part in ("given", "draw")):
        fix = "as in `fill with heat = 90`, on a line of its own"
        return stop.here("fields and layers get their values from `fill`", fix)
    return None


def about_assignments(stop: Stop) -> Problem | None:
    found, previous, following = stop.found, stop.previous, stop.following
    assigns = (previous.kind, found.kind) == ("NAME", "=") and following.kind in (
        "INTEGER",
        "DECIMAL",
    )
    if stop.in_picture and found.kind == "=" and stop.read[-2].text == "let":
        fix = "move it below the picture, among the `if`s"
        return Problem("syntax", stop.read[-2].span, "a rule starts with its picture", fix)
    if stop.in_picture and assigns:
        fix = f"write {quoted('-> ' + previous.text)}, or `if` and `==` for a condition"
        return Problem("syntax", previous.span, "a change starts with `->`", fix)
    if stop.part not in ("->", "fill"):
        return None
    kinds = [token.kind for token in stop.own_tokens]
    if found.kind == "=" and kinds[-2:-1] == ["and"]:
        return Problem("syntax", stop.read[-2].span, _SEPARATED, "write `,`")
    joined = found.kind in (",", ";", "and") and [t.kind for t in stop.ahead[1:3]] == ["NAME", "="]
    if joined or (found.kind == "NAME" and following.kind == "="):
        wanted = "with" if "with" in stop.expected else ","
        fix = f"write `{wanted}`" + ("" if joined else f" before {quoted(found.text)}")
        if wanted in stop.expected:
            return stop.here(_SEPARATED if wanted == "," else "assignments follow `with`", fix)
    if stop.part == "fill":
        if found.kind == "=" and "with" not in kinds and previous.kind == "NAME":
            return stop.here("assignments follow `with`", "as in `fill with heat = 90`")
        return None
    in_brackets = found.kind == "=" and kinds[-3:] == ["NAME", "(", "NAME"] and "=" not in kinds
    in_braces = [token.kind for token in stop.ahead[:3]] == ["{", "NAME", "="]
    if in_brackets or in_braces:
        return stop.here("assignments follow `with`", "as in `-> steam with heat = 90`")
    if found.kind == "=" and previous.kind == ")" and "=" not in kinds:
        fix = "for another cell, write `set (0, 1) with heat = 9`"
        return stop.here("an assignment is to the own cell, so it has no offset", fix)
    if found.kind in ("move", "swap") and "=" in kinds and not found.starts_line:
        return stop.here("`with` comes last", f"as in `-> {found.text} (0, 1) with heat = 9`")
    if found.text == "with" and previous.kind == "stay":
        return stop.here("`stay` changes nothing", "assign alone, as in `-> heat = 9`")
    if found.text == "let":
        return stop.here("a `let` comes before the changes", "move it above the first `->`")
    rest = takewhile(lambda token: token.kind not in ("->", "}"), stop.ahead)
    weighted = any(token.kind == ":" for token in rest) and not {":", "="} & set(kinds)
    computed = found.kind in ("+", "-", "*", "/", *CONDITION_WORDS) or previous.kind == ")"
    if weighted and computed and stop.unclosed[-1].kind == "{":
        fix = "as in `-> (heat / 8): fire`"
        return stop.here("a weight that is worked out stands in brackets", fix)
    if found.kind in ("+", "-", "*", "/") and kinds == ["NAME"]:
        fix = f"to assign, write {quoted(f'{previous.text} = {previous.text} {found.text} ...')}"
        return stop.here("a change is a state, a move or an assignment, not a number", fix)
    return None
