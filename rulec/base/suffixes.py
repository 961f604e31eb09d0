"""Noticing that the name of an output promises another kind of file."""

import os
from pathlib import PurePath

# These suffixes are missing from Python's own table of file types.
_ALSO_KNOWN = ".rules .rule .table .tree .rle .mc .cells .npy .npz .parquet .xlsx .docx .ods .mkv"
_ANYTHING = ("text/plain", "application/octet-stream")


def misnaming(name: str | os.PathLike[str], content: str, *fitting: str) -> str | None:
    """A warning, unless the suffix is one of `fitting` or says nothing of the content."""
    suffix = PurePath(name).suffix.lower()
    if not suffix or suffix in fitting:
        return None
    from mimetypes import MimeTypes

    kinds = MimeTypes()  # without the system's additions, which differ from machine to machine
    kind = (kinds.types_map[False] | kinds.types_map[True]).get(suffix, _ANYTHING[0])
    if kind in _ANYTHING and suffix not in {*_ALSO_KNOWN.split(), *kinds.encodings_map}:
        return None
    return f"warning: {os.fspath(name)} will hold {content}, which is not what {suffix} stands for"
