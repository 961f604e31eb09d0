"""The states of a program, while they are being declared."""

from rulec import ir


class StateTable(list[ir.State]):
    def __init__(self) -> None:
        self.glyphs: dict[str, int] = {}
        self.in_doubt = False  # a declaration failed, so sets and glyphs may lack some

    @property
    def every(self) -> ir.StateSet:
        return (1 << len(self)) - 1
