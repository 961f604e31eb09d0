"""See `benchmarks.games`."""

import sys
from pathlib import Path
from timeit import timeit

import rulec

RULES, PIXELS = rulec.load(sys.argv[1]), bytearray(4 * 640 * 360)
BOX, SPOT = (1700, 850, 640, 360), (2000, 1000, 8, 8)


def frames(world, box, count):
    def frame():
        world.step(box=box)
        world.view(box).rgb(out=PIXELS)

    return timeit(frame, number=count) / count


def cave(size):
    world = RULES.world(size, seed=1, init="empty", threads=1)
    world.generate("cave", (1600, 750, 840, 560))
    return world


def small_calls(world):
    calls = (
        lambda: world.step(0),
        lambda: world.view(SPOT).cells,
        lambda: world.view(SPOT).fields.__setitem__("heat", 30),
    )
    return [min(timeit(call, number=1000) for _ in range(3)) / 1000 for call in calls]


if sys.argv[2] == "visit":
    world = RULES.world((16384, 4096), seed=1, init="empty", threads=1)
    for n in range(15):
        world.generate("cave", box := (640 * n, 200 * n, 640, 360))
        frames(world, box, 2)
    print(Path("/proc/self/status").read_text())
else:
    small = RULES.world(init=cave((4096, 2048)).view(BOX).cells, seed=1, threads=1)
    frames(small, (0, 0, 640, 360), 20)
    print(frames(small, (0, 0, 640, 360), 40))
    for world in map(cave, ((4096, 2048), (13056, 6528))):
        frames(world, BOX, 20)
        print(frames(world, BOX, 40), *small_calls(world))
