"""For `order one`: the set of cells at which a rule may match.

It is a bit for each cell, and a Fenwick tree of the numbers of bits in each word, whose item 0 is
their total. So the nth cell in reading order is soon found, however the set came to be.
"""

from rulec.kernels.draws import fork
from rulec.kernels.tiles.layout import Job
from rulec.kernels.tiles.loops import most_repeats, occasion, repeats_again
from rulec.kernels.turns.cells import COST
from rulec.kir.language import Longs, inline, outline, popcount, shift_right, trailing_zeros


@inline
def put(bits: Longs, tree: Longs, words: int, at: int, is_member: bool) -> None:
    if bits[at >> 6] >> (at & 63) & 1 != +is_member:
        _toggle(bits, tree, words, at)


@outline
def _toggle(bits: Longs, tree: Longs, words: int, at: int) -> None:
    bits[at >> 6] ^= 1 << (at & 63)
    gain, item = 2 * (bits[at >> 6] >> (at & 63) & 1) - 1, (at >> 6) + 1
    tree[0] += gain
    while item <= words:
        tree[item] += gain
        item += item & -item


@outline
def member(bits: Longs, tree: Longs, words: int, nth: int) -> int:
    """The index of the nth cell, counting from 0."""
    word, step = 0, 1
    while 2 * step <= words:
        step *= 2
    while step:
        if word + step <= words and tree[word + step] <= nth:
            word += step
            nth -= tree[word]
        step >>= 1
    rest, skipped = bits[word], 0
    while popcount(rest & 255) <= nth:
        rest, nth, skipped = shift_right(rest, 8), nth - popcount(rest & 255), skipped + 8
    for _ in range(nth):
        rest &= rest - 1
    return 64 * word + skipped + trailing_zeros(rest)


@outline
def next_repeat(job: Job, may_match: bool) -> bool:
    """Whether the pass's own loop goes on. If so, the job is made ready for the next turn.

    That saves going back to the scheduler, where a run costs a time for each tile.
    """
    grid = job.grid
    run = grid.runs[job.place]
    if not may_match:  # so no later repeat can do anything
        left = 0 if run.loop.until_still else most_repeats(grid, run.loop) - 1 - run.loop.repeats
        run.loop.repeats += left
        run.progress.runs += left
    grid.budget -= 8 * COST
    if not repeats_again(grid, run.loop):
        return False
    run.progress.runs += 1
    job.repeat, job.key = (
        run.progress.runs,
        fork(fork(grid.seed_key, job.generation), occasion(run)),
    )
    return True
