"""The conversation with an editor, over standard input and output."""

import asyncio
import sys
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from rulec.base.errors import RulecError
from rulec.front.check.names.scope import Symbol
from rulec.tools.lsp import colours, completion, edits, names, references
from rulec.tools.lsp.document import Document
from rulec.tools.lsp.outline import outline
from rulec.tools.lsp.workspace import Workspace
from rulec.version import __version__

# Keystrokes that come faster than this, in seconds, are checked together.
_PAUSE = 0.05


class _Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("rulec", __version__, types.TextDocumentSyncKind.Full)
        self.files = Workspace()
        self.versions: dict[str, int] = {}
        self.dismissed = False
        self._shown: dict[str, types.PublishDiagnosticsParams] = {}
        self._check: asyncio.TimerHandle | None = None

    def document(self, named: types.TextDocumentIdentifier) -> Document:
        """Not every editor watches files, and none tells of a change at once."""
        if self.files.is_stale():
            self.read_again()
        return self.files.documents.get(named.uri) or Document("")

    def read_again(self) -> None:
        self.files.refresh()
        self.check_soon()

    def update(self, uri: str, version: int, source: str) -> None:
        encoding = types.PositionEncodingKind(self.workspace.position_encoding or "utf-16")
        self.files.encoding = encoding.value
        roots = [*map(to_fs_path, self.workspace.folders), self.workspace.root_path]
        self.files.folders = [Path(root) for root in set(roots) if root]
        self.files.update(uri, source)
        self.versions[uri] = version
        self.check_soon()

    def check_soon(self) -> None:
        if self._check:
            self._check.cancel()
        self._check = asyncio.get_running_loop().call_later(_PAUSE, self._publish)

    def _publish(self) -> None:
        if self.dismissed:
            return
        found = self.files.diagnostics()
        for uri in {**self._shown, **found}:
            news = types.PublishDiagnosticsParams(uri, found.get(uri, []), self.versions.get(uri))
            if news != self._shown.get(uri):
                self._shown[uri] = news
                self.text_document_publish_diagnostics(news)

    def symbol(self, named: types.TextDocumentIdentifier, at: types.Position) -> Symbol | None:
        return names.symbol_at(self.document(named), at)


_server = _Server()


def serve() -> bool:
    """Answer until the editor leaves. True if it asked for a shutdown first."""
    # pygls closes the stream that it writes to, so it gets one of its own.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        _server.start_io(stdout=output)
    return _server.dismissed


@_server.feature(types.INITIALIZED)
def _ask_to_watch(params: types.InitializedParams) -> None:
    abilities = _server.client_capabilities.workspace
    watching = abilities.did_change_watched_files if abilities else None
    if watching and watching.dynamic_registration:
        watchers = [types.FileSystemWatcher("**/*.rules")]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        wanted = types.Registration("rules", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        _server.client_register_capability(types.RegistrationParams([wanted]))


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
    _server.files.close(uri)
    _server.versions.pop(uri, None)
    _server.check_soon()


@_server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
    _server.read_again()


@_server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    return names.hover(_server.document(params.text_document), params.position)


@_server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(params: types.DefinitionParams) -> types.Location | None:
    span = names.definition(_server.document(params.text_document), params.position)
    return _server.files.location(span) if span else None


@_server.feature(types.TEXT_DOCUMENT_REFERENCES)
def _references(params: types.ReferenceParams) -> list[types.Location]:
    symbol = _server.symbol(params.text_document, params.position)
    declaration = params.context.include_declaration
    return references.references(_server.files, symbol, declaration) if symbol else []


@_server.feature(types.TEXT_DOCUMENT_RENAME)
def _rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
    symbol = _server.symbol(params.text_document, params.position)
    try:
        return references.rename(_server.files, symbol, params.new_name) if symbol else None
    except RulecError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None


@_server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    document = _server.document(params.text_document)
    return outline(document, document.file.statements)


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


@_server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
def _fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, lines = params.text_document.uri, range(params.range.start.line, params.range.end.line + 1)
    return [
        types.CodeAction(title, "quickfix", edit=types.WorkspaceEdit({uri: [edit]}))
        for title, edit in edits.fixes(_server.document(params.text_document), lines)
    ]


@_server.feature(types.TEXT_DOCUMENT_FORMATTING)
def _formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    return edits.formatting(_server.document(params.text_document))
