"""Saying what is wrong where the parser stopped, in the author's words."""
