"""Programs and seeds in which draws tie, which by chance happens once in 2^32 tries."""

from decimal import Decimal, localcontext

from rulec.world import draws
from rulec.world.grid import Box

# Where the key of the ranks is 0, the cells (x, y) and (x + dx, y + dy) have the same rank. These
# were found by hashing the first 200 million rows. No two cells of one row ever tie.
TIES = [
    (38, 1370517, 2, 1),
    (63, 12038848, 1, 1),
    (23, 13839703, -2, 1),
    (55, 51492010, 1, 2),
    (55, 56383545, 0, 1),
    (6, 59141733, -1, 1),
    (64, 84471879, -1, 2),
    (15, 115404249, 0, 2),
    (26, 135947013, 0, 1),
    (30, 162893098, -2, 1),
]
_WORD = 2**64
_FIRST_PASS = draws.pass_occasion(0, 0)


def seed_of(tie, row):
    """The seed that brings the tie to this row, in the first pass of the first generation."""
    key = (tie[1] - row) * draws.GOLDEN % _WORD
    for branch in (4 * draws.RANK, _FIRST_PASS, 0, 1):
        key = _unfork(key, branch)
    return key


def _unfork(key, branch):
    """The inverse of `draws.fork`."""
    key = _unshift(key, 31) * pow(draws.MIX[1], -1, _WORD) % _WORD
    key = _unshift(key, 27) * pow(draws.MIX[0], -1, _WORD) % _WORD
    return (_unshift(key, 30) - branch * draws.GOLDEN) % _WORD


def _unshift(value, bits):
    return value ^ value >> bits ^ value >> 2 * bits


def offsets(reach):
    span = range(-reach, reach + 1)
    return [(dx, dy) for dy in span for dx in span if dx or dy]


def clashes(tie, reach):
    """The aims of the tie's two cells with which they need a cell in common."""
    dx, dy = tie[2:]
    aims = offsets(reach)
    return [(a, b) for a in aims for b in aims if {(0, 0), a} & {(dx, dy), (dx + b[0], dy + b[1])}]


def rivals(tie, clash, reach, kinds, edges="wrap", row=3):
    """A program and a seed in which two changes of the same rank need the same cell.

    The rules depend on `reach`, `kinds` and `edges` alone, so other ties need no new kernel.
    """
    aims = offsets(reach)
    lines = ["size 70 x 12", f"edges {edges}", "state air black", "state done white"]
    lines.append(f"state go[0..{len(aims) - 1}] red blue")
    for number, aim in enumerate(aims):
        swaps = kinds[number % len(kinds)] == "swap"
        change = f"swap {aim}" if swaps else f"done set {aim} go[{number}]"
        picture = f"[go[{number}]]"
        if kinds[number % len(kinds)] == "picture":  # which also writes the cell opposite its aim
            span = range(-reach, reach + 1)
            cells = {(0, 0): "done", aim: f"go[{number}]", (-aim[0], -aim[1]): "done"}
            picture, entries = (
                "; ".join(" ".join(each.get((x, y), "*") for x in span) for y in span)
                for each in ({(0, 0): picture}, cells)
            )
            change = f"{{ {entries} }}"
        lines.append(f"rule r{number} {{ {picture} -> {change} }}")
    x, _, dx, dy = tie
    places = [(x, row), (x + dx, row + dy)]
    fills = (
        "    fill go[{}] if x == {} and y == {}".format(aims.index(aim), *place)
        for aim, place in zip(clash, places, strict=True)
    )
    return "\n".join([*lines, "init {", *fills, "}", ""]), seed_of(tie, row)


def thresholds(rng, seed):
    """A program each of whose probabilities is the very draw of one cell, or the next number.

    The last rule chooses among seven images in so many cells that some choices hang on the lowest
    bits of their draws.
    """
    dice = draws.Dice.of(seed, 0, _FIRST_PASS)

    def met(purpose, row, scale=1):
        draw = int(dice.draws(purpose, Box(rng.randrange(256), row, 1, 1)).item())
        with localcontext(prec=60):
            return f"{Decimal(draw + row % 2) * scale / 2**32:f}"

    rules = [f"if chance({met(draws.CHANCE, row)}) -> b" for row in (0, 1)]
    rules += [f"-> {met(draws.CHANGE, row, 100)}%: b" for row in (2, 3)]
    lines = ["size 256 x 256", "state a black", "state b white", "state c[0..9] red blue"]
    lines += [f"rule r{row} {{ [*] if y == {row} {rule} }}" for row, rule in enumerate(rules)]
    lines.append("rule turn mirror rotate { [*] if at(2, 1) is c -> at(2, 1) }")
    return "\n".join([*lines, "init { fill 88% c }", ""])
