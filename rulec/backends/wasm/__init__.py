"""The kernel IR as WebAssembly with SIMD. It is plain Python, so it also runs in a browser.

`functions` walks the statements, `operations` chooses the instructions, `graph` shares and orders
them, and `encoding` spells the bytes.
"""
