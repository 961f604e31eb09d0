import pytest

from rulec import RulecError
from tests.sweeps.studies import records, serial, study

GARDEN = """
size 4 x 1
param generation = 1
param n = 1
param share = 100%
state soil black
state seed tan
state leaf[0..n] green
rule grow { [seed] if t >= generation -> leaf[n] }
init { fill share seed }
"""


def test_points_are_a_product_in_the_order_given_and_the_seed_varies_fastest():
    one = study("epidemic", {"recovery": "20%,10%", "waning": "1%", "infection": "0.1,0.2"}, 2, 0)
    assert one.columns[:4] == ["recovery", "infection", "seed", "generation"]
    assert [row[:3] for row in records(one)] == [
        [recovery, infection, seed]
        for recovery in ("0.2", "0.1")
        for infection in ("0.1", "0.2")
        for seed in "01"
    ]


def test_columns_have_distinct_names_and_cover_a_family_of_any_length():
    assert serial(study(GARDEN, {"generation": "0,9", "n": "1..2"}, generations=1)) == (
        "param.generation,n,seed,generation,soil,state.seed,leaf[0],leaf[1],leaf[2]\n"
        "0,1,0,1,0,0,0,4,0\n"
        "0,2,0,1,0,0,0,0,4\n"
        "9,1,0,1,0,4,0,0,0\n"
        "9,2,0,1,0,4,0,0,0\n"
    )


def test_a_lone_value_counts_though_it_has_no_column():
    assert records(study(GARDEN, {"share": "0"})) == [["0", "10", "4", "0", "0", "0"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"params": {"q": "1,2"}}, "no param is named `q`"),
        ({"params": {"p": "0.5..1.5:0.001"}}, r"with p=1\.\d+: .*percolation.rules:\d+:\d+: "),
        ({"params": {"p": "0..1:0.001"}, "seeds": 10**6}, "1,001 of `p` x 1,000,000 seeds"),
        ({"generations": 2**40, "every": 1}, "a row every 549756 generations"),
        ({"until": "wet"}, "`still` or `extinct:wet`"),
        ({"until": "extinct:wett"}, "did you mean `wet`"),
    ],
)
def test_mistakes_are_found_before_any_run(options, message):
    with pytest.raises(RulecError, match=message):
        study("percolation", **options)
