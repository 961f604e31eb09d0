"""What is built: a program whose size and real params are traced, and the plans that it needs."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, Self

from rulec import ir
from rulec.base.errors import RulecError
from rulec.check.traces import traced_data
from rulec.engines.choice import fresh_plan
from rulec.engines.tuning import TUNING
from rulec.formats.launch import Launch
from rulec.ir.tracing import Input, trace_of, with_trace
from rulec.lower.plan import Plan
from rulec.pipeline import compile_source
from rulec.runtime.start import Start


@dataclass(frozen=True)
class Subject:
    launch: Launch
    program: ir.Program

    @classmethod
    def of(cls, launch: Launch) -> Self:
        plain = launch.program
        if plain.edges.infinite:
            raise RulecError(
                f"{launch.path}: the infinite plane cannot be built, since a built world has a "
                "fixed size; give `--edges wrap` or `--edges wall`"
            )
        defines = {
            each.name: each.value
            if each.kind == "integer"
            else with_trace(each.value, Input(each.name))
            for each in plain.params
        }
        ir.expansion.cache_clear()  # its nodes may name equal quantities, with other traces
        program = compile_source(launch.source, launch.path, defines, launch.used)
        width, height = map(with_trace, launch.world_size, (Input("width"), Input("height")))
        settings: dict[str, Any] = {"edges": plain.edges, "conflicts": plain.conflicts}
        return cls(launch, replace(program, size=(width, height), tests=(), **settings))

    @cached_property
    def plan(self) -> Plan:
        images = (image for rule in self.program.rules for image in rule.images)
        # A circuit would have those numbers wired in.
        is_tuned = any(traced_data(each) for image in images for each in image.expressions)
        return fresh_plan("bytes" if is_tuned else "auto", self.program, TUNING.most_inline)[0]

    @property
    def seed(self) -> int | None:
        start = self.launch.start
        given = self.launch.seed
        return start.seed if given is None and isinstance(start, Start) else given


def input_of(param: ir.Param) -> Input | None:
    """None if another value needs another build."""
    trace = trace_of(param.value)
    return trace if isinstance(trace, Input) and not trace.shapes_code else None


def param_range(param: ir.Param) -> tuple[float, float] | None:
    low, high = param.bounds or (-float("inf"), float("inf"))
    if param.kind == "percentage":
        return float(max(low, 0)), float(min(high, 1))
    return (float(low), float(high)) if param.bounds else None


def file_name(path: str) -> str:
    """A built world is given away, so it says nothing of the folders that it came from."""
    return PurePath(path).name
