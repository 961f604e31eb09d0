"""What regions add to the cost of a generation: in a world at rest, and in a busy one."""

from collections.abc import Iterator

from benchmarks.harness import Result, Runs, cost, durations, in_turns, require_same, seconds
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation

_FALLING = """
    size 1024 x 512
    edges wall
    state air  black
    state rock gray
    rule fall {{ [rock] if {is_loose} -> move (0, 1) }}
    init {{
        fill rock if y >= 448
        fill rock if x in 530..561 and y in 4..27
    }}
"""
_FALL = 380  # generations, in which the block does not reach the ground

# Rain falls through drifting smoke and past ledges for ever, so both sets are asked in every tile.
_STORM = """
    size 612 x 384
    edges wall
    state air   black
    state rock  gray
    state water blue
    state smoke white
    class gas = air | smoke
    pass bodies {{
        rule crumble {{ [rock] if {is_strained} -> air }}
        rule choke {{ [smoke] if {is_sealed} -> air }}
    }}
    pass weather {{
        rule drain {{ [water]; rock -> air }}
        rule rain {{ [air] if y == 0 -> 10%: water }}
        rule fall {{ [water]; gas -> swap (0, 1) }}
        rule drift rotate {{ [smoke] air -> move (1, 0) }}
    }}
    init {{
        fill 5% smoke
        fill 10% water
        fill rock if y >= 300 or y % 64 > 58 and x % 100 < 10
    }}
"""


def _run(text: str, generations: int) -> tuple[float, bytes]:
    world = Simulation(compile_source(text), seed=1, engine="bytes", threads=1)
    world.step(4)
    taken = seconds(lambda: world.step(generations))
    return taken / generations, world.read_block().cells.tobytes()


def _with_and_without(ours: str, plain: str, generations: int) -> list[Runs]:
    require_same("the cells", hash(_run(ours, generations)[1]), hash(_run(plain, generations)[1]))
    return in_turns(lambda: _run(ours, generations)[0], lambda: _run(plain, generations)[0])


def measure() -> Iterator[Result]:
    ours, plain = _with_and_without(
        _FALLING.format(is_loose="most(y, region(rock)) < height - 1"),
        _FALLING.format(is_loose="y < 447"),
        _FALL,
    )
    yield cost("One falling region in a 1024x512 world at rest", ours, "no regions", plain, 3)
    ours, plain = _with_and_without(
        _STORM.format(
            is_strained="most(y, region(rock)) < 0 or sum(count(water), region(rock)) > 99999",
            is_sealed="count(smoke, region(gas)) > 99999 or least(y, region(gas)) > 999",
        ),
        _STORM.format(is_strained="y > 999", is_sealed="y > 999"),
        200,
    )
    work = "What four values over two sets add, with rain and smoke all over 612x384"
    added, peer = 1000 * (min(ours) - min(plain)), f"no regions, {durations(plain)}"
    yield Result(work, durations(ours), peer, added, 0.5, " ms", at_most=True)
