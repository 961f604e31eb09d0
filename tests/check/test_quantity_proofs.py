"""The proofs about quantities, and the intervals behind them, against what programs really do."""

from dataclasses import replace
from functools import cache
from math import inf, nan
from random import Random

import numpy as np
import pytest

import rulec
from rulec import ir
from rulec.analysis.intervals import ANY_REAL, Knowledge
from rulec.front.check.lints.shadows import shadowed
from rulec.front.check.proofs.conservation import broken_by_changes, broken_by_policy
from rulec.front.check.proofs.empty_space import leaks
from rulec.front.pipeline import analyse, compile_source, override
from rulec.session.simulation import Simulation
from rulec.world.values import occupied
from tests.quantity_programs import program

SEEDS = range(24)
HEAD = """
property fate = air
property density = 0
field life in 0..200 = 0
layer soil in 0..50 = 5
layer scent in 0.0..1.0
state air black
state a red { fate = b; density = 1 }
state b blue { fate = a; density = 1; life = 7 }
state c gray { density = 9 }
"""
MERGE = "air set (1, 0) with life = life(1, 0) + life"
GIVE = "life = life - n set (1, 0) with life = life(1, 0) + n"


def errors(source):
    return [each for each in analyse(HEAD + source).diagnostics if each.severity == "error"]


@pytest.mark.parametrize(
    ("promise", "body", "harm"),
    [
        ("a | b", "[a | b] -> fate", None),
        ("a | b", "[*] -> fate", None),
        ("a", "[a | b] -> fate", "create or destroy"),
        ("c", "[!air] if density < 5 -> fate", None),
        ("c", "[!air] if density < 10 -> fate", "destroy"),
        ("c", "[a] * if density(1, 0) < 5 -> set (1, 0) fate(1, 0)", None),
        ("c", "[a] -> set (1, 0) with life = 1", None),
        ("a", "[a] -> move (life % 3, 0)", None),
        ("a", "[a] let d = life % 3 - 1 if at(d, 0) is air -> air set (d, 0) a", None),
        ("a", "[a] let d = life % 3 - 1 if at(1, 0) is air -> air set (d, 0) a", "destroy"),
        ("life", "[a] -> b -> move (0, 1) -> swap (1, 0) with soil = 3", None),
        ("life", "[a] -> air", "change the sum of"),
        ("life", "[a] if life == 0 -> air", None),
        ("life", "[air] -> a", None),
        ("life", "[air] -> b", "change the sum of"),
        ("life", "[a] -> new b", "change the sum of"),
        ("life", "[a] -> life = life + 1", "change the sum of"),
        ("life", "[*] -> at(1, 0) set (1, 0) at(0, 0)", None),
        ("life", "[a] air -> life = life / 2 set (1, 0) b with life = life - life / 2", None),
        ("life", "[a] air -> life = life / 2 set (1, 0) b with life = life / 2", "change the sum"),
        ("life", "[a] air -> life = life / 2 set (1, 0) a with life = (life + 1) / 2", None),
        ("life", f"[a] b -> {MERGE}", "pass an end"),
        ("life", f"[a] b if life + life(1, 0) <= 200 -> {MERGE}", None),
        ("life", f"[a] b if life + life(1, 0) <= 201 -> {MERGE}", "pass an end"),
        ("life", "[a] * -> life = life(1, 0) set (1, 0) with life = life", "change the sum"),
        ("life", f"[a] b let n = min(life, 200 - life(1, 0)) -> {GIVE}", None),
        ("life", f"[a] b let n = (life - life(1, 0)) / 2 -> {GIVE}", None),
        ("soil", "[a] -> air -> new b -> move (0, 1)", None),
        ("soil", "[a] -> move (0, 1) with soil = 0", "change the sum"),
        ("soil", "[*] -> soil = soil(1, 0) set (1, 0) with soil = soil", None),
        ("soil", "[a] let d = life % 3 - 1 -> soil = soil(d, 0) set (d, 0) with soil = soil", None),
        ("scent", "[a] -> b", "is real"),
    ],
)  # fmt: skip
def test_conservation_of_one_rule(promise, body, harm):
    found = errors(f"conserve {promise}\nrule r mirror {{ {body} }}")
    assert [(each.code, harm in each.cause) for each in found] == (
        [("not-conserved", True)] if harm else []
    )


@pytest.mark.parametrize(("promise", "kept"), [("life", False), ("soil", True)])
def test_overwrite_loses_fields_but_not_layers(promise, kept):
    source = f"conflicts overwrite\nconserve {promise}\nrule r {{ [a] -> move (1, 0) }}"
    assert [each.code for each in errors(source)] == ([] if kept else ["not-conserved"])


