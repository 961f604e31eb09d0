"""Every operation of the kernel IR, on every type, gives the same bits in both back ends.

For each type, one kernel works out a list of expressions for all pairs of its edge values.
"""

import runpy
import subprocess
from itertools import product

import numpy as np
import pytest

from rulec.backends.numba import cache
from rulec.backends.numba.machine import host
from rulec.backends.wasm.encoding import PAGE
from rulec.backends.wasm.functions import compile_module
from rulec.backends.wasm.vectors import LANES
from rulec.kir import language
from rulec.kir.expressions import Operation
from rulec.kir.operations import LANE_BITS, Op
from rulec.kir.reader import exported
from tests.commands import needs

SLOT = 8 * LANES  # the bytes that each result may take
WHOLES, REALS = ("u8", "i8", "u16", "i16", "u32", "i32", "i64"), ("f32", "f64")
DTYPES = {name: np.dtype(f"<{name[0]}{int(name[1:]) // 8}") for name in (*WHOLES, *REALS)}
DTYPES |= dict.fromkeys(("int", "words", "slices", "mask", "quads"), DTYPES["i64"])
DTYPES["float"] = DTYPES["f64"]
POINTERS = {
    "u8": "Bytes", "i8": "Bytes", "u16": "Shorts", "i16": "Shorts", "u32": "Ints32",
    "i32": "Ints32", "i64": "Longs", "f32": "Floats", "f64": "Doubles",
    "words": "Words", "slices": "Slices", "int": "Longs", "float": "Doubles",
}  # fmt: skip
TWICE = 2**60 + 2**36 + 1  # is rounded wrongly if it goes to a float by way of a double
COMPARISONS = "==", "!=", "<", "<=", ">", ">="
SOURCE = """\
from rulec.kir.language import {words}

class Pair(Record):
    number: int
    bytes: Bytes

@export
def less(a: int, b: int) -> int:
    return a - b

@export
def kernel(left: Bytes, right: Bytes, count: int, out: Bytes, callee: int) -> None:
    for row in range(count):
        p, q = left + row * {step}, right + row * {step}
        n = Longs(q)[0]
        {lines}
"""
UNDER_NODE = """
const [left, right, count, out, size] = process.argv.slice(1).map(Number);
const { exports } = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(0)));
exports.kernel(...[left, right, count, out, 1].map(BigInt));
process.stdout.write(new Uint8Array(exports.memory.buffer, out, size));
"""


def edge_values(dtype):
    if dtype.kind == "f":
        info = np.finfo(dtype)
        sizes = 0, 0.5, 1, 2.5, 1 / 3, 127.9, 255.5, 65535.5, 2**31 - 128, 2**32 - 256, 2.0**62
        sizes += info.smallest_subnormal, info.tiny, info.max, np.inf
        return np.array([np.nan, *sizes, *(-float(each) for each in sizes)], dtype)
    half = 1 << 8 * dtype.itemsize - 1
    sizes = 1, 2, 7, 128, 255, 2**24 + 1, half // 3, half - 1, TWICE
    values = 0, half, *sizes, *(-each for each in sizes)
    return np.unique(np.array([each % 2**64 for each in values], np.uint64).astype(dtype))


def common(kind, constants):
    """Pairs of a type and an expression. Constants take other paths through a back end."""
    truth = "mask" if kind in LANE_BITS else "int"
    for a, b in [("a", "b"), *(("a", each) for each in constants), (constants[0], "b")]:
        yield from ((kind, f"{a} {sign} {b}") for sign in "+-*")
        yield from ((truth, f"{a} {sign} {b}") for sign in COMPARISONS)
        yield from ((kind, f"{name}({a}, {b})") for name in ("min", "max"))
    yield from ((kind, each) for each in ("-a", "abs(a)", "where(a < b, a, b + b)"))
    yield kind, "a if n & 1 else b"


def of_bits(kind):
    bits = LANE_BITS.get(kind, 64)
    for b in ("b", "~b", "0", "-1", "5"):
        yield from ((kind, f"{a} {sign} {b}") for sign in "&|^" for a in ("a", "~a"))
    for count in (f"(n & {bits - 1})", "0", "1", bits - 1):
        yield from ((kind, f"a {sign} {count}") for sign in ("<<", ">>"))
        yield kind, f"shift_right(a, {count})"


def of_wholes(kind):
    yield from (*common(kind, ("1", "0", "-1")), *of_bits(kind))
    # Neither back end defines a quotient that does not exist or does not fit.
    low = np.iinfo(DTYPES[kind]).min
    divisor = f"where((b == 0) | (a == {low}) & (b == -1) & (b < 0), 3, b)"
    yield from ((kind, f"a {sign} {b}") for sign in ("//", "%") for b in (divisor, 1, 8, 7))
    count = f"(b & {8 * DTYPES[kind].itemsize - 1})"
    yield from ((kind, f"a {sign} {count}") for sign in ("<<", ">>"))


