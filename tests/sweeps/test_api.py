import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import rulec
from rulec.tools.sweeps import cluster, dispatch
from tests.sweeps.studies import serial, study

COIN = "size 2 x 2\nparam p = 0.5\nstate tails black\nstate heads white\ninit { fill p heads }\n"


@pytest.fixture(scope="module")
def client():
    """One worker of two threads, in this process."""
    options = {"processes": False, "n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1"}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(dashboard_address=None, protocol="tcp", **options) as workers,
        Client(workers, set_as_default=False) as connected,
    ):
        yield connected


def test_the_table_is_what_pandas_reads_from_the_csv(client, tmp_path):
    params = {"infection": np.array([0.1, 0.5]), "recovery": "10%..20%:10%"}
    options = {"seeds": 2, "generations": 6, "every": 4, "size": (9, 9), "engine": "reference"}
    output, plot = tmp_path / "out.csv", tmp_path / "out.svg"
    table = rulec.sweep("epidemic", params, client=client, output=output, plot=plot, **options)
    assert output.read_text() == serial(study("epidemic", params, **options))
    pd.testing.assert_frame_equal(pd.DataFrame(table), pd.read_csv(output))
    assert "infection" in plot.read_text()
    assert sorted(tmp_path.iterdir()) == [output, plot]
    assert client.status == "running"


def test_a_ruleset_keeps_its_params_and_an_array_may_be_the_start(client):
    rules = rulec.loads(COIN + "rule r { [heads] if chance(p) -> tails }", {"p": 0})
    options = {"generations": 3, "init": [[1, 1, 0]], "edges": "infinite", "engine": "reference"}
    table = rulec.sweep(rules, client=client, **options)
    assert table["heads"].tolist() == [2]
    assert np.isnan(table["tails"]).all()


def test_many_runs_go_in_few_batches_and_a_bounded_window(client, monkeypatch):
    sizes, send = [], dispatch._Dispatcher._send

    def watched(window, *arguments):
        send(window, *arguments)
        sizes.append(len(window._sent))

    monkeypatch.setattr(dispatch._Dispatcher, "_send", watched)
    options = {"seeds": 3000, "generations": 0, "engine": "reference"}
    table = rulec.sweep(rulec.loads(COIN), client=client, **options)
    assert table["seed"].tolist() == list(range(3000))
    assert max(sizes) == 2 * dispatch.BATCHES_A_THREAD
    assert len(sizes) < 300


def test_percolation_has_its_threshold(client):
    params = {"p": "0.55..0.64:0.01"}
    table = rulec.sweep(
        "percolation", params, seeds=30, generations=2000, size=(128, 128), client=client
    )
    spanning = pd.Series(table["spanned"] > 0).groupby(table["p"]).mean()
    assert (spanning.iloc[0], spanning.iloc[-1]) == (0, 1)
    # The mean of the p at which each seed first spans.
    assert 0.645 - 0.01 * spanning.sum() == pytest.approx(0.5927, abs=0.01)


def test_an_error_in_a_worker_names_the_point(client, tmp_path):
    options = {"generations": 1, "size": (2, 2), "engine": "reference", "client": client}
    with pytest.raises(rulec.RulecError, match=r"with waning=0\.[12]: .* does not fit"):
        rulec.sweep("epidemic", {"waning": [0.1, 0.2]}, output=tmp_path / "out.csv", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("module", "message"),
    [(cluster, "the scheduler has rulec"), (dispatch, "a worker has rulec")],
    ids=["at the start", "joining later"],
)
def test_another_version_is_refused(client, monkeypatch, module, message):
    monkeypatch.setattr(module, "__version__", "0.0.1")
    with pytest.raises(rulec.RulecError, match=f"{message} .* started with rulec 0.0.1"):
        rulec.sweep("life", generations=1, client=client)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"params": [1]}, "must be a dict"),
        ({"seeds": range(3)}, "whole number"),
        ({"workers": 0}, "at least 1"),
        ({"client": 3}, "client takes"),
        ({"client": "tcp://127.0.0.1:1", "workers": 1}, "not both"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(rulec.RulecError, match=message):
        rulec.sweep("life", generations=1, **options)


def test_a_plain_script_starts_local_workers(tmp_path):
    options = {"seeds": 9, "generations": 0, "engine": "reference"}
    (script := tmp_path / "script.py").write_text(
        "import os, rulec\nprint('once')\nos.environ['MKL_NUM_THREADS'] = '3'\n"
        "before = dict(os.environ)\n"
        f"rulec.sweep(rulec.loads({COIN!r}), workers=2, output='/dev/stderr', **{options})\n"
        "assert os.environ == before\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=300)
    assert (done.stdout, done.stderr) == ("once\n", serial(study(COIN, **options)))


@pytest.mark.parametrize("resumed", [False, True])
def test_a_sweep_names_the_points_that_have_a_nan(client, capsys, monkeypatch, tmp_path, resumed):
    text = "size 2 x 2\nparam k = 1.0\nlayer u in 0.0..1.0\nstate s black\n"
    rules = rulec.loads(text + "rule root { [s] -> u = sqrt(k - t) }")
    options = {"seeds": 2, "generations": 4, "engine": "reference", "client": client}
    options["output"] = tmp_path / "out.csv"
    if resumed:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(
                "rulec.tools.sweeps.running.write_csv", Mock(side_effect=KeyboardInterrupt)
            )
            rulec.sweep(rules, {"k": [0.5, 1.5, 9]}, **options)
        assert "stopped after 6 of 6 runs" in capsys.readouterr().err
    rulec.sweep(rules, {"k": [0.5, 1.5, 9]}, **options)
    assert [line for line in capsys.readouterr().err.splitlines() if "NaN" in line] == [
        "warning: NaN came up in 4 of the runs, whose rows may be wrong",
        "  with k=0.5, seed 0: <string>:5: rule `root` worked out NaN for `u` in generation 2",
        "  with k=1.5, seed 0: <string>:5: rule `root` worked out NaN for `u` in generation 3",
    ]
