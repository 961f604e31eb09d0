import pytest

from rulec.tools.lsp.names import hover, symbol_at
from tests.lsp.cursor import DECLARATIONS, at_cursor


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("conserve sa‸nd", "```rulec\n// It piles up.\nstate sand 's' #e2c275\n```\n\nState 1."),
        ("conserve air‸, sand", "the empty state"),
        ("conserve ‸heat[3]", "States 2 to 4, with the levels 2 to 4."),
        ("conserve ‸loose", "2 states: `sand`, `heat[3]`."),
        ("init { fill sand if count(air, ‸near) > 0 }", "2 cells."),
        ("init { fill sand if count(air, ‸hex) > 0 }", "north-east"),
        ("init { fill sand if ‸count(air) > 0 }", "how many cells"),
        ("edges ‸wall wall\nstate wall red", "Nothing can leave"),
        ("edges wall ‸wall\nstate wall red", "state wall red"),
        ("conflicts ‸flow", "chain"),
        ("state ‸a red // ```", "````rulec\nstate a red // ```\n````"),
    ],
)
def test_hover(typed, wanted):
    assert wanted in hover(*at_cursor(DECLARATIONS + typed)).contents.value


@pytest.mark.parametrize(
    "typed", ["// ‸sand", "‸", 'test "‸s" { }', "state red blue\nstate a ‸red", "conserve ‸absent"]
)
def test_nothing_is_said_of_what_names_nothing(typed):
    document, position = at_cursor(DECLARATIONS + typed)
    assert (hover(document, position), symbol_at(document, position)) == (None, None)


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("pass p { rule sand { [‸sand] -> air } }", "3:6-3:10"),
        ("pass p { rule r { [sand] if moved(‸gravity) -> air } }", "8:5-8:12"),
        ("rule unfinished { [‸sand] if", "3:6-3:10"),
        ('test "t" { given ‸dunes after 1 "s" }', "7:5-7:10"),
        ('init { draw ".s‸3" }', "4:6-4:10"),
        ("conserve e\u0301t‸é\nstate été red", "10:6-10:9"),
    ],
)
def test_definition(typed, wanted):
    document, position = at_cursor(DECLARATIONS + typed)
    assert repr(document.range(symbol_at(document, position).span)) == wanted
