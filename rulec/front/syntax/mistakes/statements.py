"""Mistakes that belong to one kind of statement, or to one part of a rule."""

import re

from rulec.base.span import Problem
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax.automaton import span_of
from rulec.front.syntax.mistakes.stop import COMPARATORS, CONDITION_WORDS, Stop
from rulec.front.syntax.mistakes.wording import EXAMPLES
from rulec.front.syntax.tables import END
from rulec.front.syntax.tokens import NAMING, RESERVED, STATEMENTS

_AROUND = {"pass": 1, "init": 2}  # the braces round a rule, in a statement of each kind


def about_settings(stop: Stop) -> Problem | None:
    found = stop.found
    if found.kind in ("=", ":") and stop.previous.kind in STATEMENTS | {"repeat", "given"}:
        cause = f"`{stop.previous.text}` takes no `{found.text}`"
        return stop.here(cause, f"as in `{EXAMPLES[stop.previous.kind]}`")
    if stop.part == "size" and not stop.accepts(END) and not stop.accepts("}"):
        cause = "a size is a width and a height with `x` between them"
        return stop.missing(cause, f"as in `{EXAMPLES['size']}`")
    if found.kind == ";" and (stop.accepts(END) or stop.accepts("}")):
        return stop.here("a `;` only ends a row of a picture", "remove it")
    return None


def about_declarations(stop: Stop) -> Problem | None:
    found, previous, part = stop.found, stop.previous, stop.part
    if found.kind in ("DIGIT_WORD", "INTEGER") and previous.kind in NAMING:
        return stop.here("a name cannot start with a digit", "start it with a letter")
    if found.kind == "DIGIT_WORD" or (found.kind == "_BY" and part == "state"):
        if part == "state":
            return stop.here("this is not a colour", "write it as `#rrggbb`", "bad-colour")
        fix = "write numbers in plain digits, as in `1000` or `0.001`"
        if stop.in_expression and (parts := re.fullmatch(r"(\d+)([^\W\d_]{3,})", found.text)):
            fix = f"for a product, write {quoted(f'{parts[1]} * {parts[2]}')}"
        return stop.here(f"{quoted(found.text)} is neither a number nor a name", fix)
    named = len(stop.read) > 1 and stop.read[-2].kind in NAMING and previous.kind != "{"
    if named and not found.starts_line:
        hyphen = found.kind == "-" and stop.touching(previous, found)
        if hyphen or (found.kind == "NAME" and stop.following.kind in ("{", "=")):
            rest = stop.following if hyphen else found
            fix = f"write {quoted(f'{previous.text}_{rest.text}')}"
            cause = f"a name cannot hold a {'hyphen' if hyphen else 'space'}"
            return Problem("syntax", span_of(previous, rest), cause, fix)
    if found.kind == "STRING" and previous.kind in NAMING:
        return stop.here(
            "only a test's name stands in quotes", f"as in `{EXAMPLES[previous.kind]}`"
        )
    if previous.kind in NAMING and found.kind in RESERVED and stop.following.kind in ("=", "in"):
        cause = f"`{found.text}` is a reserved word, so it cannot name a {previous.kind}"
        return stop.here(cause, "choose another name", "reserved-name")
    if previous.kind == "use":
        fix = f"as in `{EXAMPLES['use']}` or `use shapes`"
        return stop.missing("`use` needs a file or a bundled library", fix)
    if previous.kind in NAMING - {"init"}:
        cause = f"this {previous.kind} needs a name"
        return stop.missing(cause, f"as in `{EXAMPLES[previous.kind]}`")
    if part == "state" and not found.starts_line:
        if found.kind == "(" and not stop.unclosed:
            cause = "a colour is `#rrggbb`, `#rgb`, a CSS name or one number"
            return stop.here(cause, "as in `#e2c275`", "bad-colour")
        if found.kind == "," and not named and not stop.unclosed:
            return stop.here("colours are separated by spaces", "remove the comma")
        if found.kind in ("GLYPHS", "steady") and not stop.unclosed:
            return stop.here(
                "the order is name, glyph, `steady`, colours", "as in `state sand 's' steady gold`"
            )
        if found.kind == "[" and named:
            return stop.here(
                "a family's bounds follow its name with no space", "as in `heat[0..7]`"
            )
        if stop.unclosed and ".." in stop.expected:
            return stop.here("a family is declared with a range", "as in `heat[0..7]`")
    if (
        part == "param"
        and not found.starts_line
        and "=" not in stop.expected
        and len(stop.read) > 1
    ):
        fix = "such as `3`, `0.25` or `35%`"
        return stop.here("a param's value is a single number", fix)
    joining = "|" in stop.expected and found.kind in (",", "+", "or", "NAME")
    in_set = part in ("class", "fill") or stop.caller in ("count", "total")
    if joining and in_set and not found.starts_line:
        return stop.here("states are joined with `|`", "as in `sand | water`")
    if part == "fill" and found.kind in ("INTEGER", "DECIMAL") and "|" in stop.expected:
        return stop.here("the probability comes before the states", "as in `fill 30% sand`")
    if part.startswith("neighbo") and found.kind == "," and not stop.unclosed:
        return stop.here("offsets are separated by spaces", "remove the comma")
    return None


