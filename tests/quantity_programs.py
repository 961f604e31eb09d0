"""Programs as those of tests/programs.py, with the same options, whose cells hold quantities.

A `bitwise` one has only properties, open classes and lets.
"""

from random import Random

from hypothesis import strategies as st

from tests.expressions import Number, States, literal
from tests.programs import SYMMETRIES, Options, Writer
from tests.quantity_expressions import Named, QuantityExpressions, decimal

# The whole of each storage type, ranges that just pass one, and everyday ones.
_RANGES = (
    *((0, 2**bits - 1) for bits in (1, 8, 16)),
    *((-(2**bits), 2**bits - 1) for bits in (7, 15, 31)),
    *((0, 256), (-129, 0), (-1, 128), (0, 65536), (-1, 32768), (2**31 - 9, 2**31 - 1)),
    *((0, 9), (0, 200), (-5, 5), (3, 40)),
    *((0.0, 1.0), (0.0, 1.0), (-1.0, 1.0), (-273.0, 9999.0), (0.5, 2.0), (-50.0, 50.0)),
    *((-3e38, 3e38), (0.0, 1e-11)),
)
_VECTORS = ((-1, 1), (-3, 3), (-127, 127), (-128, 128), (-1.0, 1.0), (-2.5, 2.5))


def program(rng: Random, **options) -> str:
    return _QuantityWriter(rng, Options(**options)).text()


def programs(**options):
    return st.integers(0, 2**32).map(lambda seed: program(Random(seed), **options))


def _written(value):
    return decimal(value) if isinstance(value, float) else literal(value)


