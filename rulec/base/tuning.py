"""Sizes and thresholds that decide the time and memory that rulec takes, and never a cell."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    lanes: int | None = None  # cells in a vector of `bytes`, in place of the processor's
    counts_held: bool = False  # whether engines count the values that are held at a bound
    most_inline: int = 10_000  # in units of `costs.cost`, each about 2 ms of compiling
    # The least (width, height) of a tile: in a finite world, and on the infinite plane.
    byte_tiles: tuple[tuple[int, int], ...] = (128, 32), (64, 32)
    bit_tiles: tuple[tuple[int, int], ...] = (512, 64), (256, 64)
    # In bytes of a plane: what one thread should have to do between barriers, and in all.
    share_of_a_run: int = 1 << 15
    share_of_a_batch: int = 1 << 20
    most_whole: int = 1 << 22  # cells of a world, past which it gets memory as it is touched
    wave_bytes: int = 600 << 10  # of planes, that stay in the cache of one core
    long_absence: float = 0.003  # seconds off its core, after which a thread is done without
    most_crowdings: int = 128  # of HashLife's table, in one jump
    tidy_bytes: int = 256 << 20  # of that table, past which short steps collect it
    worth_compiling: int = 1 << 21  # cells: see `Effort`
    rewind_bytes: int = 256 << 20  # of past frames, that the stream's window keeps
    chart_points: int = 1 << 14  # on a line of a run's plot, past which rows are left out


TUNING = Tuning()

_CALL = 1 << 12  # cells that NumPy does in the time that it takes to start on any


class Effort:
    """The one rule for when a job that NumPy can do turns to kernels: after so many cells.

    Each step of a job costs NumPy a time for each cell, and the compiler a fixed time. So it makes
    no difference how many steps there are. Neither the clock nor the cache has a say.
    """

    def __init__(self, tuning: Tuning = TUNING) -> None:
        self._left = tuning.worth_compiling

    def repays(self, cells: int, times: int = 1) -> bool:
        """Whether to do these with kernels. They count, along with all that came before."""
        self._left -= (cells + _CALL) * times
        return self._left < 0
