"""The pixels of a box of a world."""

from rulec.kernels.runtime.aside import perform_in, share_cells
from rulec.kernels.runtime.memory import allocate, index_of, is_outside, place_of, release
from rulec.kernels.runtime.records import BAD_BOX, GRAIN, NO_MEMORY, World
from rulec.kernels.runtime.states import read_states
from rulec.kir.language import Bytes, Ints32, address, call, export

_BAND = 32  # rows of a sliced world that are drawn at a time


@export
def draw_box(
    world: World, x: int, y: int, width: int, height: int, pixels: Bytes, channels: int, alpha: int
) -> int:
    grid, shades, picture = world.grid, world.shades, world.picture
    if is_outside(grid, x, y, width, height):
        return BAD_BOX
    if not width * height:
        return 0
    if grid.squares and call(world.hold, world, x, y, width, height):
        return NO_MEMORY
    if address(shades):
        if share_cells(world, shades):
            return NO_MEMORY
        perform_in(world, shades, shades.runs, world.generation, x, y, width, height)
    unsliced = Bytes(allocate(world.allocate, _BAND * width) if grid.slices else 0)
    if grid.slices and not address(unsliced):
        return NO_MEMORY
    picture.seed, picture.generation = world.seed, world.generation
    picture.x, picture.width, picture.channels, picture.alpha = x, width, channels, alpha
    for top in range(y, y + height, _BAND):
        at, last = index_of(grid, x, top), world.quantities[world.quantity_count - 1]
        picture.y, picture.height = top, min(y + height - top, _BAND)
        picture.cells, picture.stride = place_of(grid, 0, at), grid.stride
        picture.pixels = pixels + (top - y) * width * channels
        if grid.slices:
            read_states(grid, at, width, picture.height, unsliced, width)
            picture.cells, picture.stride = unsliced, width
        if world.quantity_count and last.kind == GRAIN:
            picture.grains = place_of(grid, last.plane, at)
        if address(shades):
            picture.steps = Ints32(place_of(shades, picture.steps_plane, index_of(shades, x, top)))
            picture.steps_stride = shades.stride
        call(world.draw, picture)
    release(world.release, address(unsliced))
    return 0
