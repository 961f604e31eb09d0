"""Putting formatted text back into the form that its file was saved in."""

import codecs

_MARKED = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def encoding_of(data: bytes) -> str:
    """A codec that keeps the byte-order mark, as U+FEFF."""
    return next((name for mark, name in _MARKED.items() if data.startswith(mark)), "utf-8")


def saved_like(original: str, text: str) -> str:
    """`text`, which has LF line ends, with the original's commonest line end and its mark."""
    both = original.count("\r\n")
    counts = {"\n": original.count("\n") - both, "\r\n": both, "\r": original.count("\r") - both}
    mark = "\ufeff" if original.startswith("\ufeff") else ""
    return mark + text.replace("\n", max(counts, key=counts.__getitem__))
