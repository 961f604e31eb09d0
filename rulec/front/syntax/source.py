"""From a file as people save it to the text that spans point into, and back."""

import re

import webencodings

from rulec.base.span import Source, Span
from rulec.front.diagnostics.report import Report
from rulec.front.syntax import limits

_NO_CHARACTER = re.compile("[\0\ud800-\udfff]")


def decode(data: str | bytes, path: str, report: Report) -> Source | None:
    """The text, with LF line ends and no byte-order mark; None after an error."""
    limit = limits.source_bytes(data)
    if len(data.encode(errors="replace") if isinstance(data, str) else data) > limit:
        cause = f"this file is larger than the limit of {limit >> 20} MiB"
        report.error("limit", Source(path).start, cause, limits.displaced_heading(data))
        return None
    cause = ""  # once there is one, `text` stops at it
    try:
        text = data if isinstance(data, str) else webencodings.decode(data, "utf-8", "strict")[0]
    except UnicodeDecodeError as error:
        text = error.object[: error.start].decode(error.encoding)
        encoding = error.encoding.upper().rstrip("-BLE")
        cause = f"the byte 0x{error.object[error.start]:02X} is not valid {encoding} text"
    if found := _NO_CHARACTER.search(text):
        text, cause = text[: found.start()], "this is half of a surrogate pair, and not a character"
        if found[0] == "\0":
            cause = "a NUL byte: this file is binary, UTF-32, or UTF-16 without a byte-order mark"
    if not cause:
        return Source(path, _normalised(text))
    lines = _normalised(text).split("\n")
    line, column = len(lines), len(lines[-1]) + 1
    place = Span(Source(path), line, column, line, column + 1)
    report.error("encoding", place, cause, "save the file as UTF-8")
    return None


def _normalised(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def saved_like(original: str, text: str) -> str:
    """`text`, which has LF line ends, with the original's commonest line end and its mark."""
    both = original.count("\r\n")
    counts = {"\n": original.count("\n") - both, "\r\n": both, "\r": original.count("\r") - both}
    mark = "\ufeff" if original.startswith("\ufeff") else ""
    return mark + text.replace("\n", max(counts, key=counts.__getitem__))
