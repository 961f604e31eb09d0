"""The frame stream, and other programs' files."""
