"""Checking `state` statements: their families, glyphs and palettes."""

from dataclasses import replace
from unicodedata import normalize

from rulec import ir
from rulec.front.check.declarations.colours import state_colours
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.scope import Scope, Symbol
from rulec.front.diagnostics.report import counted, quoted
from rulec.front.syntax import limits, tree


def glyphs_of(text: str) -> str:
    """The text with one character for each glyph: without the selectors that follow some emoji."""
    return normalize("NFC", text.replace("\ufe0f", "").replace("\ufe0e", ""))


def add_stand_in(scope: Scope, name: str) -> None:
    """Adds a placeholder for a state with an error, so that later states keep their numbers."""
    scope.states.incomplete = True
    if len(scope.states) < limits.STATES:
        scope.states.append(ir.State(name, None, (0,), False, 0))


def add_states(scope: Scope, node: tree.State, symbol: Symbol) -> None:
    first = len(scope.states)
    levels = _levels(scope, node)
    colours = state_colours(scope, node) or (0,)
    if levels is None:
        add_stand_in(scope, symbol.name)
        return
    glyphs = _glyphs(scope, node, len(levels))
    for place, level in enumerate(levels):
        name = f"{symbol.name}[{level}]" if node.bounds else symbol.name
        palette = (_blend(colours, place, len(levels)),) if node.bounds else colours
        glyph = glyphs[place] if glyphs else None
        scope.states.append(ir.State(name, glyph, palette, node.steady, level, node.grainy))
        if glyph:
            scope.states.glyphs[glyph] = first + place
    symbol.value = (
        ir.Family(symbol.name, first, levels[0], levels[-1]) if node.bounds else 1 << first
    )


def recolour(scope: Scope, node: tree.State, states: ir.StateSet, is_family: bool) -> None:
    """Gives new colours to states of a used file. They stay `steady` or `grainy`, unless told."""
    colours, numbers = state_colours(scope, node) or (0,), ir.members(states)
    for place, number in enumerate(numbers):
        palette = (_blend(colours, place, len(numbers)),) if is_family else colours
        state = replace(scope.states[number], palette=palette)
        if node.steady or node.grainy:
            state = replace(state, steady=node.steady, grainy=node.grainy)
        scope.states[number] = state


def _levels(scope: Scope, node: tree.State) -> range | None:
    low: int | None = 0
    high: int | None = 0
    if node.bounds:
        constants = Expressions(scope)
        low = constants.constant(node.bounds.low, "a family's bound")
        high = constants.constant(node.bounds.high, "a family's bound")
    if low is None or high is None:
        return None
    span = node.bounds.span if node.bounds else node.name.span
    if low > high:
        cause = f"the range {low}..{high} runs backwards, so this family has no members"
        scope.report.error("bad-index", span, cause, f"write `{high}..{low}`")
        return None
    if (total := len(scope.states) + high - low + 1) > limits.STATES:
        if not (scope.states.incomplete and len(scope.states) == limits.STATES):
            cause = f"this makes {total:,} states, and the limit is {limits.STATES}"
            scope.report.error("limit", span, cause)
        return None
    return range(low, high + 1)


def _glyphs(scope: Scope, node: tree.State, members: int) -> str | None:
    if node.glyphs is None:
        return None
    glyphs = glyphs_of(node.glyphs.text)
    if problem := _glyph_problem(scope, node, glyphs, members):
        scope.report.error("bad-glyph", node.glyphs.span, *problem)
        scope.states.incomplete = True
        return None
    return glyphs


def _glyph_problem(
    scope: Scope, node: tree.State, glyphs: str, members: int
) -> tuple[str, str] | None:
    if len(glyphs) != members:
        if node.bounds:
            cause = (
                f"this family has {counted(members, 'member')} but {counted(len(glyphs), 'glyph')}"
            )
            return cause, "give each member one glyph, or leave them all out"
        return f"a glyph is one character, but this is {len(glyphs)}", ""
    for place, glyph in enumerate(glyphs):
        if glyph.isspace():
            return "white space cannot be a glyph, as rows ignore it", "try `'.'`"
        if glyph == "*":
            return "`*` cannot be a glyph, as in rows it means any state", "choose another"
        if glyph == '"':
            return '`"` cannot be a glyph, as it ends a row', "choose another"
        if glyph < " " or "\x7f" <= glyph <= "\x9f":
            return "a control character cannot be a glyph", "choose another"
        if glyph in glyphs[:place]:
            return f"two members of this family have the glyph `{glyph}`", ""
        if glyph in scope.states.glyphs:
            owner = scope.states[scope.states.glyphs[glyph]].name
            if owner.partition("[")[0] != node.name.text:  # else the whole line is a duplicate
                return f"`{glyph}` is already the glyph of {quoted(owner)}", "choose another"
    return None


def _blend(stops: tuple[int, ...], place: int, members: int) -> int:
    """The colour of a family's member, with each channel rounded half up."""
    steps = max(1, members - 1)
    stop, part = divmod(place * (len(stops) - 1), steps)
    ends = (stops[stop].to_bytes(4), stops[min(stop + 1, len(stops) - 1)].to_bytes(4))
    channels = (
        (2 * (low * (steps - part) + high * part) + steps) // (2 * steps)
        for low, high in zip(*ends, strict=True)
    )
    return int.from_bytes(bytes(channels))
