"""A real scheduler and real workers, each a process, on the loopback interface."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from distributed import Client

from rulec import RulecError
from rulec.tools.sweeps.cluster import check_versions
from rulec.tools.sweeps.journal import Journal
from rulec.tools.sweeps.settings import settings_of
from tests.commands import RULEC, rulec
from tests.sweeps.studies import serial, study

PATIENCE = 240
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PARAMS = {"infection": "10%..40%:10%"}
SWEEP = shlex.split(
    "sweep epidemic -D infection=10%..40%:10% --seeds 10 --generations 6 --every 3 "
    "--size 12x12 --init start.rle --engine reference -o out.csv"
)

# Holds a worker inside the batch that has run 20, for as long as the file `hold` exists.
HOLD = """
import os, pathlib, time
from rulec.tools.sweeps import worker

def held(packed, run, nans, lines=worker._lines):
    while run == 20 and os.path.exists("hold"):
        pathlib.Path(f"holding-{os.getpid()}").touch()
        time.sleep(0.05)
    return lines(packed, run, nans)

worker._lines = held
"""


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Cluster:
    """It works in a folder of its own, where the sweep's files are not."""

    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        (folder / "hold.py").write_text(HOLD)
        self.scheduler = self._dask("scheduler", "--port", "0", "--scheduler-file", "found.json")
        self.address = eventually(self._address)
        self.client = stack.enter_context(
            Client(self.address, timeout=PATIENCE, set_as_default=False)
        )

    def _address(self):
        try:
            return json.loads((self.folder / "found.json").read_text())["address"]
        except (OSError, ValueError):
            return None

    def start(self, command, **options):
        process = self._stack.enter_context(subprocess.Popen(command, **options))
        self._stack.callback(process.kill)
        return process

    def _dask(self, *arguments):
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        return self.start(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL)

    def hire(self, count):
        options = ["--no-nanny", "--nthreads", "1", "--preload", "hold.py"]
        for _ in range(count):
            self._dask("worker", self.address, *options)
        self.client.wait_for_workers(count, timeout=PATIENCE)

    def held_sweep(self):
        """A sweep that is under way and cannot finish, and the process that it waits for."""
        (self.folder / "hold").touch()
        sweep = self.start(
            [*RULEC, *SWEEP, "--scheduler", self.address], stderr=subprocess.PIPE, text=True
        )
        (sign,) = eventually(lambda: list(self.folder.glob("holding-*")))
        return sweep, int(sign.name.removeprefix("holding-"))

    def release(self):
        (self.folder / "hold").unlink()


@pytest.fixture
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture
def planned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "start.rle").write_text("x = 3, y = 2\n3A$A.C!\n")
    return study("epidemic", PARAMS, 10, 6, 3, size=(12, 12), init="start.rle")


def test_a_killed_worker_loses_nothing(cluster, planned, tmp_path):
    cluster.hire(2)
    sweep, busy = cluster.held_sweep()
    os.kill(busy, signal.SIGKILL)
    cluster.release()
    assert (sweep.communicate(timeout=PATIENCE)[1], sweep.returncode) == ("", 0)
    assert (tmp_path / "out.csv").read_text() == serial(planned)

    cluster.client.run(exec, "import rulec; rulec.__version__ = '0.0.1'")
    with pytest.raises(RulecError, match=r"the worker at tcp://\S+ has rulec 0\.0\.1"):
        check_versions(cluster.client)
    cluster.client.run(exec, "import sys; sys.modules['rulec'] = None")
    with pytest.raises(RulecError, match=r"the worker at tcp://\S+ has no rulec"):
        check_versions(cluster.client)


def test_a_sweep_resumes_after_ctrl_c_and_after_a_crash(cluster, planned, tmp_path):
    cluster.hire(1)
    sweep, _ = cluster.held_sweep()
    sweep.send_signal(signal.SIGINT)
    assert "again to resume" in sweep.communicate(timeout=PATIENCE)[1]
    assert sweep.returncode == 130
    assert not (tmp_path / "out.csv").exists()

    sweep, _ = cluster.held_sweep()
    assert sweep.stderr.readline().startswith("resuming: ")
    sweep.kill()
    sweep.wait()
    cluster.release()

    # A run that no sweep could give shows that finished runs are not done again.
    journal = Journal(tmp_path / "out.csv.resume", settings_of(planned))
    assert 0 < journal.finished <= 20
    journal.add(39, 1, "marked\n")
    journal.close(keep=True)
    assert rulec(*SWEEP, "--scheduler", cluster.address, timeout=PATIENCE).returncode == 0
    expected = [*serial(planned).splitlines()[:-2], "marked"]
    assert (tmp_path / "out.csv").read_text().splitlines() == expected
    assert not (tmp_path / "out.csv.resume").exists()


def test_a_sweep_waits_for_workers_but_not_for_a_lost_scheduler(cluster, planned):
    command = [*RULEC, *SWEEP, "--scheduler", cluster.address]
    sweep = cluster.start(command, stderr=subprocess.PIPE, text=True)
    assert sweep.stderr.readline().startswith("waiting for a worker")
    cluster.client.close()
    cluster.scheduler.kill()
    assert sweep.wait(PATIENCE) == 1
    assert sweep.stderr.read() == "error: the connection to the scheduler was lost\n"
