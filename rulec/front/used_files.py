"""The files that a ruleset names with `use`, kept so that it compiles the same anywhere, later."""

from contextlib import suppress

from rulec.base.errors import RulecError
from rulec.base.files import read_used
from rulec.front.syntax.limits import IMPORTED_BYTES


class UsedFiles:
    """A reader for the compiler that goes to the disk once for each `use`. It can be pickled."""

    def __init__(self) -> None:
        # By the file that says `use`, and what it names. None is a file that could not be read.
        self.found: dict[tuple[str, str], tuple[str, bytes] | None] = {}

    def __call__(self, user: str, name: str, most: int) -> tuple[str, bytes]:
        if not (file := self.found.setdefault((user, name), None)):
            file = self.found[user, name] = read_used(user, name, IMPORTED_BYTES + 1)
        return file[0], file[1][:most]

    def reread(self) -> "UsedFiles":
        """The same files, as they are on the disk at present."""
        fresh = UsedFiles()
        for user, name in list(self.found):
            with suppress(RulecError):
                fresh(user, name, 0)
        return fresh
