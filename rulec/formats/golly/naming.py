"""What Golly would call a program, for the header of a saved world."""

from contextlib import suppress
from dataclasses import dataclass

from rulec import ir
from rulec.analysis import effects
from rulec.base.errors import RulecError
from rulec.formats.golly import larger, lifelike, rulestrings
from rulec.formats.golly.diagrams import LEAF, Diagrams, TooComplex
from rulec.formats.golly.evaluation import Evaluator, Inexpressible, transition
from rulec.formats.golly.grids import Grid, split_rule
from rulec.formats.golly.larger import Larger
from rulec.formats.golly.lifelike import LifeLike
from rulec.formats.golly.source import HEADING, TUBE_RULES, fileless_name, is_edited

_BUDGET = 1_500_000  # enough for any rule string; saving must not wait on an intricate table


@dataclass(frozen=True)
class Naming:
    rule: str | None = None  # importing this name gives the program
    header: str | None = None  # makes Golly run this program on these cells, grid included
    inverted: bool = False  # `rule` is Larger than Life with B0, and does not run as written


def naming(program: ir.Program, generation: int = 0) -> Naming:
    grid = grid_of(program)
    if found := _from_heading(program, grid):
        return found
    rule = recognised(program)
    if rule is None:
        return Naming()
    text = rulestrings.spelling(rule)
    if grid is None:
        return Naming(None if rule.wakes else text)
    header = _header(text, rule, grid)
    if not rule.wakes:
        return Naming(text + grid.suffix, header)
    literal = rulestrings.runs_literally(rule, grid)
    if literal or isinstance(rule, Larger):  # in a saved world, such a rule is as written
        agrees = literal and rule.states == 2 and generation % 2 == 0
        return Naming(text + grid.suffix, header if agrees else None)
    return Naming()


def _header(name: str, rule: LifeLike | Larger | None, grid: Grid | None) -> str | None:
    """The rule with its grid, or None if Golly has no such grid for the rule."""
    if grid is None or (
        rule and not grid.infinite and rulestrings.enlarged_grid(rule, grid) != grid
    ):
        return None
    return name + grid.suffix


def grid_of(program: ir.Program) -> Grid | None:
    """The program's grid, or None if Golly has no such edges."""
    edges = program.edges
    if edges.infinite:
        return Grid()
    if edges.left_right == edges.top_bottom and edges.left_right in (None, ir.EMPTY):
        return Grid(edges.left_right is None, *program.size)
    return None


def _from_heading(program: ir.Program, grid: Grid | None) -> Naming | None:
    """Names an import by its heading, where its rules cannot: rule files, tubes, inverted B0."""
    heading = HEADING.match(program.text)
    if not heading or effects.named_schedule(program) or int(heading[2]) != len(program.states):
        return None
    try:
        name, written = split_rule(heading[1])
        rule = rulestrings.parse(name)
    except RulecError:
        return None
    tube = not (written.finite or written.infinite)
    header = _header(name, rule, written if tube else grid)
    quoted = (each.span.text for each in program.rules[TUBE_RULES * tube :])
    if rule is None:
        states = (state.name for state in program.states)
        edited = len(program.runs) > 1 or is_edited(program.text, states, quoted)
        if edited and not fileless_name(program.text):  # or else its edits are saved with it
            return None
        may_be_edited = program.path.endswith(".rules")
        return Naming(None if may_be_edited else heading[1], header)
    inverted = rule.wakes and not rulestrings.runs_literally(rule, written)
    if isinstance(rule, Larger) and not rule.strobes:
        inverted = False  # what runs is a rule without B0, whose name every Golly reads
    if not (tube or inverted):
        return None
    unedited = list(quoted) == rulestrings.automaton(rule, written).rules
    return Naming(heading[1], header, inverted and isinstance(rule, Larger)) if unedited else None


def recognised(program: ir.Program) -> LifeLike | Larger | None:
    """The Life-like or Larger than Life rule that equals the program, however it is written."""
    if len(program.states) >= 2 and not effects.named_schedule(program):
        with suppress(Inexpressible, TooComplex):
            diagrams = Diagrams(len(program.states), _BUDGET)
            return _larger(program, diagrams) or lifelike.recognised(
                diagrams, transition(program, diagrams)
            )
    return None


def _larger(program: ir.Program, diagrams: Diagrams) -> Larger | None:
    """Recognises a program that only counts state 1 in one wide area, by trying every count."""
    images = [image for rule in program.rules for image in rule.images]
    counts = {n for image in images for n in image.nodes() if isinstance(n, ir.Count)}
    if len(counts) != 1 or len(program.runs) != 1:
        return None
    (count,) = counts
    around = tuple(offset for offset in count.area if offset != ir.HERE)
    radius = max((abs(step) for offset in around for step in offset), default=0)
    shapes = (s for s in larger.SHAPES if radius > 1 and larger.area(s, radius) == around)
    if count.states != 0b10 or not (shape := next(shapes, None)):
        return None
    own, states = diagrams.cell(ir.HERE), diagrams.states
    itself = [ir.HERE in count.area and state == 1 for state in range(states)]
    ageing = [(state + 1) % states for state in range(2, states)]
    birth, survival = [], []
    for number in range(len(around) + 1):
        counted = diagrams.branch(LEAF - 1, (diagrams.constant(number + one) for one in itself))
        evaluator = Evaluator(program, diagrams, {ir.HERE: own}, known={count: counted})
        row = diagrams.row(evaluator.run(program.passes[0]), LEAF - 1)
        dead, alive, *dying = (diagrams.branches[node][0] for node in row)
        if dead > 1 or alive not in (1, 2 % states) or dying != ageing:
            return None
        birth += [number] * dead
        survival += [number] * (alive == 1)
    return Larger(radius, shape, states, tuple(birth), tuple(survival))
