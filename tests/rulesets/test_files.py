"""What every bundled ruleset promises, and the gallery page that shows them."""

import runpy

import numpy as np
import pytest
from click.testing import CliRunner

from rulec.base.files import bundled_rulesets
from rulec.front.pipeline import compile_source
from rulec.session.scenes import paint
from rulec.tools.cli.main import group
from tests.commands import ROOT

PAGE = ROOT / "docs/gallery.md"
FILES = {**bundled_rulesets(), "hero": ROOT / "docs/gallery/hero.rules"}


@pytest.mark.parametrize("command", ["fmt --check", "check --strict"])
@pytest.mark.parametrize("name", FILES)
def test_is_formatted_and_clean(name, command):
    result = CliRunner().invoke(group, [*command.split(), str(FILES[name])])
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("name", bundled_rulesets())
def test_passes_its_own_tests(name):
    result = CliRunner().invoke(group, ["test", str(FILES[name])])
    assert result.exit_code == 0, result.output
    assert "passed" in result.output


@pytest.mark.parametrize("name", bundled_rulesets())
def test_opens_with_a_sentence_and_is_in_the_gallery(name):
    opening = FILES[name].read_text("utf-8").partition("\n")[0]
    assert opening.startswith("// ") and opening.endswith(".")
    assert f"rulesets/{name}.rules" in PAGE.read_text("utf-8")


def test_the_gallery_page_is_up_to_date():
    page = runpy.run_path(ROOT / "docs/make_gallery.py")["page"]
    assert PAGE.read_text("utf-8") == page(), "run `make gallery`"


@pytest.mark.parametrize("name", FILES)
def test_every_scene_fits_and_shows_something(name):
    program = compile_source(FILES[name].read_bytes())
    for scene in program.scenes:
        blocks = paint(program, scene, seed=1)
        painted = any(block.cells.any() or any(map(np.ptp, block.values)) for block in blocks)
        assert painted or not scene.lines, scene.name


def test_the_pictures_stay_small():
    folder = ROOT / "docs/gallery"
    assert (folder / "hero.gif").stat().st_size < 400_000
    assert sum(path.stat().st_size for path in folder.iterdir()) < 3_000_000
