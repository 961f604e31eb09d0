"""A program as a `.rule` file that Golly loads."""

import re
from dataclasses import replace

from rulec import ir
from rulec.analysis import effects
from rulec.base.errors import RulecError
from rulec.formats.golly.diagrams import LEAF, ORDER, Diagrams
from rulec.formats.golly.evaluation import Evaluator, Inexpressible, transition
from rulec.formats.golly.naming import recognised
from rulec.formats.golly.rulestrings import spelling
from rulec.formats.golly.trees import tree_lines


def rule_name(stem: str) -> str:
    """A name that Golly takes for a rule's, and for its file's."""
    return re.sub(r"[^A-Za-z0-9_+-]+", "-", stem).strip("-") or "rule"


def exported(program: ir.Program, name: str) -> str:
    if len(program.states) < 2:
        raise RulecError(f"{program.path}: a Golly rule needs at least two states")
    if schedule := effects.named_schedule(program):
        reason = f"has a pass with {schedule}, and Golly changes all cells once, together"
        raise _refusal(program, None, reason)
    diagrams = Diagrams(len(program.states))
    try:
        root = transition(program, diagrams)
    except Inexpressible as obstacle:
        hint = "a Golly rule gives each cell one next state from the 3x3 square around it"
        if rule := recognised(program):
            hint = f"but Golly runs it with no file, as the rule `{spelling(rule)}`"
        raise _refusal(program, obstacle.rule, f"{obstacle.reason}; {hint}") from None
    if diagrams.value(root, [ir.EMPTY] * LEAF) != ir.EMPTY:
        reason = "changes a wholly empty region, which Golly's rule files must leave empty"
        raise _refusal(program, _first_waking_rule(program), reason)
    colours = (" ".join(map(str, s.colours[0].to_bytes(3, "little"))) for s in program.states)
    sections = {
        f"@RULE {name}": ["Exported by rulec."],
        "@TREE": tree_lines(diagrams, root),
        "@NAMES": [f"{number} {state.name}" for number, state in enumerate(program.states)],
        "@COLORS": [f"{number} {colour}" for number, colour in enumerate(colours)],
    }
    return "\n".join("\n".join([head, "", *body, ""]) for head, body in sections.items())


def _first_waking_rule(program: ir.Program) -> ir.Rule | None:
    """The first rule that changes a cell of an empty world."""
    diagrams = Diagrams(len(program.states))
    evaluator = Evaluator(program, diagrams, dict.fromkeys(ORDER, diagrams.constant(ir.EMPTY)))
    for one_pass in program.passes:
        if evaluator.run(one_pass) != diagrams.false:
            alone = (replace(one_pass, rules=(rule,)) for rule in one_pass.rules)
            return next(each.rules[0] for each in alone if evaluator.run(each) != diagrams.false)
    return None


def _refusal(program: ir.Program, rule: ir.Rule | ir.Send | None, reason: str) -> RulecError:
    if rule is None:
        return RulecError(f"{program.path}: cannot export this: it {reason}")
    place = f"{rule.span.source.path}:{rule.span.line}:{rule.span.column}"
    subject = f"rule `{rule.name}`" if isinstance(rule, ir.Rule) else "this"
    return RulecError(f"{place}: cannot export {subject}: it {reason}")
