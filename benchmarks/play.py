"""The frame rate of `rulec play`, with its real window under SDL's dummy driver."""

import os
import time

from benchmarks.harness import Result, in_turns, require_same, span
from rulec.api.launch import Launch

_PANELS = (248, 72)  # what the window needs besides two pixels a cell
_WARM_UP, _FRAMES = 200, 600  # by then the volcano has set things alight


def time_a_frame(name: str, size: tuple[int, int]) -> float:
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    from rulec.tools.window.screen.window import Options, Window

    launch = Launch.open(name, size=size, seed=1)
    expected = launch.simulation()  # which also compiles the kernels
    with Window(launch, Options(fps=60)) as window:
        window.screen.size = 2 * size[0] + _PANELS[0], 2 * size[1] + _PANELS[1]
        runner, times = window.runner, []
        for _ in range(_WARM_UP + _FRAMES):
            # As the window's own loop, but each frame waits for a new generation, not for a clock.
            started, generation = time.perf_counter(), runner.frame.generation
            while (before := runner.frame).generation == generation:
                window.tick()
                while runner.frame is before and not runner.failure:
                    time.sleep(0.0002)
            times.append(time.perf_counter() - started)
        frame = runner.frame
    expected.step(frame.generation)
    require_same("the same cells as a run", (frame.seen.cells == expected.read()).all(), True)
    return sum(times[_WARM_UP:]) / _FRAMES


def frame_rate(name: str, size: tuple[int, int]) -> Result:
    rounds = [1 / each for each in in_turns(lambda: time_a_frame(name, size))[0]]
    work = f"`play {name}`, {size[0]}x{size[1]}, drawing included"
    ours = span(rounds, " frames a second")
    return Result(work, ours, "the screen", max(rounds), 60, " fps", rounds=rounds)


def measure() -> list[Result]:
    return [frame_rate("alchemy", (512, 512))]
