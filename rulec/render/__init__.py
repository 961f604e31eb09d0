"""Cells as colours, as text and as picture files."""