class _QuantityWriter(Writer):
    def __init__(self, rng, options):
        super().__init__(rng, options)
        plain = self.write
        self.write = QuantityExpressions(
            rng,
            plain.size,
            min(plain.reach, 9),  # offsets add up, inside sums
            plain.random,
            plain.coordinates,
            bitwise=options.bitwise,
            infinite=options.infinite,
        )
        self.quantities, self.sendable = [], []

    def _states(self):
        lines, write = super()._states(), self.write
        declared = ["param gain = 0.75 in 0..2", *self._properties(), *self._quantities()]
        powders, lone = set(), []
        for number, line in enumerate(lines):
            name = line.split()[1].partition("[")[0]
            if name == "spark":
                continue
            states = {n for n, full in enumerate(write.names) if full.partition("[")[0] == name}
            items = list(self._items(is_family=name not in write.names))
            if lone and self.maybe(0.2):
                items.insert(0, f"like {write.names[like := self.rng.choice(lone)]}")
                powders |= states if like in powders else set()
            if self.maybe(0.5):
                items.append("in powder")
                powders |= states
            lone += [*states] if name in write.names else []
            if not self.options.bitwise and self.maybe(0.4):
                line = line.replace("steady", "grainy")
            lines[number] = f"{line} {{ {'; '.join(items)} }}" if items else line
        if powders:
            write.classes.append(States("powder", frozenset(powders)))
        return [*declared, "class powder", *lines]

    def _properties(self):
        low, high = self.rng.choice(((0, 5), (0, 255), (-200, 100), (0, 70000)))
        properties = [Named("density", "property", low, high)]
        if not self.options.bitwise:
            properties.append(Named("gloss", "property", -1.0, 2.0))
        for each in properties:
            self.write.named.append(each)
            yield f"property {each.name} = {_written(each.sample(self.rng))}"
        self.write.fates.append("fate")
        yield f"property fate = {self.rng.choice(self.write.names)}"

    def _quantities(self):
        if self.options.bitwise:
            return
        for name in ("life", "charge", "mass", "scent")[: self.rng.choice((1, 2, 2, 3, 4))]:
            one = Named(name, self.rng.choice(("field", "layer")), *self.rng.choice(_RANGES))
            self.sendable.append(one)
            start = f" = {_written(one.sample(self.rng))}" if self.maybe(0.6) else ""
            yield f"{one.kind} {name} in {_written(one.low)}..{_written(one.high)}{start}"
        self.quantities += self.sendable
        if self.maybe(0.4):
            kind, ends = self.rng.choice(("field", "field", "layer")), self.rng.choice(_VECTORS)
            self.quantities += [Named(name, kind, *ends) for name in ("vx", "vy")]
            yield "{} (vx, vy) in {}..{}".format(kind, *ends)
        self.write.named += self.quantities * 2

    def _items(self, is_family):
        for each in dict.fromkeys(self.write.named):
            if each.kind != "layer" and self.maybe(0.6):
                value = _written(each.sample(self.rng))
                if each.kind == "property" and is_family:
                    value += " + level % 3"
                tuned = each.name == "gloss" and self.maybe(0.2)
                yield f"{each.name} = {'gain' if tuned else value}"
        if self.maybe(0.6):
            yield f"fate = {self._state()}"

    def _areas(self):
        yield from super()._areas()
        write = self.write
        # They may be used inside sums, so they draw nothing, and look no farther than next door.
        with write.where(random=False, reach=1, depth=2):
            for name in ("crowd", "warmth")[: self.rng.randint(0, 2)]:
                text, samples = self._let()
                write.lets.append(Number(name, samples))
                yield f"let {name} = {text}"
            if self.maybe(0.4):
                yield f"let calm = {write.condition(0)}"
                write.truths.append("calm")
        if not self.options.bitwise and self.maybe(0.5):
            write.functions.append("bell")
            yield "let bell(v, m) = v * exp(-(v - m) * (v - m) / 50.0)"

    def _let(self):
        return (self.write.number if self.options.bitwise else self.write.any)(1)

    def _scene(self):
        *lines, end = super()._scene()
        yield from lines
        for one in self.quantities:
            low, high = _written(one.low), _written(one.high)
            value = f"random({low}..{high})"
            if one.is_real:
                value = (
                    f"{self.rng.choice(('random()', 'noise(4)'))} * ({high} * 0.5 - {low} * 0.5)"
                )
                value = f"({value} + {low} * 0.5) * 2"
            where = f" if {'x % 50 < 9' if self.options.quiet else 'chance(80%)'}"
            yield f"    fill with {one.name} = {value}{where}"
        yield end

    def _passes(self):
        write, nested = self.write, self.maybe(0.35) and not self.options.bitwise
        with write.where(totals=True):
            lines = list(super()._passes())
        if self.options.bitwise:
            return lines
        if not lines[0].startswith("pass"):
            lines = ["pass first {", *lines, "}"]
        starts = [number for number, line in enumerate(lines) if line.startswith("pass")]
        place = self.rng.choice([*starts, len(lines)])
        if self.maybe(0.65):
            repeat = " repeat 2" if self.maybe(0.2) else ""
            with write.where(rule_lets=[], totals=True):
                sends = [self._send() for _ in range(self.rng.choice((1, 1, 2, 3)))]
            lines[place:place] = [f"pass flow{repeat} {{", *sends, "}"]
        if nested:
            starts = [number for number, line in enumerate(lines) if line.startswith("pass")]
            end = self.rng.choice([*starts[1:], len(lines)])
            lines = ["pass outer repeat 2 {", *lines[:end], "}", *lines[end:]]
            for name in write.marks[:1] if self.maybe(0.5) else ():
                lines = [line.replace(f"moved({name})", "moved(outer)", 1) for line in lines]
        return lines

    def _send(self):
        write, one, to = self.write, self.rng.choice(self.sendable), self.write.offset()
        symmetry = f" {self.rng.choice(SYMMETRIES)}" if self.maybe(0.7) else ""
        tests = [write.condition(0)] if self.maybe(0.4) else []
        if self.options.quiet or self.maybe(0.5):  # downhill, so it comes to rest
            amount = f"({one.name} - {one.name}{to}) / {self.rng.choice((8, 9, 16))}"
            if self.options.quiet:
                tests.append(f"{one.name} - {one.name}{to} > {decimal(one.high / 4 - one.low / 4)}")
        else:
            amount = (write.any if one.is_real else write.number)(self.rng.choice((0, 1))).text
            if self.options.infinite:
                tests.append(f"count({write.particles().text}) > 0")
        condition = f" if {' and '.join(tests)}" if tests else ""
        return f"    send {one.name} to {to}{symmetry}: {amount}{condition}"

    def _conditions(self, count):
        lets, self.write.rule_lets = [], []
        for name in ("one", "two")[: self.rng.choice((0, 0, 0, 1, 2))]:
            text, samples = self._let()
            self.write.rule_lets.append(Number(name, samples))
            lets.append(f"let {name} = {text}")
        return [*lets, *super()._conditions(count)]

    def _quiet_rule(self, symmetry):
        if self.options.bitwise or self.maybe(0.75):
            return super()._quiet_rule(symmetry)
        one, own = self.rng.choice(self.sendable), self.write.particles().text
        step = _written(
            one.high / 8 - one.low / 8 if one.is_real else (one.high - one.low) // 9 + 1
        )
        conditions = self._conditions(self.rng.choice((0, 1)))  # first, since they name the lets
        fading = self._weighted([f"{one.name} = {one.name} - {step}"])
        return "", [f"[{own} & !spark]", *conditions, *fading]

    def _change(self, kind, aim, symmetry):
        if self.options.bitwise:
            return super()._change(kind, aim, symmetry)
        if self.maybe(0.04):
            return "stay"
        turning = not self.options.movers and self.maybe(0.55 if kind == "become" else 0.3)
        result = self._result(symmetry) if turning else ""
        aim = self.write.steps() if self.maybe(0.3) else aim
        values = self._assignments() if self.maybe(0.65) or not (result or kind != "become") else ""
        if kind in ("move", "swap"):
            return f"{result} {kind} {aim}{values and f' with {values}'}".strip()
        own = " with ".join(filter(None, (result, values)))
        if kind == "become":
            return own
        other = self._result(symmetry) if self.maybe(0.6) else ""
        values = f" with {self._assignments()}" if not other or self.maybe(0.5) else ""
        return f"{own} set {aim} {other}{values}".strip()

    def _result(self, symmetry):
        if self.maybe(0.2) and not (self.options.quiet or (self.options.bitwise and symmetry)):
            return self.write.state()
        result = super()._result(symmetry)
        fresh = not self.options.bitwise and not result.startswith("at") and self.maybe(0.25)
        return f"new {result}" if fresh else result

    def _entry(self, symmetry):
        result = self._result(symmetry) if self.maybe(0.8) else ""
        return f"{result} with {self._assignments()}" if not result or self.maybe(0.4) else result

    def _scores(self):
        names = [one.name for one in self.quantities]
        shifted = [f"{let.text}(1, 0)" for let in self.write.lets]
        return [*names, *(f"{name} - own({name})" for name in names), *shifted]

    def _assignments(self):
        count = min(len(self.quantities), self.rng.choice((1, 1, 1, 2, 3)))
        chosen = self.rng.sample(self.quantities, count)
        return ", ".join(f"{one.name} = {self._value(one)}" for one in chosen)

    def _value(self, one):
        """Mostly within the range, and now and then past an end."""
        write, low, high = self.write, _written(one.low), _written(one.high)
        text = (write.any if one.is_real else write.number)(self.rng.choice((0, 1, 1, 2))).text
        match self.rng.randrange(6):
            case 0:
                return text
            case 1:
                return f"{one.name} {self.rng.choice('+-')} {text}"
            case 2:
                return f"{one.name}{write.offset()} {self.rng.choice(('+ 1', '- 1', '/ 2', '* 2'))}"
        if one.is_real:
            return f"{low} + ({high} - {low}) * (({write.share()}) % 1.1)"
        return f"({text} + {one.name}) % {one.high - one.low + 3} + {low} - 1"

    def _weighted(self, changes):
        if self.options.bitwise or self.maybe(0.7):
            return super()._weighted(changes)
        if len(changes) == 1 or self.maybe(0.5):
            weights = [f"chance({self.write.share()} / {len(changes)})" for _ in changes]
            weights[1:] = ["10%" if self.maybe(0.3) else weight for weight in weights[1:]]
        else:
            weights = [f"({self.write.any(self.rng.choice((0, 1))).text})" for _ in changes]
            weights[1:] = ["2" if self.maybe(0.3) else weight for weight in weights[1:]]
        return [f"-> {weight}: {change}" for weight, change in zip(weights, changes, strict=True)]
