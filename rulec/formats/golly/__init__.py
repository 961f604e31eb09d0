"""Golly's rule strings and rule files, to and from `.rules` programs."""
