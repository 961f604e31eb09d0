"""Warnings about a file that compiles."""
