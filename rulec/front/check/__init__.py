"""From the syntax tree to the checked program. `program.check` is the place to start."""
