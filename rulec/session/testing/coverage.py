"""Which rules, changes and sends the tests of one file put to work."""

from collections.abc import Iterator, Set

import numpy as np

from rulec import ir
from rulec.base.span import Span
from rulec.engines.reference.propose import STAY
from rulec.engines.reference.runs import Run


class Coverage:
    """A change has fired once it is carried out, which a `stay` always is.

    A send has fired once it moves an amount above 0.
    """

    def __init__(self, program: ir.Program) -> None:
        self._program = program
        # A rule is known by its span, and a change by that and its number.
        self._matched: set[Span] = set()
        self._drawn: set[tuple[Span, int]] = set()
        self._fired: set[tuple[Span, int]] = set()
        self._sent: set[Span] = set()
        self._sends = [send for one_pass in program.passes for send in one_pass.sends]

    def observe(self, run: Run) -> None:
        self._sent |= {transfer.send.span for transfer in run.sent if transfer.amount.any()}
        asked = run.proposals
        stayed, granted = asked.kind == STAY, run.outcome.granted
        events = asked.rule << 32 | (asked.change + 1) << 2 | stayed << 1 | granted
        for event in np.unique(events[asked.rule >= 0]).tolist():
            rule, number = run.one_pass.rules[event >> 32], ((event & 0xFFFFFFFF) >> 2) - 1
            self._matched.add(rule.span)
            if number >= 0:
                self._drawn.add((rule.span, number))
                # A set stays only if its offset comes out as (0, 0), and that refuses it.
                if event & 1 or (event & 2 and rule.images[0].changes[number].kind != "set"):
                    self._fired.add((rule.span, number))

    def report(self) -> list[str]:
        """A summary, and then a line for each gap."""
        rules = self._program.rules
        changes = {(rule.span, n) for rule in rules for n in range(len(rule.weights))}
        tallies = [
            _tally(self._matched, {rule.span for rule in rules}, "rules matched"),
            _tally(self._fired, changes, "changes fired"),
        ]
        if self._sends:
            tallies.append(_tally(self._sent, {send.span for send in self._sends}, "sends fired"))
        gaps = (f"{span.source.path}:{span.line}: {gap}" for span, gap in self._gaps())
        return [f"{self._program.path}: {', '.join(tallies)}", *gaps]

    def _gaps(self) -> Iterator[tuple[Span, str]]:
        for rule in self._program.rules:
            if rule.span not in self._matched:
                yield rule.span, f"rule `{rule.name}` never matched"
                continue
            for number, span in enumerate(rule.change_spans):
                if (rule.span, number) not in self._fired:
                    fate = "always refused" if (rule.span, number) in self._drawn else "never drawn"
                    change = " ".join(span.text.split())
                    yield span, f"`{change}` of rule `{rule.name}` was {fate}"
        for send in self._sends:
            if send.span not in self._sent:
                yield send.span, f"this send never sent any `{send.quantity.name}`"


def _tally(done: Set[object], every: Set[object], what: str) -> str:
    """Count only those in `every`, since a test with its own params may have other rules."""
    return f"{len(done & every)} of {len(every)} {what}"
