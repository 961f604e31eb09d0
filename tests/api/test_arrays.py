"""What NumPy would get wrong without a word: narrow types, and masks."""

import numpy as np
import pytest

import rulec
from rulec import RulecError
from tests.quantities import everything, world_of

HILLS = """\
size 2 x 1
param rain = 1
layer h in 0..200 = 50
layer far in -2000000000..2000000000 = 2000000000
state air black
state rock gray
measure mass = total(h)
"""
MASKED = np.ma.array([[1, 0]], mask=[[True, False]])


def test_whole_numbers_come_in_64_bits():
    world = world_of(HILLS, engine="bytes")
    assert np.maximum(world.fields["h"] - 60, 0).tolist() == [[0, 0]]
    assert (world.fields["far"] * 2).tolist() == [[4_000_000_000] * 2]
    for rows in (1, 20):  # counted in Python, and in a kernel
        assert {column.dtype for column in world.record(rows).values()} == {np.dtype(np.int64)}


@pytest.mark.parametrize(
    "use",
    [
        lambda world: world.fields.__setitem__("h", MASKED),
        lambda world: world.fields.__setitem__("h", list(MASKED)),
        lambda world: world.fields.__setitem__("h", np.ma.masked),
        lambda world: world.__setitem__(np.s_[:, :], MASKED),
        lambda world: world.__setitem__(np.s_[:, :], np.ma.array([["rock"] * 2], mask=[[1, 0]])),
        lambda world: world.__setitem__((0, 0), np.ma.masked),
        lambda world: world.__setitem__(MASKED > 0, "rock"),
        lambda world: world.__setitem__(np.ones((1, 2), bool), MASKED[0]),
        lambda world: world[MASKED > 0],
        lambda world: world.step(np.ma.array(3, mask=True)),
        lambda _: world_of(HILLS, init=MASKED),
        lambda _: rulec.sweep(rulec.loads(HILLS), generations=1, init=MASKED),
    ],
)
def test_masked_values_are_refused(use):
    world = world_of(HILLS)
    with pytest.raises(RulecError, match=r"cannot have masked values, and this has 1; .*filled"):
        use(world)
    assert everything(world) == everything(world_of(HILLS))


def test_a_masked_value_of_a_param_is_refused():
    with pytest.raises(RulecError, match="`rain` takes a whole number"):
        rulec.sweep(rulec.loads(HILLS), {"rain": MASKED[0]}, generations=1)


def test_a_mask_that_hides_nothing_is_no_obstacle():
    world = world_of(HILLS, init=np.ma.array([[1, 0]]))
    world.fields["h"] = np.ma.masked_less([[3, 4]], 0)
    assert (world.cells.tolist(), world.fields["h"].tolist()) == ([[1, 0]], [[3, 4]])
