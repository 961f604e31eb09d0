"""From a rule string to the rules that a person would write for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulec.formats.file_warnings import Warn, ignore
from rulec.formats.golly import larger, lifelike, lines, vocabulary
from rulec.formats.golly.cover import cover
from rulec.formats.golly.diagrams import ORDER, Diagrams
from rulec.formats.golly.grids import Grid, split_rule
from rulec.formats.golly.larger import Larger
from rulec.formats.golly.lifelike import LifeLike
from rulec.formats.golly.source import Automaton
from rulec.formats.golly.vocabulary import Vocabulary

_SOUP = "init soup { fill 35% alive }"
_ALWAYS_INVERTED = """\
// Under B0 all of empty space comes alive, and with this rule it stays so. As in Golly, the
// world is shown inverted: `alive` is a cell that differs from that background."""
_STROBING = """\
// Under B0 all of empty space comes alive, and with this rule it dies again. As in Golly, odd
// generations are shown inverted, so that the background stays empty."""
_REMARK = re.compile(r"[0-9]\s+(?![SsBb]\s*[0-9]|[VvHh]\b)\w")  # a space that ends a rule string


def parse(rule: str, warn: Warn = ignore) -> LifeLike | Larger | None:
    """None if `rule` is not a rule string, and so may be a name."""
    return larger.parse(rule, warn) or lifelike.parse(rule, warn)


def readings(rule: str) -> list[str]:
    """What a pattern may mean by `rule`, the likeliest first. Golly stops at the first space."""
    both = [rule, *(word.rstrip(",") for word in rule.split()[:1])]
    return list(dict.fromkeys(both[::-1] if _REMARK.search(rule) else both))


def split(rule: str, warn: Warn = ignore) -> tuple[str, LifeLike | Larger | None, Grid]:
    """The rule's name, the rule itself if that is a rule string, and the grid it runs on."""
    name, grid = split_rule(rule, warn)
    parsed = parse(name, warn)
    if (
        isinstance(parsed, Larger)
        and re.search(":.*[0-9]", rule)
        and grid != enlarged_grid(parsed, grid)
    ):
        grid = enlarged_grid(parsed, grid)
        warn(
            f"`{rule}` runs on `{grid.suffix}`: as in Golly, "
            "the sides of a Larger than Life grid are at least twice the range"
        )
    return name, parsed, grid


def enlarged_grid(rule: LifeLike | Larger, grid: Grid) -> Grid:
    """The grid as Golly enlarges it: for Larger than Life, to at least twice the range."""
    least = 2 * rule.radius if isinstance(rule, Larger) else 0
    return Grid(grid.wraps, max(grid.width, least), max(grid.height, least))


def spelling(rule: LifeLike | Larger) -> str:
    return larger.spelling(rule) if isinstance(rule, Larger) else lifelike.spelling(rule)


def runs_literally(rule: LifeLike | Larger, grid: Grid) -> bool:
    """Whether a B0 rule is run as written, and not inverted as Golly stores it."""
    return rule.states > 2 or (rule.strobes and grid.finite and grid.wraps)


def automaton(
    rule: LifeLike | Larger, grid: Grid, colours: Sequence[int] = (), *, literal: bool = False
) -> Automaton:
    """With `literal`, a B0 rule runs as written on any grid."""
    words = vocabulary.generations(rule.states, colours)
    reach = rule.radius if isinstance(rule, Larger) else 1
    blank = Automaton(spelling(rule), words, [], reach, scene=_SOUP)
    if literal or not rule.wakes or runs_literally(rule, grid):
        return replace(blank, rules=[*_ageing(words), *_rules(rule, words)], wakes=rule.wakes)
    if not rule.strobes:
        rules = list(_rules(rule.writing_inverted().reading_inverted(), words))
        return replace(blank, rules=rules, note=_ALWAYS_INVERTED)
    rules = [
        *_rules(rule.writing_inverted(), words, "even_", ["t % 2 == 0"]),
        *_rules(rule.reading_inverted(), words, "odd_", ["t % 2 == 1"]),
    ]
    return replace(blank, rules=rules, note=_STROBING)


def _ageing(words: Vocabulary) -> list[str]:
    if len(words.states) == 2:
        return []
    fade = ["rule fade { [dying] -> dying[level + 1] }"] * (len(words.states) > 3)
    return [f"rule vanish {{ [{words.states[-1]}] -> dead }}", *fade]


