"""Checking what acts on a world: rules, passes, scenes, settings and tests."""
