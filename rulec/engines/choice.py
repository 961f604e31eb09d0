"""Choosing the engine for a program."""

from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import TYPE_CHECKING

from rulec import ir
from rulec.analysis import effects, reach
from rulec.analysis.periods import without_periods
from rulec.analysis.watches import Mishap, mishaps_for
from rulec.base.errors import RulecError, unknown
from rulec.base.tuning import TUNING, Tuning
from rulec.engines.protocol import Engine, Unsupported
from rulec.engines.reference.engine import ReferenceEngine
from rulec.engines.tiled.threads import MOST_THREADS
from rulec.lower.bits.circuit import TooManyGates
from rulec.lower.bits.module import plan_bits
from rulec.lower.bits.translate import TooManyCases
from rulec.lower.cells.costs import cost
from rulec.lower.cells.module import plan_bytes
from rulec.lower.plan import Plan

if TYPE_CHECKING:
    from rulec.engines.tiled.engine import TiledEngine

ENGINES = ("auto", "reference", "bytes", "bits", "hashlife")

_BEYOND_BITS = {
    ir.Over: "sum`, `least` or `most",
    ir.Region: "region",
    ir.Total: "total`, `least` or `most",
    ir.Inside: "span` or `waits",
}
_MOST_SLICED_STATES = 16
_MOST_SLICED_REACH = 2
# Past these, a circuit takes longer to build and compile than its speed is likely to repay.
_MOST_COST_TRIED = 3000
_MOST_GATES = 1500
_MOST_GATES_DRAFTED = 8000


def make_engine(
    name: str, program: ir.Program, seed: int, threads: int | None, tuning: Tuning
) -> tuple[Engine, str]:
    """The engine, and the reason for it. HashLife is chosen by the Simulation, jump by jump."""
    if name not in ENGINES:
        raise unknown("engine", name, ENGINES)
    if threads is not None and not 1 <= threads <= MOST_THREADS:
        raise RulecError(f"the number of threads is from 1 to {MOST_THREADS}, not {threads}")
    if name == "reference":
        return ReferenceEngine(program, seed, tuning), "it was asked for"
    plan, reason = make_plan(name, program, tuning)
    return tiled_engine(program)(program, plan, seed, threads, tuning), reason


def tiled_engine(program: ir.Program) -> "type[TiledEngine]":
    """It brings in LLVM."""
    from rulec.engines.tiled.finite import FiniteEngine
    from rulec.engines.tiled.infinite import InfiniteEngine

    return InfiniteEngine if program.edges.infinite else FiniteEngine


def make_plan(name: str, program: ir.Program, tuning: Tuning = TUNING) -> tuple[Plan, str]:
    """The kernels of `bytes`, `bits` or `auto`, and the reason for that choice."""
    return _cached_plan(
        name,
        replace(program, params=(), scenes=(), tests=(), measures=(), shades=()),
        tuning.most_inline,
        mishaps_for(tuning),
    )


def fresh_plan(
    name: str, program: ir.Program, most_inline: int, mishaps: tuple[Mishap, ...] = ()
) -> tuple[Plan, str]:
    if name == "bytes":
        return _on_bytes(program, most_inline, mishaps), "it was asked for"
    obstacle = _obstacle_to_bits(program) or (name == "auto" and _drawback_of_bits(program))
    if not obstacle:
        try:
            plan = plan_bits(program, _MOST_GATES_DRAFTED if name == "auto" else inf)
        except TooManyGates:
            obstacle = "the rules would make a circuit of thousands of gates"
        except TooManyCases as error:
            obstacle = f"the arithmetic of rule `{error.rule}` has too many possible values"
        else:
            if name == "bits":
                return plan, "it was asked for"
            if plan.gates <= min(_MOST_GATES, _break_even(program)):
                circuit = f"a circuit of {plan.gates} gates"
                return plan, f"the rules are deterministic, and make {circuit}"
            obstacle = f"the rules would make a circuit of {plan.gates:,} gates"
    if name == "bits":
        raise Unsupported(f"the `bits` engine cannot run {program.path}: {obstacle}")
    return _on_bytes(program, most_inline, mishaps), f"`bits` is ruled out, as {obstacle}"


# A sweep or a test makes many worlds of one program.
_cached_plan = lru_cache(maxsize=8)(fresh_plan)


def _break_even(program: ir.Program) -> int:
    """The gates that take as long as `bytes` would: a gate serves eight times the cells."""
    costs = [10 + sum(map(cost, each.rules)) for each in program.passes]
    return 8 * sum(costs[run.number] for run in program.runs)


def _obstacle_to_bits(program: ir.Program) -> str | None:
    if schedule := effects.named_schedule(program):
        return f"it has a pass with {schedule}"
    if any(program.edges.extends):
        return "it has `edges extend`"
    if quantity := effects.named_quantity(program):
        return f"it has {quantity}, and a cell is only its state"
    for rule in program.rules:
        place = f"rule `{rule.name}` (line {rule.span.line})"
        if kinds := sorted({change.kind for change in effects.changes([rule])} - {"become"}):
            return f"{place} has a {kinds[0]}, and not only changes in place"
        if effects.emits([rule]):
            return f"{place} emits an event"
        if effects.is_random(rule):
            return f"{place} draws at random"
        for node in effects.nodes([rule]):
            if isinstance(node, ir.Over) and len(node.area) == 1:
                return f"{place} works out an expression at another cell"
            if word := "run" if node == ir.Variable("run") else _BEYOND_BITS.get(type(node)):
                return f"{place} uses `{word}`"
        if (sight := max(reach.sight([rule]))) > _MOST_SLICED_REACH:
            return f"{place} looks {sight} cells away, and the limit is {_MOST_SLICED_REACH}"
    if len(program.states) > _MOST_SLICED_STATES:
        return f"there are {len(program.states)} states, and the limit is {_MOST_SLICED_STATES}"
    return None


def _drawback_of_bits(program: ir.Program) -> str | None:
    for rule in program.rules:
        if ir.Variable("x") in effects.nodes([rule]):
            return f"rule `{rule.name}` (line {rule.span.line}) does arithmetic on `x`"
        if any(isinstance(node, ir.Datum) or ir.givens(node) for node in effects.nodes([rule])):
            return f"rule `{rule.name}` (line {rule.span.line}) reads a real param"
    if len(program.states) > 2 and sum(map(cost, program.rules)) > _MOST_COST_TRIED:
        return "there are too many rules for a circuit"
    return None


def _on_bytes(program: ir.Program, most_inline: int, mishaps: tuple[Mishap, ...]) -> Plan:
    """The scheduler knows the periods, and skips a pass between its generations."""
    program, periods = without_periods(program)
    return replace(plan_bytes(program, most_inline, mishaps), periods=periods)
