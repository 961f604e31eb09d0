"""From the class codes of a map, such as those of land cover, to states."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias
from unicodedata import normalize

import numpy as np

from rulec import ir
from rulec.base.errors import RulecError, unknown
from rulec.formats.maps.reading import Map
from rulec.formats.text import decoded, excerpt, normalised, read_file
from rulec.world.grid import Cells

# A dict, text such as "11=water,41..43=forest", or the name of a CSV file.
Codes: TypeAlias = Mapping[Any, str] | str | os.PathLike[str]

NODATA = "nodata"
STATE_BAND, STATES_TAG = "state", "RULEC_STATES"  # in a map that rulec saved
_CODE = re.compile(r"([-+]?\d{1,18})(?:[.,]0*)?(?:\s*\.\.\s*([-+]?\d{1,18}))?")


class _Entry(NamedTuple):
    place: str  # as shown in messages
    code: str
    state: str


def states_of(found: Map, name: str, codes: Codes | None, program: ir.Program) -> Cells:
    """Without a table, the codes are the states' numbers, or those of the world that was saved."""
    known = {state.name: number for number, state in enumerate(program.states)}
    present = np.unique(found.numbers[~found.missing])
    if codes is None:
        names = found.tags.get(STATES_TAG, "").split() or list(known)
        entries = [_Entry(name, str(n), each) for n, each in enumerate(names) if n in present]
    else:
        entries = list(_entries(codes))
    states, nodata = np.full(len(present), -1), None
    for place, code, written in entries:
        if (state := known.get(normalize("NFC", written))) is None:
            raise RulecError(f"{place}: {unknown('state', written, known)}")
        if _is_nodata(code):
            is_repeated, nodata = nodata not in (None, state), state
        elif ends := _CODE.fullmatch(code):
            within = (present >= int(ends[1])) & (present <= int(ends[2] or ends[1]))
            is_repeated = bool((within & (states >= 0) & (states != state)).any())
            states[within] = state
        else:
            forms = "a whole number, a range such as 41..43, or `nodata`"
            raise RulecError(f"{place}: a code is {forms}, not {excerpt(code)}")
        if is_repeated:
            raise RulecError(f"{place}: the code {code} already has another state")
    if (left := present[states < 0]).size:
        listed = ", ".join(f"{code:.10g}" for code in left[:12]) + ", ..." * (left.size > 12)
        example = f"{left[0]:.10g}={program.states[-1].name}"
        fix = f"give each a state, as in --codes {example} (in Python, `codes=`)"
        if left[0] % 1:
            fix = "a map of amounts is for --field"
        raise RulecError(f"{name}: no state goes with these codes: {listed}; {fix}")
    if nodata is None:
        found.refuse_missing(name, f"as in --codes {NODATA}={program.states[0].name}")
    cells = np.full(found.numbers.shape, nodata or 0, np.uint8)
    cells[~found.missing] = states[np.searchsorted(present, found.numbers[~found.missing])]
    return cells


def _is_nodata(code: str) -> bool:
    return re.sub(r"[-_ ]", "", code.lower()) == NODATA


def _entries(codes: Codes) -> Iterable[_Entry]:
    if isinstance(codes, Mapping):
        return [_Entry("codes", str(code), str(state)) for code, state in codes.items()]
    if isinstance(codes, str) and "=" in codes and not os.path.isfile(codes):
        pairs = (pair.partition("=") for pair in codes.split(",") if pair.strip())
        return [_Entry("codes", code.strip(), state.strip()) for code, _, state in pairs]
    if not os.path.lexists(codes):
        forms = "pairs such as 11=water,41..43=forest, or a CSV file"
        raise RulecError(f"{os.fspath(codes)}: there is no such file; the codes are {forms}")
    return _rows(os.fspath(codes))


def _rows(path: str) -> Iterator[_Entry]:
    """The first two columns, or those headed `code` and `state`. Titles above are passed over."""
    lines = decoded(normalised(read_file(path))).split("\n")
    mark = max(",;\t|", key=lambda mark: sum(mark in line for line in lines))
    reader, columns, has_begun = (
        csv.reader(lines, delimiter=mark, skipinitialspace=True),
        None,
        False,
    )
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            headings = [cell.lower() for cell in cells]
            if "code" in headings and "state" in headings:
                columns = headings.index("code"), headings.index("state")
                continue
            code, state = (cells[n] if n < len(cells) else "" for n in columns or (0, 1))
            has_begun |= bool(_CODE.fullmatch(code)) or _is_nodata(code)
            if (has_begun or columns) and (code or state) and not code.startswith("#"):
                yield _Entry(f"{path}:{reader.line_num}", code, state)
    except csv.Error as error:
        raise RulecError(f"{path}:{reader.line_num}: {error}") from None
    if not has_begun:
        raise RulecError(f"{path}: a table of codes has rows such as `11,water`, and this has none")
