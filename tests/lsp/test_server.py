"""`rulec lsp` as a process, with pygls's client on the other end of its pipes."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from rulec.tools.lsp.colours import STYLES
from tests.commands import RULEC, rulec

URI = "untitled:drop.rules"
FILE = types.TextDocumentIdentifier(URI)
WRONG = "state air '.' black\r\nstate  water '💧' #00f blu\r\nrule r { [wa"
RIGHT = "state air '.' black\r\nstate  water '💧' #00f\r\nrule r { [water] -> air }\r\n"


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("editor", "1")
        self.published = published = asyncio.Queue()
        self.left = asyncio.Queue()
        self.registered = registered = []

        @self.feature(types.CLIENT_REGISTER_CAPABILITY)
        def register(params):
            registered.extend(params.registrations)

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def note(params):
            published.put_nowait(params)

    async def server_exit(self, server):
        self.left.put_nowait((server.returncode, await server.stderr.read()))

    def type(self, version, text):
        change = types.TextDocumentContentChangeWholeDocument(text)
        named = types.VersionedTextDocumentIdentifier(version, URI)
        self.text_document_did_change(types.DidChangeTextDocumentParams(named, [change]))


async def while_the_file_is_unfinished(editor):
    item = types.TextDocumentItem(URI, "rulec", 1, WRONG)
    editor.text_document_did_open(types.DidOpenTextDocumentParams(item))
    colour, unfinished = (await editor.published.get()).diagnostics
    assert (repr(colour.range), colour.code, colour.severity) == ("1:23-1:26", "bad-colour", 1)
    assert "did you mean `blue`?" in colour.message and unfinished.range.start.line == 2
    asked = types.CompletionParams(FILE, types.Position(2, 12))
    offered = await editor.text_document_completion_async(asked)
    assert [item.label for item in offered.items] == ["air", "water"]
    assert not await formatting(editor)


async def formatting(editor):
    asked = types.DocumentFormattingParams(FILE, types.FormattingOptions(2, False))
    return await editor.text_document_formatting_async(asked)


async def once_it_is_mended(editor):
    editor.type(2, RIGHT[:-4])
    editor.type(3, RIGHT)
    while (published := await editor.published.get()).version < 3:
        pass
    assert not published.diagnostics

    use = types.Position(2, 11)
    told = await editor.text_document_hover_async(types.HoverParams(FILE, use))
    assert "state  water '💧' #00f" in told.contents.value
    found = await editor.text_document_definition_async(types.DefinitionParams(FILE, use))
    assert (found.uri, repr(found.range)) == (URI, "1:7-1:12")

    _, blue = await editor.text_document_document_color_async(types.DocumentColorParams(FILE))
    assert (repr(blue.range), blue.color) == ("1:18-1:22", types.Color(0.0, 0.0, 1.0, 1.0))
    asked = types.ColorPresentationParams(FILE, blue.color, blue.range)
    spellings = await editor.text_document_color_presentation_async(asked)
    assert [spelling.label for spelling in spellings] == ["#0000ff", "blue"]

    tokens = await editor.text_document_semantic_tokens_full_async(types.SemanticTokensParams(FILE))
    glyph, colour = [0, 6, 4, STYLES.index("string"), 0], [0, 5, 4, STYLES.index("number"), 0]
    assert list(tokens.data[25:35]) == glyph + colour

    (edit,) = await formatting(editor)
    assert repr(edit.range) == "0:0-1:22"
    assert edit.new_text == "state air   '.' black\r\nstate water '💧' #00f"


@asynccontextmanager
async def started(**abilities):
    editor = Editor()
    await editor.start_io(*RULEC, "lsp", "--stdio")
    try:
        await editor.initialize_async(types.InitializeParams(types.ClientCapabilities(**abilities)))
        editor.initialized(types.InitializedParams())
        yield editor
        await editor.shutdown_async(None)
    finally:
        editor.exit(None)
        left = await editor.left.get()
        await editor.stop()
    assert left == (0, b"")


async def session():
    async with started() as editor:
        await while_the_file_is_unfinished(editor)
        await once_it_is_mended(editor)
        editor.type(4, WRONG)
        assert (await editor.published.get()).diagnostics
        editor.text_document_did_close(types.DidCloseTextDocumentParams(FILE))
        assert not (await editor.published.get()).diagnostics
        closed = types.HoverParams(FILE, types.Position(0, 7))
        assert await editor.text_document_hover_async(closed) is None


async def while_a_used_file_changes(used, watches):
    watching = types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=watches)
    abilities = types.WorkspaceClientCapabilities(did_change_watched_files=watching)
    uri, states = used.with_name("user.rules").as_uri(), "state air black\nstate sand gold\n"
    used.write_text(states)
    async with started(workspace=abilities) as editor:
        text = 'use "used.rules"\nrule r { [sand] -> air }\ninit { fill sand }\n'
        item = types.TextDocumentItem(uri, "rulec", 1, text)
        editor.text_document_did_open(types.DidOpenTextDocumentParams(item))
        assert not (await editor.published.get()).diagnostics
        patterns = [each.register_options["watchers"] for each in editor.registered]
        assert patterns == [[{"globPattern": "**/*.rules"}]] * watches

        used.write_text("// Two lines\n// more.\n" + states)
        asked = types.RenameParams(types.TextDocumentIdentifier(uri), types.Position(1, 11), "grit")
        changes = (await editor.text_document_rename_async(asked)).changes
        assert [repr(edit.range) for edit in changes[used.as_uri()]] == ["3:6-3:10"]
        assert len(changes[uri]) == 2

        used.write_text(states.replace("sand", "salt"))
        if watches:
            news = [types.FileEvent(used.as_uri(), types.FileChangeType.Changed)]
            editor.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(news))
        else:
            await editor.text_document_hover_async(
                types.HoverParams(asked.text_document, asked.position)
            )
        assert (await editor.published.get()).diagnostics[0].code == "unknown-name"


@pytest.mark.parametrize("watches", [True, False])
def test_a_used_file_is_read_again_when_it_changes_on_the_disk(watches, tmp_path):
    asyncio.run(asyncio.wait_for(while_a_used_file_changes(tmp_path / "used.rules", watches), 60))


def test_an_editing_session():
    asyncio.run(asyncio.wait_for(session(), 60))


def test_the_server_ends_when_its_editor_vanishes():
    done = rulec("lsp", input="")
    assert (done.returncode, done.stdout) == (1, "")


def test_a_missing_extra_gives_the_install_command():
    code = "import sys; sys.modules['pygls'] = None; from rulec.tools.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "lsp"], capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.endswith('pip install ".[lsp]"\n')
