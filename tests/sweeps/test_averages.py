from statistics import fmean

import pytest

from rulec import RulecError
from rulec.tools.sweeps.settings import settings_of
from tests.sweeps.studies import records, study

DECAY = """
size 8 x 6
state gone black
state atom red
rule decay { [atom] -> 20%: gone }
init { fill atom }
measure share = total(atom) / 48.0
"""


@pytest.mark.parametrize(
    ("first", "every", "until"),
    [(3, None, None), (23, None, None), (5, 4, None), (2, None, "still"), (1, 2, "extinct:atom")],
)
def test_a_run_has_the_mean_of_the_rows_from_that_generation_on(first, every, until):
    options = {"seeds": 2, "generations": 23, "until": until}
    rows = [[*map(float, row)] for row in records(study(DECAY, every=every or 1, **options))]
    means = records(study(DECAY, every=every, average_from=first, **options))
    assert len(means) == 2
    for seed, found in enumerate(means):
        run = [row for row in rows if row[0] == seed]
        late = [row[2:] for row in run if row[1] >= first]
        assert [*map(float, found)] == [*run[-1][:2], *map(fmean, zip(*late, strict=True))]


def test_from_0_the_start_counts():
    [row] = records(study(DECAY.replace("20%", "100%"), generations=3, average_from=0))
    assert row == ["0", "3", "36.0", "12.0", "0.25"]


def test_a_run_that_ends_sooner_gives_its_last_row():
    [row] = records(study(DECAY, generations=500, until="still", average_from=400))
    assert int(row[1]) < 400
    assert row[2:] == ["48.0", "0.0", "0.0"]


def test_a_compiled_engine_gives_the_same_means():
    options = {"generations": 40, "average_from": 3}
    assert records(study(DECAY, engine="bytes", **options)) == records(study(DECAY, **options))


def test_a_journal_tells_averages_apart_and_too_long_a_one_is_refused():
    plain, averaged = settings_of(study(DECAY)), settings_of(study(DECAY, average_from=0))
    assert averaged == plain | {"average from": "0"} != plain
    with pytest.raises(RulecError, match="take a row every 301 generations"):
        study(DECAY, generations=10**9, average_from=0)
