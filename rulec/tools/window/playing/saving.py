"""Saved worlds and recordings, under names that no file has yet."""

import queue
import re
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from rulec.base.errors import RulecError
from rulec.formats.saving import save_world
from rulec.render.pictures import Film, recording
from rulec.render.pixels import Packed
from rulec.session.simulation import Simulation
from rulec.tools.window.playing.viewport import Viewport
from rulec.world.hexagons import Hexagons

_MOST_FOR_RLE = 1 << 22  # particles on the infinite plane; more are saved as a macrocell file
_FASTEST_GIF = 30


@contextmanager
def _claimed(simulation: Simulation, suffix: str) -> Iterator[Path]:
    """Creating the file claims the name, even against another window in the same folder."""
    stem = re.sub(r"[^\w.-]+", "_", Path(simulation.program.path).stem)[:60].lstrip(".-")
    for number in count(1):
        path = Path(f"{stem or 'world'}-{number}{suffix}")
        try:
            path.touch(exist_ok=False)
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise RulecError(f"cannot write {path}: {error.strerror or error}") from None
    try:
        yield path
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def save(simulation: Simulation) -> Path:
    vast = simulation.program.edges.infinite and sum(simulation.counts()) > _MOST_FOR_RLE
    suffix = ".npz" if simulation.program.quantities else ".mc" if vast else ".rle"
    with _claimed(simulation, suffix) as path:
        save_world(path, simulation)
    return path


class Recorder:
    """A GIF of one view, compressed on a thread of its own. Add a frame before `finish`."""

    def __init__(self, simulation: Simulation, view: Viewport, fps: float) -> None:
        self.view, self.frames = view, 0
        self.failure: Exception | None = None
        self._due = 0.0
        self._waiting: queue.Queue[Packed | None] = queue.Queue(32)
        with ExitStack() as files:
            self.path = files.enter_context(_claimed(simulation, ".gif"))
            size = view.squares.width, view.squares.height
            hexagons = Hexagons.of(simulation.outline, size)
            if hexagons and view.cells.width < simulation.window.width:
                hexagons = hexagons._replace(wraps=False)
            fps = min(fps, _FASTEST_GIF)
            film = files.enter_context(recording(self.path, size, None, fps, hexagons))
            self._thread = threading.Thread(target=self._write, args=(film, files.pop_all()))
        self._thread.daemon = True
        self._thread.start()

    @property
    def ready(self) -> bool:
        return time.monotonic() >= self._due

    def add(self, packed: Packed) -> None:
        self._due = time.monotonic() + 0.75 / _FASTEST_GIF  # early, to allow for jitter
        self.frames += 1
        self._waiting.put(packed)

    def finish(self) -> None:
        self._waiting.put(None)
        self._thread.join()
        if self.failure:
            raise self.failure

    def _write(self, film: Film, files: ExitStack) -> None:
        ended = False
        try:
            with files:
                while (packed := self._waiting.get()) is not None:
                    film.add(packed)
                ended = True
        except Exception as error:  # raised again by `finish`
            self.failure = error
            while not ended:
                ended = self._waiting.get() is None
