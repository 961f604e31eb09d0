"""Checking the colours of states and of shades."""

import re
from itertools import pairwise

from rulec.front.check.names.scope import Scope, complete
from rulec.front.diagnostics.report import quoted, suggestion
from rulec.front.syntax import limits, tree
from rulec.front.syntax.colours import COLOUR_NAMES, WHITE, colour_value

_NO_COLOUR = "4294967295"


def state_colours(scope: Scope, node: tree.State) -> tuple[int, ...] | None:
    if not node.colours:
        cause = f"the state {quoted(node.name.text)} has no colour"
        fix = "add one, such as `gray` or `#e2c275`"
        if node.items is not None:  # it may be meant to amend a state of a used file
            states = (each for each in scope.symbols if each.kind == "state")
            others = [each.name for each in states if scope.uses_file(node.span, each.span)]
            fix = suggestion(node.name.text, others) or fix
        scope.report.error("bad-colour", node.span, cause, fix)
        return None
    if not are_sound(scope, node):
        return None
    return complete(colour_value(word.text) for word in node.colours)


def are_sound(scope: Scope, node: tree.State | tree.Shade) -> bool:
    is_state = isinstance(node, tree.State)
    if len(node.colours) > limits.COLOURS:
        noun = "state" if is_state else "shade"
        cause = f"this {noun} has {len(node.colours):,} colours, and the limit is {limits.COLOURS}"
        scope.report.error("limit", node.colours[limits.COLOURS].span, cause)
        return False
    errors, after_mistake = scope.report.errors, False
    for word in node.colours:
        wrong = colour_value(word.text) is None and (is_state or word.text != "own")
        fix = _colour_fix(word, node) if wrong else ""
        # A run of words that are nothing like colours is one mistake.
        if wrong and (fix or not after_mistake):
            usual = "write `#rrggbb`, `#rgb` or a CSS name such as `orange`"
            cause = f"{quoted(word.text)} is not a colour"
            scope.report.error("bad-colour", word.span, cause, fix or usual)
        if wrong and is_state and not fix.startswith(("did", "a colour")):
            scope.unknown.suppressed.add(word.text)  # `state sand water`
            scope.states.incomplete = True
        after_mistake = wrong
    return scope.report.errors == errors


def _colour_fix(word: tree.Word, node: tree.State | tree.Shade) -> str:
    text = word.text
    if text == "like":
        return "it stands in braces, as in `state brine teal { like water }`"
    if text == "transparent":
        return "a colour's last two digits may be its alpha, and `#00000000` is clear"
    if text == _NO_COLOUR:
        return "to match any state in a picture, write `*`"
    for first, second in pairwise(node.colours):
        if word is first and text.isalpha() and colour_value(text + second.text) is not None:
            return f"did you mean {quoted(text + second.text)}?"
    if text.isdecimal():
        return f"a colour's number is R + 256*G + 65536*B, at most {WHITE}"
    if text.startswith("#"):
        if text[1:].lower() in COLOUR_NAMES:
            return f"did you mean `{text[1:]}`?"
        return "a colour has 3, 6 or 8 digits after `#`, each 0 to 9 or a to f"
    if re.fullmatch("[0-9a-fA-F]{6}", text):
        return f"did you mean `#{text}`?"
    if isinstance(node, tree.Shade):
        return suggestion(text, [*COLOUR_NAMES, "own"])
    if len(text) == 1 and word is node.colours[0] and node.glyphs is None:
        return f"a glyph stands in single quotes: `'{text}'`"
    return suggestion(text, [*COLOUR_NAMES, "steady", "grainy"])
