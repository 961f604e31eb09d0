import pickle

import pytest

from rulec.front.pipeline import analyse, compile_source

STATES = "state air '.' black\nstate sand 's' gold\n"


def when(condition):
    return f"{STATES}rule r mirror {{ [sand] if {condition} -> air }}\n"


def lines(template, count):
    return STATES + "".join(template.replace("N", str(n)) + "\n" for n in range(count))


def chain(body, count, arguments="", call=""):
    """Each `let` uses the one before it, which is `bN` in the body."""
    lets = [f"let a{n + 1}{arguments} = {body.replace('bN', f'a{n}')}\n" for n in range(count - 1)]
    return when(f"a{count - 1}{call} > 1") + f"let a0{arguments} = x\n" + "".join(lets)


# For each limit: the largest size that is allowed, and a file of any size.
LIMITS = {
    "bytes": (4 * 2**20, lambda n: (STATES + "//").ljust(n)),
    "states": (256, lambda n: lines("state sN red", n - 2)),
    "family": (256, lambda n: f"state f[1..{n}] red"),
    "colours": (256, lambda n: "state air " + "red " * n),
    "rules": (4096, lambda n: lines("rule rN{[air]->sand}", n)),
    "passes": (64, lambda n: lines("pass pN { }", n)),
    "marks": (8, lambda n: lines("pass pN { rule rN { [sand] if moved(pN) -> air } }", n)),
    "repeat": (64, lambda n: f"{STATES}pass p repeat {n} {{ }}"),
    "offset": (64, lambda n: when(f"at(-{n}, 0) is air")),
    "radius": (64, lambda n: when(f"count(air, hex({n})) > 1")),
    "picture": (64, lambda n: f"{STATES}rule r {{ {'air ' * n}[sand] -> air }}"),
    "brackets": (100, lambda n: when("(" * n + "x > 1" + ")" * n)),
    "nots": (100, lambda n: when("not " * n + "x > 1")),
    "calls": (100, lambda n: when("abs(" * n + "x" + ")" * n + " > 1")),
    "terms": (10_000, lambda n: when("+".join("x" * n) + " > 1")),
    "literal": (2**63 - 1, lambda n: when(f"x < {n}")),
    "real literal": (34, lambda n: when(f"x < {n}e37")),
    "decimal places": (100, lambda n: when(f"x < 1e-{n}")),
    "quantities": (32, lambda n: lines("field fN in 0..1", n)),
    "offsets": (256, lambda n: when(f"at(x % {n - 240}, y % 16) is air")),
    "computed reach": (64, lambda n: when(f"at(x % {n + 1}, 0) is air")),
    "nested reach": (64, lambda n: when(f"sum(count(air, hex({n - 2})), hex(2)) > 1")),
    "span": (64, lambda n: when(f"span(air, (0, -1), {n}) > 1")),
    "nested repeats": (8, lambda n: f"{STATES}pass p repeat 8 {{ pass q repeat {n} {{ }} }}"),
    "whole range": (2**31 - 1, lambda n: f"{STATES}layer n in 0..{n}"),
    "lets": (100, lambda n: chain("bN", n + 1)),
    "signs": (100, lambda n: when("sign(" * n + "x" + ")" * n + " > 0")),
    "sines": (100, lambda n: when("sin(" * n + "x" + ")" * n + " > 0")),
    "sets of params": (
        256,
        lambda n: lines('test "N" { param p = N\nafter 1 x == 0 }', n) + "param p = 0",
    ),
    "cells": (2**32, lambda n: f"{STATES}size 1 x {n}"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_may_be_reached_but_not_passed(name):
    limit, source = LIMITS[name]
    assert compile_source(source(limit)).states
    (error,) = analyse(source(limit + 1)).diagnostics
    assert error.code == "limit"
    assert "limit" in error.message


@pytest.mark.parametrize(
    "condition",
    [
        "(" * 9000 + "x" + ")" * 9000,
        "(" * 50_000,
        "-" * 9000 + "x > 1",
        "count(" + "!" * 9000 + "air) > 1",
        "+".join("x" * 20_000) + " > 1",
        "*".join("x" * 5000) + " > 1",
        "count(" + "air|" * 20_000 + "air) > 1",
        "count(!" + "air&" * 20_000 + "air) > 1",
        "x > " + "9" * 9000,
        "chance(0." + "1" * 9000 + ")",
    ],
    ids=range(10),
)
def test_far_past_a_limit_there_is_one_error_and_the_next_statement_is_read(condition):
    found = analyse(when(condition) + "conflicts flwo").diagnostics
    assert [(error.code, error.line) for error in found] == [("limit", 3), ("bad-setting", 4)]


@pytest.mark.parametrize(
    "condition",
    [
        "x - abs(" * 50 + "level(1, 0)" + ")" * 50 + " > 1",
        "(x > 1 and (y > 1 or " * 50 + "t > 1" + "))" * 50,
    ],
    ids=["numbers", "logic"],
)
def test_the_deepest_program_can_be_walked_by_recursion(condition):
    program = analyse(when(condition)).program
    assert pickle.loads(pickle.dumps(program)) == program


@pytest.mark.parametrize(
    "source",
    [
        chain("bN + bN", 40),
        chain("bN(v) * bN(v + 1)", 40, "(v)", "(1)"),
        chain("bN(v | v)", 30, "(v)", "(air)").replace("a0(v) = x", "a0(v) = count(v)"),
        when("twice(" * 20 + "x" + ")" * 20 + " > 1") + "let twice(v) = v * v",
        when("random(" * 10 + "x" + "..y)" * 10 + " > 1"),
        when(" + ".join(["span(air, (x % 2, y % 2), 64)"] * 500) + " > 1"),
        lines("rule rN { [sand] if span(air, (x % 8, y % 8), 8) + w > N -> air }", 1000)
        + "let w = x",
    ],
    ids=range(7),
)
def test_what_is_too_large_to_write_out_gets_one_error(source):
    (error,) = analyse(source).diagnostics
    assert error.code == "limit"
    assert "more parts than the limit" in error.message


def test_a_long_chain_of_lets_gets_one_error():
    source = when("a0 > 1") + "".join(f"let a{n} = a{n + 1}\n" for n in range(3000))
    (error,) = analyse(source + "let a3000 = x").diagnostics
    assert "deeper than the limit" in error.message


@pytest.mark.parametrize("edges", ["wrap", "infinite"])
def test_the_inside_of_a_sum_counts_once(edges):
    sums = "sum(sum(sum(u, moore(24)), moore(20)), moore(20))"
    source = f"edges {edges}\n{STATES}layer u in 0.0..1.0\nrule r {{ [*] -> u = {sums} }}"
    assert analyse(source).diagnostics == []


def test_megabytes_of_one_condition_are_not_read():
    analysis = analyse(when("x+" * 2_000_000))
    (error,) = analysis.diagnostics
    assert (error.line, error.code) == (3, "limit")
    assert "the limit of 500,000" in error.message
    assert analysis.tree is None


def test_the_largest_picture_is_not_taken_for_a_flood():
    rows = ["air " * 129] * 64
    picture = ";".join([*rows, "* " * 64 + "[sand]" + " *" * 64, *rows])
    assert compile_source(f"{STATES}rule r {{ {picture} -> air }}").rules


@pytest.mark.parametrize("line", ["# a\n", "#a\n", "/* a */\n"])
def test_a_block_of_foreign_comments_is_one_token(line):
    analysis = analyse(line * 50_000 + STATES + "conflicts flwo")
    assert [error.line for error in analysis.diagnostics] == [1, 50_003]
    assert len(analysis.tree.comments) == 1


def test_a_file_of_nothing_but_mistakes_is_not_read_to_its_end():
    found = analyse("rule\n" * 5000).diagnostics
    assert len(found) == 501
    assert found[-1].code == "limit"
