"""Checking `lookup`, which picks one of a list of constants."""

import re

from rulec import ir
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.names.values import StateValue, Value, sort_of
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree

_NOT_WHOLE = re.compile(r"(?<!\S)(?!-?[0-9]{1,18}(?!\S))\S+")


def lookup(checker: Checker, node: tree.Call) -> Value | None:
    first, *items = node.arguments
    found = checker.value(first)
    index = found.result if isinstance(found, StateValue) else found and checker.whole(first)
    entries: list[int] = []
    sorts = set()
    for item in items:
        if not (listed := _entries(checker, item)):
            return None
        entries += listed[1]
        sorts.add(listed[0])
        if len(sorts) > 1:
            cause = "the entries of a `lookup` are all whole numbers, or all states"
            checker.error("type-mismatch", item.span, cause)
            return None
    if index is None:
        return None
    if isinstance(index, ir.Read):  # engines take such a table to have an entry for every state
        entries += entries[-1:] * (checker.scope.states.every.bit_length() - len(entries))
    table = ir.Lookup("lookup", tuple(entries), index)
    result = ir.Constant(table.at(index.value)) if isinstance(index, ir.Constant) else table
    return result if sorts == {"number"} else StateValue(result, result)


def _entries(checker: Checker, item: tree.Argument) -> tuple[str, list[int]] | None:
    """Their sort, and their values."""
    what = "an entry of a `lookup`"
    if isinstance(item, tree.Quoted):
        if (wrong := _NOT_WHOLE.search(item.text)) or not item.text.strip():
            cause = f"whole numbers are needed here, not {quoted(wrong[0]) if wrong else 'nothing'}"
            checker.error("bad-call", item.span, cause, 'put spaces between them, as in `"3 0 12"`')
            return None
        return "number", list(map(int, item.text.split()))
    if (value := checker.value(item)) is None:
        return None
    is_state = isinstance(value, StateValue)
    entry = (checker.constant_state if is_state else checker.constant)(item, what)
    return None if entry is None else (sort_of(value), [entry])
