"""A step of CHANGELOG.md, done to a pinned program. It must then give its old frames."""

import re

import rulec


def loaded(text):
    """With `1:` before each change that has no weight, in the rules that now need it."""
    try:
        return rulec.loads(text)
    except rulec.RulesError as error:
        lines = text.split("\n")
        for found in error.diagnostics:
            if found.code == "relative-weight" and "-> 0.5:" in lines[found.line - 1]:
                _weigh_every_change(lines, found.line - 1)
    return rulec.loads("\n".join(lines))


def _weigh_every_change(lines, number):
    """Those of the rule that has a change on that line. Each has a line of its own."""
    while "->" in lines[number - 1]:
        number -= 1
    while "->" in lines[number]:
        lines[number] = re.sub(r"-> (?![\w.]+:)", "-> 1: ", lines[number])
        number += 1
