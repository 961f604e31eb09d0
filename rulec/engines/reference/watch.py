"""The NaNs, and the values beyond their ranges, in the changes that one run proposes.

A change counts whether or not it then wins its cells, unless it aims out of the world.
"""

from collections.abc import Iterator

from rulec import ir
from rulec.analysis.watches import Mishap, Watch, sees_anything, watches
from rulec.engines.reference.propose import Proposals, cases, propose
from rulec.engines.reference.view import View
from rulec.lower.sends import exchange


def watched(
    view: View, one_pass: ir.Pass, proposals: Proposals | None, mishaps: tuple[Mishap, ...]
) -> Iterator[tuple[int, Watch, int]]:
    """The number of a rule, one of its watches, and at how many cells that holds, if at any."""
    program = view.program
    if one_pass.sends:
        one_pass, proposals = ir.Pass(one_pass.name, (exchange(program, one_pass),)), None
    for number, rule in enumerate(one_pass.rules):
        for image_number, image in enumerate(rule.images):
            for change_number, change in enumerate(image.changes):
                if not any(watches(program.every_state, case, mishaps) for case in change.cases):
                    continue
                asked = proposals = proposals or propose(view, one_pass)
                chosen = (asked.rule == number) & (asked.image == image_number)
                chosen &= (asked.change == change_number) & ~asked.astray
                if not chosen.any():
                    continue
                chosen &= view.value(sees_anything(program, rule))
                for case, where in cases(view, change):
                    for watch in watches(program.every_state, case, mishaps):
                        if count := int((chosen & where & view.value(watch.condition)).sum()):
                            yield number, watch, count
