"""Showing a world: its colours, picture files, plots and the terminal."""
