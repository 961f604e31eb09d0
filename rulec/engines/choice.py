"""Choosing the engine for a program."""

from rulec.engines.protocol import Engine
from rulec.engines.reference.engine import ReferenceEngine
from rulec.ir import Program

ENGINES = ("auto", "reference", "bytes", "bits", "hashlife")


def make_engine(name: str, program: Program, seed: int, threads: int | None) -> tuple[Engine, str]:
    """The engine, and the reason for it."""
    return ReferenceEngine(program, seed), "it is the only one"
