"""The `test` blocks of a rule file."""
