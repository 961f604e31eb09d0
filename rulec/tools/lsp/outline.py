"""What a document declares, with the rules and passes of each pass under it."""

from collections.abc import Iterable

from lsprotocol import types
from lsprotocol.types import SymbolKind

from rulec.front.syntax import tree
from rulec.tools.lsp.document import Document

_ICONS: dict[type, SymbolKind] = {
    tree.State: SymbolKind.EnumMember,
    tree.Class: SymbolKind.Class,
    tree.Param: SymbolKind.Constant,
    tree.Neighbourhood: SymbolKind.Struct,
    tree.Property: SymbolKind.Property,
    tree.Quantity: SymbolKind.Field,
    tree.Let: SymbolKind.Variable,
    tree.Measure: SymbolKind.Variable,
    tree.Rule: SymbolKind.Function,
    tree.Pass: SymbolKind.Module,
    tree.Scene: SymbolKind.Object,
    tree.Test: SymbolKind.Event,
}


def outline(document: Document, nodes: Iterable[tree.Node]) -> list[types.DocumentSymbol]:
    return [
        types.DocumentSymbol(
            name.text,
            _ICONS[type(node)],
            document.range(node.span),  # type: ignore[attr-defined]
            document.range(name.span),
            children=outline(document, node.lines)
            if isinstance(node, tree.Pass | tree.Scene)
            else None,
        )
        for node in nodes
        if type(node) in _ICONS
        for name in getattr(node, "names", None) or [getattr(node, "name", None)]
        if name and name.text.strip()
    ]
