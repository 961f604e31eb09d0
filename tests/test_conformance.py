"""The language, as the `test` blocks of tests/conformance state it, on each general engine."""

from pathlib import Path

import pytest

from rulec.front.pipeline import compile_source
from rulec.session.testing.report import describe
from rulec.session.testing.running import run_test

FOLDER = Path(__file__).parent / "conformance"
FILES = sorted(FOLDER.rglob("*.rules"))


@pytest.mark.parametrize("engine", ["reference", "bytes"])
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.relative_to(FOLDER).as_posix()[:-6])
def test_conformance(path, engine):
    program = compile_source(path.read_bytes(), str(path))
    assert program.tests
    failures = [
        f"{test.name}: {describe(failure)}"
        for test in program.tests
        if (failure := run_test(program, test, engine=engine))
    ]
    assert not failures, "\n\n".join(failures)
