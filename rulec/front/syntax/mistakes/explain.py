"""Explaining a syntax error. Each `about_*` function knows one kind, and the first match wins."""

from rulec.base.span import Problem
from rulec.front.diagnostics.report import listed, quoted
from rulec.front.syntax.mistakes import habits, nesting, quantities, results, spelling, statements
from rulec.front.syntax.mistakes.stop import CLOSERS, Stop
from rulec.front.syntax.mistakes.wording import EXAMPLES, wanted
from rulec.front.syntax.tables import END
from rulec.front.syntax.tokens import LINE_WORDS, RESERVED


def explain(stop: Stop) -> Problem:
    for recognise in (
        habits.about_turns,
        habits.about_operators,
        habits.about_attributes,
        quantities.about_assignments,
        quantities.about_starting_values,
        quantities.about_sends,
        spelling.about_marks,
        spelling.about_characters,
        spelling.about_the_start,
        spelling.about_spelling,
        results.about_results,
        habits.about_choices,
        habits.about_calls,
        quantities.about_quantities,
        statements.about_settings,
        statements.about_declarations,
        statements.about_conditions,
        statements.about_changes,
        statements.about_pictures,
        statements.about_rows,
        nesting.about_brackets,
        nesting.about_order,
    ):
        if mistake := recognise(stop):
            return mistake
    return _anything_else(stop)


def _anything_else(stop: Stop) -> Problem:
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
        return stop.missing(f"{needed} is missing after {after}", fix)
    wants_name = needed.startswith(("a state", "a name"))
    if found.kind in RESERVED and wants_name and not ends_part:
        return stop.here(f"`{found.text}` is a reserved word, and {needed} is needed here", fix)
    return stop.here(f"expected {needed} after {after}, not {quoted(found.text)}", fix)
