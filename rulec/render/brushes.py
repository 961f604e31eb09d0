"""What the window and the web page both offer to paint with."""

from math import floor, log10

from rulec import ir
from rulec.analysis import effects
from rulec.ir.materials import groups

SIZES = (1, 3, 5, 7, 9, 13, 17, 25, 33, 49, 65)  # cells across
SPRAYED = 0.04  # the share of the cells under a spray that one dab reaches


def pours(program: ir.Program) -> bool:
    """Whether particles move, so that a brush held still keeps pouring them."""
    return any(change.kind in ("move", "swap") for change in effects.changes(program.rules))


def first_speed(program: ir.Program) -> int:
    """The speed to start playing at, in generations a second."""
    return 60 if pours(program) else 30


def first_size(program: ir.Program) -> int:
    most = min(program.size) // 20 if pours(program) or first_quantity(program) else 1
    return max(size for size in SIZES if size <= max(1, most))


def first_state(program: ir.Program) -> int:
    """The first state that moves is the most fun to paint with."""
    particles = program.every_state & ~(1 << ir.EMPTY)
    for rule in program.rules:
        image = rule.images[0]
        if any(change.kind == "move" for change in image.cases) and image.own & particles:
            return ir.members(image.own & particles)[0]
    offered = (each.numbers[-1] for group in groups(program) for each in group.materials)
    return next((state for state in offered if state != ir.EMPTY), ir.EMPTY)


def first_quantity(program: ir.Program) -> ir.Quantity | None:
    """With no state to paint, the brush starts by raising the first layer that has room to rise."""
    layers = (each for each in program.quantities if each.kind == "layer")
    rising = (each for each in layers if each.starts[ir.EMPTY] < each.high)
    return next(rising, None) if len(program.states) == 1 else None


def blank_state(program: ir.Program) -> int:
    """What erasing leaves. The first state may be a thing, such as forest, and `.` bare ground."""
    glyphs = [state.glyph for state in program.states]
    is_thing = glyphs[ir.EMPTY] not in (None, " ", "_")
    return glyphs.index(".") if is_thing and "." in glyphs else ir.EMPTY


def erased_layers(program: ir.Program) -> list[ir.Quantity]:
    """The layers in which the rules leave a visible trace. Erasing spares others, like terrain."""
    changes = list(effects.changes(program.rules))
    written = {a.quantity for c in changes for cell in c.written for a in cell.assignments}
    written |= {send.quantity for each in program.passes for send in each.sends}
    if len(program.states) > 1:
        shades = (each.value for each in program.shades if each.states >> blank_state(program) & 1)
        written &= {node.quantity for node in ir.walk(*shades) if isinstance(node, ir.Stored)}
    return [each for each in program.quantities if each.kind == "layer" and each in written]


def strengths(quantity: ir.Quantity) -> list[float]:
    """The round amounts by which a brush may change the quantity, up to its whole range."""
    extent = float(quantity.high) - float(quantity.low) or 1
    power = floor(log10(extent))
    least = power - 4 if quantity.is_real else max(0, power - 4)
    amounts = [float(f"{digit}e{n}") for n in range(least, power + 2) for digit in (1, 2, 5)]
    return amounts[: sum(amount < extent for amount in amounts) + 1]


def first_strength(program: ir.Program, quantity: ir.Quantity) -> float:
    """A brush held still takes some seconds to cross the range, unless it is the only paint."""
    amounts, extent = strengths(quantity), float(quantity.high) - float(quantity.low)
    dabs = 5 if first_quantity(program) else 400
    return max((amount for amount in amounts if amount <= extent / dabs), default=amounts[0])
