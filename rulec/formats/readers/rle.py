"""Run-length encoded patterns: Golly's RLE, and MCell, which it grew from."""

import re

from rulec.base.errors import RulecError
from rulec.formats import saved
from rulec.formats.file_warnings import Warn, placed
from rulec.formats.readers.canvas import Canvas
from rulec.formats.readers.runs import Decoder
from rulec.formats.record import Pattern
from rulec.formats.text import decoded, excerpt, generation_number, numbered_lines
from rulec.world.grid import Box

HEADER_START = re.compile(rb"[xX][ \t]*=")
_HEADER = re.compile(
    r"x\s*=\s*([0-9]{1,19})[\s,]*y\s*=\s*([0-9]{1,19})[\s,]*+(?:[a-z]+\s*=.*)?", re.IGNORECASE
)
_SIDE = re.compile(r"=\s*\+?([0-9]{1,19})?")
_RULE = re.compile(r"(?<![a-z])rule(?:\s*[=:][\s=]*|\s+)(.*)", re.IGNORECASE)
_STRAY_RULE = re.compile(r"[0-9Bb]/[0-9Ss]|\b[Bb][0-9]+[Ss][0-9]*\b|\bR[0-9]+,")
_STRAY_CELLS = re.compile(r"[\s,][0-9bo.A-X]++[$!]")
_FURTHER_FIELD = re.compile(r",\s*[a-z]+\s*=", re.IGNORECASE)
_PREAMBLE_LINE = re.compile(rb"\s*+(#[^\n]*|[xX][ \t]*=[^\n]*)")
_COMMENT = re.compile(rb"^[ \t]*+#[^\n]*", re.MULTILINE)
_RULE_LINE = re.compile(rb"^[ \t]*+#r(?=[ \t0-9]|[BbSs][0-9/])[ \t]*+(\S[^\n]*)", re.MULTILINE)
_EMBEDDED = re.compile(rb"^[ \t]*+@RULE\b", re.MULTILINE)
_MCELL_PREFIXES = bytes.maketrans(b"abcdefghij", b"pqrstuvwxy")


def read_rle(data: bytes, name: str) -> Pattern:
    comments: list[tuple[int, str]] = []
    warnings: list[str] = []
    frame, rule, start, number, header_end = None, None, 0, 1, 0
    while match := _PREAMBLE_LINE.match(data, start):
        number += data.count(b"\n", start, match.end())
        start, line = match.end(), decoded(match[1]).strip()
        if not line.startswith("#"):
            place = f"{name}:{number}"
            frame, named = _header(line, place, placed(warnings.append, place))
            rule, header_end = named or rule, start
        elif line.startswith(("#CXRLE", "#C rulec:")):
            comments.append((number, line))
        elif not comments:
            comments.append((number, ""))  # what follows is not at the very start
    record = saved.from_comments(comments, name)
    position, generation = _extensions(comments, name)

    stop = _body_end(data, start)
    closed = data[stop : stop + 1] == b"!"
    body = data[start:stop]
    known_by_header = rule is not None
    for said in _RULE_LINE.finditer(data, 0, stop) if data.find(b"#r", 0, stop) >= 0 else ():
        other = decoded(said[1]).strip()
        if rule is None:
            rule, known_by_header = other, said.start() < header_end
        elif other != rule:
            place = f"{name}:{len(data[: said.end()].splitlines())}"
            warnings.append(f"{place}: this `#r` is ignored, since the rule is {excerpt(rule)}")
            break
    canvas = Canvas(len(data), record.size) if record else Canvas(len(data))
    decoder = Decoder(_COMMENT.sub(b"", body) if b"#" in body else body, name, number, canvas)
    decoder.decode()
    if not closed and (record or (frame and decoder.y + 1 < frame.height)):
        last = number + body.rstrip().count(b"\n")
        rows = f" in row {decoder.y + 1} of {frame.height}" if frame else ""
        if record:
            raise RulecError(f"{name}:{last}: the file is cut short: it ends{rows}, with no `!`")
        warnings.append(f"{name}:{last}: the file may be cut short: it ends{rows}, with no `!`")

    dx, dy = position or (0, 0)
    blocks, box = canvas.blocks, canvas.box
    if position:
        blocks = [block._replace(x=block.x + dx, y=block.y + dy) for block in blocks]
    embedded = _EMBEDDED.search(data, stop)
    return Pattern(
        name,
        blocks,
        box and box._replace(x=box.x + dx, y=box.y + dy),
        frame and frame._replace(x=dx, y=dy),
        positioned=position is not None,
        rule=rule,
        generation=generation,
        saved=record,
        embedded=_from_line(data, embedded.start()) if embedded else "",
        placing="header" if frame and known_by_header else "origin",
        warnings=tuple(warnings),
    )


