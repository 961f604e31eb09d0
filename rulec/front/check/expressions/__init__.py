"""Checking expressions. `dispatch` hands each node to the module for its kind."""
