"""Random numbers and conditions that use reals, quantities, properties, sums and draws."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from math import isfinite
from typing import NamedTuple

from rulec import ir
from tests.expressions import SAMPLES, Expressions, Number, literal

_USUAL = (0.5, 0.25, 1.0, 2.0, 0.1, 3.7, -1.0, -0.3, 10.0)
_EXTREME = (3e38, -1e30, 1e-20, 1e-40, 2.0**-40, 2.0**24 + 2, 2.0**31, 88.5, -87.4)
_SIGNS = {"+": "+", "-": "+", "*": "*", "/": "/", "%": "modulo"}
_ARITY = {"exp": 1, "log": 1, "sqrt": 1, "sin": 1, "cos": 1, "abs": 1, "clamp": 3}
_ARITY |= {"tanh": 1, "atan2": 2}
_DEEPEST = 3  # readings inside readings


class Named(NamedTuple):
    """A quantity or a property, with the values that it is likely to have."""

    name: str
    kind: str
    low: float
    high: float

    @property
    def is_real(self):
        return isinstance(self.low, float)

    def sample(self, rng):
        value = (rng.uniform if self.is_real else rng.randint)(self.low, self.high)
        return 0.0 if 0 < abs(value) < 1.01 * ir.TINIEST else value  # a start must be storable


def decimal(value):
    if abs(value) > 1e18:  # too large for a literal
        return f"({decimal(value / 1e18)} * 1e18)"
    text = f"{value:.8e}".replace("e+", "e") if "e" in repr(value) else repr(round(value, 6))
    return f"({text})" if text[0] == "-" else text


def _worked_out(name, *operands):
    """The samples of a real operation."""
    build = ir.call if name in ir.DERIVED else ir.apply
    each = zip(*(operand.samples for operand in operands), strict=True)
    return [build(name, *map(ir.real, values)).value for values in each]


@dataclass
class QuantityExpressions(Expressions):
    bitwise: bool = False  # only what `bits` can run
    infinite: bool = False
    named: list = field(default_factory=list)
    fates: list = field(default_factory=list)  # the properties that are states
    lets: list = field(default_factory=list)  # Numbers
    rule_lets: list = field(default_factory=list)
    truths: list = field(default_factory=list)  # the lets that are conditions
    functions: list = field(default_factory=list)  # the lets that take two numbers
    totals: bool = False  # only rules may read the whole world
    sums: int = 0  # how many `own` may leave
    depth: int = 0

    @contextmanager
    def where(self, **settings):
        before = {name: getattr(self, name) for name in settings}
        vars(self).update(settings)
        yield
        vars(self).update(before)

    def _some(self, values):
        return self.rng.choices(values, k=SAMPLES)

    def steps(self):
        """A computed offset."""
        steps = [self._step(), self._step() if self.maybe(0.4) else self.rng.choice("0001")]
        self.rng.shuffle(steps)
        return f"({steps[0]}, {steps[1]})"

    def _step(self):
        if self.random and self.maybe(0.3):
            return "random(-1..1)"
        with self.where(depth=self.depth + 1):
            if self.maybe(0.3):
                return f"sign({self.real(0).text})"
            text, samples = self.number(0)
        return self.rng.choice(
            (f"{text} % 3 - 1", f"clamp({text} - {literal(samples[0])}, -1, 2)", f"{text} % 2")
        )

    def _place(self):
        """What follows the name of something that is read."""
        if self.isotropic or self.maybe(0.55):
            return ""
        may_compute = not self.bitwise and self.depth < _DEEPEST
        return self.steps() if may_compute and self.maybe(0.15) else str(self.offset())

    def state(self):
        """A state that is worked out."""
        if self.fates and self.maybe(0.6):
            return self.rng.choice(self.fates) + self._place()
        return f"at{self._place() or (0, 0)}"

    def _read(self, real):
        """A `let`, a quantity or a property, if there is one."""
        lets = [n for n in self.lets + self.rule_lets if isinstance(n.samples[0], float) == real]
        if lets and not self.isotropic and self.maybe(0.3):
            return self.rng.choice(lets)
        if named := [each for each in self.named if each.is_real == real]:
            one = self.rng.choice(named)
            return Number(one.name + self._place(), [one.sample(self.rng) for _ in range(SAMPLES)])
        return None

    def _reading(self):
        if self.sums and self.maybe(0.25):
            return Number(self.rng.choice(("dx", "dy")), self._some((-1, 0, 1)))
        if self.maybe(0.4) and (read := self._read(real=False)):
            return read
        if self.bitwise or self.depth >= _DEEPEST or self.maybe(0.4):
            return super()._reading()
        with self.where(depth=self.depth + 1):
            return self._whole()

    def _whole(self):
        rng = self.rng
        match rng.randrange(13):
            case 0 if self.random:
                low, high = rng.choice(((0, 1), (1, 6), (-200, 55), (-(2**31), 2**31 - 1)))
                return Number(f"random({low}..{high})", self._some(range(low, high + 1)))
            case 1 if self.random:
                high = self.number(0)
                return Number(f"random(1..{high.text})", [max(n // 2, 1) for n in high.samples])
            case 2:
                with self.where(reach=1):
                    step = self.steps() if self.maybe(0.3) else self.offset()
                text = f"span({self.common().text}, {step}, {rng.choice((1, 2, 3, 5))})"
                return Number(text, self._some((0, 0, 1, 1, 2)))
            case 3:
                return self._region(self.number, "sum")
            case 4:
                name, (text, samples) = rng.choice(("floor", "round", "sign")), self.any(1)
                whole = [ir.call(name, ir.real(value)).value for value in samples]
                return Number(f"{name}({text})", whole)
            case 5:
                place = self.number(0).text if self.maybe(0.5) else rng.choice((0, 1, 2, 7, 63))
                if place == 2:
                    text = f'lookup({self.number(1).text}, "1 0 -9 300", 7)'
                    return Number(text, self._some((1, 7)))
                return Number(f"bit({self.number(1).text}, {place})", self._some((0, 1)))
            case 6:
                sign, a, b = rng.choice("/%"), self.number(1), self.number(rng.choice((0, 1)))
                samples = [ir.operate(sign, *pair) for pair in zip(a[1], b[1], strict=True)]
                return Number(f"({a.text} {sign} {b.text})", samples)
            case 7:
                (text, samples), high = self.number(1), self.number(0)
                samples = [min(max(n, -3), top) for n, top in zip(samples, high[1], strict=True)]
                return Number(f"clamp({text}, -3, {high.text})", samples)
            case 8:
                return Number(f"((run + {self.number(0).text}) % 2)", self._some((0, 1)))
            case 9:
                return Number(f"count({self.state()}{self.area()[0]})", self._some(range(5)))
        return self._compound(self.number)

    def _compound(self, part):
        """Of the kind that `part` writes."""
        if self.sums and self.maybe(0.6):
            with self.where(sums=self.sums - 1):
                text, samples = part(0)
            return Number(f"own({text})", samples)
        if self.maybe(0.3):
            a, b = part(0), part(self.rng.choice((0, 1)))
            text = f"(if {self.condition(0)} then {a.text} else {b.text})"
            return Number(text, self._some(a.samples + b.samples))
        with self.where(reach=self.reach if not self.sums and self.depth < 2 else 1):
            area, cells = self.area()
        # The body of a wide sum is plain, or the program would take long to compile.
        depth = self.depth + (cells > 4) if cells < 20 else _DEEPEST
        with self.where(sums=self.sums + 1, reach=1, depth=depth, random=False, rule_lets=[]):
            text, samples = part(self.rng.choice((0, 1, 1)))
            if cells < 20 and self.maybe(0.3):
                text = f"{text} * {self.rng.choice(('dx', 'dy'))} - own({self._plain(part)})"
        name = self.rng.choice(("sum", "sum", "least", "most"))
        join = {"sum": sum, "least": min, "most": max}[name]
        joined = [join(self.rng.choices(samples, k=cells)) for _ in range(SAMPLES)]
        whole = isinstance(samples[0], int)
        return Number(f"{name}({text}{area})", [*map(ir.wrapped, joined)] if whole else joined)

    def _plain(self, part):
        with self.where(sums=0, depth=_DEEPEST):
            return part(0).text

    def _region(self, part, *more):
        area = f"region({self.common(empty=not self.infinite).text})"
        if self.totals and self.maybe(0.4):
            return self._total(part)
        if not self.infinite and self.maybe(0.3):
            area = "region(at(0, 0))"
        elif self.maybe(0.3):
            members = self.common(empty=not self.infinite).text
            number = self.rng.choice(("1", "clamp(level, 0, 2)", "count(at(0, 0), vonneumann) / 2"))
            area = f"region(if at(0, 0) is {members} then {number} else 0)"
        if more and self.maybe(0.4):
            return Number(f"count({self.common().text}, {area})", self._some((0, 1, 1, 2, 5, 20)))
        text, samples = self._anywhere(part)
        return Number(f"{self.rng.choice(('least', 'most', *more))}({text}, {area})", samples)

    def _total(self, part):
        if self.infinite or self.maybe(0.3):
            counts = self._some((0, 3, 40, 200))
            text = f"total({self.common(empty=not self.infinite).text})"
            return (
                Number(f"(1.0 * {text})", [*map(float, counts)])
                if part == self.real
                else Number(text, counts)
            )
        text, samples = self._anywhere(part)
        form = self.rng.choice(("total(0 + {})", "least({}, world)", "most({}, world)"))
        return Number(form.format(text), samples)

    def _anywhere(self, part):
        inside = {"sums": 0, "reach": 1, "random": False, "totals": False, "rule_lets": []}
        with self.where(depth=self.depth + 1, **inside):
            return part(0)

    def area(self):
        if self.maybe(0.15):
            radius = min(self.reach, self.rng.choice((1, 2, 3, 6)))
            return f", disc({radius})", {1: 4, 2: 12, 3: 28, 6: 112}[radius]
        return super().area()

    def any(self, depth):
        return self.real(depth) if self.maybe(0.6) else self.number(depth)

    def real(self, depth):
        """Never a constant. Now and then it is infinite or NaN."""
        if not depth:
            return self._real_reading()
        name = self.rng.choice((*"++--**//%", "min", "max", "pow", "pow", *_ARITY))
        operands = [self.real(depth - 1)]
        for _ in range(1, _ARITY.get(name, 2)):
            operands.append(self.any(depth - 1) if self.maybe(0.5) else self._real_constant(name))
        if name != "pow" or self.maybe(0.3):
            self.rng.shuffle(operands)
        texts = [operand.text for operand in operands]
        if name == "-":
            operands[1] = Number("", [-value for value in operands[1].samples])
        text = f"({f' {name} '.join(texts)})" if name in _SIGNS else f"{name}({', '.join(texts)})"
        return Number(text, _worked_out(_SIGNS.get(name, name), *operands))

    def _real_constant(self, name):
        if self.maybe(0.15):
            return Number("gain", [0.75] * SAMPLES)
        value = self.rng.choice(_EXTREME if self.maybe(0.15) else _USUAL)
        if name == "pow" and self.maybe(0.5):
            value = self.rng.choice((2, 3, 5, -2, 11))
        return Number(decimal(value), [value] * SAMPLES)

    def _real_reading(self):
        if self.maybe(0.55) and (read := self._read(real=True)):
            return read
        with self.where(depth=self.depth + 1):
            match self.rng.randrange(8) if self.depth <= _DEEPEST else None:
                case 0 if self.random and self.maybe(0.3):
                    return Number("normal()", [self.rng.gauss() for _ in range(SAMPLES)])
                case 0 if self.random:
                    return Number("random()", [self.rng.random() for _ in range(SAMPLES)])
                case 1 if self.maybe(0.5):
                    return self._region(self.real)
                case 2 if self.functions:
                    a, b = self.real(0), self.any(0)
                    return Number(f"{self.rng.choice(self.functions)}({a[0]}, {b[0]})", a.samples)
                case 3 | 4:
                    return self._compound(self.real)
            (text, samples), scale = self.number(0), self.rng.choice((1.0, 0.1, -0.25))
        return Number(f"({decimal(scale)} * {text})", [scale * value for value in samples])

    def share(self):
        """A real that is mostly between 0 and 1."""
        text, samples = self.any(self.rng.choice((0, 0, 1, 2)))
        usual = sorted(abs(value) for value in samples if isfinite(value) and value) or [1]
        scale = min(max(0.6 / usual[len(usual) // 2], 1e-30), 1e30)
        return f"{f'abs({text})' if self.maybe(0.6) else text} * {decimal(scale)}"

    def condition(self, depth):
        if depth or self.maybe(0.55):
            return super().condition(depth)
        if self.truths and not self.isotropic and self.maybe(0.15):
            return self.rng.choice(self.truths)
        if self.bitwise or self.depth >= _DEEPEST:
            return super().condition(0)
        with self.where(depth=self.depth + 1):
            match self.rng.randrange(10):
                case 0 | 1 if self.random:
                    return f"chance({self.share()})"
                case 2:
                    return f"at{self.offset()} is {self.state()}"
                case 3:
                    return f"at{self.steps()} is {self.common().text}"
                case 4 if self.maybe(0.5):
                    return "(if {} then {} else {})".format(*(self.condition(0) for _ in "abc"))
        text, samples = self.real(self.rng.choice((0, 0, 1, 1, 2)))
        usable = [value for value in samples if abs(value) < 3e38] or [0.0]
        low, high = map(decimal, sorted(self.rng.choices(usable, k=2)))
        sign = self.rng.choice(("<", "<=", ">", ">=", "<", ">", "!=", "==", "in", "not in"))
        if sign.endswith("in"):
            return f"{text} {sign} {low}..{high}"
        return f"{text} {sign} {self.any(0).text if self.maybe(0.2) else low}"
