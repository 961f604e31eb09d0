from dataclasses import replace

import pytest
from matplotlib.font_manager import fontManager

from rulec.render.plots import panels

pytestmark = pytest.mark.filterwarnings("error")


def drawn(name, folder):
    with panels(str(folder / "p.png"), name, 1) as (panel,):
        panel.legend(panel.plot([1, 2]), [name])
    return panel.get_legend().get_texts()[0]


@pytest.fixture(autouse=True)
def few_fonts(monkeypatch):
    """Of those that come with matplotlib. STIX has the letter の, and no other has any Japanese."""
    names = "DejaVu Sans", "Last Resort High-Efficiency"
    kept = [font for font in fontManager.ttflist if font.name in names]
    stix = next(font for font in fontManager.ttflist if font.fname.endswith("STIXGeneral.ttf"))
    monkeypatch.setattr(fontManager, "ttflist", [*kept, replace(stix, name="Kana", weight=500)])


def test_a_letter_comes_from_any_font_that_has_it(tmp_path, caplog):
    text = drawn("aの", tmp_path)
    assert (text.get_text(), text.get_fontfamily()[-1]) == ("aの", "Kana")
    assert not caplog.records


def test_a_letter_that_no_font_has_is_shown_by_its_code(tmp_path):
    assert drawn("é水", tmp_path).get_text() == "é<U+6C34>"
