"""With quantities too, compiled engines give the reference engine's bits."""

from dataclasses import replace
from itertools import count
from random import Random

import pytest

from rulec.analysis import effects
from rulec.front.pipeline import compile_source
from rulec.ir import POLICIES
from tests.engines.agreement import SMALL_TILES, assert_agrees
from tests.quantity_programs import program


def size_of(text):
    return len({*effects.nodes(compile_source(text).rules)})


def check(name, engine="bytes", steps=(1, 1, 2, 3), tuning=SMALL_TILES, **options):
    rng = Random(name)
    texts = (program(rng, rules=2, **options) for _ in count())
    text = next(text for text in texts if size_of(text) < 150)  # larger ones are for `make fuzz`
    seed, threads = rng.getrandbits(32), rng.randint(1, 3)
    tuning = replace(tuning, counts_held=rng.random() < 0.5)
    assert_agrees(text, engine, seed=seed, threads=threads, steps=steps, tuning=tuning)


@pytest.mark.parametrize("conflicts", POLICIES)
def test_every_policy(conflicts):
    check(conflicts, conflicts=conflicts)


@pytest.mark.parametrize("number", range(2))
def test_while_tiles_sleep_and_wake(number):
    check(f"quiet {number}", steps=(1, 14, 4, 1, 4), quiet=True, size=(131, 12))


@pytest.mark.parametrize("number", range(2))
def test_on_the_infinite_plane(number):
    check(f"plane {number}", infinite=True, size=(33, 9))


@pytest.mark.parametrize("lanes", [16, 64])
def test_other_numbers_of_lanes(lanes):
    check(f"lanes {lanes}", tuning=replace(SMALL_TILES, lanes=lanes), size=(131, 9))


@pytest.mark.parametrize("number", range(2))
def test_bits_takes_properties_and_lets(number):
    check(f"bits {number}", "bits", bitwise=True, size=(40, 9))


def test_bits_takes_reals_of_the_row_and_the_time_and_tells_zeros_apart():
    text = """
        size 40 x 9
        property w = 0.0
        state air black
        state a gold { w = -0.0 }
        state b red { w = 1.5 }
        rule sign { [a] if 1 / w(1, 0) < 0 -> b }
        rule wave { [b] if 0.5 * y > 2 + sin(t) -> air }
        rule slope { [air] if w(0, 1) * x > 7.5 -> a }
    """
    assert_agrees(text, "bits")
