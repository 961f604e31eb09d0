"""The text of whole valid programs, whose rules really fire and collide.

`program(Random(7), movers=True)` is one, and `programs(movers=True)` a Hypothesis strategy. The
options are the fields of `Options`, and combine freely, but for `bitwise` with `movers`.
"""

import re
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from hypothesis import strategies as st

from rulec.ir import POLICIES
from tests.expressions import ENDS, PERCENTAGES, Expressions, Family, States

_SIDES = (1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 31, 32, 33, 63, 64, 65, 67, 127, 128, 131, 137)
_QUIET_SIDES = (67, 128, 131, 200, 257, 321)
SYMMETRIES = ("mirror", "mirror", "flip", "rotate", "rotate", "mirror flip", "mirror rotate")
_COLOURS = {
    "air": "black",
    "sand": "steady gold tan khaki",
    "water": "blue navy",
    "stone": "gray",
    "fire": "red red orange",
}
_HEADINGS = (
    *("", "repeat 3 until still", "order shuffled", "order sampled", "order one"),
    *(
        "order shuffled repeat 2 until still",
        "order one repeat 70",
        "order one repeat 9 until still",
    ),
)


@dataclass(frozen=True)
class Options:
    bitwise: bool = False  # deterministic changes in place, at most 16 states, reach 2
    movers: bool = False  # only moves and swaps, and nothing changes state
    infinite: bool = False  # `edges infinite`
    quiet: bool = False  # comes to rest, but for a few sparks that roam and stir things up
    coordinates: bool = True  # may read x, y, t, width and height
    turns: bool = False  # passes may have `order` and `until still`, and the scene may have one
    size: tuple | None = None
    conflicts: str | None = None
    rules: int | None = None  # in each pass; by default a handful


def program(rng: Random, **options) -> str:
    return Writer(rng, Options(**options)).text()


def programs(**options):
    return st.integers(0, 2**32).map(lambda seed: program(Random(seed), **options))


