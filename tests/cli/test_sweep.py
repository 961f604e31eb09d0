import socket
import sys

import click
import pytest
from click.testing import CliRunner

from rulec import RulecError
from rulec.tools.cli.commands import run, sweep

WORLD = ["epidemic", "--size", "16x16", "--engine", "reference", "-D", "waning=5%"]


def invoke(command, *arguments):
    options = {"catch_exceptions": False, "standalone_mode": False}
    return CliRunner().invoke(command, list(map(str, arguments)), **options).stdout


def test_rulec_run_repeats_every_row():
    flags = "-D recovery=30%,60% --seeds 2 --generations 20 --every 8 --until extinct:infected"
    header, *rows = invoke(sweep.command, *WORLD, *flags.split(), "--workers", 1).splitlines()
    assert header == "recovery,seed,generation,susceptible,infected,recovered,vaccinated"
    assert len(rows) > 4
    for row in rows:
        recovery, seed, generation, counts = row.split(",", 3)
        flags = f"-D recovery={recovery} --seed {seed} --from {generation} -m 1 --format csv"
        assert invoke(run.command, *WORLD, *flags.split()).split()[1] == f"{generation},{counts}"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-D density=1%..2%", "needs a step"),
        ("-D densty=1%,2%", "did you mean `density`"),
        ("-D density=1% -D density=2%", "given twice"),
        ("--seeds 2^4000", "limit of 10,000,000 runs"),
        ("--workers 100000", "too many workers"),
        ("--workers 1 --scheduler 127.0.0.1:1", "not both"),
        ("--until still --until extinct:alive", "once"),
        ("--scheduler 127.0.0.1", "not the address"),
        ("--scheduler http://127.0.0.1:1", "not the address"),
        ("--scheduler 127.0.0.1:99999", "not the address"),
        ("-o nowhere/out.csv", "no such folder"),
        ("-o .", "is a folder"),
        ("-o life.rules", "in place of rules"),
        ("-o out.png", "is CSV"),
        ("--plot out.png", "one or two swept params"),
        ("--plot out.png --every 1 --average-from 0", "leave --average-from out"),
        ("--average-from 2", "ends at generation 1"),
        ("-D density=1%,2% --plot out.gif", "ends in .png"),
    ],
)
def test_mistakes_leave_no_file(flags, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((RulecError, click.UsageError), match=message):
        invoke(sweep.command, "life", "--generations", 1, "-o", "out.csv", *flags.split())
    assert not list(tmp_path.iterdir())


def test_an_unreachable_scheduler():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
    with pytest.raises(RulecError, match=f"cannot reach the scheduler at {address}"):
        invoke(sweep.command, "life", "--generations", 1, "--scheduler", address)


@pytest.mark.parametrize("module", ["dask", "distributed", "matplotlib"])
def test_a_missing_extra(module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(RulecError, match=rf'`{module}`.*pip install "\.\[sweep\]"'):
        invoke(sweep.command, "life", "--generations", 1, "-D", "density=0,1", "--plot", "out.png")
