"""The LALR tables that lark builds from the text of a grammar, as plain data."""

from typing import Any, NamedTuple

END = "$END"
LAYOUT = b"1"  # changes whenever what `build` returns does


class Production(NamedTuple):
    origin: str
    length: int
    builder: str  # empty for a production that only hands on its children
    kept: list[int]  # the children that are not mere punctuation
    spliced: bool  # its children become children of its parent


class Tables(NamedTuple):
    """A keyword or a mark is named by its own text, and any other terminal in capitals."""

    actions: list[dict[str, int]]  # the state to go to, or ~n to reduce by production n
    productions: list[Production]
    start: int
    accept: int
    literals: list[str]
    patterns: dict[str, str]  # by priority


def build(grammar: str) -> Tables:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    parser = Lark(grammar, parser="lalr", start="statement", maybe_placeholders=False)
    table = parser.parse_interactive("").parser_state.parse_conf.parse_table
    literals = {t.name: t.pattern.value for t in parser.terminals if t.pattern.type == "str"}
    by_priority = sorted(parser.terminals, key=lambda terminal: -terminal.priority)
    numbers = {rule: number for number, rule in enumerate(parser.rules)}
    actions = [
        {
            literals.get(symbol, symbol if symbol.isupper() else f"<{symbol}>"): (
                argument if action is Shift else ~numbers[argument]
            )
            for symbol, (action, argument) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    return Tables(
        actions,
        [_production(rule) for rule in parser.rules],
        table.start_states["statement"],
        table.end_states["statement"],
        list(literals.values()),
        {t.name: t.pattern.to_regexp() for t in by_priority if t.name not in literals},
    )


def _production(rule: Any) -> Production:
    origin = str(rule.origin.name)
    kept = [
        place
        for place, symbol in enumerate(rule.expansion)
        if rule.options.keep_all_tokens or not (symbol.is_term and symbol.filter_out)
    ]
    spliced = origin.startswith("_")
    builder = rule.alias or ("" if spliced or rule.options.expand1 else origin)
    return Production(f"<{origin}>", len(rule.expansion), str(builder), kept, spliced)
