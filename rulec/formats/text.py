"""Bytes as people's editors save them, made plain enough for the readers."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import webencodings

from rulec.base.errors import RulecError
from rulec.base.memory import require_memory

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_ALWAYS_UNPACKED = 16 << 20
_MOST_UNPACKED = 512 << 20
_MOST_READ = 2 << 30
_MOST_DIGITS = 4000  # Python refuses to convert longer numbers


def read_file(path: str | os.PathLike[str]) -> bytes:
    pieces: list[bytes] = []
    try:
        with Path(path).open("rb") as file:
            while piece := file.read(1 << 26):
                pieces.append(piece)
                if pieces[0].startswith(ZIP):  # a saved world is as large as memory allows
                    require_memory(2 * sum(map(len, pieces)), os.fspath(path))
                elif len(pieces) << 26 > _MOST_READ:
                    raise RulecError(f"{os.fspath(path)}: this file is past the limit of 2 GiB")
                if not piece.strip(b"\0"):  # a device such as /dev/zero would never end
                    break
    except OSError as error:
        raise RulecError(f"cannot read {os.fspath(path)}: {error.strerror or error}") from error
    return b"".join(pieces)


def unpacked(data: bytes, name: str) -> bytes:
    """`data` without its gzip wrapping, if it has one."""
    if not data.startswith(GZIP):
        return data
    limit = min(max(_ALWAYS_UNPACKED, 100 * len(data)), _MOST_UNPACKED)
    whole = bytearray()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while len(whole) <= limit and (piece := file.read1(1 << 20)):
                whole += piece
    except EOFError:
        line = whole.count(b"\n") + 1
        raise RulecError(f"{name}:{line}: this gzip file is cut short") from None
    except (OSError, zlib.error) as error:
        raise RulecError(f"{name}: this gzip file is damaged ({error})") from error
    if len(whole) > limit:
        raise RulecError(
            f"{name}: this gzip file unpacks to more than {limit >> 20} MiB, the limit "
            "for one of its size; if you trust it, unpack it first"
        )
    return bytes(whole)


def normalised(data: bytes) -> bytes:
    """UTF-8 with LF line ends, no byte-order mark and only ordinary spaces."""
    data = webencodings.decode(data, "utf-8")[0].encode().removesuffix(b"\x1a")
    if b"\r" in data:
        # CR CR LF is what a CRLF file becomes when it is converted once more.
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if data.isascii() else data.replace(b"\xc2\xa0", b" ")


def decoded(data: bytes) -> str:
    return data.decode(errors="replace")


def numbered_lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The number and the stripped text of each line that is not blank, a few at a time."""
    start, number = 0, 1
    while start < len(data):
        end = data.find(b"\n", start + (1 << 16))
        end = len(data) if end < 0 else end
        lines = list(map(bytes.strip, data[start:end].split(b"\n")))
        yield from compress(enumerate(lines, number), lines)
        start, number = end + 1, number + len(lines)


def excerpt(text: bytes | str) -> str:
    """The start of some input, quoted for a message."""
    shown = decoded(text[:200]) if isinstance(text, bytes) else text
    return f"`{shown[:40]}...`" if len(shown) > 40 else f"`{shown}`"


def generation_number(text: str, place: str) -> int:
    digits = text.replace(",", "")
    if not re.fullmatch(r"[0-9]+", digits):
        raise RulecError(f"{place}: the generation must be a whole number, not {excerpt(text)}")
    if len(digits) > _MOST_DIGITS:
        raise RulecError(f"{place}: the generation is past the limit of {_MOST_DIGITS} digits")
    return int(digits)
