"""The names that are built in but not reserved. A file may declare any that is not `TAKEN`."""

TAKEN = ("moore", "vonneumann", "hex")
AREAS = (*TAKEN, "disc", "region")
CHOOSING = ("best", "pick")
VARIABLES = ("run", "dx", "dy")
# How each is written. An argument in square brackets may be left out.
FORMS = {
    **{
        name: f"{name}(n)"
        for name in ("abs", "floor", "round", "sign", "exp", "log", "sqrt", "sin", "cos", "tanh")
    },
    **{name: f"{name}(a, b)" for name in ("min", "max", "pow", "atan2")},
    **{name: f"{name}(NUMBER, [AREA])" for name in ("sum", "least", "most")},
    **{name: f"{name}(NUMBER, [AREA], [CONDITION])" for name in CHOOSING},
    "clamp": "clamp(n, low, high)",
    "bit": "bit(n, i)",
    "lookup": "lookup(n, ENTRY, ...)",
    "random": "random([low..high])",
    "normal": "normal()",
    "noise": "noise(SCALE)",
    "span": "span(SET, OFFSET, LENGTH)",
    "waits": "waits(dx, dy)",
    "own": "own(NUMBER)",
    "disc": "disc(r)",
    "region": "region(SET)",
}
NAMES = frozenset({*AREAS, *VARIABLES, *FORMS})

# Names from other languages, each with the fix to offer.
GUESSES = {
    "rand": "write `random()` or `random(1..6)`",
    "randint": "write `random(1..6)`",
    "uniform": "write `random()`",
    **dict.fromkeys(
        ("argmax", "argmin", "choose", "choice", "nearest", "worst", "uphill", "downhill"),
        "in a rule, `let (i, j) = best(NUMBER, AREA)` is the offset of the greatest number, "
        "`best(-NUMBER, AREA)` that of the least, and `pick` draws one by weight",
    ),
    "ln": "did you mean `log`?",
    "int": "write `floor` or `round`",
    "trunc": "write `floor` or `round`",
    "ceil": "to round up, write `-floor(-n)`",
    "float": "to make a number real, write `1.0 * n`",
    "mod": "the remainder is written `a % b`",
    "tan": "write `sin(a) / cos(a)`",
    **dict.fromkeys(("atan", "arctan"), "write `atan2(n, 1)`"),
    **dict.fromkeys(("gauss", "gaussian", "randn"), "write `mean + deviation * normal()`"),
    "hypot": "write `sqrt(a * a + b * b)`",
    **dict.fromkeys(("box", "circle", "line"), "add `use shapes` at the top of the file"),
    "world": "for the whole world, write `total(E)`, `least(E, world)` or `most(E, world)`",
    **dict.fromkeys(
        ("mean", "avg", "average"), "divide a `sum` or a `total` by the number of cells"
    ),
    "pi": "declare it: `let pi = 3.14159265`",
    "true": "there is no word for it; write `1 == 1`",
    "false": "there is no word for it; write `1 == 0`",
}