def of_reals(kind, wholes):
    yield from common(kind, ("0.1", "0.0", "-0.0", "1e300"))
    yield from ((kind, each) for each in ("a / b", "sqrt(a)", "floor(a)", "a * b + a"))
    for to in wholes:  # which a real has to fit
        low, high = float(np.iinfo(DTYPES[to]).min), float(np.iinfo(DTYPES[to]).max + 1)
        yield to, f"{to}(where((a >= {low}) & (a < {high}), a, 0.0))"


def of_lanes(kind):
    if kind in REALS:
        yield from of_reals(kind, WHOLES)
        yield from ((kind, f"{kind}({each})") for each in ("n", "float(n)", "n > 0", 3, TWICE))
    else:
        yield from of_wholes(kind)
        yield from ((to, f"{to}({a})") for to in WHOLES for a in ("a", f"{kind}(-100)"))
        yield from ((kind, f"{kind}(-100) {sign} {kind}(77)") for sign in "+-*")
        yield from ((kind, f"a {sign} {kind}(a < b)") for sign in "+-")
        yield from [(kind, f"{kind}(n)"), ("int", "or_lanes(a)"), ("int", "add_lanes(a)")]
    yield from ((to, f"{to}(a)") for to in REALS)
    if kind in ("u8", "u16", "u32"):
        yield {"u8": "u16", "u16": "u32", "u32": "i64"}[kind], "paired(a, b)"


def of_masks():
    """A back end may keep a mask as wide as the lanes that made it, so all widths meet."""
    masks = [f"(load({name}(p)) > load({name}(q)))" for name in ("Bytes", "Shorts", "Floats")]
    masks += ["(a != b)", "every(n > 0)", "every(True)", "bit_lanes(n)"]
    for a, b in product(masks, repeat=2):
        yield "mask", f"({a} & ~{b}) ^ ({a} | {b}) ^ where(a < b, {a}, {b})"
    for mask in masks:
        yield from (("int", f"{name}({mask})") for name in ("any_lane", "lane_bits"))
        yield from ((to, f"{to}({mask})") for to in ("i16", "i64", "f32"))
        yield from ((to, f"where(~{mask}, {to}(a), {to}(b))") for to in ("u8", "i32", "i64"))


def of_memory():
    """The type None marks a statement, which writes to `out` by itself."""
    for name in ("Bytes", "Shorts", "Ints32", "Longs", "Words"):
        yield from [("int", f"({name}(p) + 3 - 2)[-1]"), (None, f"{name}(out)[n & 3] = a")]
    yield None, "Floats(out)[1] = float(a)"
    yield None, "Pair(out)[1].number = Pair(p).number"
    yield None, "copy_bytes(out, p, n & 7)"
    yield None, "fill_bytes(out, a, n & 63)"
    yield None, "Longs(out)[1] = atomic_add(Words(out), a); atomic_add(Words(out), b)"
    yield None, "Pair(out).bytes = q; Pair(out).number = Pair(out).bytes[0]; Longs(out)[1] = 0"
    yield None, "prefetch(p); pause()"
    yield from [("int", "atomic_load(Words(p))"), ("int", "call(callee, a, b)")]


def of_bytes():
    yield from (("u8", f"lookup({table}, a & 15)") for table in ("n, ~n", f"-12345, {3**39}"))
    yield from (("u8", f"lookup_{size}(left, min(a, {size - 1}))") for size in language.LOOKUPS)
    yield from [("u8", "lane_numbers() + lanes()"), ("u8", "where(a < b, 200, n)")]
    yield from ((None, f"interleave(out, a, b, {more})") for more in ("~a", "~a, ~b"))


def of_words():
    for picks in (range(8), (15, 0, 7, 8, 3, 3, 12, 5), (1, 9, 2, 10, 3, 11, 4, 12)):
        yield "words", f"shuffle(a, b, {', '.join(map(str, picks))})"


def of_packed(kind):
    yield from of_bits(kind)
    yield from ((kind, f"a {sign} b") for sign in "+-*")
    yield "int", "or_lanes(a)"
    if kind != "quads":
        yield kind, f"{kind}(n)"


