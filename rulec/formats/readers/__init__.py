"""One module for each family of pattern files. `rulec.formats.patterns` chooses among them."""
