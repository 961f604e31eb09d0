"""One finding about a rule file."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """Lines and columns count from 1, in characters. `end_column` is just past the last one."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    severity: Literal["error", "warning"]
    code: str
    cause: str
    fix: str = ""
    _source_line: str = field(default="", repr=False, compare=False)

    @property
    def message(self) -> str:
        return f"{self.cause}; {self.fix}" if self.fix else self.cause

    @property
    def identity(self) -> tuple[str, int, int, str]:
        """A key that stays the same under other params, though the wording may change."""
        return self.file, self.line, self.column, self.code

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}"
        return f"{place}: {self.severity}[{self.code}]: {self.message}"
