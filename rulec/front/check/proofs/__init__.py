"""What a file claims, and has to be proved before it runs."""
