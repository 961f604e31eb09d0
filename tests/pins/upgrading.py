"""The steps of CHANGELOG.md, done to a pinned program. It must then give its old frames."""

import os
import re
from pathlib import Path

import rulec

OLD_PHYSICS = Path(__file__).with_name("kept") / "physics.rules"


def loaded(text):
    """With the old `physics`, and with `1:` before each change that now needs a weight."""
    text = text.replace("use physics", f'use "{Path(os.path.relpath(OLD_PHYSICS)).as_posix()}"')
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
