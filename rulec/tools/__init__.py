"""The programs that people run, and what only they need."""
