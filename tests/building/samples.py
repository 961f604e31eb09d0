"""Programs that the tests of built worlds share."""

from dataclasses import replace
from functools import partial
from random import Random

from rulec.api.launch import Launch
from rulec.base.files import bundled_rulesets
from tests import programs, quantity_programs
from tests.looks import LOOKS

TUNED = Launch(
    """\
// </script><!-- "\\ ${x}
size 75 x 21
edges wrap, wall sand
param slip = 30%
param melt = 20%
param top = 90.0
param reach = 1
field heat in 0.0..top = 20
state air '.' black
state sand 's' grainy #ff8000 #0000ff { heat = top / 2 }
state café 'c' brown
state hue[-1..1] red blue
shade café by heat(0, 1) in 0..top: own white
rule fall { [sand] if at(0, reach) is air -> slip: move (0, 1) -> melt: café }
rule warm { [café] if chance(melt / 2) -> heat = heat(0, 1) + 1 }
init heap {
    fill slip sand

    draw at (1, 1) "ss*"
}
init bare {}
layer damp in 0.0..100.0 = top / 3
measure warmth = total(heat) / top
measure cups = total(café)
""",
    "/home/someone/tuned.rules",
    seed=5,
)


def with_states(count):
    """Its properties and its colours are tables of that many entries."""
    rng = Random(count)
    states = (
        f"state s{n} #{rng.getrandbits(24):06x} {{ weight = {rng.randrange(999)}; "
        f"glow = {rng.random():.3f} }}"
        for n in range(count)
    )
    some = " | ".join(f"s{n}" for n in rng.sample(range(count), count // 2))
    lines = [
        *("property weight = 0", "property glow = 0.5", *states),
        f"rule sink {{ [{some}] if weight * glow(1, 0) > weight(0, 1) / 2 -> swap (0, 1) }}",
    ]
    return Launch("\n".join(lines), f"{count}-states.rules")


def with_every_width():
    """Numbers of each storage type are compared with, chosen by and stored in each other one."""
    ranges = "0..255", "-128..127", "0..65535", "-32768..32767", "-99999..99999", "-700.0..700.0"
    lines, fresh, mixed = ["size 40 x 20", "state air black"], [], []
    for n, each in enumerate(ranges):
        low, high = (int(float(end)) for end in each.split(".."))
        lines += [f"layer a{n} in {each}", f"layer b{n} in {each}"]
        fresh.append(f"a{n} = random({low}..{high})")
        choices = (f"if (x + y) % 6 == {m} and a{m} > a{n} / 2 then a{m} else" for m in range(6))
        mixed.append(f"b{n} = {'round' * (n < 5)}({' '.join(choices)} a{(n + 2) % 6})")
    rule = f"rule mix {{ [air] -> {', '.join(fresh + mixed)} }}"
    return Launch("\n".join([*lines, rule]), "widths.rules")


def generated(kind, number):
    rng = Random(f"built {kind} {number}")
    if kind == "quantities":
        text = quantity_programs.program(rng, rules=2)
    else:
        text = programs.program(rng, **({} if kind == "any" else {kind: True}))
    return Launch(text, f"{kind}-{number}.rules")


def bundled(name):
    """What lives on the infinite plane is built on a torus."""
    launch = Launch.open(name)
    return replace(launch, edges="wrap") if launch.program.edges.infinite else launch


KINDS = "any", "bitwise", "movers", "quiet", "quantities"
SURVEYS = """
    size 75 x 21
    param pull = 0.5
    field mass in -99.0..99.0
    state air  black
    state rock gray
    state clay red
    measure lightest = least(mass, world)
    measure largest = most(sum(1, region(at(0, 0))), world)
    rule sink { [rock]; air if most(pull * y, region(!air)) < total(clay) % 9 -> move (0, 1) }
    rule weigh { [clay] -> mass = total(mass) / 999 - count(clay, region(at(0, 0))) }
    init { fill 55% rock | clay }
"""

EVENTS = """\
size 70 x 20
grid hex
edges extend, wrap
field (vx, vy) in -3..3
layer damp in 0.0..9.0
state air black
state bug grainy blue red
state leaf brown
let patch = sum(1, region(at(0, 0)))
measure balance = total(step) - total(bite) + total(damp)
rule crawl mirror {
    [bug] if chance(50%) let (i, j) = best(patch + damp, hex)
    -> move (i, j) with vx = i, vy = j emit step
}
rule hatch {
    [leaf] *; * * if chance(20%) let (i, j) = pick(damp)
    -> { [new bug with vx = i] at(0, 1); [with damp = patch(j, 0)] at(0, 0) } emit bite
}
rule rest { [bug] -> 10%: leaf -> 10%: emit bite -> 30%: swap (1, 0) emit step }
init {
    fill 50% bug | leaf
    fill with damp = 9 * random()
}
"""

TURNS = """
edges wrap, wall
param pace = 0.5 in 0..1
field age in 0.0..9.0
state rock black
state head red
state trail gray
state ant blue
pass walk order shuffled {
    rule go { [ant] let (i, j) = pick(1 + age) -> swap (i, j) with age = sqrt(age + pace) emit go }
}
pass wear order sampled { rule crumble { [trail] if count(ant) > 2 and chance(pace) -> rock } }
pass grow order one repeat 3 { rule creep rotate { [trail] rock -> set (1, 0) trail } }
pass sink repeat 3 until still { rule fall { [head]; trail -> swap (0, 1) } }
init {
    fill head if x == 0 and y == 0
    pass dig order one repeat 20 until still {
        rule carve rotate { [head] rock rock -> { trail trail head } }
    }
    fill 10% ant
}
"""

SAMPLES = {
    "events": partial(Launch, EVENTS, "events.rules"),
    "surveys": partial(Launch, SURVEYS, "surveys.rules"),
    "tuned": lambda: TUNED,
    "looks": partial(Launch, LOOKS, "looks.rules"),
    "hexagons": partial(Launch, "grid hex\n" + LOOKS.replace("wall rock", "extend"), "hex.rules"),
    "widths": with_every_width,
    "turns": partial(Launch, TURNS, "turns.rules"),
    **{f"states/{n}": partial(with_states, n) for n in (16, 30, 60, 120, 256)},
    **{f"bundled/{name}": partial(bundled, name) for name in bundled_rulesets()},
    **{f"{kind}/{n}": partial(generated, kind, n) for kind in KINDS for n in range(4)},
}