CASES = {kind: [*of_lanes(kind)] for kind in (*WHOLES, *REALS)}
CASES |= {kind: [*of_packed(kind)] for kind in ("words", "slices", "quads")}
CASES |= {"int": [*of_wholes("int"), *of_memory()], "float": [*of_reals("float", ["int"])]}
CASES["mask"] = [*of_masks()]
CASES["u8"] += of_bytes()
CASES["i32"] += [("f32", "as_real(a & ~(1 << 30))")]
CASES["f32"] += [("i32", "as_bits(a)"), ("float", "Floats(p)[0]")]
CASES["words"] += of_words()
CASES["slices"] += [("u8", "as_bytes(a)")]
CASES["int"] += [("int", f"{name}(a)") for name in ("popcount", "trailing_zeros")]
CASES["int"] += [("int", each) for each in ("a > 0 and b > 0", "not a or not b", "(a < b) + 1")]
CASES["int"] += [("float", "float(a)"), ("int", "a // -7"), ("int", "a % -8")]
CASES["float"] += [("int", "1 if a else 2"), ("float", "a + n")]


def statement(kind, text):
    if kind in ("mask", "quads"):
        kind, text = "u8", f"{'u8' if kind == 'mask' else 'as_bytes'}({text})"
    if kind in LANE_BITS:
        return f"store({POINTERS[kind]}(out), {text})"
    return f"{POINTERS[kind]}(out)[0] = {text}" if kind else text


def lanes_of(kind):
    return {"int": 1, "float": 1, "quads": 1, "words": 4, "slices": LANES // 8}.get(kind, LANES)


def written(kind, folder):
    """The kernel's source, and its namespace. The reader needs it to be in a file."""
    pointer = POINTERS.get(kind, "Longs")
    read = f"{kind}(load({pointer}({{}})))" if kind in (*WHOLES, *REALS) else ""
    read = read or (f"load({pointer}({{}}))" if lanes_of(kind) > 1 else f"{pointer}({{}})[0]")
    read = f"quads({read})" if kind == "quads" else read
    lines = [f"a, b = {read.format('p')}, {read.format('q')}"]
    lines += [f"{statement(*case)}; out += {SLOT}" for case in CASES[kind]]
    source = SOURCE.format(
        words=", ".join(name for name in vars(language) if not name.startswith("_")),
        step=lanes_of(kind) * DTYPES[kind].itemsize,
        lines="\n        ".join(lines),
    )
    (path := folder / f"{kind}.py").write_text(source)
    return source, runpy.run_path(path)


def operations_in(part):
    if isinstance(part, list | tuple):
        return set().union(*map(operations_in, part))
    inner = [getattr(part, name) for name in getattr(part, "__match_args__", ())]
    return operations_in(inner) | ({part.op} if isinstance(part, Operation) else set())


def test_the_cases_leave_out_no_operation_and_no_type(tmp_path):
    bodies = (exported(written(kind, tmp_path)[1]["kernel"]).body for kind in CASES)
    assert operations_in(list(bodies)) == set(Op)
    assert CASES.keys() >= LANE_BITS.keys()


@needs("node")
@pytest.mark.parametrize("kind", CASES)
def test_both_back_ends_give_the_same_bits(kind, tmp_path):
    source, namespace = written(kind, tmp_path)
    pairs = np.array([*product(edge_values(DTYPES[kind]), repeat=2)])
    pairs = np.random.default_rng(0).permutation(pairs)
    count = -(-len(pairs) // lanes_of(kind))
    left, right = (np.resize(each, count * lanes_of(kind) + 256) for each in pairs.T)
    native = np.zeros((count, len(CASES[kind]), SLOT), np.uint8)

    table, exports = [exported(namespace["less"])], {"kernel": exported(namespace["kernel"])}
    module = compile_module({}, table, exports, b"".join(map(bytes, (left, right, native))))
    places = PAGE, PAGE + left.nbytes, count, PAGE + 2 * left.nbytes, native.nbytes
    output = subprocess.check_output(["node", "-e", UNDER_NODE, *map(str, places)], input=module)
    built = np.frombuffer(output, np.uint8).reshape(native.shape)

    [library] = cache.load([cache.source_unit(kind, source, host()._replace(lanes=LANES))])
    library.call("kernel", left, right, count, native, library.address("less"))

    wrong = []
    for number, (result, text) in enumerate(CASES[kind]):
        dtype = np.dtype("u1") if result in ("mask", "quads", None) else DTYPES[result]
        ours, theirs = (each[:, number].view(dtype) for each in (built, native))
        bits, both_nan = f"u{dtype.itemsize}", np.isnan(ours) & np.isnan(theirs)
        for row, lane in np.argwhere((ours.view(bits) != theirs.view(bits)) & ~both_nan)[:1]:
            at = row * lanes_of(kind) + lane
            results = f"{ours[row, lane]} in WebAssembly, {theirs[row, lane]} natively"
            wrong.append(f"{text} with a = {left[at]}, b = {right[at]}: {results}")
    assert not wrong, "\n".join(wrong)
