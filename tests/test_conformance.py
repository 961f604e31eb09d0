"""The language, as the `test` blocks of tests/conformance state it, on each general engine."""

from pathlib import Path

import pytest

from rulec.pipeline import compile_source
from rulec.runtime.testing import run_test
from rulec.runtime.testing_report import describe

FILES = sorted((Path(__file__).parent / "conformance").glob("*.rules"))


@pytest.mark.parametrize("engine", ["reference", "bytes"])
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_conformance(path, engine):
    program = compile_source(path.read_bytes(), path.name)
    assert program.tests
    failures = [
        f"{test.name}: {describe(failure)}"
        for test in program.tests
        if (failure := run_test(program, test, engine=engine))
    ]
    assert not failures, "\n\n".join(failures)
