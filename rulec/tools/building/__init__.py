"""A finite world as a JavaScript module or a C library, which runs without Python.

The kernels and the runtime are those that `rulec run` uses. `host/` only binds them to a language.
"""
