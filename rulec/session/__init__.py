"""Worlds in motion: scenes, stepping, the queue, test blocks."""
