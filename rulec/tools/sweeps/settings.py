"""All that decides a sweep's rows, in the words in which a journal stores it.

Later releases compare these with journals written today: see tests/sweeps/journal-1.resume.
"""

import hashlib
from collections.abc import Iterable
from itertools import chain

from rulec import ir
from rulec.formats.fields import FieldFile
from rulec.session.start import Start, squares
from rulec.tools.sweeps.axes import numeral
from rulec.tools.sweeps.study import Study
from rulec.world.grid import Quadtree, Values


def settings_of(study: Study) -> dict[str, str]:
    launch = study.launch_at(study.point(0))
    program, start = launch.program, launch.start or launch.program.scenes[0]
    values = {param.name: numeral(param.value) for param in program.params}
    values |= {axis.param.name: ",".join(map(numeral, axis.values)) for axis in study.axes}
    used = sorted(_hashed([source.text.encode(errors="replace")]) for source in program.sources[1:])
    return {
        "rules": _hashed([program.text.encode(errors="replace")]),
        **({"used files": ",".join(used)} if used else {}),
        **{f"param {name}": text for name, text in values.items()},
        "columns": ",".join(study.columns),
        "seeds": str(study.seeds),
        "generations": str(study.generations),
        "every": str(study.every or "none"),
        "until": study.until or "none",
        **({} if study.average_from is None else {"average from": str(study.average_from)}),
        "size": "{}x{}".format(*launch.world_size),
        "edges": _edges(program),
        "conflicts": program.conflicts,
        "start": f"scene {start.name}" if isinstance(start, ir.Scene) else _digest(start, program),
        **{f"field {file.quantity}": _field_digest(file) for file in launch.fields},
    }


def _edges(program: ir.Program) -> str:
    return ", ".join(program.edges.spelt(lambda wall: f"wall {program.states[wall].name}"))


def _digest(start: Start, program: ir.Program) -> str:
    content = start.content
    parts: Iterable[bytes]
    if isinstance(content, Quadtree):  # which may be too large to expand
        levels = (level.astype("<i8").tobytes() for level in content.levels)
        parts = [b"tree %x,%x" % (content.x, content.y), content.leaves.tobytes(), *levels]
    else:
        blocks = squares(content, program)
        parts = (b"%x,%x:" % block[:2] + b"".join(map(_bytes, block.planes)) for block in blocks)
    return _hashed(chain([b"%x;" % start.generation], parts))


def _field_digest(file: FieldFile) -> str:
    return _hashed([b"%d;" % (file.white or 0), _bytes(file.numbers.astype(float))])


def _bytes(plane: Values) -> bytes:
    return plane.astype(plane.dtype.newbyteorder("<")).tobytes()


def _hashed(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()
