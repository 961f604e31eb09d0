"""HashLife: the infinite plane as a quadtree in which each distinct square is stepped once.

`limits` says which programs it runs, and imports no kernels. A square's level is 0 for a leaf,
and one more than its quarters' for a node.
"""
