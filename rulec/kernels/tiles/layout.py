"""The records that the scheduler, the stages and the runtime share. Distances are all in cells.

A grid is a few planes of cells, each with a halo round it. It is cut into tiles, which sleep while
nothing can happen in them. A pass is a list of steps, and a step maps one stage over the tiles
that are awake, reading some planes and writing others. Planes 2n and 2n + 1 change places when a
step flips plane 2n. The first holds the states.
"""

from rulec.kir.language import Bytes, Ints32, Record, Words

# What the plane `status` holds under `flow`.
STAYS = 0  # what a sleeping tile reads as
OPEN = 1  # free, or its particle leaves
CYCLING = 2  # its particle leaves, and the next in the cycle has the place
UNKNOWN = 3
VISITED = 4

TOUCHED = 255  # what a swap or a set finds at a cell that stage 2 has changed

# Stages report to the scheduler in one byte for each column of a tile.
HOT = 1  # a cell changed here or, where later stages settle proposals, one was made
HOT_AT_TOP, HOT_AT_BOTTOM = 2, 4  # and near enough to matter to the next tile
RESTLESS_SHIFT = 3  # the next three bits say the same of cells at which a draw or `t` has a say
PUSHING = 64  # a move was proposed
LISTENING = 128  # a region or a total may have a say: see `surveys`

# How a step is run.
MAP = 0  # on every strip, in parallel
SWEEP = 1  # the same, again and again while that settles enough chains
SERIAL = 2  # once, with all strips

# Why the scheduler came back.
PAUSED, AT_REST = 1, 2

# A tile's flags. The first two are explained in `activity`.
AWAKE, DUE = 1, 2
DIRTY = 4  # its cleared planes may hold something
UNEVEN = 8  # its `uneven` or its `marks` is not 0

# A tile's stamps: the last tick at which a cell within reach was so. Each pass has a RESTLESS,
# and after those, a pass that changes nothing but quantities has a CHANGED of its own.
CHANGED, ASKED, RESTLESS = range(3)

SIDES = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]  # the order of a tile's links
# In place of a neighbouring tile.
WALL, MISSING = -1, -2


class Tile(Record):
    at: int  # the index of its top-left cell in every plane
    x: int
    y: int
    width: int
    height: int
    activity: int  # the index of its first column in `Grid.activity`
    pushing: int  # a bit for each pass in which it last proposed a move
    listening: int  # and for each in which it last reported LISTENING
    box_move: int  # the last of `Grid.box_moves` that changed which of its cells are stepped
    wants: int  # a bit for each missing neighbour that has to exist
    uneven: int  # bit n is set if the planes 2n and 2n + 1 may differ in it
    marks: int  # those that its cells may have


class Strip(Record):
    """Tiles side by side that are all due."""

    at: int
    x: int
    y: int
    width: int
    height: int
    activity: Bytes
    tile: int  # the first
    tiles: int
    unknown: int  # moves still unsettled after a sweep


class Halo(Record):
    """A plane that a step reads beyond its own cells, and how far."""

    plane: int
    across: int
    down: int


class Step(Record):
    function: int
    kind: int
    halos: Halo
    halo_count: int
    across: int  # the most of any halo
    down: int
    flips: Words  # lists of planes end in -1
    has_rims: int  # so it has to be called again, to finish: see `amending`
    table: Words  # for a hand-written stage: what it needs to know of the pass
    cells: int  # that it has been run on, and the time that took, if `Grid.now` is set
    nanoseconds: int


class Survey(Record):
    """Some totals, or some values over the regions of one set, that a pass reads."""

    function: int
    steps: Step
    watches: Words  # the stamps that make it look at a tile again
    since: int  # the tick at which it last ran
    is_volatile: int  # it has to look at every tile in every run
    is_nested: int  # or whenever an earlier survey has found a change
    values: int  # the address of its `surveys.Value` records
    value_count: int
    tiles: Words  # what it keeps for each tile
    words: int  # and how many words that is
    labels: int  # the address of its `labels.Labels`, or 0
    fresh: Words  # over regions: room for the parts of one tile's pieces


class Loop(Record):
    """As `ir.Loop`, and how far it has got."""

    again: int
    stop: int
    most: int  # or 0, if that follows from the size
    until_still: int
    outer: "Loop"  # or none
    repeats: int  # that are over
    changed: int  # whether the repeat under way has changed a cell


class Progress(Record):
    """How far a pass has got, in a generation that has loops or turns."""

    clock: int  # of the generation in which it last ran
    runs: int  # in that generation
    tick: int  # of its last run
    lag: int  # how many ticks before that a change may be, and still matter to it
    compares: int  # if one of its steps is `loops.remember`, the place of that one, from 1
    turns: int  # that the run under way has to take, where that is known beforehand
    restless: int  # its turns may do something, even if nothing has changed since the last


class Run(Record):
    """One repeat of one pass."""

    number: int  # of the pass
    surveys: Survey
    survey_count: int
    first_step: int  # after those of the surveys
    proposal_step: int
    last_step: int
    period: int  # it acts only in the generations that leave `phase` when divided by this
    phase: int
    lookback: int  # in ticks: how old a change may be, and still matter to this run
    changes: int  # the stamp of what it changes
    watches: Words  # the stamps that make a tile due for it
    flipped: int  # as `Tile.uneven`, for the planes that it flips
    numbers: Words
    occasion: int
    repeat: int
    marked: int  # a bit for each mark that counts
    marks: int  # and for those that it makes
    upstream: int  # a bit for each neighbour from which a chain can lead into a tile
    progress: Progress  # or none
    loop: Loop  # the innermost that it is in, or none


