import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import rulec
from rulec import ir
from rulec.base.errors import RulecError
from rulec.base.tuning import Tuning
from rulec.engines.choice import ENGINES
from rulec.formats.stream import StreamWriter, read_frames
from rulec.render.pixels import unpack
from rulec.tools.cli import options, values
from rulec.tools.cli.commands.run import command
from tests.worlds import DRIFT, write_samples


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_samples(tmp_path)
    monkeypatch.chdir(tmp_path)


def invoke(line):
    return CliRunner().invoke(command, ["--engine", "reference", *line.split()])


def run(line):
    result = invoke(line)
    assert result.exit_code == 0, (result.stderr, result.exception)
    return result.stdout


def generations(line):
    return [int(row.split(",")[0]) for row in run(f"{line} --format csv").split()[1:]]


def test_the_stream_of_a_glider():
    rows = [".....", ".....", ".o.o.", "..oo.", "..o.."]
    lines = ["".join({".": "0 ", "o": "16777215 "}[c] for c in row) for row in rows]
    assert run("l.rules --init glider --size 5x5 -m 1") == "\n".join(["5 5", "#", *lines, ""])


@pytest.mark.parametrize("size", [(9, 7), (300, 250)])
def test_the_stream_has_the_colours_of_the_api(size):
    world = rulec.loads(DRIFT).world(size, seed=5, engine="reference")
    stream = run("d.rules -s 5 -m 2 --size {}x{}".format(*size))
    frames = list(read_frames([stream.encode()], "out"))
    assert len(frames) == 2
    for frame in frames:
        world.step()
        assert np.array_equal(unpack(frame), world.rgb())


def test_the_kernel_takes_over_a_long_stream_unnoticed(monkeypatch):
    expected = run("d.rules -s 5")
    hasty = partial(StreamWriter, tuning=Tuning(worth_compiling=10_000))
    monkeypatch.setattr("rulec.render.outputs.StreamWriter", hasty)
    assert run("d.rules -s 5") == expected


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", list(range(1, 11))),
        ("-m 3 --every 4", [4, 8, 12]),
        ("-m 3 --every 2^2 --from 0", [0, 4, 8]),
        ("-m 1 --from 2^3", [8]),
        ("-m 0", []),
    ],
)
def test_which_generations_are_frames(flags, expected):
    assert generations(f"l.rules {flags}") == expected


def test_the_seed_that_is_printed_repeats_the_run():
    first = invoke("d.rules")
    seed = int(re.fullmatch(r"seed: (\d+)\n", first.stderr)[1])
    assert run(f"d.rules -s {seed}") == first.stdout != run(f"d.rules -s {seed + 1}")


def test_text():
    text = run("l.rules --init glider --size 5x5 --from 0 -m 2 --format text")
    assert text == ".....\n..o..\n...o.\n.ooo.\n.....\n\n.....\n.....\n.o.o.\n..oo.\n..o..\n"


def test_text_finds_glyphs_for_states_that_have_none():
    Path("g.rules").write_text(
        "size 6x1\nstate air red\nstate sand red\nstate salt red\n"
        "state snow '雪' red\nstate heat[1..2] red blue\n"
        "init { fill sand if x == 1\nfill salt if x == 2\nfill snow if x == 3\n"
        "fill heat[1] if x == 4\nfill heat[2] if x == 5 }",
        "utf-8",
    )
    assert run("g.rules --from 0 -m 1 --format text") == ".sS雪12\n"


def test_csv():
    assert run("l.rules -D density=100% -m 2 --from 0 --format csv") == (
        "generation,dead,alive\n0,0,120\n1,120,0\n"
    )
    run("glider.rle -m 1 -o out.csv")
    assert Path("out.csv").read_text().split()[1] == "1,,5"


def test_verbose_names_the_engine_once():
    assert invoke("l.rules -v").stderr.count("engine: reference (") == 1


def test_origin_and_follow():
    plane = "l.rules --init glider --edges infinite --format text"
    assert run(f"{plane} --size 4x4 --origin -1,2 --from 0 -m 1") == "....\n..oo\n....\n....\n"
    assert run(f"{plane} --size 7x7 --from 40 -m 1").count("o") == 0
    frames = run(f"{plane} --size 7x7 --every 5 -m 12 --follow").split("\n\n")
    assert [frame.count("o") for frame in frames] == [5] * 12


def test_follow_stays_with_a_piece_of_a_scattered_pattern():
    Path("far.rle").write_text("2o1000b2o$2o1000b2o!")
    assert run("far.rle --size 8x8 -m 2 --follow --format text").count("o") == 8


@pytest.mark.parametrize("name", ["half.rle", "half.mc", "half.rle.gz"])
def test_a_saved_run_continues_exactly(name):
    settings = "-s 9 --size 11x8 -D wind=10% --edges wrap --conflicts exclusive"
    last = run(f"d.rules {settings} --from 9 -m 1")
    run(f"d.rules {settings} -m 3 --format none --save {name}")
    assert run(f"d.rules --init {name} --from 9 -m 1") == last
    assert generations(f"{name} -m 2 --every 2 --save again.rle") == [5, 7]
    assert run("again.rle --every 2 -m 1") == last
    assert generations("again.rle --from 0 -m 1") == [7]
    assert "starts at generation 7" in invoke("again.rle --from 3").stderr


