"""What the names of a program stand for, and where each may be used."""
