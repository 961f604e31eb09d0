"""Hand-written numba kernels. They are compiled by rulec.backends.numba, never run as Python."""
