"""Classes of values that the compiler makes by the hundred thousand."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def immutable(cls: type[_T]) -> type[_T]:
    """A dataclass that only mypy holds frozen, since Python's way makes each one slow to build."""
    return dataclass(cls, slots=True, unsafe_hash="__hash__" not in vars(cls))
