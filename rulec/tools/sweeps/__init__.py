"""Sweeps: one rule file run for many parameters and seeds."""
