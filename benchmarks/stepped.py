"""Prints the seconds that a world's steps take, and a digest of its cells after them.

It uses only the public API, so that it runs under any release:
`stepped.py FILE GENERATIONS OPTIONS`, where the options of `Ruleset.world` are in JSON.
"""

import json
import sys
import time
from hashlib import sha256

import rulec

file, generations, options = sys.argv[1:]
world = rulec.load(file).world(seed=1, **json.loads(options))
started = time.perf_counter()
world.step(int(generations))
print(time.perf_counter() - started, sha256(world.cells).hexdigest())
