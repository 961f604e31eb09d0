"""`rulec test --against`: running one file's tests on each of a class's hand-ins."""
