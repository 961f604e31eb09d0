"""The open documents, and the files that they use. What is open counts, whether saved or not."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from rulec.base.errors import RulecError
from rulec.base.files import read_used
from rulec.base.span import Source, Span
from rulec.front.diagnostics.record import Diagnostic
from rulec.front.diagnostics.report import Report
from rulec.front.syntax import limits
from rulec.front.syntax.source import decode
from rulec.tools.lsp import edits
from rulec.tools.lsp.document import Document


class Workspace:
    def __init__(self, encoding: str = "utf-16", folders: Iterable[Path] = ()) -> None:
        self.encoding, self.folders = encoding, list(folders)
        self.documents: dict[str, Document] = {}  # by URI
        self._seen: dict[tuple[str, str, int], object] = {}  # what each read of the disk gave

    def update(self, uri: str, source: str) -> None:
        path = to_fs_path(uri) if uri.startswith("file:") else None
        # An unsaved document is in no folder, and counts as being in the current one.
        name = os.path.realpath(path) if path else uri.replace("/", "_")
        self.documents[uri] = self._document(source, name)
        self.refresh()

    def close(self, uri: str) -> None:
        self.documents.pop(uri, None)
        self.refresh()

    def refresh(self) -> None:
        """Forget what is known of each document that uses other files, or may be used."""
        self._seen.clear()
        for uri, document in self.documents.items():
            if document.may_use_files or document.may_be_used:
                self.documents[uri] = self._document(document.source, document.path)

    def is_stale(self) -> bool:
        """Whether a file that was read from the disk has since changed, come or gone."""
        return any(_on_disk(*asked) != found for asked, found in self._seen.items())

    def diagnostics(self) -> dict[str, list[types.Diagnostic]]:
        """The diagnostics by the URI of the file that each is in, which need not be open."""
        found: dict[str, dict[Diagnostic, types.Diagnostic]] = {uri: {} for uri in self.documents}
        for document in self.documents.values():
            for each in document.analysis.diagnostics:
                # A file that is not text has no source to count columns in.
                source = document.sources.get(each.file, Source(each.file))
                uri, holder = self._holder(source)
                found.setdefault(uri, {})[each] = edits.diagnostic(holder, each)
        return {uri: list(each.values()) for uri, each in found.items()}

    def location(self, span: Span) -> types.Location:
        uri, holder = self._holder(span.source)
        return types.Location(uri, holder.range(span))

    def seeing(self, source: Source) -> Iterator[Document]:
        """The file itself, and those that use it: open, beside it, or in the editor's folders."""
        yield self._holder(source)[1]
        closed = {*Path(source.path).parent.glob("*.rules")}
        closed.update(path for folder in self.folders for path in folder.rglob("*.rules"))
        paths = {os.path.realpath(path) for path in closed if path.is_file()}
        paths -= set(self._open_paths())
        for document in (*self.documents.values(), *self._from_disk(sorted(paths))):
            if document.may_use_files and source.path in document.sources:
                yield document

    def _from_disk(self, paths: list[str]) -> Iterator[Document]:
        for path in paths:
            with suppress(OSError), open(path, "rb") as file:
                if source := decode(file.read(limits.SOURCE_BYTES + 1), path, Report()):
                    yield self._document(source.text, path)

    def _holder(self, source: Source) -> tuple[str, Document]:
        for uri, document in self.documents.items():
            if document.path == source.path:
                return uri, document
        return Path(source.path).absolute().as_uri(), self._document(source.text, source.path)

    def _document(self, source: str, path: str) -> Document:
        return Document(source, self.encoding, path, self._read, self._open_paths)

    def _open_paths(self) -> list[str]:
        return [document.path for document in self.documents.values()]

    def _read(self, user: str, name: str, most: int) -> tuple[str, bytes]:
        opened = {document.path: document for document in self.documents.values()}
        path = os.path.realpath(Path(user).parent / name)
        if path not in opened or not name.endswith(".rules"):
            found = _on_disk(user, name, most)
            self._seen.setdefault((user, name, most), found)
            if isinstance(found, str):
                raise RulecError(found)
            path, data = os.path.realpath(found[0]), found[1]
            if path not in opened:
                return path, data
        return path, opened[path].source.encode(errors="surrogatepass")[:most]


def _on_disk(user: str, name: str, most: int) -> tuple[str, bytes] | str:
    """The path and the bytes of a used file, or why it cannot be read."""
    try:
        return read_used(user, name, most)
    except RulecError as error:
        return str(error)
