"""Turning numba source into cached machine code.

A kernel is a Python function in the subset that `language` describes. Put it in a module of
`rulec.kernels`, mark the entry points with `@export`, and call them like this:

    library = cache.load_module("rulec.kernels.frames")
    written = library.call("spell_rows", colours, width, height, memo, text)

Arguments are integers, or C-contiguous arrays for pointers. A call releases the GIL. Once a
module is in the cache, loading it needs llvmlite alone and numba is never imported.
"""
