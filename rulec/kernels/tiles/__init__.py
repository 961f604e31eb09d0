"""The kernels that every program shares on the tiled engines."""