def test_npy_round_trip_sets_the_size():
    text = run("d.rules --size 4x3 -m 1 --format text --save a.npy")
    assert np.load("a.npy").shape == (3, 4)
    assert run("d.rules --init a.npy --from 0 -m 1 --format text") == text


@pytest.mark.parametrize("flag", ["--origin 5,5", "--follow"])
def test_npy_holds_the_window_that_the_frames_show(flag):
    line = f"l.rules --init glider --edges infinite --size 5x5 --from 20 -m 1 {flag}"
    shown = [[glyph == "o" for glyph in row] for row in run(f"{line} --format text").split()]
    run(f"{line} --format none --save a.npy")
    assert np.load("a.npy").sum() == 5
    assert np.array_equal(np.load("a.npy"), shown)


def test_rule_dir():
    Path("rules").mkdir()
    Path("l.rules").rename("rules/mine.rules")
    Path("p.rle").write_text("x = 3, y = 1, rule = mine\n3o!")
    assert "mine" in str(invoke("p.rle").exception)
    assert run("p.rle --rule-dir rules -m 1 --format csv").endswith(",3\n")


@pytest.mark.parametrize(("name", "frames"), [("a.gif", 3), ("a.webp", 3), ("a.png", 1)])
def test_pictures_end_on_the_last_frame(name, frames):
    assert run(f"d.rules -s 2 -m 3 --every 2 --scale 2 -o {name}") == ""
    world = rulec.loads(DRIFT).world(seed=2, engine="reference")
    world.step(6)
    with Image.open(name) as picture:
        assert picture.n_frames == frames
        picture.seek(frames - 1)
        assert np.array_equal(np.asarray(picture.convert("RGB"))[::2, ::2], world.rgb())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--size 0x4", "at least 1, such as 160x120"),
        ("--size 40", "such as 160x120"),
        ("-m -3", "at least 0"),
        ("-m " + "9" * 9000, "whole number"),
        ("-m 3 --forever", "not both"),
        ("--every 0", "at least 1"),
        ("--from 99^9999", "such as 100 or 2^40"),
        ("-s 2^64", "2^64 - 1"),
        ("-D density", "NAME=VALUE"),
        ("--fps nan", "0.01 to 1000"),
        ("--memory lots", "500M"),
        ("--threads 0", "from 1"),
        ("--origin 3", "-20,10"),
        ("--origin 0,0", "infinite plane"),
        ("--follow", "infinite plane"),
        ("--scale 2", "for pictures"),
        ("-o a.jpg", ".gif, .png"),
        ("-o a.rle", "use --save"),
        ("-o l.rules", "over l.rules"),
        ("--init glider.rle -o glider.rle --format text", "over glider.rle"),
        ("-o a.npy --format csv --save a.npy", "both name"),
        ("-o a.gif --format csv", "leave --format out"),
        ("-o a.gif -m 0", "needs a frame"),
    ],
)
def test_wrong_usage(flags, message):
    result = invoke(f"l.rules {flags}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("absent.rules", "absent.rules: no such file"),
        ("empty.rules", "empty.rules:1:1"),
        ("binary.rules", "binary.rules:1:1"),
        ("words.rle", "words.rle:1"),
        ("l.rules -D dens=1", "no param is named `dens`"),
        ("l.rules -D density=lots", "takes a percentage"),
        ("l.rules --init glidr", "did you mean `glider`"),
        ("l.rules --init absent.npy", "cannot read absent.npy"),
        ("l.rules --init d.rules", "a pattern was expected"),
        ("l.rules --init glider.rle --size 2x2", "3x3"),
        ("l.rules --size 99999x99999", "2^32"),
        ("l.rules --edges round", "not a kind of edge"),
        ("l.rules --save a.txt", "must end in"),
        ("l.rules --save absent/a.rle", "no such folder"),
        ("d.rules --save a.cells", "two states"),
    ],
)
def test_bad_input_is_refused_before_any_output(line, message):
    files = {"empty.rules": b"", "binary.rules": bytes(range(256)), "words.rle": b"Hello there"}
    for name, data in {**files, "out": b"old"}.items():
        Path(name).write_bytes(data)
    error = invoke(f"{line} -o out").exception
    assert isinstance(error, RulecError)
    assert message in str(error)
    assert Path("out").read_text() == "old"


@pytest.mark.parametrize(("text", "size"), [("2G", 2**31), ("1.5 kib", 1536), ("500", 500 << 20)])
def test_amounts_of_memory(text, size):
    assert values.BYTES.convert(text, None, None) == size


def test_the_flags_offer_every_engine_and_policy():
    assert (options.ENGINES, options.POLICIES) == (ENGINES, ir.POLICIES)


@pytest.mark.parametrize(
    ("flags", "content"),
    [
        ("-o world.html", "the frame stream"),
        ("-o world.mkv", "the frame stream"),
        ("-o world.txt.GZ", "the frame stream"),
        ("-o world.xlsx --format csv", "CSV"),
        ("-o world.csv --format text", "text"),
        ("-o world.rle --format text", "text"),
        *((f"-o world{suffix}", None) for suffix in ("", ".txt", ".csv", ".out", ".dat", ".bin")),
    ],
)
def test_a_suffix_that_names_another_kind_of_file_gets_a_warning(flags, content):
    result = invoke(f"l.rules --size 4x4 -m 1 {flags}")
    assert Path(flags.split()[1]).stat().st_size
    assert re.findall("warning: world.* will hold (.*), which", result.stderr) == (
        [content] if content else []
    )
