"""Passes with an `order`, as code that works on one cell at a time."""