class Share(Record):
    """The strips that one thread starts with. It fills a cache line."""

    taken_even: int  # how many are taken, in even and in odd steps
    taken_odd: int
    first: int
    last: int
    padding_a: int
    padding_b: int
    padding_c: int
    padding_d: int


class Room(Record):
    """A piece of a grid's memory, whose size follows from the grid's."""

    place: Words  # that points to it. A list of rooms ends with none
    bits_a_cell: int
    bytes_a_tile: int
    bytes_a_column: int  # of the planes
    bytes_a_tile_row: int  # for each column again
    bytes: int


class Grid(Record):
    width: int
    height: int
    pane_x: int  # the part of a finite world that the planes hold: see `runtime.squares`
    pane_y: int
    pane_width: int
    pane_height: int
    squares: int  # the address of the `runtime.records.Squares` that hold the rest, or 0
    boxed: int  # only a box of the world is stepped: see `boxes`
    box_x: int
    box_y: int
    box_width: int
    box_height: int
    box_moves: int  # how often the box, or the pane, has changed
    listed: Ints32
    listed_count: int
    stepped_count: int
    order: int  # bit n is set if plane 2n lay after plane 2n + 1 when the steps began
    left: int  # the halo before the first cell
    top: int
    vector: int  # the cells that a stage writes at once
    tile_width: int  # the last tile of a row or a column takes the remainder
    tile_height: int
    tile_columns: int
    tile_rows: int
    plane_rows: int
    origin: int  # the index that the cell (0, 0) has in every plane, or would have
    rooms: Room
    memory: int  # that holds them, or 0
    inside: Bytes  # all ones at each x of the world, and zero beyond
    plane_count: int
    slices: int  # the planes that the bits of a state are spread over, or 0
    borrowed: Words  # the planes that it shares with the grid of the rules
    flipped: int  # as `Tile.uneven`, for the planes that any step flips
    blinks: int  # a sleeping tile may differ between the two buffers
    wraps_across: int
    wraps_down: int
    infinite: int
    coarse: int  # every tile that is awake takes part in every step
    has_regions: int  # whose pieces are numbered in 31 bits
    marks_bit: int  # as in `Tile.uneven`, for the plane of marks
    stride: int
    depths: Words  # bits a cell in each plane
    walls: Words  # for each plane, what the left and right walls hold, repeated to fill a word
    end_walls: Words  # and the top and the bottom
    extends: Words  # for each plane: bit 0 if the nearest cell is read across, and bit 1 if down
    cleared: Words  # the planes that must read as zero in a tile that is not due
    reach_across: int  # how far from a hot cell the world has to be awake
    reach_down: int
    tiles: Tile
    tile_count: int
    # These are apart from the tiles, so that threads pass few cache lines back and forth.
    vigil: int  # the generations for which a change keeps a tile awake: the longest period
    until: Words  # for each tile, the last reading of the clock at which it is awake
    flags: Bytes
    stamps: Words
    stamp_count: int  # for each tile
    links: Ints32  # nine for each tile, by row and then column, itself in the middle
    activity: Bytes
    rims: Bytes
    stack: Ints32  # the tiles that are due
    due_count: int
    idle: Ints32  # uneven tiles that the next steps leave out
    idle_count: int
    strips: Strip
    strip_count: int
    due_cells: int
    runs: Run
    run_count: int
    steps: Step
    seed_key: int
    generation: int  # when the clock read 0
    clock: int  # generations stepped
    tick: int  # runs stepped
    late_ticks: int  # those of them that loops have added
    next_run: int  # as `end_run` gave it
    abandoned: int  # loops have been cut short, so the host has to put the cells back
    stop: int  # the clock's reading to stop at
    budget: int  # cells left to update before handing back to the host
    halted: int
    starved: int  # some tile wants a neighbour
    dozed: int  # tiles that fell asleep since Python last looked
    fill_halo: int  # functions
    fill_ragged_halo: int  # which takes its place where rows of bits end inside a word
    grow: int
    give_way: int
    begin_run: int  # the two exports of `loops`, or 0
    end_run: int
    is_interrupted: int  # the host's, which a long loop calls now and then; or 0
    now: int  # or 0, if steps are not timed
    run_wave: int  # or 0
    wave_rows: int  # in a band
    wave_runs: int  # the most that fit in the cache
    count_row: int  # or 0
    world: int  # the `runtime.records.World` that it belongs to
    count_at: int  # the clock's reading at which the next row is due, or -1
    threads: int  # that take part just now
    jobs: "Job"  # one for each thread that may
    job_count: int
    shares: Share
    arrivals: Words  # at the barrier


class Job(Record):
    """What one thread hands to the stages that it runs."""

    grid: Grid
    planes: Words
    stride: int
    numbers: Words  # probabilities and whatever else may change without compiling
    spare: Bytes  # room of the thread's own
    sums: Bytes  # and more, for running sums
    amendments: Bytes  # and for the latest rows' amendments
    finishing: int  # the stage is only to carry out those of its rim
    log: Words  # and its own log, if the plan watches for anything
    decide: int  # the function that walks a decision tree
    key: int  # of this run's draws
    generation: int
    place: int  # of the run under way, among the grid's
    repeat: int
    marked: int
    table: Words
    band: Strip  # room for one, for work that is not cut into tiles
    thread: int
    barriers: int
    turn: int  # which of a share's counters is in use
