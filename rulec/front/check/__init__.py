"""From the syntax tree to the checked program, one concern a file."""
