"""Hand-written numba kernels. They are compiled by rulec.native, never run as Python."""