def _larger_count(rule: Larger, words: Vocabulary) -> str:
    area, name = larger.area(rule.shape, rule.radius), larger.SHAPES[rule.shape][0]
    if name in lines.AREA_NAMES.values():
        name += f"({rule.radius})"
    else:
        words.declare_area(name, area)
    return f"count(alive, {name})"


def _by_count(
    count: str,
    most: int,
    birth: Sequence[int],
    survival: Sequence[int],
    words: Vocabulary,
    prefix: str = "",
    when: Sequence[str] = (),
) -> Iterator[str]:
    def rule(name: str, own: str, tests: list[str], result: str) -> str:
        condition = f"if {' and '.join([*when, *tests])} " if when or tests else ""
        return f"rule {prefix}{name} {{ {own} {condition}-> {result} }}"

    if birth:
        tests = [f"{count} {lines.within(birth)}"] if len(birth) <= most else []
        yield rule("birth", "[dead] ", tests, "alive")
    if len(survival) <= most:
        tests = [f"{count} {lines.within(survival, negated=True)}"] if survival else []
        yield rule("death", "[alive]", tests, words.states[2 % len(words.states)])


def _rules(
    rule: LifeLike | Larger, words: Vocabulary, prefix: str = "", when: Sequence[str] = ()
) -> Iterator[str]:
    if isinstance(rule, Larger):
        count = _larger_count(rule, words)
        yield from _by_count(count, rule.neighbours, rule.birth, rule.survival, words, prefix, when)
    elif area := lifelike.totalistic_area(rule):
        birth, survival = (lifelike.counts(rule, area, own) for own in (0, 1))
        count = lines.count_of("alive", area, words)
        yield from _by_count(count, len(area), birth, survival, words, prefix, when)
    elif lifelike.is_isotropic(rule):
        yield from _isotropic_rules(rule, words, prefix, when)
    else:
        if when:  # the checker cannot otherwise prove that empty space stays empty
            yield f"rule {prefix}empty_space {{ [dead] if count(alive) == 0 -> stay }}"
        diagrams = Diagrams(rule.states)
        found = cover(diagrams, lifelike.diagram(rule, diagrams, ageing=False))
        for number, line in enumerate(found, 1):
            yield lines.rule_text(f"{prefix}case{number}", line, words, when)


def _isotropic_rules(
    rule: LifeLike, words: Vocabulary, prefix: str, when: Sequence[str]
) -> Iterator[str]:
    """Rules with pictures for each count's exceptional letters, then counts for the rest."""
    usual: tuple[list[int], list[int]] = [], []
    for own in (0, 1):
        for count in range(9):
            classes = lifelike.classes(count)
            lives, dies = lifelike.letters(rule, count, own)
            if len(lives) > len(dies):
                usual[own].append(count)
            for letter in dies if count in usual[own] else lives:
                index, others = max(classes[letter]), words.every & ~0b10
                ring = [0b10 if index & lifelike.BIT[at] else others for at in ORDER[:-1]]
                result = 1 if letter in lives else own * 2 % rule.states
                line = lines.Line((*ring, 1 << own), result, "rotate mirror")
                name = f"{prefix}{'' if letter in lives else 'not_'}{'BS'[own]}{count}{letter}"
                yield lines.rule_text(name, line, words, when)
    yield from _by_count("count(alive)", 8, *usual, words, prefix, when)


def life_history() -> Automaton:
    """Life that keeps a trace of where it has been, which Golly has built in."""
    names = ["dead", "alive", "history", "marked_alive", "marked_dead", "start", "boundary"]
    colours = [vocabulary.BACKGROUND, 0x00FF00, 0x800000, 0xD8FFD8, 0x0000FF, 0x00FFFF, 0x606060]
    words = vocabulary.numbered(7, dict(enumerate(names)), dict(enumerate(colours)))
    words.declarations += ["", "class on = alive | marked_alive | start"]
    dies = "count(on) not in 2..3 or count(boundary) > 0"
    rules = [
        "rule birth { [dead | history] if count(on) == 3 -> alive }",
        "rule marked_birth { [marked_dead] if count(on) == 3 -> marked_alive }",
        f"rule death {{ [alive] if {dies} -> history }}",
        f"rule marked_death {{ [marked_alive | start] if {dies} -> marked_dead }}",
    ]
    return Automaton("LifeHistory", words, rules, scene=_SOUP, named=True)