def about_conditions(stop: Stop) -> Problem | None:
    found, previous, kinds = stop.found, stop.previous, [token.kind for token in stop.read[-4:]]
    if stop.part not in ("if", "after", "within", "let"):
        return None
    if found.kind in COMPARATORS and any(kind in COMPARATORS for kind in _comparison(stop)):
        return stop.here("comparisons do not chain", "join two with `and`, or write `in 2..3`")
    if stop.caller == "count" and previous.kind == "," and found.kind == "INTEGER":
        fix = f"did you mean {quoted(f'moore({found.text})')}?"
        return stop.here("a radius belongs to a neighbourhood", fix)
    if found.text == "then" and stop.following.kind == "->":
        return stop.here("a condition needs no `then`", "remove it")
    if found.text == "then" and "->" in stop.expected:
        return stop.here("a change starts with `->`", "write it in place of `then`")
    if found.kind == "is":
        fix = "as in `at(0, 1) is sand`; numbers are compared with `==`"
        return stop.here("`is` tests a cell, so it follows `at(dx, dy)`", fix)
    if found.kind == ".." and previous.kind != "..":
        return stop.here("a range follows `in`", "as in `count(alive) in 2..3`")
    after_in = "in" in kinds and "{" not in kinds
    if after_in and kinds[-3:] == [")", "in", "NAME"] and "at" in _comparison(stop):
        fix = f"write {quoted('is ' + previous.text)}"
        return Problem("syntax", stop.read[-2].span, "a cell's state is tested with `is`", fix)
    if after_in and (".." in stop.expected or previous.kind == "in" or found.kind == ","):
        cause = "`in` takes a range, or values in braces"
        return stop.missing(cause, "as in `in 2..3` or `in {2, 3}`")
    if found.kind == "," and "and" in stop.expected:
        return stop.here(
            "conditions are joined with `and` or `or`", "write one in place of the comma"
        )
    return None


def _comparison(stop: Stop) -> list[str]:
    kinds = [token.kind for token in reversed(stop.read)]
    return kinds[: min(kinds.index(word) for word in ("and", "or", stop.part) if word in kinds)]


def about_changes(stop: Stop) -> Problem | None:
    found, previous = stop.found, stop.previous
    if "->" in stop.expected and stop.part != "->":
        result_like = found.kind == "NAME" and stop.following.kind in ("}", "move", "swap", "set")
        if found.kind in ("move", "swap", "set", "stay") or result_like:
            return stop.here("a change starts with `->`", f"write {quoted('-> ' + found.text)}")
        if found.kind == "}":
            cause = "this rule has no change: `->` is missing"
            return stop.missing(cause, "end it with one, such as `-> sand` or `-> move (0, 1)`")
    if stop.part != "->":
        return None
    if found.kind == "if":
        return stop.here(
            "conditions come before the changes", "move this `if` above the first `->`"
        )
    if found.text == "else":
        fix = "the first rule that matches wins, so write the other case as the next rule"
        return stop.here("a rule has no `else`", fix)
    if previous.kind in ("move", "swap", "set", "at"):
        cause = f"`{previous.text}` needs an offset in brackets"
        return stop.missing(cause, f"as in `{previous.text} (0, 1)`, for the cell below")
    if found.kind in ("|", ",", "or") and "->" in stop.expected:
        return stop.here("each change has its own arrow", "as in `-> sand -> water`")
    if found.kind in ("move", "swap", "set", "and") and "->" in stop.expected:
        if found.starts_line:
            return stop.here("each change has its own arrow", f"write `-> {found.text}`")
        cause = "a change is one state, one move, swap or set, or a state and then one of those"
        return stop.here(cause, "as in `-> mud move (0, 1)`")
    if (
        previous.kind == ")"
        and found.kind == "NAME"
        and not found.starts_line
        and "->" in stop.expected
    ):
        return stop.here(
            "the new state comes first", f"as in {quoted(f'-> {found.text} move (0, 1)')}"
        )
    if previous.kind in ("INTEGER", "DECIMAL", "%") and ":" in stop.expected:
        cause = "a weight is followed by a colon and a change"
        return stop.missing(cause, "as in `-> 5%: fire`")
    if found.kind in ("*", "[", "!") and previous.kind in ("->", ":"):
        return stop.here(
            "a change names a single state", "as in `-> sand`; `stay` keeps the cell as it is"
        )
    return None


def about_pictures(stop: Stop) -> Problem | None:
    found = stop.found
    if not stop.in_picture or len(stop.unclosed) > 1 + _AROUND.get(stop.read[0].kind, 0):
        return None
    if found.kind in CONDITION_WORDS and "if" in stop.expected:
        return stop.here("a condition starts with `if`", f"write `if {found.text}`")
    if found.kind in ("if", "->") and stop.previous.kind == "{":
        return stop.here(
            "a rule starts with its picture", "such as `[sand]`, or `[*]` for any cell"
        )
    if found.kind in ("STRING", "GLYPHS", "HEX_COLOUR", "INTEGER"):
        return stop.here("a picture is made of the names of states", "as in `[sand]; air`")
    if found.kind == ",":
        return stop.here(
            "the cells of a row are separated by spaces", "a line break or `;` ends the row"
        )
    return None


def about_rows(stop: Stop) -> Problem | None:
    found = stop.found
    if stop.previous.kind == "test":
        return stop.missing("a test needs a name in double quotes", 'as in `test "sand falls" {`')
    if stop.previous.kind in ("after", "within"):
        word = stop.previous.kind
        fix = f'as in `{word} 1 "..."` or `{word} 5 total(sand) == 1`'
        return stop.missing(f"`{word}` needs the number of a generation", fix)
    if found.kind == "," and stop.previous.kind == "STRING":
        return stop.here("rows are separated by spaces or line breaks", "remove the comma")
    if "STRING" in stop.expected and (found.kind in ("STRAY", "..", "*", "HEX_COLOUR")):
        return stop.here("rows stand in double quotes", 'as in `".s."`', "bad-quotes")
    return None
