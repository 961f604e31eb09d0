"""What is wrong with a rule file, and the ways to show it."""
