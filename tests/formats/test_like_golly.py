"""Files whose meaning only Golly's ways settle. Populations are those of Golly 5."""

import shutil
from pathlib import Path

import pytest

from rulec import load
from rulec.api.launch import Launch
from rulec.base.errors import RulecError
from rulec.formats.golly import rulestrings
from rulec.formats.patterns import read_pattern
from rulec.formats.rules import imported
from rulec.formats.saving import save_world
from tests.commands import rulec
from tests.formats.worlds import after, live, running, shifted

DATA = Path(__file__).parent / "data"
R = "b2o$2o$bo!"
CREEP = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n010002\n210001\n"


def rle(rule, size="x = 3, y = 3"):
    return f"{size}, rule = {rule}\n{R}"


def launched(path, text=None):
    if text is not None:
        path.write_text(text)
    return Launch.open(str(path), engine="reference")


def stepped(launch, generations):
    world = launch.simulation()
    world.step(generations)
    return world


@pytest.mark.parametrize(
    ("text", "generation", "population", "message"),
    [
        (rle("B3/S23:P10,10", "x = 0, y = 0"), 20, 0, None),
        (rle("R2,C0,M0,S1..9,B3..4,NM:T3,3"), 1, 5, "runs on `:T4,4`"),
        (rle("R2,C0,M0,S1..9,B3..4,NM:T0,0"), 1, 5, "runs on `:T4,4`"),
        (rle("R2,C0,S3-24,B0-3:T30,30"), 4, 5, None),
        (rle("R2,C0,S3-24,B0-3"), 4, 5, None),
        (rle("R2,C0,M1,S4..25,B0..3,NM"), 4, 5, "spelt `R2,C0,S3-24,B0-3,NM`"),
        (f"x = 3, y = 3, rule = B3/S23\n#r 23/36\n{R}", 60, 79, "p.rle:2: this `#r` is ignored"),
        (f"#r 23/3\n#r 23/36\n{R}", 60, 79, "p.rle:2: this `#r` is ignored"),
        ("x = 5, y = 5\nb2o$2o$bo$", 4, 8, "p.rle:2: the file may be cut short"),
        (rle("3S23"), 60, 79, "`3S23` is read as `B3/S23`"),
        (rle("23B3"), 60, 79, "`23B3` is read as `B3/S23`"),
        (rle("B3/S23:T"), 60, 79, "`:T` has no size"),
        (rle("B3 / S23"), 60, 79, "only as far as its first space"),
        (rle("B3/S23 4"), 60, 79, "the text after the rule `B3/S23` is ignored"),
        (rle("B3/S23", "x = 3, y = three"), 60, 79, "p.rle:1: the header"),
        ("#r B3/S23:P4,4\n3o$3o$3o!", 0, 9, "outside its grid"),
    ],
)
def test_populations_and_warnings(text, generation, population, message, tmp_path):
    launch = launched(tmp_path / "p.rle", text)
    assert sum(stepped(launch, generation).counts()[1:]) == population
    assert [message in said for said in launch.pattern_warnings] == [True] * bool(message)


@pytest.mark.parametrize(
    ("text", "corner"),
    [
        ("x = 1, y = 1, rule = B3/S23:P9,8\no!", (4, 4)),
        ("x = 1, y = 0, rule = B3/S23:P9,8\no!", (0, 0)),
        ("x = 10, y = 1, rule = B3/S23:P9,8\no!", (0, 0)),
        ("#r B3/S23:P9,8\nx = 4, y = 4\no!", (2, 2)),
        ("x = 4, y = 4\n#r B3/S23:P9,8\no!", (4, 4)),
        ("#MCell\n#RULE 23/3\n#BOARD 9x8\n#L 4A", (3, 4)),
    ],
)
def test_the_place_on_a_bounded_grid(text, corner):
    assert min(after(text, 0)) == corner


@pytest.mark.parametrize(
    ("written", "meant"),
    [("B2-a2-c/S12", "B2-ac/S12"), ("B2a2/S", "B2a/S"), ("B22-a/S", "B2-a/S"), ("B2-/S", "B2/S")],
)
def test_a_count_that_comes_twice(written, meant):
    messages = []
    assert rulestrings.spelling(rulestrings.parse(written, messages.append)) == meant
    assert len(messages) == 1


