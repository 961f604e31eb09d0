"""Programs of several files."""

import pytest

from rulec import ir
from rulec.base.errors import RulecError
from rulec.front.pipeline import analyse, compile_source

STATES = "state air '.' black\nstate sand 's' gold\n"
USE = 'use "lib.rules"\n'


def reader(**files):
    return lambda user, name, room: (name, files[name.removesuffix(".rules")].encode())


def compiled(text, lib, defines=None, **others):
    return compile_source(text, "main.rules", defines, reader(lib=lib, **others))


def errors(text, lib, **others):
    found = analyse(text, "main.rules", reader(lib=lib, **others)).diagnostics
    return [(d.file, d.line, d.code) for d in found if d.severity == "error"]


def test_the_using_file_has_the_last_word_on_settings_wherever_it_says_them():
    program = compiled("size 5 x 6\n" + USE, "size 9 x 9\nconflicts exclusive\n" + STATES)
    assert (program.size, program.conflicts) == ((5, 6), "exclusive")
    assert [source.path for source in program.sources] == ["main.rules", "lib.rules"]


def test_the_scenes_and_tests_of_a_library_are_left_out():
    lib = STATES + 'init dunes { fill sand }\ntest "t" { after 1 total(sand) > 0 }'
    program = compiled(USE + "init dunes { fill air }", lib)
    assert [scene.lines[0].states for scene in program.scenes] == [1]
    assert not program.tests


def test_a_param_that_is_declared_again_keeps_its_kind_and_its_range():
    lib = "param p = 0.5 in 0..2\n" + STATES
    assert compiled("param p = 1\n" + USE, lib).params == (ir.Param("p", "decimal", 1, (0, 2)),)
    assert errors(USE + "param p = 3", lib) == [("main.rules", 2, "bad-range")]
    assert errors(USE + "param p = 1\nparam p = 2", lib) == [("main.rules", 3, "duplicate")]
    assert compiled(USE + "param p = 1", lib, {"p": 2}).params[0].value == 2
    with pytest.raises(RulecError, match=r"takes a value in 0\.\.2, not `3`"):
        compiled(USE + "param p = 1", lib, {"p": 3})


def test_two_libraries_cannot_declare_one_param():
    found = errors(USE + 'use "other.rules"\n' + STATES, "param p = 1", other="param p = 2")
    assert found == [("other.rules", 1, "duplicate")]


def test_an_amendment_reaches_the_states_that_are_like_the_amended_one():
    lib = """field heat in 0..99
        state air black
        state water blue { heat = 5 }
        state brine teal { like water }
        state ore[0..2] red { heat = level }"""
    program = compiled(USE + "state water { heat = 7 }\nstate ore[1..2] { heat = 10 * level }", lib)
    assert program.quantities[0].starts == (0, 7, 7, 0, 10, 20)


def test_only_colours_and_a_block_amend_a_state():
    assert errors(USE + "state sand 'z' red { }", STATES) == [("main.rules", 2, "duplicate")]
    assert errors(USE + "state snad { }", STATES) == [("main.rules", 2, "bad-colour")]


def test_passes_of_one_name_are_one_and_loose_rules_come_last():
    lib = (
        STATES
        + """pass outer repeat 2 { pass a { rule old { [sand] -> air } } }
        pass b { }"""
    )
    main = "rule loose { [air] -> sand }\npass a repeat 9 { rule mine { [sand] -> stay } }"
    program = compiled(USE + main, lib)
    assert [(each.name, [rule.name for rule in each.rules]) for each in program.passes] == [
        ("a", ["mine", "old"]),
        ("b", []),
        ("", ["loose"]),
    ]
    assert [run.number for run in program.runs] == [0, 0, 1, 2]


def test_a_name_hides_a_built_in_only_in_its_file_and_those_that_use_it():
    lib = STATES + "let near = sum(dx * dx)\nlet sign(n) = 7"
    program = compiled(USE + "param dx = 5\nrule r { [sand] if near + dx > sign(x) -> air }", lib)
    total, seven = program.rules[0].images[0].conditions[0].operands
    assert total.operands[0].body.operands == (ir.Variable("dx"),) * 2
    assert (total.operands[1], seven) == (ir.Constant(5), ir.Constant(7))


def test_a_name_of_the_user_does_not_clash_with_a_let_in_a_rule_of_the_library():
    lib = STATES + "rule r { [sand] let v = 3 if x > v -> air }"
    (condition,) = compiled(USE + "layer v in 0..9", lib).rules[0].images[0].conditions
    assert condition.operands[1] == ir.Constant(3)


def test_a_mistake_is_reported_in_the_file_that_makes_it():
    lib = STATES + "let broken = x + air\nlet roll = random(1..6)"
    main = USE + "rule r { [sand] if broken > broken\nif sum(roll) > 1 -> air }"
    assert errors(main, lib) == [("lib.rules", 3, "wrong-kind"), ("main.rules", 3, "not-available")]
