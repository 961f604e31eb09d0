"""Checking and testing one hand-in. This runs in a process of its own."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rulec.base.errors import RulecError
from rulec.base.files import read_used
from rulec.front.against import Spec, rules_of
from rulec.front.diagnostics.text import RulesError
from rulec.front.pipeline import parse_source
from rulec.front.syntax.limits import IMPORTED_BYTES
from rulec.front.syntax.loading import Files
from rulec.session.testing.report import Status, describe
from rulec.session.testing.running import run_test
from rulec.tools.marking.handins import is_rule_file


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str = ""  # its first line is a summary
    used: tuple[str, ...] = ()  # the real paths of the files that the hand-in uses


@dataclass
class Marker:
    spec: Spec
    seeds: Sequence[int]
    engine: str | None
    _files: Files | None = None

    def verdict(self, path: Path, number: int | None) -> Verdict:
        """The verdict of a test. With no test's number, it says whether the hand-in compiles."""
        used: list[str] = []
        try:
            if number is None or not self._files:
                self._files = parse_source(self._text(path), str(path), self._reader(used))
            if number is None:
                rules_of(self._files)
                return Verdict("passed", used=tuple(used))
            program = self.spec.put_to(self._files, number)
            failure = run_test(program, program.tests[0], engine=self.engine, seeds=self.seeds)
        except RulesError as error:
            first = next(each for each in error.diagnostics if each.severity == "error")
            place = "" if first.file == str(path) else f" of {Path(first.file).name}"
            summary = f"line {first.line}{place}: {first.cause}"
            return Verdict("error", f"{summary}\n\n{error}", tuple(used))
        except RulecError as error:
            return Verdict("error", str(error))
        except OSError as error:
            return Verdict("error", (error.strerror or str(error)).lower())
        except MemoryError:
            return Verdict("error", "this needs more memory than the machine has")
        return Verdict("failure", describe(failure)) if failure else Verdict("passed")

    def _text(self, path: Path) -> bytes:
        if path.is_dir():
            os.listdir(path)  # This raises if the folder may not be read.
            raise RulecError("there is no .rules file in this folder")
        if not is_rule_file(path.name):
            raise RulecError("this is not a .rules file")
        if path.exists() and not path.is_file():  # A pipe or a device might never answer.
            raise RulecError("this is not a regular file")
        self._refuse_the_answer(path)
        with path.open("rb") as file:
            return file.read(IMPORTED_BYTES + 1)

    def _reader(self, used: list[str]) -> Callable[[str, str, int], tuple[str, bytes]]:
        def read(user: str, name: str, most: int) -> tuple[str, bytes]:
            path, data = read_used(user, name, most)
            self._refuse_the_answer(Path(path))
            used.append(os.path.realpath(path))
            return path, data

        return read

    def _refuse_the_answer(self, path: Path) -> None:
        program = self.spec.program
        if program.passes and path.samefile(program.path):
            raise RulecError("this takes its rules from the spec itself")
