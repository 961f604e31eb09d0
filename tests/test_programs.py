"""The generator keeps its promises. Tests of engines would pass for nothing if it did not."""

from itertools import product
from random import Random

import numpy as np
import pytest

from rulec import ir
from rulec.analysis import effects, reach
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from tests import quantity_programs
from tests.programs import program


def compiled(count, writer=program, **options):
    return [compile_source(writer(Random(seed), **options)) for seed in range(count)]


def test_every_kind_of_node_and_change_appears():
    programs = [*compiled(20), *compiled(120, quantity_programs.program)]
    rules = [rule for each in programs for rule in each.rules]
    fills = (line for each in programs for line in each.scenes[0].lines)
    nodes = {*effects.nodes(rules), *ir.walk(*(v for line in fills for _, v in line.assignments))}
    assert {type(node) for node in nodes} == set(ir.Node.__args__) - {ir.Emitted}
    operators = {node.operator for node in nodes if isinstance(node, ir.Apply)}
    only_inside_functions = {"down", "double", "whole", "bits", "from_bits"}
    assert operators | only_inside_functions == {*ir.OPERATORS, *ir.DERIVED}
    joins = {(type(n), n.operator) for n in nodes if isinstance(n, ir.Over | ir.Global)}
    assert len(joins) == 9
    assert {node.name for node in nodes if isinstance(node, ir.Variable)} >= {"run", "dx", "dy"}
    images = [image for rule in rules for image in rule.images]
    aimed = (change for image in images for change in image.changes if isinstance(change, ir.Aimed))
    kinds = {"become", "move", "swap", "set"}
    assert {case.kind for change in aimed for case in change.cases} == kinds
    emitting = (change for change in effects.changes(rules) if change.event is not None)
    assert {change.kind for change in emitting} == {*kinds, "picture"}
    assert any(image.odds for image in images)
    assert any(run.cleared for each in programs for run in each.runs)
    sent = {send.quantity for each in programs for one in each.passes for send in one.sends}
    types = ("u8", "i8", "i16", "u16", "i32", "f32")
    assert {(q.kind, q.type) for q in sent} == set(product(("field", "layer"), types))
    quantities = [quantity for each in programs for quantity in each.quantities]
    assert any(q.vector for q in quantities) and any(q.kind == "grain" for q in quantities)


def test_bitwise_programs_are_deterministic_and_near_sighted():
    for each in compiled(30, bitwise=True):
        assert len(each.states) <= 16
        assert max(reach.sight(each.rules)) <= 2
        assert all(effects.in_place(rule) and not effects.is_random(rule) for rule in each.rules)


def changing(checked, after):
    """The share of cells whose state or values change in the next generation."""
    simulation = Simulation(checked, seed=0, engine="reference")
    simulation.step(after)
    before = simulation.read_block().copy()
    simulation.step()
    planes = zip(before.planes, simulation.read_block().planes, strict=True)
    return np.any([old != new for old, new in planes], axis=0).mean()


@pytest.mark.parametrize(("writer", "count"), [(program, 16), (quantity_programs.program, 5)])
@pytest.mark.parametrize("options", [{}, {"bitwise": True}, {"movers": True}, {"infinite": True}])
def test_most_worlds_are_still_changing_after_a_few_generations(writer, count, options):
    worlds = compiled(count, writer, size=(17, 13), **options)
    assert sum(changing(each, 3) > 0 for each in worlds) > count / 2


@pytest.mark.parametrize("writer", [program, quantity_programs.program])
def test_quiet_worlds_come_to_rest_nearly_everywhere(writer):
    shares = [changing(each, 40) for each in compiled(5, writer, quiet=True, size=(60, 20))]
    assert 0 < max(shares) < 0.05