def _trade(rng):
    """A rule that passes something between two cells, and that often gets it nearly right."""
    name, high = rng.choice((("life", 200), ("soil", 50)))
    here, there = name, f"{name}(1, 0)"

    def amount(depth):
        if not depth:
            return rng.choice((here, there, f"({high} - {there})", f"({here} - {there})", "1", "3"))
        shape = rng.choice(
            ("min({}, {})", "min({}, {})", "max({}, {})", "({} / 2)", "({} % 5)", "abs({})",
             "({} - {})", "({} / {})", "(if {} > {} then 1 else 0)", "clamp({}, 0, {})")
        )  # fmt: skip
        return shape.format(amount(depth - 1), amount(rng.randrange(depth)))

    guards = f"n <= {here}", f"{there} + n <= {high}", "n >= 0"
    tests = [rng.choice((g, g, g, f"{g} + 1", f"not ({g})", f"{g} or x == 2")) for g in guards]
    own, other = (rng.choice(("!air", "!air", "!air", "a", "air", "*")) for _ in "ab")
    results = [rng.choice(("", "", "", "a", "fate", "air")) for _ in "ab"]
    return (
        f"conserve {name}\nrule r rotate {{ [{own}] {other} let n = {amount(rng.randint(1, 2))} "
        + "".join(f"if {test} " for test in rng.sample(tests, rng.choice((0, 2, 3, 3))))
        + f"-> {results[0] and results[0] + ' with'} {here} = {here} - n "
        + f"set (1, 0) {results[1]} with {here} = {there} + n }}\n"
        + f"size 12 x 12\ninit {{ fill * fill with {name} = random(-9..{high + 9}) }}"
    )


def test_a_sum_that_is_proved_conserved_is_conserved():
    lively = 0
    for seed in range(120):
        if proved := analyse(HEAD + _trade(Random(seed))).program:
            quantity, simulation = (
                proved.conserved[0].counted,
                Simulation(proved, engine="reference", seed=seed),
            )
            before = simulation.read_block().values[quantity.number].copy()
            simulation.step(4)
            after = simulation.read_block().values[quantity.number]
            assert before.sum() == after.sum(), _trade(Random(seed))
            lively += (before != after).any()
    assert lively > 5


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("rule r { [*] -> scent = 0.9 * scent + sum(scent * exp(-sqrt(dx * dx)), disc(3)) }", None),
        ("rule r { [*] -> scent = scent - 0.1, life = 9 }", None),
        ("rule r { [*] -> soil = soil - 1 }", "change `soil`"),
        ("rule r { [*] if soil > 5 -> soil = soil - 1 }", None),
        ("rule r { [*] -> set (x % 2, 1) with scent = 0.5 }", "change `scent`"),
        ("rule r { [*] if density > 0 or life > 0 -> a }", None),
        ("rule r { [*] -> fate }", None),
        ("rule r { [air] -> chance(0.1 * count(a)): a }", None),
        ("rule r { [air] -> (count(a)): a -> (count(b)): b }", None),
        ("rule r { [air] if chance(scent) -> a }", None),
        ("rule r { [air] if chance(scent + 0.001) -> a }", "wholly empty"),
        ("pass p { send soil to (1, 0) rotate: soil / 4  send life to (0, 1): x }", None),
        ("pass p { send scent to (1, 0): random() }", None),
        ("pass p { send soil to (1, 0): random(0..1) }", "change `soil`"),
        ("pass p { send soil to (1, 0): 1 if x == 7 }", "change `soil`"),
        ("rule r { [a] if count(b, region(a | b)) > 0 -> c }", None),
        ("rule r { [a] if count(b, region(!c)) > 0 -> c }", "region"),
        ("measure m = total(soil - 5) + total(life) + total(x * scent)", None),
        ("shade a by count(a, region(air)) in 0..9: red blue", "region"),
        ("measure m = total(soil)", "not 0 in empty space"),
        ("measure m = total(air)", "not 0 in empty space"),
        (
            "pass o repeat 2 { pass p { rule r { [air] if moved(q) -> a } }"
            " pass q { rule s { [*] -> swap (1, 0) } } }",
            None,
        ),
    ],
)
def test_empty_space_keeps_its_values(source, cause):
    found = errors(f"edges infinite\n{source}")
    assert [(each.code, cause in each.cause) for each in found] == (
        [("fills-the-plane", True)] if cause else []
    )
    if cause:
        with pytest.raises(rulec.RulecError, match=cause):
            override(compile_source(HEAD + source), edges="infinite")


def test_a_test_on_the_plane_is_proved_under_its_own_params():
    source = """
        param p = 9
        rule r {{ [*] if soil > p -> a }}
        init s {{ fill a }}
        test "t" {{
            edges infinite
            param p = {}
            given s
            after 1 total(b) == 0
        }}
    """
    assert not errors(source.format(5))
    assert [each.code for each in errors(source.format(4))] == ["fills-the-plane"]


@cache
def generated(seed):
    return compile_source(program(Random(seed), size=(9, 7)))


