"""Sizes and thresholds that decide the time and memory that rulec takes, and never a cell."""

from dataclasses import dataclass

from rulec.analysis.watches import SIDES, Event


@dataclass(frozen=True)
class Tuning:
    lanes: int | None = None  # cells in a vector of `bytes`, in place of the processor's
    counts_held: bool = False  # whether engines count the values that are held at a bound
    most_inline: int = 10_000  # in units of `matching.cost`, each about 2 ms of compiling
    # The least (width, height) of a tile: in a finite world, and on the infinite plane.
    byte_tiles: tuple[tuple[int, int], ...] = (128, 32), (64, 32)
    bit_tiles: tuple[tuple[int, int], ...] = (512, 64), (256, 64)
    # A world does without a halo that has more cells than this, and this many for each of its own.
    most_padding: tuple[int, int] = 1 << 22, 1
    # In bytes of a plane: what one thread should have to do between barriers, and in all.
    share_of_a_run: int = 1 << 15
    share_of_a_batch: int = 1 << 20
    wave_bytes: int = 600 << 10  # of planes, that stay in the cache of one core
    long_absence: float = 0.003  # seconds off its core, after which a thread is done without
    most_crowdings: int = 128  # of HashLife's table, in one jump
    tidy_bytes: int = 256 << 20  # of that table, past which short steps collect it
    compile_seconds: float = 2.0  # about what the kernels of a test, or of shades, take
    # Cells drawn, after which the one kernel for every palette is worth loading, and compiling.
    cells_to_draw: tuple[int, int] = 1 << 18, 1 << 20
    long_stream: int = 1 << 24  # cells of small frames, after which a kernel repays compiling
    rewind_bytes: int = 256 << 20  # of past frames, that the stream's window keeps
    chart_points: int = 1 << 14  # on a line of a run's plot, past which rows are left out

    @property
    def events(self) -> tuple[Event, ...]:
        """What engines watch for."""
        return ("nan", *SIDES) if self.counts_held else ("nan",)


TUNING = Tuning()
