"""The conversation with an editor, over standard input and output."""

import asyncio
import sys

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from rulec.lsp import colours, completion, edits, names
from rulec.lsp.document import Document
from rulec.version import __version__

# Keystrokes that come faster than this, in seconds, are checked together.
_PAUSE = 0.05


class _Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("rulec", __version__, types.TextDocumentSyncKind.Full)
        self.documents: dict[str, Document] = {}
        self.dismissed = False

    def document(self, named: types.TextDocumentIdentifier) -> Document:
        """Only what the editor has opened is known: the server reads no files."""
        return self.documents.get(named.uri) or Document("")

    def update(self, uri: str, version: int, source: str) -> None:
        encoding = types.PositionEncodingKind(self.workspace.position_encoding or "utf-16")
        document = self.documents[uri] = Document(source, encoding.value)
        asyncio.get_running_loop().call_later(_PAUSE, self._publish, uri, version, document)

    def _publish(self, uri: str, version: int, document: Document) -> None:
        if self.documents.get(uri) is document and not self.dismissed:
            found = types.PublishDiagnosticsParams(uri, edits.diagnostics(document), version)
            self.text_document_publish_diagnostics(found)


_server = _Server()


def serve() -> bool:
    """Answer until the editor leaves. True if it asked for a shutdown first."""
    # pygls closes the stream that it writes to, so it gets one of its own.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        _server.start_io(stdout=output)
    return _server.dismissed


@_server.feature(types.SHUTDOWN)
def _shutdown(params: None) -> None:
    _server.dismissed = True


@_server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    opened = params.text_document
    _server.update(opened.uri, opened.version, opened.text)


@_server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    if params.content_changes:
        changed = params.text_document
        _server.update(changed.uri, changed.version, params.content_changes[-1].text)


@_server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    _server.documents.pop(uri, None)
    _server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


@_server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    return names.hover(_server.document(params.text_document), params.position)


@_server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(params: types.DefinitionParams) -> types.Location | None:
    found = names.definition(_server.document(params.text_document), params.position)
    return types.Location(params.text_document.uri, found) if found else None


@_server.feature(
    types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["[", "("])
)
def _completion(params: types.CompletionParams) -> types.CompletionList:
    items = completion.complete(_server.document(params.text_document), params.position)
    return types.CompletionList(False, items)


@_server.feature(types.TEXT_DOCUMENT_DOCUMENT_COLOR)
def _swatches(params: types.DocumentColorParams) -> list[types.ColorInformation]:
    return colours.swatches(_server.document(params.text_document))


@_server.feature(types.TEXT_DOCUMENT_COLOR_PRESENTATION)
def _spellings(params: types.ColorPresentationParams) -> list[types.ColorPresentation]:
    return colours.spellings(params.color)


@_server.feature(
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(colours.STYLES, [])
)
def _highlights(params: types.SemanticTokensParams) -> types.SemanticTokens:
    return colours.highlights(_server.document(params.text_document))


@_server.feature(types.TEXT_DOCUMENT_FORMATTING)
def _formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    return edits.formatting(_server.document(params.text_document))
