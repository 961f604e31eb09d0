"""Checking what acts on a world: rules, passes, scenes, shades, settings and tests."""
