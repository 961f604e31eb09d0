"""The command line. `commands` has the flags of each command, and the rest is their work."""
