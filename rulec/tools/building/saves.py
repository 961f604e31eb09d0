"""What a built world has to know to write and read .npz files."""

from typing import Any

from rulec import ir
from rulec.api.launch import Launch
from rulec.base.errors import RulecError
from rulec.formats import npz, saved
from rulec.formats.fields import label
from rulec.formats.saving import archive_record
from rulec.front.check.names.defines import spelt
from rulec.front.pipeline import compile_source
from rulec.kernels.runtime.records import SIDE
from rulec.world.grid import DTYPES

# A built world neither writes nor reads a larger save, packed or unpacked. From there on, a zip
# file needs other headers, and a module has no more memory.
MOST_BYTES = 2**31 - 1
TOO_LARGE = "a saved world has to take less than 2 GiB, even when it is unpacked"


def archive(launch: Launch) -> dict[str, Any]:
    """A save notes a param only if it is not as the rule file has it, which is `written`."""
    program, written = launch.program, as_written(launch)
    texts = {each.name: spelt(each.kind, each.value) for each in written.params} if written else {}
    changing = ("size ", "seed ", *(f"param {name}=" for name in program.settable))
    notes = saved.notes(archive_record(program, 0, 0, written), prefix="")
    return {
        "version": npz.VERSION,
        "format": saved.VERSION,
        "forms": saved.FORMS,
        "required": saved.REQUIRED,
        "side": SIDE,
        "mostBytes": MOST_BYTES,
        "tooLarge": TOO_LARGE,
        "notes": [line for line in notes if not line.startswith(changing)],
        "written": [texts.get(each.name) for each in program.params],
        "planes": [[label(each), DTYPES[each.type].str[1:]] for each in program.quantities],
    }


def as_written(launch: Launch) -> ir.Program | None:
    """Without the build's flags. None if the rules are only sound with those."""
    if not any((launch.defines, launch.conflicts, launch.pattern)):
        return launch.program
    try:
        return compile_source(launch.source, launch.path, {}, launch.used)
    except RulecError:
        return None