def _from_line(data: bytes, start: int) -> str:
    """The text from `start`, under as many empty lines as keep its line numbers."""
    return "\n" * data.count(b"\n", 0, start) + decoded(data[start:])


def _header(line: str, place: str, warn: Warn) -> tuple[Box, str | None]:
    """The header's box and rule. Stray text is skipped, unless it may be the rule or cells."""
    rule = _RULE.search(line)
    if (not rule and _STRAY_RULE.search(line)) or _STRAY_CELLS.search(line):
        raise RulecError(
            f"{place}: expected a header like `x = 3, y = 3, rule = B3/S23`, not {excerpt(line)}"
        )
    sides = [*_SIDE.findall(line[: rule.start()] if rule else line), "", ""]
    width, height = (int(side or 0) for side in sides[:2])
    named = _FURTHER_FIELD.split(rule[1])[0].strip().rstrip(",;") if rule else None
    if not _HEADER.fullmatch(line):
        meant = f"x = {width}, y = {height}" + (f", rule = {named}" if named else "")
        warn(f"the header {excerpt(line)} is read as {excerpt(meant)}")
    return Box(0, 0, width, height), named or None


def _extensions(comments: list[tuple[int, str]], name: str) -> tuple[tuple[int, int] | None, int]:
    """The position and the generation, from the `#CXRLE` lines that open the file."""
    position, generation = None, 0
    for number, line in comments:
        if not line.startswith("#CXRLE"):
            break
        if re.search(r"\bPos\b", line):
            pos = re.search(r"\bPos\s*=\s*([-+]?[0-9]{1,1000})\s*,\s*([-+]?[0-9]{1,1000})\b", line)
            if not pos:
                raise RulecError(f"{name}:{number}: expected two whole numbers, as in `Pos=-3,5`")
            position = int(pos[1]), int(pos[2])
        if gen := re.search(r"\bGen\s*=\s*(\S*)", line):
            generation = generation_number(gen[1], f"{name}:{number}")
    return position, generation


def _body_end(data: bytes, start: int) -> int:
    """Where the cells end: at the first `!` outside a comment, an embedded rule or the end."""
    at = start
    while (stop := data.find(b"!", at)) >= 0:
        if not _COMMENT.match(data, data.rfind(b"\n", 0, stop) + 1):
            break
        at = data.find(b"\n", stop) + 1 or len(data)
    else:
        stop = len(data)
    embedded = data.find(b"@RULE", start, stop) >= 0 and _EMBEDDED.search(data, start, stop)
    return embedded.start() if embedded else stop


def read_mcell(data: bytes, name: str) -> Pattern:
    fields: dict[bytes, tuple[int, str]] = {}
    body = bytearray()  # line for line with the file, so that errors have the right numbers
    last = 1
    for number, line in numbered_lines(data):
        body += b"\n" * (number - last)
        last = number
        if not line.startswith(b"#"):
            raise RulecError(
                f"{name}:{number}: each line of an MCell file starts with `#`, not {excerpt(line)}"
            )
        key, _, value = line.replace(b"\t", b" ").partition(b" ")
        if key == b"#L":
            body += value.translate(_MCELL_PREFIXES)
        elif key in (b"#GAME", b"#RULE", b"#GOLLY", b"#BOARD", b"#WRAP"):
            fields.setdefault(key, (number, decoded(value).strip()))
    decoder = Decoder(bytes(body), name, 1, Canvas(len(data)))
    decoder.decode()
    box = decoder.canvas.box
    frame = box and box.union(Box(0, 0, 1, 1))
    rule = _mcell_rule(fields, name)
    return Pattern(name, decoder.canvas.blocks, box, frame, rule=rule, placing="mcell")


def _mcell_rule(fields: dict[bytes, tuple[int, str]], name: str) -> str:
    said = {key: value for key, (_, value) in fields.items()}
    game = said.get(b"#GAME") or "Life"
    if said.get(b"#GOLLY"):
        rule = said[b"#GOLLY"]
    elif game.lower() in ("life", "generations", "larger than life"):
        rule = said.get(b"#RULE") or "B3/S23"
    else:
        return f"MCell game {game}"  # whose rules may look like Life's, and are not
    if b"#BOARD" not in fields or ":" in rule:
        return rule
    number, board = fields[b"#BOARD"]
    sides = re.fullmatch(r"([0-9]{1,10})\s*x\s*([0-9]{1,10})", board)
    if not sides:
        raise RulecError(f"{name}:{number}: expected a board like `60x60`, not {excerpt(board)}")
    return f"{rule}:{'T' if said.get(b'#WRAP') == '1' else 'P'}{sides[1]},{sides[2]}"
