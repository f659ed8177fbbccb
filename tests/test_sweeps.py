"""Sweeps: the cache, resuming, and the same numbers in one process, in several and on a cluster."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import roughkit as rk
from roughkit.experiments import compare, grid
from roughkit.experiments.methods import resolve_methods
from roughkit.experiments.ranks import friedman
from roughkit.experiments.sweeps import connect, sweep

MINE = """
import os, time
import roughkit as rk
from helper import PAUSE

def shuffled(table, relation, rng, log):
    with open(log, "a") as file:
        file.write("x")
    time.sleep(PAUSE)
    return rk.prune(table.select(rng.permutation(table.attributes).tolist()), table.attributes, relation=relation)
"""


def comparison(folder, draws=12, names=("zoo",), seed=0, **how):
    entry = {"function": "mine.py:shuffled", "options": {"log": str(folder / "log")}}
    units = grid({name: rk.datasets.load(name) for name in names}, alpha=[0.5], draw=range(draws), method=["mine"])
    shared = {"code": resolve_methods([entry], folder)[0], "cost_range": [10, 100], "binning": "quantile"}
    return sweep(compare.trial, units, shared=shared | {"folds": None, "time_limit": 60, "seed": seed}, **how)


def numbers(runs):
    return runs.drop(columns=["seconds", "cached"]).reset_index(drop=True)


def calls(folder):
    return len((folder / "log").read_text()) if (folder / "log").exists() else 0


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


@pytest.fixture
def serial(here):
    (here / "mine.py").write_text(MINE)
    (here / "helper.py").write_text("PAUSE = 0.1\n")
    runs = numbers(comparison(here))
    (here / "log").unlink()
    assert (runs["status"] == "ok").all() and runs["attributes"].nunique() > 3
    return runs


def test_a_killed_sweep_resumes(serial, here):
    script = "import pathlib, test_sweeps; p = pathlib.Path.cwd(); test_sweeps.comparison(p, cache_dir=p / 'cache')"
    paths = os.pathsep.join([os.environ["PYTHONPATH"], *sys.path])
    child = subprocess.Popen(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": paths}, start_new_session=True
    )
    wait_until(lambda: calls(here) >= 4)
    os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    before, resumed = calls(here), comparison(here, cache_dir=here / "cache")
    assert 3 <= resumed["cached"].sum() < 12 and calls(here) - before == (~resumed["cached"]).sum()
    pd.testing.assert_frame_equal(numbers(resumed), serial)


def test_what_misses_the_cache(serial, here):
    def cached(**changes):
        return comparison(here, draws=1, cache_dir=here / "cache", **changes)["cached"].item()

    assert [cached(), cached(), cached(fresh=True), cached(seed=1), cached(names=["car"])] == [
        False,
        True,
        False,
        False,
        False,
    ]
    for file in (here / "cache").iterdir():
        file.write_bytes(b"damaged")
    assert [cached(), cached()] == [False, True]
    (here / "helper.py").write_text("PAUSE = 0\n")
    assert not cached()


def test_changed_data_under_the_same_name_misses_the_cache(tmp_path):
    def total(dataset, table):
        return [{"total": int(table.codes.sum() + table.costs.sum())}]

    zoo = rk.datasets.load("zoo")
    variants = [zoo, zoo.take(slice(50)), zoo.with_costs([2] * 16)]
    assert len({sweep(total, grid({"t": table}), cache_dir=tmp_path)["total"].item() for table in variants}) == 3


def test_more_workers_and_tables_change_no_number(serial, here):
    runs = comparison(here, names=["weather", "zoo"], n_jobs=2)
    pd.testing.assert_frame_equal(numbers(runs[runs["dataset"] == "zoo"]), serial)


def test_a_cluster_that_loses_a_worker(serial, here):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60, "local_directory": str(here)}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        victim, lost_at = cluster.workers[0].pid, []

        def lose_one():
            wait_until(lambda: calls(here) >= 4)
            os.kill(victim, signal.SIGKILL)
            lost_at.append(calls(here))

        threading.Thread(target=lose_one, daemon=True).start()
        runs = comparison(here, scheduler=cluster.scheduler_address)
    assert lost_at[0] < 12
    pd.testing.assert_frame_equal(numbers(runs), serial)


def test_an_unreachable_scheduler_is_named():
    pytest.importorskip("distributed", reason="needs the cluster extra")
    with socket.socket() as closed, pytest.raises(ValueError, match="no Dask scheduler answers"):
        closed.bind(("127.0.0.1", 0))
        connect(f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_friedman_and_holm():
    scores = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (12, 3)) + [0, 1, 4], columns=list("abc"))
    test, reference = friedman(scores), stats.friedmanchisquare(*scores.to_numpy().T)
    assert f"χ² = {reference.statistic:.2f}, p = {reference.pvalue:.2g}" in test.text
    ordered = friedman(pd.DataFrame([[1, 2, 3]] * 8, columns=list("abc")))  # rank gaps of 1 and 2 are z = 2 and 4
    assert ordered.pairs["Holm p"].tolist() == pytest.approx([6 * stats.norm.sf(4), *[4 * stats.norm.sf(2)] * 2])
    assert ordered.alike == [["a", "b"], ["b", "c"]]
    assert "Too few data sets" in friedman(scores.head(3)).text