class Writer:
    def __init__(self, rng, options):
        self.rng, self.options = rng, options
        sides = _QUIET_SIDES if options.quiet else _SIDES
        size = options.size or (rng.choice(sides), rng.choice(sides))
        # Far offsets would make an unbounded world grow too fast to test.
        reach = 2 if options.bitwise or options.infinite else rng.choice((1, 2, 2, 3, 9, 64))
        self.write = Expressions(rng, size, reach, not options.bitwise, options.coordinates)
        self.maybe = self.write.maybe
        self.rule_count = 0
        shapes = Random(hash(rng.getstate()[1]))  # so that these leave the other choices alone
        # A turn of hexagons can double an offset.
        self.is_hex = not options.bitwise and reach < 64 and shapes.random() < 0.25
        self.wall = "wall" if options.bitwise else shapes.choice(("wall", "extend"))
        self.extras = Random(shapes.random())  # for events, pictures as results and choices
        self.periods = Random(shapes.random())
        self.emits = not (options.bitwise or options.movers) and self.extras.random() < 0.4
        if options.bitwise:
            self.kinds = ["become"]
        elif options.movers:
            self.kinds = rng.choice((["move"], ["move"], ["swap"], ["move", "move", "swap"]))
        else:
            self.kinds = rng.sample(["become", "move", "move", "swap", "set"], rng.randint(1, 5))

    def text(self):
        declarations = [*self._states(), *self._classes(), *self._areas()]
        settings = [
            "size {} x {}".format(*self.write.size),
            f"edges {self._edges()}",
            f"grid {'hex' if self.is_hex else 'square'}",
            f"conflicts {self.options.conflicts or self.rng.choice(POLICIES)}",
            f"param often = {self.rng.randint(1, 50)}%",
            f"param heavy = {self.rng.randint(1, 9)}",
        ]
        passes, scene = list(self._passes()), list(self._scene())
        if self.options.turns:
            passes, scene = self._in_turns(passes, scene)
        return "\n".join([*settings, *declarations, *passes, *scene, ""])

    def _in_turns(self, passes, scene):
        """Other headings for the passes, and one more pass at the end of the scene."""
        if not passes[0].startswith("pass"):
            passes = ["pass first {", *passes, "}"]
        for number, (line, following) in enumerate(pairwise(passes)):
            if line.startswith("pass"):
                has_rules = following.lstrip().startswith("rule")
                heading = self.rng.choice(_HEADINGS if has_rules else _HEADINGS[:2])
                passes[number] = f"pass {line.split()[1]} {heading} {{"
        if scene[-1:] == ["}"] and self.maybe(0.4):
            lines = [f"pass early {self.rng.choice(_HEADINGS)} {{", *self._rules(), "}", "}"]
            scene[-1:] = [re.sub(r"moved\(\w+\)", "moved(early)", line) for line in lines]
        return passes, scene

    def _edges(self):
        if self.options.infinite:
            return "infinite"
        across, down = (
            self.rng.choice(("wrap", "wrap", self.wall, f"wall {self._state()}")) for _ in "xy"
        )
        if self.options.quiet and down == "wrap" and not self.options.bitwise:
            down = "wall"  # so that what falls lands
        return down if self.maybe(0.5) else f"{across}, {down}"

    def _states(self):
        write = self.write
        lone = list(_COLOURS)[: self.rng.choice((1, 2, 2, 3, 3, 4, 5))]
        write.names += lone
        write.levels += [0] * len(lone)
        lines = [f"state {name} {_COLOURS[name]}" for name in lone]
        room = (16 if self.options.bitwise else 256) - self.options.quiet
        for name in ("heat", "hue")[: self.rng.choice((0, 0, 1, 1, 2)) or len(lone) == 1]:
            members = min(self.rng.choice((2, 3, 3, 4, 4, 6, 11, 40, 255)), room - len(write.names))
            if members:
                end = self.rng.choice([end for end in ENDS if abs(end) < 2**33])
                at_an_end = end - members + 1 if end > 0 else end
                low = self.rng.choice((0, 0, 0, 1, 3, at_an_end, at_an_end))
                levels = range(low, low + members)
                write.families.append(Family(name, len(write.names), low, levels[-1]))
                write.names += [f"{name}[{level}]" for level in levels]
                write.levels += levels
                lines.append(f"state {name}[{low}..{levels[-1]}] red blue")
        # The spark is not among the names, so no rule makes one.
        return [*lines, "state spark white"] if self.options.quiet else lines

    def _classes(self):
        for name in ("loose", "solid")[: self.rng.randint(0, 2)]:
            states = self.write.states()
            yield f"class {name} = {states.text}"
            self.write.classes.append(States(name, states.members))

    def _areas(self):
        for name in ("near", "far")[: self.rng.randint(0, 2)]:
            offsets = {self.write.offset() for _ in range(self.rng.randint(1, 7))}
            offsets |= {(0, 0)} if self.maybe(0.3) else set()
            self.write.areas[name] = len(offsets)
            yield f"neighbourhood {name} = {' '.join(map(str, sorted(offsets)))}"

    def _scene(self):
        yield "init {"
        density = self.rng.choice((10, 30, 50, 50, 70, 70, 90, 100))
        matter = "!(air | spark)" if self.options.quiet else "!air"
        yield f"    fill {density}% {matter}"
        if len(self.write.names) > 8:  # or else the lone states would be lost among the members
            yield f"    fill 30% {self.write.names[1]} | {self._state()}"
        if self.options.quiet:
            width, height = self.write.size
            yield f"    fill air if {self.rng.choice(('x > width / 2', 'y < height / 2', 'y < 3'))}"
            for _ in range(self.rng.randint(1, 3)):
                x, y = self.rng.randrange(width), self.rng.randrange(height)
                yield f"    fill spark if x == {x} and y == {y}"
        yield "}"

    def _passes(self):
        churning = "become" in self.kinds and not self.options.quiet
        churning &= self.maybe(0.9 if self.options.bitwise else 0.6)
        if self.maybe(0.4) and not self.options.quiet:
            yield from self._churning() if churning else ()
            yield from self._rules()
            return
        names = ["first", "second", "third"][: self.rng.choice((1, 2, 2, 3))]
        if {"move", "swap"} & set(self.kinds):
            self.write.marks = self.rng.sample(names, self.rng.randint(0, len(names)))
        for name in names:
            repeat = self.rng.choice(("", "", "", " repeat 2", " repeat 3"))
            yield from (f"pass {name}{repeat} {{", *self._rules(), "}")
        if churning:
            yield from ("pass churn {", *self._churning(), "}")
        if self.options.quiet:
            yield from ("pass roam {", *self._roaming(), "}")

    def _rules(self):
        count = self.options.rules or self.rng.choice((1, 2, 2, 3, 3, 4, 5))
        has_period = self.options.quiet and self.options.coordinates and self.periods.random() < 0.3
        period = f"if t % {self.periods.randint(2, 5)} == {self.periods.randint(0, 1)}"
        for number in range(count):
            self.rule_count += 1
            symmetry = self.rng.choice(SYMMETRIES) if self.maybe(0.4) else ""
            if self.options.quiet:
                symmetry, lines = self._quiet_rule(symmetry)
                lines[1:1] = [period] * has_period
            else:
                lines = self._rule(symmetry, last=number == count - 1)
            yield f"rule r{self.rule_count} {symmetry}".rstrip() + " {"
            yield from (f"    {line}" for line in lines)
            yield "}"

    def _rule(self, symmetry, last):
        write = self.write
        kinds = [self.rng.choice(self.kinds) for _ in range(self._change_count())]
        own = write.common(empty="move" not in kinds and self.maybe(0.7))
        picture = {(0, 0): f"[{own.text}]"}
        for _ in range(self.rng.choice((0, 0, 1, 1, 2))):
            picture[self._near()] = write.common().text
        # A rule with no condition would hide the rules after it.
        fewest = 0 if last or len(picture) > 1 else 1
        conditions = self._conditions(self.rng.choice((fewest, fewest, 1, 1, 2)))
        aims = [write.offset() for _ in kinds]
        if self.maybe(0.3):  # all one way, as when things fall
            aims = [(dx, abs(dy) or 1) for dx, dy in aims]
        if "move" in kinds and self.maybe(0.25):  # at cells known to be empty, so with no chains
            conditions += [f"if at{aim} is air" for aim in aims]
        if self.options.infinite and 0 in own.members:
            if self.maybe(0.5):
                picture[self._near()] = write.common(empty=False).text
            else:
                conditions.append(f"if count({write.particles().text}) > 0")
        changes = [self._change(*each, symmetry) for each in zip(kinds, aims, strict=True)]
        extras, is_free = self.extras, not (self.options.bitwise or self.options.movers)
        if is_free and extras.random() < 0.25:
            changes[extras.randrange(len(changes))] = self._rewrite(picture, symmetry)
        if not self.options.bitwise and kinds[0] in ("move", "swap") and extras.random() < 0.25:
            conditions.append(f"let (i, j) = {self._choice()}")
            changes[0] = f"{kinds[0]} {extras.choice(('(i, j)', '(i, j)', '(sign(j), -i)'))}"
        return [*_rows(picture), *conditions, *self._weighted(self._emitting(changes))]

    def _rewrite(self, picture, symmetry):
        """A picture as a result. It may make the rule's picture larger."""
        picture.setdefault(self._near(), "*")
        entries = {at: f"[{self._entry(symmetry)}]" for at in picture if self.maybe(0.85)}
        return "{ " + "; ".join(_rows(dict.fromkeys(picture, "*") | entries)) + " }"

    def _entry(self, symmetry):
        return self._result(symmetry)

    def _choice(self):
        write = self.write
        area = self.rng.choice(("moore", "vonneumann", "vonneumann(2)", "disc(2)"))
        numbers = [f"count({write.common().text}, vonneumann)", "level + dx", "0.5 * dy - dx", "1"]
        condition = f", at(0, 0) is {write.common().text}" if self.maybe(0.6) else ""
        number = self.rng.choice([*numbers, *self._scores()])
        return f"{self.rng.choice(('best', 'pick'))}({number}, {area}{condition})"

    def _scores(self):
        return []

    def _emitting(self, changes):
        events = ("", " emit boom", " emit fizz") if self.emits else ("",)
        return [change + self.extras.choice(events) for change in changes]

    def _quiet_rule(self, symmetry):
        """A rule that needs a spark near, or else lowers a state or drops a particle."""
        write, options = self.write, self.options
        conditions = self._conditions(self.rng.choice((0, 1, 1)))
        story = self.rng.choice(("stir", "decay", "fall"))
        if story == "decay" and not options.movers:
            state = self.rng.randrange(1, len(write.names))
            if options.coordinates and self.maybe(0.3):  # wakes a world that had gone to sleep
                conditions.append(f"if t {self.rng.choice(('==', '>'))} {self.rng.randint(5, 60)}")
            changes = self._weighted([write.names[self.rng.randrange(state)]])
            return symmetry, [f"[{write.names[state]}]", *conditions, *changes]
        if story == "fall" and not options.bitwise and not options.infinite:
            aim = (self.rng.choice((-1, 0, 0, 1)), self.rng.choice((1, 1, 3)))
            if self.maybe(0.5):
                conditions.append(f"if at{aim} is air")
            changes = self._weighted(self._emitting([f"move {aim}"]))
            lines = [f"[{write.particles().text}]", *conditions, *changes]
            return ("mirror" if symmetry else ""), lines
        kinds = [self.rng.choice(self.kinds) for _ in range(self._change_count())]
        own = write.particles() if "move" in kinds else write.states()
        changes = self._emitting([self._change(kind, write.offset(), symmetry) for kind in kinds])
        conditions.append(f"if count(spark{write.area()[0]}) > 0")
        return symmetry, [f"[{own.text} & !spark]", *conditions, *self._weighted(changes)]

    def _churning(self):
        """Rules that keep the world mixed, where random ones would soon make it all one state."""
        one, another = self.rng.choices(self.write.names[1:], k=2)
        crowding = f"(count(!air) + count({one}, vonneumann(2)))"
        yield f"rule thin {{ [!air] if {crowding} % 4 == 1 -> air }}"
        yield f"rule sow {{ [air] if {crowding} % 5 == 2 -> {one} }}"
        yield f"rule mix {{ [*] if {crowding} % 5 == 3 -> {another} }}"

    def _roaming(self):
        dx, dy = self._near()
        if self.options.bitwise:
            yield f"rule arrive {{ [*] if at{dx, dy} is spark -> spark }}"
            yield "rule leave { [spark] -> air }"
        else:
            yield f"rule roam {{ [spark] -> 5: swap {dx, dy} -> swap {self._near()} }}"

    def _near(self):
        """An offset at which a picture stays small enough to read."""
        while max(map(abs, offset := self.write.offset())) > 3:
            pass
        return offset

    def _conditions(self, count):
        return [
            f"if {self.write.condition(self.rng.choice((0, 0, 0, 1, 2)))}" for _ in range(count)
        ]

    def _change_count(self):
        return 1 if self.options.bitwise else self.rng.choice((1, 1, 1, 2, 2, 3, 5))

    def _change(self, kind, aim, symmetry):
        if self.maybe(0.05):
            return "stay"
        if kind == "become":
            return self._result(symmetry)
        turning = not self.options.movers and self.maybe(0.4)
        change = f"{self._result(symmetry)} {kind} {aim}" if turning else f"{kind} {aim}"
        return f"{change} {self._result(symmetry)}" if kind == "set" else change

    def _state(self):
        return "air" if self.maybe(0.15) else self.rng.choice(self.write.names)

    def _result(self, symmetry):
        # Images with different results would need a draw to choose among them.
        isotropic = bool(symmetry) and self.options.bitwise
        if self.write.families and self.maybe(0.4):
            self.write.isotropic = isotropic
            member = self.write.member()
            self.write.isotropic = False
            return member
        if not isotropic and not self.options.quiet and self.maybe(0.3):
            return f"at{self.write.offset()}"
        return self._state()

    def _weighted(self, changes):
        if len(changes) == 1:
            sure = self.options.bitwise or self.maybe(0.7)
            weights = ["" if sure else f"{self.rng.choice((*PERCENTAGES, 'often', '0%'))}: "]
        elif self.maybe(0.3):
            most = 100 // len(changes)
            weights = [f"{self.rng.choice((most, self.rng.randint(1, most)))}%: " for _ in changes]
        else:
            choices = ("", "", "", "2: ", "3: ", "0.5: ", "heavy: ", "0: ", "300: ")
            weights = [self.rng.choice(choices) for _ in changes]
            weights[self.rng.randrange(len(weights))] = ""
            if "0.5: " in weights:  # which is ambiguous beside a change without a weight
                weights = [weight or "1: " for weight in weights]
        return [f"-> {weight}{change}" for weight, change in zip(weights, changes, strict=True)]


def _rows(picture):
    xs, ys = zip(*picture, strict=True)
    return [
        "  ".join(picture.get((x, y), "*") for x in range(min(xs), max(xs) + 1))
        for y in range(min(ys), max(ys) + 1)
    ]
