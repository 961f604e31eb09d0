"""The checker's proofs, against what programs really do."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulec import ir
from rulec.front.check.lints.shadows import shadowed
from rulec.front.check.proofs.conservation import broken_by_changes, broken_by_policy
from rulec.front.check.proofs.empty_space import leaks
from rulec.front.pipeline import analyse, compile_source
from rulec.session.simulation import Simulation
from tests.programs import programs

STATES = "state air black\nstate a red\nstate b blue\nstate heat[0..3] red yellow\n"


def errors(source):
    found = analyse(STATES + source).diagnostics
    return [diagnostic.code for diagnostic in found if diagnostic.severity == "error"]


@pytest.mark.parametrize(
    ("promise", "body", "kept"),
    [
        ("a | b", "[a] -> b", True),
        ("a, b", "[a] -> b", False),
        ("air, a", "[a | b] -> move (0, 1) -> swap (1, 0)", True),
        ("a", "[a] -> b move (0, 1)", False),
        ("a", "[b] -> a swap (0, 1)", False),
        ("a", "[a] air -> air set (1, 0) a", True),
        ("a", "[a] -> air set (1, 0) a", False),
        ("a", "[a] if not at(1, 0) is a -> air set (1, 0) a", True),
        ("a, b", "[*] -> at(1, 0) set (1, 0) at(0, 0)", True),
        ("a", "[*] -> at(1, 0)", False),
        ("a", "[b] !a -> at(1, 0)", True),
        ("heat", "[heat] -> heat[level - 9]", True),
        ("heat[0..1]", "[heat] -> heat[level - 1]", False),
        ("heat[0]", "[heat] if level > 1 -> heat[level - 1]", True),
        ("a", "[a] -> 0%: air", False),
    ],
)
def test_conservation_of_one_rule(promise, body, kept):
    expected = [] if kept else ["not-conserved"]
    assert errors(f"conserve {promise}\nrule r mirror {{ {body} }}") == expected


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("[a] -> swap (0, 1)", True),
        ("[b]; air -> move (0, 1)", True),
        ("[b] -> move (0, 1)", False),
        ("[a] air -> move (1, 0)", False),
    ],
)
def test_conservation_under_overwrite(body, kept):
    source = f"conflicts overwrite\nconserve a\nrule r mirror {{ {body} }}"
    assert errors(source) == ([] if kept else ["not-conserved"])


@pytest.mark.parametrize(
    ("rules", "quiet"),
    [
        ("rule r { [air] if count(a) % 2 == 1 -> a }", True),
        ("rule r { [air] if chance(1%) and count(a) > 0 -> a }", True),
        ("rule r { [*] -> at(1, 0) -> swap (0, 1) }", True),
        ("rule q { [air] if count(air) == 8 -> stay }\nrule r { [air] -> a }", True),
        ("rule q { [air] if chance(99%) -> stay }\nrule r { [air] -> a }", False),
        ("rule r { [air] if x == 70000 and t == 9 -> a }", False),
        ("rule r { [air] -> set (1, 0) a }", False),
        ("rule r { [air] -> heat[count(a)] }", False),
        (
            "pass p { rule q { [a] -> swap (1, 0) } }\npass s {rule r {[air] if moved(p) -> a}}",
            True,
        ),
        (
            "pass p { rule q { [*] -> swap (1, 0) } }\npass s {rule r {[air] if moved(p) -> a}}",
            False,
        ),
    ],
)
def test_an_infinite_plane_needs_empty_space_to_stay_empty(rules, quiet):
    assert errors(f"edges infinite\n{rules}") == ([] if quiet else ["fills-the-plane"])


def keeping(program, keep):
    passes = [replace(one, rules=tuple(filter(keep, one.rules))) for one in program.passes]
    return replace(program, passes=tuple(passes))


def frames(program, count=4):
    simulation = Simulation(program, None, seed=1, engine="reference")
    for _ in range(count):
        yield simulation.read().copy()
        simulation.step(1)


@settings(max_examples=120)
@given(programs(size=(9, 7)), st.integers(1, 2**16), st.sampled_from(ir.POLICIES))
def test_what_is_proved_conserved_is_conserved(source, choice, policy):
    program = compile_source(source)
    counted = choice & program.every_state
    program = replace(
        program, conflicts=policy, conserved=(ir.Conserved(counted, program.sources[0].start),)
    )

    def breaks(candidate):
        return broken_by_changes(candidate) or broken_by_policy(candidate, policy)

    accepted = keeping(program, lambda rule: not breaks(keeping(program, lambda r: r is rule)))
    assert not breaks(accepted)
    assert len({int(np.isin(cells, ir.members(counted)).sum()) for cells in frames(accepted)}) == 1


@settings(max_examples=60)
@given(programs(size=(9, 7)))
def test_what_is_proved_quiet_leaves_an_empty_torus_empty(source):
    program = replace(compile_source(source), edges=ir.Edges(), scenes=(ir.Scene("", ()),))
    while found := leaks(program):
        program = keeping(program, lambda rule, leak=found[0]: leak.span not in rule.change_spans)
    assert not any(cells.any() for cells in frames(program))


@settings(max_examples=60)
@given(programs(size=(9, 7)))
def test_a_rule_that_is_called_shadowed_never_fires(source):
    program = compile_source(source)
    dead = {rule.name for rule, _ in shadowed(program, ())}

    def sabotaged(rule):
        """It keeps its place and its draws, but would now leave a trace."""
        trace = ir.Constant(len(program.states) - 1)
        change = ir.Change("become", result=trace)
        images = [replace(image, changes=(change,) * len(image.changes)) for image in rule.images]
        return replace(rule, images=tuple(images)) if rule.name in dead else rule

    passes = [replace(one, rules=tuple(map(sabotaged, one.rules))) for one in program.passes]
    assert np.array_equal(
        list(frames(program)), list(frames(replace(program, passes=tuple(passes))))
    )
