import pytest
from lsprotocol import types

from rulec.base.errors import RulecError
from rulec.tools.lsp import colours, names, references
from rulec.tools.lsp.outline import outline
from rulec.tools.lsp.workspace import Workspace

LIBRARY = """\
property density = 0
field heat in 0..99
layer soil in 0..9
class loose
let twice(amount) = amount + amount
measure warmth = total(heat)
state air '.' black
state sand 's' gold { in loose; density = 2; heat = 5 }
"""
WORLD = """\
use "library.rules"
use shapes
state sand { density = 3 }
state salt 'S' white { like sand; in loose }
shade loose by heat in 0..99: own red
pass outer {
    pass inner { rule warm { [loose] let gain = twice(density) -> heat = gain, soil = 1 } }
    pass spread { send heat to (1, 0): heat(1, 0) }
}
init { fill sand with heat = 2 if circle(1, 1, 1) }
test "warm" { after 1 warmth > 0 }
"""


@pytest.fixture
def files(tmp_path):
    (tmp_path / "library.rules").write_text(LIBRARY)
    (tmp_path / "world.rules").write_text(WORLD)
    return (tmp_path / "library.rules").as_uri(), (tmp_path / "world.rules").as_uri()


def opened(uri, text):
    workspace = Workspace()
    workspace.update(uri, text)
    return workspace


def symbol(workspace, uri, word):
    document = workspace.documents[uri]
    token = next(token for token in document.file.tokens if token.text == word)
    return names.symbol_at(document, document.position(token.line, token.column))


def errors(workspace):
    found = workspace.diagnostics().items()
    return {uri for uri, each in found if any(one.severity == 1 for one in each)}


def test_unsaved_text_counts_until_it_is_closed(files):
    library, world = files
    workspace = opened(world, WORLD)
    assert not errors(workspace)
    workspace.update(library, LIBRARY.replace("soil", "clay"))
    assert errors(workspace) == {world}
    workspace.close(library)
    assert not errors(workspace)


def test_a_mistake_is_shown_in_its_own_file(files, tmp_path):
    (tmp_path / "library.rules").write_text(LIBRARY.replace("gold", "glod"))
    assert errors(opened(files[1], WORLD)) == {files[0]}


def test_definition_and_hover_reach_into_a_used_file(files):
    workspace = opened(files[1], WORLD)
    place = workspace.location(symbol(workspace, files[1], "heat").span)
    assert (place.uri, repr(place.range)) == (files[0], "1:6-1:10")
    told = names.hover(workspace.documents[files[1]], types.Position(4, 16))
    assert "field heat in 0..99" in told.contents.value


@pytest.mark.parametrize(
    "word", ["density", "heat", "soil", "loose", "twice", "amount", "warmth", "sand"]
)
def test_a_rename_finds_every_use_even_in_a_closed_file(files, word):
    workspace = opened(files[0], LIBRARY)
    changes = references.rename(workspace, symbol(workspace, files[0], word), "other").changes
    assert [len(changes.get(uri, ())) for uri in files] == [LIBRARY.count(word), WORLD.count(word)]


@pytest.mark.parametrize(
    ("word", "name", "cause"),
    [
        ("heat", "salt", "already a name"),
        ("gain", "sum", "word of the language"),
        ("heat", "2b", "no name"),
        ("circle", "ring", "bundled library"),
    ],
)
def test_a_rename_that_could_do_harm_is_refused(files, word, name, cause):
    workspace = opened(files[1], WORLD)
    with pytest.raises(RulecError, match=cause):
        references.rename(workspace, symbol(workspace, files[1], word), name)


@pytest.mark.parametrize("word", ["heat", "water", "density"])
def test_no_file_of_a_bundled_library_is_rewritten(word, tmp_path):
    uri = (tmp_path / "mine.rules").as_uri()
    workspace = opened(uri, "use physics\nrule mine { [water] if heat > density -> air }\n")
    assert not errors(workspace)
    with pytest.raises(RulecError, match="bundled library"):
        references.rename(workspace, symbol(workspace, uri, word), "other")
    assert list(references.rename(workspace, symbol(workspace, uri, "mine"), "my").changes) == [uri]


def test_a_used_file_that_changes_comes_or_goes_is_noticed(files, tmp_path):
    workspace, library = opened(files[1], WORLD), tmp_path / "library.rules"
    for text in (LIBRARY.replace("soil", "clay"), LIBRARY, None, LIBRARY):
        workspace.diagnostics()
        assert not workspace.is_stale()
        library.write_text(text) if text else library.unlink()
        assert workspace.is_stale()
        workspace.refresh()
        assert bool(errors(workspace)) == (text != LIBRARY)


def test_passes_nest_in_the_outline_and_shades_have_swatches(files):
    document = opened(files[1], WORLD).documents[files[1]]
    outer = outline(document, document.file.statements)[2]
    assert [each.name for each in outer.children] == ["inner", "spread"]
    assert outer.children[0].children[0].name == "warm"
    assert [each.range.start.line for each in colours.swatches(document)] == [3, 4]
    assert colours.highlights(document).data


def test_a_use_leads_to_its_file(files):
    library, world = files
    workspace = opened(world, WORLD)
    document = workspace.documents[world]
    quoted, bundled = (names.definition(document, types.Position(line, 6)) for line in (0, 1))
    assert workspace.location(quoted).uri == library
    assert workspace.location(bundled).uri.endswith("/libraries/shapes.rules")


def test_a_part_is_understood_with_the_file_that_uses_it(files, tmp_path):
    part = (tmp_path / "part.rules").as_uri()
    workspace = opened(part, "let hot = heat > 9\n")
    assert errors(workspace) == {part}
    workspace.update(files[1], 'use "part.rules"\n' + WORLD)
    assert not errors(workspace)
    assert workspace.location(symbol(workspace, part, "heat").span).uri == files[0]
    assert not workspace.diagnostics()[part]
