"""The runtime: all that a host does to a finite world. Python, JavaScript and C only call it.

An export that can fail changes nothing then, and gives the number of an error. Otherwise it gives
0. Each module is compiled on its own, so Python compiles only the parts that it uses.
"""