@pytest.mark.parametrize("rule", ["R2,C0,S1-2,B0,3,NC", "R2,C2,S1-2,B0,3,NN"])
def test_larger_b0_on_the_plane_is_the_literal_rule_without_its_background(rule):
    plane, torus = running(rle(rule)), running(rle(rule + ":T30,30"))
    everywhere = {(x, y) for x in range(30) for y in range(30)}
    for generation in range(5):
        differing = set(live(torus.blocks())) ^ (everywhere if generation % 2 else set())
        assert set(shifted(live(plane.blocks()), -48, -32)) == differing != set()
        plane.step()
        torus.step()


@pytest.mark.parametrize("rule", ["R2,C0,S3-9,B0-3:T9,9", "R1,C0,S3,B0-3:T9,9"])
def test_golly_stores_an_odd_generation_of_larger_b0_inverted(rule):
    assert running("#CXRLE Gen=1\n" + rle(rule)).counts() == [5, 76]


@pytest.mark.parametrize(
    ("name", "population"),
    [
        ("literal-b0-torus.rle", 59),
        ("literal-b0-plane.mc", 4),
        ("narrow-torus.rle", 5),
        ("larger-tube.rle", 20),
        ("no-survival.rle", 8),
    ],
)
def test_stored_worlds_keep_their_meaning(name, population, tmp_path):
    """Release 94ed63b saved these at generation 3, and counted these at generation 6."""
    launch = launched(DATA / name)
    save_world(tmp_path / name, stepped(launch, 1))
    again = stepped(launched(tmp_path / name), 2)
    assert stepped(launch, 3).counts()[1] == again.counts()[1] == population
    assert not launch.pattern_warnings


@pytest.mark.parametrize(
    ("rule", "header"),
    [
        ("R2,C2,S1-2,B0,3,NN", "R2,C0,S1-2,B0,3,NN"),
        ("R2,C2,S1-2,B0,3,NN:P9,8", "R2,C0,S1-2,B0,3,NN:P9,8"),
        ("R2,C0,S3-9,B0-3:T19,18", "B/S012345678:T19,18"),
        ("R2,C0,S3-24,B0-3:T19,18", "R2,C0,M1,S1..21,B22..24,NM:T19,18"),
        ("R2,C3,S3-9,B0-3:T9,8", "012345678//3:T9,8"),
        ("R2,C0,S,B2-3", "R2,C0,S,B2-3,NM"),
    ],
)
def test_a_saved_larger_world_continues_here_and_in_golly(rule, header, tmp_path):
    launch = launched(tmp_path / "p.rle", rle(rule))
    save_world(tmp_path / "a.rle", stepped(launch, 3))
    assert read_pattern(tmp_path / "a.rle").rule == header
    again = stepped(launched(tmp_path / "a.rle"), 2)
    assert live(again.blocks()) == live(stepped(launch, 5).blocks()) != {}


@pytest.mark.parametrize("suffix", [".rle", ".mc"])
@pytest.mark.parametrize("name", ["Creep-v2", "Creep.v2", "Creep two", "embedded", "mine"])
def test_a_saved_world_finds_its_named_rule_again(name, suffix, tmp_path):
    text = f"x = 1, y = 1, rule = {name}\nA!\n"
    if name == "embedded":
        text += f"@RULE {name}\n{CREEP}"
    elif name == "mine":
        (tmp_path / "Creep.rule").write_text(f"@RULE Creep\n{CREEP}")
        own = imported(str(tmp_path / "Creep.rule")).partition("\n")[2]
        (tmp_path / "mine.rules").write_text(own)
    else:
        (tmp_path / f"{name}.rule").write_text(f"@RULE Creep\n{CREEP}")
    (tmp_path / "Creep.rule").write_text(f"@RULE Creep\n{CREEP}".replace("010002", ""))
    save_world(half := tmp_path / f"half{suffix}", stepped(launched(tmp_path / "p.rle", text), 2))
    assert stepped(launched(half), 1).counts()[1:] == [5, 4]
    if "v2" in name:
        assert read_pattern(half).rule == name


@pytest.mark.parametrize(("grid", "line"), [(":T9,9", "000001"), (":T0,9", "")])
def test_an_embedded_rule_that_cannot_be_exported_is_not_lost(grid, line, tmp_path):
    launch = launched(tmp_path / "p.rle", f"{rle('C' + grid)}\n@RULE C\n{CREEP}{line}")
    save_world(half := tmp_path / "half.rle", stepped(launch, 1))
    save_world(half, stepped(launched(half), 1))
    assert live(stepped(launched(half), 1).blocks()) == live(stepped(launch, 3).blocks()) != {}


