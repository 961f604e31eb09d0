"""Stages that keep a byte a cell, and work on a vector of cells at once. They run any program."""
