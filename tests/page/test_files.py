"""What goes into a built page and what comes out of it: text, pictures and saved worlds."""

import numpy as np
import pytest
from PIL import Image

import rulec
from tests.commands import needs
from tests.page.visitor import MARKUP, MATERIALS, NAME, RULES

pytestmark = needs("chromium")


@pytest.fixture
def rules(built):
    return rulec.load(built.with_name(f"{NAME}.rules"))


def test_names_and_comments_stay_text_and_the_rules_can_be_read_and_downloaded(visit, built):
    visitor = visit()
    assert visitor.page.title() == visitor.text("title") == NAME
    assert visitor.text("description") == MARKUP
    assert visitor.page.locator("img").count() == 0
    assert visitor.download("Menu", "Show the rules", "Download").path().read_text("utf-8") == RULES
    assert visitor.frame.get_by_role("textbox").input_value() == RULES
    visitor.control("combobox", "File").select_option("materials.rules")
    used = visitor.download("Download")
    assert (used.suggested_filename, used.path().read_text()) == ("materials.rules", MATERIALS)
    assert built.parent.name + "/" not in built.read_text("utf-8")


def test_a_picture_has_square_cells(visit):
    visitor = visit()
    visitor.control("combobox", "Scene").select_option("storm")
    picture = Image.open(visitor.download("Menu", "Save a picture").path()).convert("RGB")
    assert np.array_equal(picture, visitor.pixels().repeat(32, axis=0).repeat(32, axis=1))


def test_a_saved_world_goes_on_alike_in_rulec_and_in_another_page(visit, rules, tmp_path):
    visitor, saved = visit(), tmp_path / "saved.npz"
    visitor.control("combobox", "Scene").select_option("storm")
    visitor.click("Menu", "Start with a new seed")
    visitor.slide("slip", "PageDown")
    visitor.click("Step", "Step")
    visitor.download("Menu", "Save the world").save_as(saved)
    world = rules.world(init=saved, engine="reference")
    assert (world.generation, world.fields["heat"][29, 0], world.fields["wear"][29, 0]) == (
        2,
        42,
        0.25,
    )
    other = visit(reduced_motion="no-preference")  # so that it is running
    assert other.open(saved) == "Opened saved.npz"
    other.settle(8)
    assert other.generation == 2 and other.control("button", "Play").is_visible()
    world.step(2)
    for each in (visitor, other):
        each.click("Step", "Step")
        assert np.array_equal(each.pixels(), world.rgb())


@pytest.mark.parametrize("size", [(50, 24), (5, 24)], ids=["wider", "narrower than the scene"])
def test_it_opens_a_world_of_another_size_that_rulec_saved(visit, rules, size, tmp_path):
    world = rules.world(size=size, init="storm", seed=2**40 + 1, engine="reference")
    world.step(2)
    world.save(tmp_path / "wide.npz")
    visitor = visit()
    before = visitor.pixels()
    assert visitor.open(tmp_path / "wide.npz") == "Opened wide.npz"
    visitor.click("Step")
    world.step(1)
    assert np.array_equal(visitor.pixels(), world.rgb()) and visitor.generation == 3
    visitor.click("Undo")
    assert np.array_equal(visitor.pixels(), before)


def test_the_scene_list_and_the_sliders_follow_opening_and_undo(visit, built, tmp_path):
    slow = rulec.load(built.with_name(f"{NAME}.rules"), params={"slip": "25%"})
    world = slow.world(init="storm", engine="reference")
    world.step(2)
    world.save(tmp_path / "slow.npz")
    visitor = visit()
    scene = visitor.control("combobox", "Scene")

    def shown():
        return visitor.reading("slip"), scene.input_value(), scene.locator("option").count()

    scene.select_option("storm")
    visitor.open(tmp_path / "slow.npz")
    visitor.click("Step", "Reset")
    assert shown() == ("25%", "slow.npz", 3) and visitor.generation == 2
    assert np.array_equal(visitor.pixels(), world.rgb())
    visitor.click("Undo", "Undo")
    assert shown() == ("100%", "storm", 2)
    visitor.click("Undo")
    assert shown() == ("100%", "floor", 2)
    visitor.click("Redo", "Redo")
    assert shown() == ("25%", "slow.npz", 3)


def test_leaving_asks_first_only_if_a_drawing_would_be_lost(visit):
    visitor, asked = visit(), []
    visitor.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    for then, questions in (
        (lambda: visitor.click("Undo"), []),
        (lambda: visitor.download("Menu", "Save the world"), []),
        (lambda: visitor.click("Step"), ["beforeunload"]),
    ):
        visitor.stroke((5, 5))
        then()
        visitor.page.reload()
        visitor.wait()
        assert asked == questions


def test_a_scene_that_does_not_fit_changes_nothing(visit, rules, tmp_path):
    rules.world(size=(5, 24), init="storm", engine="reference").save(tmp_path / "thin.npz")
    visitor = visit()
    scene = visitor.control("combobox", "Scene")
    visitor.open(tmp_path / "thin.npz")
    scene.select_option("storm")
    visitor.click("Undo")
    scene.select_option("floor")
    assert "does not fit" in visitor.text("notice") and scene.input_value() == "thin.npz"
    assert visitor.control("button", "Redo").is_enabled()


def test_a_file_that_does_not_fit_is_refused_with_the_cause(visit, rules, tmp_path):
    rules.world(engine="reference").save(tmp_path / "good.npz")
    good = (tmp_path / "good.npz").read_bytes()
    (tmp_path / "short.npz").write_bytes(good[: len(good) // 2])
    (tmp_path / "empty.npz").touch()
    (tmp_path / "glider.rle").write_text("x = 3, y = 3\nbo$2bo$3o!\n")
    np.savez(tmp_path / "own.npz", cells=np.zeros((3, 3)))
    np.savez(tmp_path / "newer.npz", **{**np.load(tmp_path / "good.npz"), "version": 2})
    rulec.load("life").world(edges="infinite", engine="reference").save(tmp_path / "plane.npz")
    rulec.load("wireworld").world(engine="reference").save(tmp_path / "wires.npz")
    visitor = visit()
    before = visitor.pixels()
    for name, cause in {
        "short.npz": "cut short",
        "empty.npz": "saved as .npz",
        "glider.rle": "saved as .npz",
        "own.npz": "not a world that rulec saved",
        "newer.npz": "a newer rulec",
        "plane.npz": "infinite",
        "wires.npz": "which these rules lack",
    }.items():
        assert cause in visitor.open(tmp_path / name)
    assert np.array_equal(visitor.pixels(), before)
    assert visitor.control("button", "Undo").is_disabled()
