"""One module for each format that a world is saved in. `rulec.formats.saving` chooses."""
