"""The generated module: what is in it, and what can never be."""

import re

import pytest

from rulec.backends.numba import cache, compiler
from rulec.backends.numba.machine import Target, lanes_for, target_machine
from rulec.base.files import locate
from rulec.engines.choice import make_plan
from rulec.front.pipeline import compile_source
from rulec.lower.shades import shades_as_a_pass
from tests.commands import rulec
from tests.engines.agreement import assert_agrees


def test_compile_shows_each_rule_above_its_function():
    text = locate("sand").read_text("utf-8")
    line = text[: text.index("rule fall")].count("\n") + 1
    source = rulec("compile", "sand").stdout
    assert re.search(rf"sand.rules:{line}\n# rule fall \{{.*\}}\ndef match_0_0_fall\(", source)
    assert "propose_0_gravity" in cache.execute(source)


@pytest.mark.parametrize(
    ("level", "features", "register"),
    [
        ("x86-64-v2", "+ssse3", "xmm"),
        ("x86-64-v3", "+ssse3,+avx2", "ymm"),
        ("x86-64-v4", "+ssse3,+avx2,+avx512bw", "ymm"),
        ("x86-64-v4", "+ssse3,+avx2,+avx512bw,+avx512vbmi", "zmm"),
    ],
)
@pytest.mark.parametrize(
    ("name", "engine", "instruction"),
    [
        ("hourglass", "bytes", "pcmpeqb"),
        ("wildfire", "bytes", "pcmp[a-z]+"),
        ("life", "bytes", "pcmpeqb"),
        ("life", "bits", "ps(rlq|h[lr]dq)"),
    ],
)
def test_every_stage_is_vector_code(name, engine, instruction, level, features, register):
    plan, _ = make_plan(engine, compile_source(locate(name).read_bytes()))
    triple = "x86_64-unknown-linux-gnu"
    processor = Target(triple, level, features, lanes_for(triple, features), linked=True)
    machine = target_machine(target := processor._replace(lanes=plan.lanes_within(processor.lanes)))
    listing = machine.emit_assembly(compiler.optimised(cache.execute(plan.source), target, machine))
    stages = re.findall(r"^_?rulec_\w+:.*?\.size", listing, re.MULTILINE | re.DOTALL)
    assert len(stages) == sum(not isinstance(stage.function, tuple) for stage in plan.stages)
    for stage in stages:
        assert re.search(rf"{instruction}\s.*%{register}", stage)
        # The lowest lane is how the `or` of all lanes is read out.
        assert not re.search(r"p(extr|insr)b\s+\$[1-9]", stage), "some lanes are handled one by one"


@pytest.mark.parametrize("engine", ["bytes", "bits"])
def test_a_users_text_is_never_code(engine):
    text = """// coding: utf-7
        state cells '\\' black
        state __import__ '{' red
        state 水 blue
        rule exit {   // \x0b raise SystemExit \x0c\x1c\x85\u2028 raise SystemExit \x1b[2J \\
            [cells] __import__ -> 水
        }
        rule return { [水] -> cells }
    """
    path = 'a\nraise SystemExit\r"""\x00.rules'
    source = make_plan(engine, compile_source(text, path))[0].source
    assert all(line.isprintable() for line in source.split("\n"))
    assert all(line.startswith("#") for line in source.split("\n") if "SystemExit" in line)
    assert_agrees(text, engine, steps=(2,))


def test_a_new_material_changes_no_code():
    def units(material):
        program = compile_source(f"use physics\n{material}")
        plans = (make_plan("bytes", each)[0] for each in (program, shades_as_a_pass(program)))
        parts = (part for plan in plans for each in plan.passes for part in each.parts)
        return [cache.source_unit("", part.source) for part in parts]

    slime = "state slime green { in liquid, fuel; density = 1200; meets = ice; turns_to = oil }"
    alike = "".join(f"\nstate {s}_2 green {{ like {s} }}" for s in ("water", "fire", "lamp"))
    assert units(slime + alike) == units("")
