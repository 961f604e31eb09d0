import pytest

from rulec.base.errors import RulecError
from rulec.base.tuning import TUNING
from rulec.engines.choice import make_engine, make_plan
from rulec.engines.protocol import Unsupported
from rulec.formats.rules import imported
from rulec.front.pipeline import compile_source

STATES = "state air black\nstate sand yellow\n"


@pytest.mark.parametrize(
    ("rule", "most_gates"),
    [("B3/S23", 28), ("B3678/S34678", 32), ("/2/3", 30), ("B2-a3ikq/S12cn3-jr", 250)],
)
def test_auto_makes_a_small_circuit_of_a_deterministic_rule(rule, most_gates):
    plan, reason = make_plan("auto", compile_source(imported(rule)))
    assert plan.engine == "bits"
    assert plan.gates <= most_gates
    assert f"{plan.gates} gates" in reason


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("[sand] -> move (0, 1)", "has a move"),
        ("[sand] if chance(1%) -> air", "draws at random"),
        ("[sand] -> 1: air -> 2: stay", "draws at random"),
        ("[sand] if at(3, 0) is air -> air", "looks 3 cells away"),
    ],
)
def test_the_rule_in_the_way_of_bits_is_named(rule, cause):
    program = compile_source(f"{STATES}rule culprit {{ {rule} }}")
    with pytest.raises(Unsupported, match=rf"rule `culprit` \(line 3\) {cause}"):
        make_plan("bits", program)
    plan, reason = make_plan("auto", program)
    assert plan.engine == "bytes"
    assert cause in reason


def test_auto_gives_up_on_a_vast_circuit_before_it_is_built():
    levels = " + ".join(f"level({dx}, {dy})" for dx in range(-2, 3) for dy in range(-2, 3))
    text = f"state h[0..15] black white\nrule blur {{ [h] -> h[({levels}) / 25] }}"
    plan, reason = make_plan("auto", compile_source(text))
    assert plan.engine == "bytes"
    assert "a circuit of thousands of gates" in reason


def test_bits_holds_sixteen_states():
    text = "state hue[1..{}] red blue\nrule turn {{ [hue] -> hue[level + 1] }}"
    assert make_plan("bits", compile_source(text.format(16)))[0].engine == "bits"
    with pytest.raises(Unsupported, match="17 states, and the limit is 16"):
        make_plan("bits", compile_source(text.format(17)))


@pytest.mark.parametrize(
    ("name", "threads", "message"), [("bites", 1, "did you mean"), ("auto", 0, "from 1 to 256")]
)
def test_bad_settings(name, threads, message):
    with pytest.raises(RulecError, match=message):
        make_engine(name, compile_source(STATES), 0, threads, TUNING)
