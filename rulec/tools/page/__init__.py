"""A world as one web page.

`web/` holds the page's source. Its scripts import the built world as `world.mjs`, and read all else
that is particular to the rules from the data that `setup` writes.
"""
