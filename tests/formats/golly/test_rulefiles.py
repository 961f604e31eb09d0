from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulec.base.errors import RulecError
from rulec.formats.golly import lines
from rulec.formats.golly.diagrams import ORDER, Diagrams
from rulec.formats.golly.evaluation import transition
from rulec.formats.golly.export import exported
from rulec.formats.rules import imported
from rulec.front.pipeline import compile_source
from rulec.front.syntax import limits
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Block
from tests.formats.worlds import LIFE


def table(body, neighbourhood="vonNeumann", symmetry="none", states=3):
    settings = f"n_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}"
    return f"@RULE T\n@TABLE\n{settings}\n{body}\n"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    def load(text):
        (path := tmp_path_factory.mktemp("rule") / "T.rule").write_text(text, "utf-8")
        return compile_source(imported(f"{path}:T9,9"))

    return load


def function(program, ring=lines.VON_NEUMANN):
    """From the columns of a table to the result."""
    diagrams = Diagrams(len(program.states))
    root = transition(program, diagrams)

    def result(*columns):
        cells = dict(zip([(0, 0), *ring], columns, strict=True))
        return diagrams.value(root, [cells.get(at, 0) for at in ORDER])

    return result


def test_the_first_match_wins_and_no_match_changes_nothing(load):
    result = function(load(table("110001\nvar any.0 = 0,1,2\n1, any.0, 0, 0, 0, 2 # remark")))
    assert [result(1, north, 0, 0, 0) for north in range(3)] == [2, 1, 2]
    assert result(1, 0, 1, 0, 0) == 1


def test_a_variable_used_twice_is_bound(load):
    result = function(load(table("var 0a={1}\nvar 0a={0a,2}\n0,0a,0,0a,0,0a")))
    assert [result(0, n, 0, s, 0) for n, s in ((1, 1), (2, 2), (1, 2))] == [1, 2, 0]


@pytest.mark.parametrize(("values", "winner"), [("1,2", 1), ("2,1", 2)])
def test_bound_values_are_tried_before_symmetries(values, winner, load):
    body = f"var a={{{values}}}\nvar b={{1,2}}\n0,a,0,b,0,a"
    result = function(load(table(body, symmetry="rotate4")))
    assert result(0, 1, 0, 2, 0) == result(0, 2, 0, 1, 0) == winner


def test_rotate8_shifts_the_ring_by_one(load):
    result = function(load(table("0120000001", "Moore", "rotate8")), lines.MOORE)
    assert result(0, 0, 1, 2, 0, 0, 0, 0, 0) == result(0, 2, 0, 0, 0, 0, 0, 0, 1) == 1
    assert result(0, 2, 1, 0, 0, 0, 0, 0, 0) == 0


@settings(max_examples=25)
@given(st.lists(st.sets(st.integers(0, 3), min_size=1), min_size=4, max_size=4))
def test_permute_matches_exactly_when_some_order_does(load, sets):
    variables = "".join(f"var v{n}={held}\n" for n, held in enumerate(sets))
    program = load(table(variables + "1,v0,v1,v2,v3,2", symmetry="permute", states=4))
    result = function(program)
    assert len(program.rules) == 1
    for cells in product(range(4), repeat=4):
        fits = any(all(map(set.__contains__, sets, order)) for order in permutations(cells))
        assert result(1, *cells) == 1 + fits


def test_a_table_that_only_counts_is_written_with_counts(load):
    program = load(table("010001\n011001\n010101\n100000", symmetry="rotate4", states=2))
    assert not any(image.picture for rule in program.rules for image in rule.images)
    assert [function(program)(0, *[1] * n, *[0] * (4 - n)) for n in range(5)] == [0, 1, 1, 0, 0]


def test_a_tree_asks_north_first_and_the_first_section_is_used(load):
    nodes = "1 0 0\n1 1 1\n2 0 0\n2 1 1\n3 2 2\n3 3 3\n4 4 4\n4 5 5\n5 6 7"
    text = f"@RULE T\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=9\n{nodes}\n@TABLE\nnonsense"
    result = function(load(text))
    assert (result(0, 1, 0, 0, 0), result(1, 0, 1, 1, 1)) == (1, 0)


