"""A thread's log of the events that rules emit."""

MOST_LISTED = 1 << 16  # events of one step. Later ones are only counted