def _without(checked, span):
    def kept(written):
        return tuple(e for e in written if not e.span.line <= span.line <= e.span.end_line)

    passes = (replace(p, rules=kept(p.rules), sends=kept(p.sends)) for p in checked.passes)
    return replace(checked, passes=tuple(passes))


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_proved_quiet_leaves_an_empty_torus_as_it_is(seed):
    checked = generated(seed)
    checked = replace(checked, edges=ir.Edges(), scenes=(ir.Scene("", ()),))
    while found := leaks(checked):
        checked = _without(checked, found[0].span)
    simulation = Simulation(checked, seed=seed, engine="reference")
    for _ in range(3):
        simulation.step()
        assert not occupied(checked.quantities, simulation.read_block()).any()


def _parts(nodes):
    """All that is worked out at the own cell, with what derived operators are made of."""
    pending, found = list(nodes), set()
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            if isinstance(node, ir.Apply) and node.operator in ir.DERIVED:
                pending.append(ir.expanded(node))
            pending += () if isinstance(node, ir.Nested) else ir.children(node)
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_every_value_is_within_its_interval(seed):
    checked = generated(seed)
    places = {"x": (0, 8), "y": (0, 6)}
    anything = Knowledge(checked.every_state, variables=places, sees_data=seed % 3 == 0)
    simulation = Simulation(checked, seed=seed, engine="reference")
    simulation.step(seed % 2)
    for run in (run for run in simulation.preview() if run.repeat == 0):
        cases = [((), [send.images[0][1]]) for send in run.one_pass.sends]
        for image in (rule.images[-1] for rule in run.one_pass.rules):
            cases += [((), image.conditions), (image.demands, image.expressions)]
        for demands, expressions in cases:
            known, cells = anything.given(demands), run.view.everywhere(ir.Apply("and", demands))
            for node in _parts(expressions):
                if (bounds := known.bounds(node)) != ANY_REAL:
                    values = run.view.everywhere(node)[cells]
                    assert np.all((bounds[0] <= values) & (values <= bounds[1])), node


@pytest.mark.parametrize(
    "name",
    [
        "+",
        "*",
        "/",
        "min",
        "max",
        "modulo",
        "quotient",
        "<",
        "==",
        "!=",
        "abs",
        "sqrt",
        "floor",
        "sign",
        *ir.ELEMENTARY,
    ],
)
def test_the_interval_of_a_real_operation_holds_at_the_extremes(name):
    rng, sizes = Random(name), (0, 1e-45, 1e-20, 0.5, 1, 2.5, 88, 2**31, 3e38, inf)
    points = sorted(ir.rounded(sign * size) for size in sizes for sign in (-1.0, 1.0))
    arity = 1 if name in ("abs", "sqrt", "floor", "sign", "exp", "log", "sin", "cos", "tanh") else 2
    build = ir.call if name in ir.DERIVED else ir.apply
    for _ in range(40):
        ranges = [
            points[low : high + 1]
            for low, high in (sorted(rng.choices(range(len(points)), k=2)) for _ in range(arity))
        ]
        ranges = [[*points, nan] if rng.random() < 0.15 else values for values in ranges]
        tables = (
            ir.Lookup("t", tuple(values), ir.Variable(axis))
            for values, axis in zip(ranges, "xy", strict=False)
        )
        low, high = bounds = Knowledge(1).bounds(build(name, *tables))
        for _ in range(8) if bounds != ANY_REAL else ():
            result = build(name, *(ir.real(rng.choice(values)) for values in ranges))
            assert low <= getattr(result, "value", result == ir.TRUE) <= high, ranges


@pytest.mark.parametrize("seed", SEEDS)
def test_a_set_that_is_proved_conserved_is_conserved(seed):
    checked = generated(seed)
    counted = Random(seed).getrandbits(8) & checked.every_state
    checked = replace(checked, conserved=(ir.Conserved(counted, checked.sources[0].start),))
    for breach in broken_by_changes(checked):
        checked = _without(checked, breach.span)
    while breach := broken_by_policy(checked, checked.conflicts):
        checked = _without(checked, breach.span)
    simulation = Simulation(checked, seed=seed, engine="reference")
    before = np.isin(simulation.read(), ir.members(counted)).sum()
    simulation.step(2)
    assert np.isin(simulation.read(), ir.members(counted)).sum() == before


def test_a_rule_that_is_called_shadowed_never_fires():
    found = 0
    for seed in range(6):
        checked = compile_source(program(Random(seed), size=(9, 7), rules=12))
        if dead := {rule.name for rule, _ in shadowed(checked, ())}:
            found += len(dead)
            for run in Simulation(checked, seed=seed, engine="reference").preview():
                fired = set(run.proposals.rule.ravel().tolist()) - {-1}
                assert not {run.one_pass.rules[number].name for number in fired} & dead, seed
    assert found