def test_export_and_import_come_full_circle(load):
    original = compile_source(LIFE.replace("white", "#123456"))
    back, diagrams = load(exported(original, "T")), Diagrams(2)
    assert transition(back, diagrams) == transition(original, diagrams)
    assert [(s.name, s.colours) for s in back.states] == [("dead", (0,)), ("alive", (0x563412,))]
    assert len(back.rules) <= 4


def test_colours_and_names(load):
    extras = (
        "@NAMES\n0 Énergie noire\n1 state\n2 x } -> 1\n3 state\n@COLORS\n0 0 0 0 0 200\n2 1 2 3 ok"
    )
    states = load(table(extras, states=4)).states
    assert [state.name for state in states] == ["Energie_noire", "state_", "x_1", "state__"]
    assert [state.colours[0] for state in states] == [0x303030, 0, 0x030201, 200 << 16]
    assert [state.colours[0] for state in load(table("")).states] == [0x303030, 0xFF, 0xFFFF]


def test_what_is_missing_comes_from_the_shared_file(tmp_path):
    (tmp_path / "W-1.rule").write_text(table("@NAMES\n1 own").replace("RULE T", "RULE W-1"))
    (tmp_path / "W-shared.rule").write_text("@RULE W-shared\n@NAMES\n1 other\n@COLORS\n1 0 9 0")
    state = compile_source(imported(str(tmp_path / "W-1.rule"))).states[1]
    assert (state.name, state.colours) == ("own", (9 << 8,))


_TREE = "@RULE T\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=2\n"
_WIDE = "".join(f"var {v}={set(range(99))}\n" for v in "abcd") + "a,a,b,b,c,c,d,d,0,1"


def test_variables_that_take_millions_of_values_together_make_one_rule(load):
    program = load(table(_WIDE.replace("0,1", "0,b"), "Moore", states=99))
    assert len(program.rules) == 1
    for neighbour, becomes in ((98, 64), (97, 5), (34, 5)):
        cells = np.array([[0, 5, 64], [33, 5, 64], [33, 98, neighbour]], np.uint8)
        world = Simulation(program, Start([Block(0, 0, cells)]), engine="reference")
        world.step()
        assert world.read()[1, 1] == becomes


def test_only_an_imported_file_may_pass_the_limits_of_a_written_one(monkeypatch, load):
    monkeypatch.setattr(limits, "RULES", 1)
    monkeypatch.setattr(limits, "SOURCE_BYTES", 300)
    program = load(table("010002\n120001\n202201"))
    assert len(program.rules) == 2
    for text, limit in ((program.text[1:], "MiB"), (LIFE, "2 rules")):
        with pytest.raises(RulecError, match=limit):
            compile_source(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@RULE T\n@COLORS", "no `@TABLE` or `@TREE`"),
        (
            "@RULE T\n@TABLE\nn_states:3\n000001",
            ":4: the table must first give its `neighborhood:`",
        ),
        (table("", states=300), ":3: `n_states` is from 2 to 256"),
        (table("", "Margolus"), ":4: no supported neighborhood is named `Margolus`"),
        (table("", symmetry="rotate8"), ":5: no symmetry of this neighborhood"),
        (table("0,1,0"), ":6: a transition of this neighborhood has 6 entries"),
        (table("0,q,0,0,0,1"), ":6: `q` is neither"),
        (table("var a={}\n"), ":6: expected a variable"),
        (table("var a={0,1}\n0,0,0,0,0,a"), ":7: the result `a`"),
        (table("000001\nneighborhood:Moore"), ":7: `neighborhood` cannot change"),
        (table(_WIDE, "Moore", "permute", 99), ":10: .*262,144 rules"),
        (_TREE + "1 0 1", ":6: `num_nodes` is 2, and there are 1"),
        (_TREE + "1 0 1\n2 0 1", ":7: 1 is not an earlier node"),
        (_TREE + "1 0 2", ":6: there is no state 2"),
    ],
    ids=range(14),
)
def test_damage_gets_its_line_and_cause(text, message, load):
    with pytest.raises(RulecError, match=message):
        load(text)
