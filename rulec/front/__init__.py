"""From the text of a rule file to the checked program."""
