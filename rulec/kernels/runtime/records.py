"""A world, and what the runtime knows of its program. `rulec.blueprint` writes these records."""

from rulec.kernels.colours import Picture
from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import Bytes, Doubles, Record, Words

# A world's own errors are numbered after these.
ERRORS = (
    "",
    "there is not enough memory for a world of this size",
    "each side of a world is at least 1",
    "a world has at most 2^32 cells",
    "the box is not within the world",
    "there is no such state",
    "there is no such quantity",
    "there is no such scene",
    "a quantity cannot hold NaN",
    "a radius is never negative",
    "the ends of a line lie within 2^30 cells of (0, 0)",
    "a world cannot step backwards",
    "a generation is from 0 to 2^63 - 1",
    "reals are added over at most 2^31 cells",
    "a line's length or its radius is at most 1,024",
    "there is no room within 1,024 steps for the particles in the sprite's way",
    "pieces are found among fewer than 2^31 cells",
    "a world has from 1 to 16 threads",
)
(
    NO_MEMORY, TOO_SMALL, TOO_LARGE, BAD_BOX, BAD_STATE, BAD_QUANTITY, BAD_SCENE, NOT_A_NUMBER,
    BAD_RADIUS, TOO_FAR, BACKWARDS, BAD_GENERATION, TOO_MANY_REALS, TOO_THICK, NO_ROOM,
    TOO_MANY_LABELS, BAD_THREADS,
) = range(1, len(ERRORS))  # fmt: skip

ROOT = 8  # the word at which the first record of a segment starts
SIDE = 64  # of a square of a large world
LIBRARY_THREADS = 16  # the most
FIELD, LAYER, GRAIN = range(3)
FILL, DRAWING, VALUES, PASS = range(4)


class Header(Record):
    """The start of a segment. The words to relocate are listed after its `size`."""

    size: int  # in words
    pointers: int  # how many words hold a distance from its start, in bytes
    kernels: int  # how many words hold the number of a kernel


class Quantity(Record):
    kind: int
    plane: int
    is_real: int
    is_signed: int
    bounds: Doubles  # the low one, and the high one
    starts: Words  # for each state, as a cell holds it


class Param(Record):
    bounds: Doubles
    error: int  # for a value outside them
    passes: int  # a bit for each that reads it
    quantities: int  # and for each whose bounds or starting values follow from it


class Demand(Record):
    """What has to hold of the params together."""

    holds: int
    error: int


class Line(Record):
    kind: int
    number: int  # of a fill's run, of a quantity, or of the occasion of a drawing or a pass
    grid: Grid  # that runs a pass
    x: int
    y: int
    width: int
    height: int
    cells: Bytes  # values as their plane holds them, or a drawing's states from 1 in two bytes
    error: int  # in a world that it does not fit


class Scene(Record):
    generation: int
    lines: Line
    line_count: int
    error: int  # if it cannot be laid out in a box alone
    across: int  # how far from a box there are cells that have a say in it
    down: int


class Given(Record):
    """A value that a brush gives to its new particles."""

    quantity: int
    value: int  # the bits of a double


class Squares(Record):
    """The cells of a large world that are outside its pane: see `squares`."""

    table: Words  # for each square, by row and then column: its address, or 0
    columns: int
    offsets: Words  # for each plane, where a square has its values
    size: int  # of a square, in bytes
    blank: int
    slab: int  # the last that was allocated. Its first word has the one before
    left: int  # how many squares that still has room for


class Team(Record):
    """What a library gives the runtime, so that it can step on several threads."""

    size: int
    start: int  # (job): starts a thread that calls `host.take_part`, and gives its handle, or 0
    join: int  # (handle)
    handles: Words


class Census(Record):
    """A row has a count for each state, each whole total, each real one as a double, each event."""

    row: Words  # the next to write
    rows_left: int
    every: int
    wholes: int
    reals: int
    add_totals: int  # the export of `measures`, if there are any
    work_out: int  # the function that makes `results` of `own_row`
    own_row: Words
    results: Doubles
    measure_count: int


class EventLog(Record):
    """One thread's. It fills a cache line."""

    rows: Words  # with room for one more than can be listed, or none before the first step
    listed: int
    counts: Words  # of each event since the list was started, and then of each at `clock`
    clock: int  # what the grid's read after the last generation in which this log got an event
    padding_a: int
    padding_b: int
    padding_c: int
    padding_d: int


class World(Record):
    """Scenes, shades and measures are passes too. Each has a grid, which shares the cells."""

    grid: Grid
    fills: Grid
    shades: Grid  # or none
    totals: Grid  # or none
    generation: int
    seed: int
    lattice: int  # as `shapes` takes it
    state_count: int
    quantities: Quantity
    quantity_count: int
    params: Param
    param_count: int
    values: Doubles  # of the params, and then room for as many
    demands: Demand
    demand_count: int
    scenes: Scene
    scene_count: int
    picture: Picture
    census: Census
    event_logs: EventLog
    event_count: int
    properties: Doubles  # for each of them, its value for each state
    box_error: int  # if a box cannot be stepped alone
    most_whole: int  # cells, past which it starts with squares
    team: Team
    allocate: int  # the host's: (bytes) gives so many zeros, or 0
    release: int  # and takes them back
    work_out: int  # (world): writes every number that follows from the params and the size
    lay_out: int  # these are exports, so that other modules need not compile them again
    advance: int
    draw: int
    make_squares: int  # this and the next two are 0 if it is sure never to have any
    hold: int
    reset_squares: int
