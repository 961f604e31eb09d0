"""Every place where a name stands, and giving it another."""

from pathlib import Path
from unicodedata import normalize

from lsprotocol import types

from rulec.base.errors import RulecError
from rulec.base.files import bundled
from rulec.base.span import Span
from rulec.front.check.names import built_ins
from rulec.front.check.names.scope import Symbol
from rulec.front.grammar import tables
from rulec.tools.lsp.document import Document
from rulec.tools.lsp.workspace import Workspace


def references(workspace: Workspace, symbol: Symbol, declaration: bool) -> list[types.Location]:
    spans = _places(list(workspace.seeing(symbol.span.source)), symbol)
    return [workspace.location(span) for span in spans if declaration or span != symbol.span]


def rename(workspace: Workspace, symbol: Symbol, name: str) -> types.WorkspaceEdit:
    """Raises RulecError if a use might be missed, or the new name might change a meaning."""
    documents = list(workspace.seeing(symbol.span.source))
    places = _places(documents, symbol)
    if any(map(_is_installed, {span.source.path for span in places})):
        raise RulecError(f"`{symbol.name}` is named in a bundled library, and cannot be renamed")
    if not name.isidentifier():
        raise RulecError(f"`{name}` is no name: use letters, digits and `_`, with no digit first")
    if name in tables().literals or name in built_ins.NAMES:
        raise RulecError(f"`{name}` is a word of the language; choose another name")
    for document in documents:
        file = Path(document.path).name
        if document.analysis.program is None:
            raise RulecError(f"mend the errors of {file} first, since they may hide a use")
        if normalize("NFC", name) in {each.name for each in document.symbols.values()}:
            raise RulecError(f"`{name}` is already a name in {file}; choose another")
    changes: dict[str, list[types.TextEdit]] = {}
    for place in map(workspace.location, places):
        changes.setdefault(place.uri, []).append(types.TextEdit(place.range, name))
    return types.WorkspaceEdit(changes)


def _is_installed(path: str) -> bool:
    """In a checkout the libraries lie beside the package. A wheel has all its rule files inside."""
    folders = bundled("libraries"), Path(__file__).parents[2]
    return any(Path(path).is_relative_to(folder.resolve()) for folder in folders)


def _places(documents: list[Document], symbol: Symbol) -> list[Span]:
    found = [symbol, *filter(None, (each.symbols.get(symbol.span) for each in documents))]
    return sorted({span for each in found for span in (each.span, *each.uses)})
