"""Programs that differ only in `2` and `2.0` share nothing, though Python takes those as equal."""

import pytest

import rulec

RULES = """
size 1 x 1
property weight = 3{point}
field heat in 0{point}..200{point} = 3
layer a in 0.0..9.0
state air black
state sand gold
rule r {{ [sand] -> a = {value} }}
init {{ fill sand }}
"""


@pytest.mark.parametrize("engine", ["reference", "bytes"])
@pytest.mark.parametrize(
    "value", ["clamp(heat, heat, heat) / 2", "clamp(weight, weight, weight) / 2"]
)
def test_an_edit_makes_a_number_real(value, engine):
    for point, half, dtype in (("", 1, "int64"), (".0", 1.5, "float32"), ("", 1, "int64")):
        world = rulec.loads(RULES.format(point=point, value=value)).world(engine=engine)
        world.step(1)
        assert world.fields["a"][0, 0] == half
        assert world.fields["heat"].dtype == dtype
