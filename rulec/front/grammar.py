"""The parser's tables, kept on disk between runs.

Importing lark and building them takes many times longer than checking a file. They are stored
as plain JSON behind a checksum, so loading them needs no lark and can run no code.
"""

import json
import zlib
from contextlib import suppress
from functools import cache

from rulec.base.errors import RulecError
from rulec.base.files import bundled, cache_folder, replacing
from rulec.front.syntax.tables import LAYOUT, Production, Tables, build


@cache
def tables() -> Tables:
    grammar = (bundled("grammars") / "rules.lark").read_bytes()
    key = zlib.crc32(LAYOUT + grammar)
    path = cache_folder("parser") / f"tables-{key:08x}.json"
    with suppress(OSError):
        checksum, _, body = path.read_bytes().partition(b"\n")
        if checksum == b"%08x" % zlib.crc32(body, key):
            loaded = Tables(*json.loads(body))
            return loaded._replace(productions=[Production(*row) for row in loaded.productions])
    built = build(grammar.decode())
    body = json.dumps(built, separators=(",", ":")).encode()
    with suppress(OSError, RulecError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(b"%08x\n" % zlib.crc32(body, key) + body)
    return built
