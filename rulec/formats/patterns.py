"""Reading a pattern file of any format, which is told by its content and never by its name."""

import os
import re
from collections.abc import Callable
from dataclasses import replace

from rulec import ir
from rulec.base.errors import RulecError
from rulec.formats import npz
from rulec.formats.maps.codes import STATE_BAND, Codes, states_of
from rulec.formats.maps.reading import is_map, read_map
from rulec.formats.readers import arrays, macrocell, pictures, plaintext, png, rle
from rulec.formats.record import Pattern
from rulec.formats.text import GZIP, ZIP, excerpt, normalised, numbered_lines, read_file, unpacked

_Reader = Callable[[bytes, str], Pattern]

_MOST_COMMENTS = 1_000_000
_SIGNATURES: dict[bytes, _Reader] = {
    b"[m2]": macrocell.read_macrocell,
    b"#life 1.0": plaintext.read_life,
    b"#mcell": rle.read_mcell,
    b"#cxrle": rle.read_rle,
}
_STATEMENT = re.compile(rb"^[ \t]*+(?:state[ \t]+[^\s=]|rule[ \t]+\w+[\w \t]*\{)", re.MULTILINE)
_RLE_ROWS = re.compile(rb"[0-9bo.A-Xp-y \t]*[$!]|(?:[0-9bo.A-X]|[p-y][A-X])++$")
_PATTERN_COMMENT = re.compile(rb"#[CcNODr](?:\s|$)")


def read_pattern(
    path: str | os.PathLike[str], program: ir.Program | None = None, codes: Codes | None = None
) -> Pattern:
    """A picture's colours and a map's `codes` are matched to the states of `program`."""
    return parse_pattern(read_file(path), os.fspath(path), program, codes)


def parse_pattern(
    data: bytes, name: str, program: ir.Program | None = None, codes: Codes | None = None
) -> Pattern:
    data = unpacked(data, name)
    if is_map(data):
        if program is None:
            raise RulecError(
                f"{name}: a map has no rules; name a rule file, and give the map as --init"
            )
        found = read_map(data, name, STATE_BAND)
        cells = states_of(found, name, codes, program)
        return replace(arrays.dense_pattern(cells, name, whole_world=True), place=found.place)
    if codes is not None:
        raise RulecError(f"{name}: codes are for a GeoTIFF or an ESRI .asc grid; this is neither")
    if data.startswith(png.PNG):
        return pictures.read_png(data, name, program)
    if data.startswith(arrays.NPY):
        return arrays.dense_pattern(arrays.read_npy(data, name), name, whole_world=True)
    if data.startswith(ZIP):
        return npz.read_npz(data, name)
    data = normalised(data)
    if data.count(b"\n#") + data.count(b"\n!") > _MOST_COMMENTS:
        raise RulecError(f"{name}: this file is past the limit of {_MOST_COMMENTS:,} comments")
    return (_reader_for(data) or _refuse)(data, name)


def looks_like_pattern(data: bytes) -> bool:
    """Whether to read this as a pattern, damaged or not, rather than as a `.rules` file."""
    if data.startswith((GZIP, png.PNG, arrays.NPY, ZIP)) or is_map(data):
        return True
    return _reader_for(normalised(data)) is not None


def _reader_for(data: bytes) -> _Reader | None:
    reader: _Reader | None = None  # what the comments so far suggest
    for _, line in numbered_lines(data):
        for signature, signed in _SIGNATURES.items():
            if line[: len(signature)].lower() == signature:
                return signed
        if line.startswith(b"@RULE"):
            return _refuse_rule_file
        if rle.HEADER_START.match(line) and re.search(rb"[yY][ \t]*=", line):
            return rle.read_rle
        if line.startswith(b"!"):
            reader = plaintext.read_cells
        elif line == b"#P" or line.startswith((b"#P ", b"#R ")):
            reader = plaintext.read_life
        elif _PATTERN_COMMENT.match(line):
            reader = reader or rle.read_rle
        elif not line.startswith(b"#"):
            reader = _reader_for_cells(line, data, reader)
            break
    # Without a signature, what declares a state or a rule is a `.rules` file with a bad start.
    return None if reader and _declares(data) else reader


def _declares(data: bytes) -> bool:
    return (b"state" in data or b"rule" in data) and _STATEMENT.search(data) is not None


def _reader_for_cells(line: bytes, data: bytes, suggested: _Reader | None) -> _Reader | None:
    """The reader that the first line of cells suggests, given the one that comments do."""
    if suggested is plaintext.read_cells:
        return suggested
    if plaintext.POINT.fullmatch(line):
        return plaintext.read_life
    if not line.translate(None, plaintext.CELLS):
        if suggested is plaintext.read_life:
            return suggested
        run_length = b"*" not in line and re.search(rb"^[0-9bo.A-Xp-y]*\$", data, re.MULTILINE)
        return rle.read_rle if run_length else plaintext.read_cells
    if _RLE_ROWS.match(line) or rle.HEADER_START.match(line):
        return rle.read_rle
    return suggested


def _refuse_rule_file(data: bytes, name: str) -> Pattern:
    raise RulecError(
        f"{name}: this is one of Golly's rules, with no cells; `rulec import` turns it into "
        "a .rules file"
    )


def _refuse(data: bytes, name: str) -> Pattern:
    if _declares(data):
        raise RulecError(f"{name}: this is a .rules file, and a pattern was expected")
    for number, line in numbered_lines(data):
        if not line.startswith(b"#"):
            raise RulecError(
                f"{name}:{number}: {excerpt(line)} starts no pattern that rulec reads: RLE, "
                "plaintext, Life 1.05 or 1.06, macrocell, MCell, PNG, .npy, .npz, GeoTIFF or .asc"
            )
    raise RulecError(f"{name}:1: there is no pattern in this file")
