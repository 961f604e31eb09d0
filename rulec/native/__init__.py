"""Turning numba source into cached machine code."""
