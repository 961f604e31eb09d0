"""Requests about the text, which the language server's logic answers in its protocol's terms.

A file is named by its path: the user's from the current folder, and a library's after a `/`.
"""

from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from attrs import asdict
from lsprotocol import types

from rulec.base.files import bundled
from rulec.tools.lsp import colours, completion, edits, names, references
from rulec.tools.lsp.document import Document
from rulec.tools.lsp.workspace import Workspace

_MOST_FIXED = 4  # lines, since each fix is tried by checking the file again

_workspace = Workspace()
_texts: dict[Path, bytes] = {}  # of the user's files, when the workspace last saw them


def check(main: str, file: str) -> dict[str, Any]:
    """The findings in every file, and the colours of the one that is shown."""
    _open(main, file)
    found = {_name(uri): list(map(asdict, each)) for uri, each in _workspace.diagnostics().items()}
    return {"findings": found, **marks(file)}


def marks(file: str) -> dict[str, Any]:
    document = _open(file)
    return {
        "styles": colours.STYLES,
        "tokens": colours.highlights(document).data,
        "swatches": list(map(asdict, colours.swatches(document))),
    }


def fixes(file: str, lines: list[int]) -> list[dict[str, Any]]:
    found = (edits.fixes(_open(file), range(line, line + 1)) for line in lines[:_MOST_FIXED])
    return [{"title": title, **asdict(edit)} for each in found for title, edit in each]


def complete(file: str, at: list[int]) -> list[dict[str, Any]]:
    items = completion.complete(_open(file), types.Position(*at))
    return [
        {
            "label": item.label,
            "kind": types.CompletionItemKind(item.kind or 1).name,
            "detail": item.detail,
            "meaning": getattr(item.documentation, "value", item.documentation),
        }
        for item in items
    ]


def hover(file: str, at: list[int]) -> dict[str, Any] | None:
    found = names.hover(_open(file), types.Position(*at))
    return asdict(found) if found else None


def definition(file: str, at: list[int]) -> dict[str, Any] | None:
    if not (span := names.definition(_open(file), types.Position(*at))):
        return None
    place = _workspace.location(span)
    return {"file": _name(place.uri), "range": asdict(place.range)}


def rename(file: str, at: list[int], name: str) -> dict[str, Any] | None:
    if not (symbol := names.symbol_at(_open(file), types.Position(*at))):
        return None
    changes = references.rename(_workspace, symbol, name).changes or {}
    return {_name(uri): list(map(asdict, each)) for uri, each in changes.items()}


def formatting(file: str) -> list[dict[str, Any]]:
    return list(map(asdict, edits.formatting(_open(file))))


def _open(*files: str) -> Document:
    """The last of them. Only those asked about since the last edit are open, and get checked."""
    texts = {path.resolve(): path.read_bytes() for path in Path().rglob("*.rules")}
    if texts != _texts:
        _texts.clear()
        _texts.update(texts)
        _workspace.documents.clear()
        _workspace.folders = [Path.cwd()]
    for path in map(_path, files):
        if (uri := path.as_uri()) not in _workspace.documents:
            _workspace.update(uri, path.read_text("utf-8"))
    return _workspace.documents[uri]


def _path(file: str) -> Path:
    return (bundled("libraries") / file[1:] if file.startswith("/") else Path(file)).resolve()


def _name(uri: str) -> str:
    path = Path(unquote(urlparse(uri).path))
    if path.is_relative_to(libraries := bundled("libraries").resolve()):
        return f"/{path.relative_to(libraries)}"
    return str(path).removeprefix(f"{Path.cwd()}/")
