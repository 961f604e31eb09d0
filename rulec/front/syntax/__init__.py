"""From the bytes of a rule file to its syntax tree."""
