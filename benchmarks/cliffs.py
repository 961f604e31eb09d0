"""Programs that grow by a tenth at a time: no step should cost much more than the one before."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from benchmarks.harness import Result, cost, in_turns, rates
from benchmarks.worlds import Stepping
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation

SIZE = "size 256 x 256"


def reactions(count: int) -> str:
    """Materials with two reactions each, as in `materials-10.rules`."""
    lines = [SIZE, "state air black", f"state m[0..{count - 1}] red blue"]
    for number in range(count):
        rng = Random(number)
        a, b, c, d, e = (f"m[{int(rng.random() * count)}]" for _ in range(5))
        own = f"[m[{number}]]"
        lines += [
            f"rule meet{number} rotate {{ {own} {a} if chance(5%) -> {b} set (1, 0) {c} }}",
            f"rule near{number} {{ {own} if count({d}) > 0 if chance(2%) -> {e} }}",
        ]
    return "\n".join([*lines, "init { fill 50% m }"])


def unlike_rules(count: int) -> str:
    """Over 20 states. Each rule has offsets of its own, so few have the same shape."""
    lines = [SIZE, "state s[0..19] red blue"]
    for number in range(count):
        rng = Random(number)
        own, a, b, c = (f"s[{rng.randrange(20)}]" for _ in range(4))
        offset = rng.choice((-2, -1, 1, 2)), rng.randint(-2, 2)
        test = f"count({b}, {rng.choice(('moore', 'vonneumann'))}) {rng.choice('<>')} 1"
        lines.append(f"rule r{number} {{ [{own}] if at{offset} is {a} and {test} -> 5%: {c} }}")
    return "\n".join([*lines, "rule stir { [s] -> 1%: s[(level + 1) % 20] }", "init { fill s }"])


def radius(reach: int) -> str:
    """The cells side with the minority round them, so the world never rests."""
    half = (2 * reach + 1) ** 2 // 2
    return f"""{SIZE}
        state off black
        state on white
        rule fade {{ [on] if count(on, moore({reach})) >= {half} -> 50%: off }}
        rule grow {{ [off] if count(on, moore({reach})) < {half} -> 50%: on }}
        init {{ fill 50% on }}
    """


def states(count: int) -> str:
    """A cycle with no draws in it, which `bits` can run while it is short."""
    return f"""{SIZE}
        state s[0..{count - 1}] red blue
        rule hurry {{ [s] if count(s[0]) > 0 -> s[(level + 2) % {count}] }}
        rule age {{ [s] -> s[(level + 1) % {count}] }}
        init {{ fill s }}
    """


# What grows, its program, from and to, generations.
SERIES = [
    ("materials", reactions, 10, 250, 50),
    ("unlike rules", unlike_rules, 10, 200, 50),
    ("unlike rules", unlike_rules, 480, 528, 10),  # across `Tuning.most_inline`
    ("cells of radius", radius, 10, 64, 100),
    ("states", states, 10, 256, 1000),
]


def tenths(first: int, last: int) -> Iterator[int]:
    while first < last:
        yield first
        first += first // 10
    yield last


def worst_step(
    what: str, text: Callable[[int], str], first: int, last: int, generations: int
) -> Result:
    sizes = list(tenths(first, last))
    makers = (partial(Simulation, compile_source(text(n)), seed=1, threads=1) for n in sizes)
    runs = in_turns(*(Stepping(make, generations) for make in makers))
    at = max(range(1, len(sizes)), key=lambda n: min(runs[n]) / min(runs[n - 1]))
    work = f"Worst step from {first} to {last} {what}: to {sizes[at]}"
    return cost(work, runs[at], f"with {sizes[at - 1]}", runs[at - 1], 1.5, rates)


def measure() -> Iterator[Result]:
    yield from (worst_step(*series) for series in SERIES)
