"""Checking the statements that declare a name."""
