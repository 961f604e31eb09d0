"""HashLife's inner loops: the table of squares, stepping, and garbage collection."""