def test_a_stored_world_that_names_the_heading_of_its_rule(tmp_path):
    path = Path(shutil.copy(DATA / "named-by-heading.rle", tmp_path))
    (tmp_path / "Creep-v2.rule").write_text(f"@RULE Creep\n{CREEP}")
    assert stepped(launched(path), 1).counts()[1:] == [5, 4]
    (tmp_path / "Creep-v3.rule").write_text(f"@RULE Creep\n{CREEP}")
    with pytest.raises(RulecError, match=r"both .*v2\.rule and .*v3\.rule"):
        launched(path)


def test_a_file_of_colours_alone_lends_them_to_the_rule(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "Creep.rule").write_text(f"@RULE Creep\n{CREEP}@COLORS\n1 9 9 9")
    (tmp_path / "Creep.rule").write_text("@RULE Creep\n@COLORS\n1 7 0 0")
    (tmp_path / "p.rle").write_text(rle("Creep"))
    assert running(tmp_path / "p.rle", [tmp_path / "rules"]).program.states[1].colours == (7,)


def test_one_slip_on_every_line_is_not_a_flood(tmp_path):
    launch = launched(tmp_path / "p.rle", f"{rle('C')}\n@RULE C\n{CREEP}" + "010002 \x1b\n" * 30)
    assert launch.pattern_warnings[0].endswith(
        r"p.rle:10: `\x1b` is ignored, since it follows all 6 entries"
    )
    assert launch.pattern_warnings[9:] == ["and 21 more warnings"]


def test_warnings_reach_the_terminal_and_python(tmp_path):
    (tmp_path / "p.rle").write_text(rle("3S23"))
    said = "p.rle: `3S23` is read as `B3/S23`"
    for line in ("import p.rle", "run p.rle -m 1 --format none --engine reference"):
        assert f"warning: {said}\n" in rulec(*line.split(), cwd=tmp_path, check=True).stderr
    with pytest.warns(UserWarning, match=said):
        load(tmp_path / "p.rle").world(engine="reference")


def test_a_table_with_more_rules_than_a_hand_written_file_may_have():
    assert sum(stepped(launched(DATA / "wide.rle"), 4).counts()[1:]) == 49


@pytest.mark.parametrize(
    "filler",
    ["".join(f"rule r{n} {{ [dead] -> stay }}\n" for n in range(4096)), "// " + "-" * 2**22],
    ids=["rules", "bytes"],
)
def test_a_comment_above_an_import_is_named_as_the_cause_of_a_limit(filler, tmp_path):
    (tmp_path / "a.rules").write_text("// Mine\n" + imported("B3/S23") + filler)
    assert "is its first line" in rulec("run", "a.rules", "-m", "1", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("old", "new", "is_same_rule"),
    [
        ("size 128 x 96", "// Mine\nsize 20 x 20", True),
        ("#ff0000", "green", True),
        (" -> ", "  ->  ", True),
        ("-> s2", "-> s1", False),
        ("edges infinite", "edges infinite\nrule fade { [s2] -> empty }", False),
    ],
)
def test_an_edited_import_is_not_saved_under_the_name_of_its_rule(old, new, is_same_rule, tmp_path):
    (tmp_path / "Creep.rule").write_text("@RULE Creep\n" + CREEP)
    text = imported(str(tmp_path / "Creep.rule"))
    assert old in text
    world = stepped(launched(tmp_path / "mine.rules", text.replace(old, new)), 0)
    save_world(tmp_path / "saved.rle", world)
    assert ("rule = Creep" in (tmp_path / "saved.rle").read_text()) == is_same_rule


@pytest.mark.parametrize("embedded", [False, True])
def test_an_import_that_gains_a_pass_keeps_its_name_only_if_it_is_saved_too(embedded, tmp_path):
    path = tmp_path / ("p.rle" if embedded else "Creep.rule")
    path.write_text((rle("Creep") + "\n") * embedded + "@RULE Creep\n" + CREEP)
    text = imported(str(path)).replace("\nrule ", "\npass early {\nrule ", 1)
    text += "}\npass late { rule fade { [s2] -> s1 } }\n"
    save_world(tmp_path / "saved.rle", stepped(launched(tmp_path / "mine.rules", text), 0))
    saved = (tmp_path / "saved.rle").read_text()
    assert ("rule = Creep" in saved, "@RULE Creep" in saved) == (embedded, embedded)
