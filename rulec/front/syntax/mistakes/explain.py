"""Each `about_*` function knows one kind of mistake. The first to recognise it has the word."""

from rulec.front.diagnostics.report import listed, quoted
from rulec.front.syntax.mistakes.calls import about_calls
from rulec.front.syntax.mistakes.habits import about_attributes, about_choices, about_operators
from rulec.front.syntax.mistakes.nesting import about_brackets, about_order
from rulec.front.syntax.mistakes.quantities import (
    about_assignments,
    about_quantities,
    about_sends,
    about_starting_values,
)
from rulec.front.syntax.mistakes.spelling import (
    about_characters,
    about_marks,
    about_spelling,
    about_the_start,
)
from rulec.front.syntax.mistakes.statements import (
    about_changes,
    about_conditions,
    about_declarations,
    about_pictures,
    about_rows,
    about_settings,
)
from rulec.front.syntax.mistakes.stop import CLOSERS, Mistake, Stop
from rulec.front.syntax.mistakes.wording import EXAMPLES, wanted
from rulec.front.syntax.tables import END
from rulec.front.syntax.tokens import LINE_WORDS, RESERVED


def explain(stop: Stop) -> Mistake:
    for recognise in (
        about_operators,
        about_attributes,
        about_assignments,
        about_starting_values,
        about_sends,
        about_marks,
        about_characters,
        about_the_start,
        about_spelling,
        about_choices,
        about_calls,
        about_quantities,
        about_settings,
        about_declarations,
        about_conditions,
        about_changes,
        about_pictures,
        about_rows,
        about_brackets,
        about_order,
    ):
        if mistake := recognise(stop):
            return mistake
    return _anything_else(stop)


def _anything_else(stop: Stop) -> Mistake:
    found, after = stop.found, quoted(stop.previous.text)
    example = EXAMPLES.get(stop.part)
    fix = f"as in `{example}`" if example else ""
    if found.kind in CLOSERS.values() and found.kind not in [
        CLOSERS[t.kind] for t in stop.unclosed
    ]:
        return stop.here(f"this `{found.kind}` closes nothing", "remove it")
    if stop.accepts(END):
        return stop.here(f"{quoted(found.text)} does not belong in this statement", fix)
    needed = listed(wanted(stop.expected, stop.previous.kind), "or")
    ends_part = found.kind in LINE_WORDS or found.kind in ("}", END)
    if found.starts_line and ends_part:
        return Mistake("syntax", stop.gap, f"{needed} is missing after {after}", fix)
    wants_name = needed.startswith(("a state", "a name"))
    if found.kind in RESERVED and wants_name and not ends_part:
        return stop.here(f"`{found.text}` is a reserved word, and {needed} is needed here", fix)
    return stop.here(f"expected {needed} after {after}, not {quoted(found.text)}", fix)
