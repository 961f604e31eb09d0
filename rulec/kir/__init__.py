"""The kernel IR: a closed set of operations and types, between a program and the back ends.

Stages are built in it, and hand-written kernels are read into it.
"""
