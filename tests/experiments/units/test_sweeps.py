"""Sweeps: the cache, resuming, and the same numbers in one process, in several and on a cluster."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from conftest import ROOT, posix_only

import roughkit as rk
from roughkit.experiments import Run, draw_costs, grid, load_object, resolve_methods, rng_for
from roughkit.experiments.units.cache import Cache
from roughkit.experiments.units.modules import load_module, run_sources, search_in  # noqa: F401
from roughkit.experiments.units.sweeps import connect, sweep
from roughkit.experiments.units.workers import end_workers

from studies import compare

MINE = """
import os, time
import roughkit as rk
from helper import PAUSE

def shuffled(table, relation, rng, log):
    with open(log, "a") as file:
        file.write("x")
    time.sleep(PAUSE)
    order = rng.permutation(table.attributes).tolist()
    return rk.prune(table.select(order), table.attributes, relation=relation)
"""


def comparison(folder, draws=12, names=("zoo",), seed=0, **how):
    entry = {"function": f"{folder}/mine.py:shuffled", "options": {"log": str(folder / "log")}}
    units = grid(
        {name: rk.datasets.load(name) for name in names},
        alpha=[0.5],
        draw=range(draws),
        method=["mine"],
    )
    shared = {"code": resolve_methods([entry])[0], "cost_range": [10, 100], "binning": "quantile"}
    return sweep(
        partial(compare.trial, **shared, folds=None, time_limit=60, seed=seed), units, **how
    )


def numbers(runs):
    return runs.drop(columns=["seconds", "cached"]).reset_index(drop=True)


def calls(folder):
    return len((folder / "log").read_text("utf-8")) if (folder / "log").exists() else 0


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


def python(code, **options):
    """Start another session, which can import this file."""
    paths = os.pathsep.join(
        [
            os.environ["PYTHONPATH"],
            str(Path(__file__).parent),
            str(ROOT / "tests"),
            str(ROOT / "notebooks"),
        ]
    )
    script = f"from test_sweeps import *; here = Path.cwd(); {code}"
    return subprocess.Popen(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": paths}, **options
    )


def selecting(entries, time_limit=60, **how):
    def unit(code):
        return [
            {"seconds": None}
            | code.select(rk.datasets.load("weather"), "none", rng_for(0), time_limit)
        ]

    return sweep(unit, [{"code": method} for method in resolve_methods(entries)], **how)


def alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def mine(here):
    (here / "mine.py").write_text(MINE)
    (here / "helper.py").write_text("PAUSE = 0.1\n")


@pytest.fixture
def serial(mine, here):
    runs = numbers(comparison(here))
    (here / "log").unlink()
    assert (runs["status"] == "ok").all()
    assert runs["attributes"].nunique() > 3
    return runs


@pytest.mark.slow
def test_a_killed_sweep_resumes(serial, here):
    child = python("comparison(here, cache=Cache(here / 'cache', {}, resume=True))")
    wait_until(lambda: calls(here) >= 4)
    child.kill()
    child.wait()
    before = calls(here)
    assert (
        python(
            "comparison(here, cache=Cache(here / 'cache', {}, resume=True)).to_pickle('runs')"
        ).wait()
        == 0
    )
    resumed = pd.read_pickle(here / "runs")
    assert 3 <= resumed["cached"].sum() < 12
    assert calls(here) - before in (~resumed["cached"]).sum() + np.arange(2)
    pd.testing.assert_frame_equal(numbers(resumed), serial)


def test_what_misses_the_cache(tmp_path):
    def unit(value, status="ok", cacheable=None):
        return [
            {"seconds": 0, "status": status}
            | ({} if cacheable is None else {"cacheable": cacheable})
        ]

    def cached(value=0, fresh=False, **shared):
        runs = sweep(
            partial(unit, **shared),
            [{"value": value}],
            Cache(tmp_path, {}, fresh=fresh, resume=True),
        )
        assert "cacheable" not in runs
        return runs["cached"].item()

    assert [cached(), cached(), cached(fresh=True), cached(1), cached({"a"})] == [
        False,
        True,
        False,
        False,
        False,
    ]
    for unsettled in [{"status": "error"}, {"status": "timed out"}, {"cacheable": False}]:
        assert [cached(**unsettled), cached(**unsettled)] == [False, False]
    for file in tmp_path.iterdir():
        file.write_bytes(b"damaged")
    assert [cached(), cached()] == [False, True]


@pytest.mark.slow
def test_only_the_kits_own_code_is_cached_unless_the_run_resumes(here):
    (here / "mine.py").write_text("from helper import read\ndef pick(table): return read()\n")
    (here / "helper.py").write_text("def read(): return open('choice.txt').read().split()\n")

    def answer(choice, resume=False):
        (here / "choice.txt").write_text(choice)
        run = Run("compare", datasets="weather", resume=resume)
        entries = ["mine.py:pick", "greedy", "information_gain.py:weighted_gain"]
        units = grid(run.tables, code=resolve_methods(entries), alpha=[0], draw=[0], method=["any"])
        runs = run.sweep(
            run.module.trial,
            units,
            cost_range=None,
            binning="none",
            folds=None,
            time_limit=60,
            seed=0,
        )
        run.finish()
        summary = json.loads(next(here.glob("runs/compare/*/run.json")).read_bytes())["summary"]
        return runs["attributes"][0], runs["cached"].tolist(), "1 units of your own code" in summary

    assert answer("wind") == ("wind", [False, False, False], False)
    assert answer("outlook") == ("outlook", [False, True, True], False)
    assert answer("wind", resume=True) == ("wind", [False, True, True], False)
    assert answer("outlook", resume=True) == ("wind", [True, True, True], True)
    (here / "helper.py").write_text("def read(): return ['humidity']\n")
    assert answer("wind", resume=True) == ("humidity", [False, True, True], False)


@pytest.mark.slow
def test_a_unit_has_the_same_key_in_every_session(here):
    call = "partial(compare.trial, table=rk.datasets.load('wine'), "
    call += "code=resolve_methods(['forward'])[0])"
    keys = [
        python(
            f"print(Cache(here, run_sources()).file({call}).name)", stdout=subprocess.PIPE
        ).communicate()[0]
        for _ in "12"
    ]
    assert keys[0] == keys[1] != b""


def test_every_sweep_is_recorded_with_its_axes(here):
    def unit(dataset, table, k, shift):
        return [{"drawn": rng_for(0, k).integers(10**9) + shift}]

    run = Run("own", datasets="weather", output_dir="out")
    run.sweep(unit, grid(run.tables, k=np.arange(2)), shift=0)
    run.sweep(partial(unit, shift=1), grid(run.tables, k=range(2)))
    run.finish()
    runs = pd.read_csv(here / "out/runs.csv")
    assert runs["experiment"].tolist() == ["unit", "unit", "unit 2", "unit 2"]
    assert runs["k"].tolist() == [0, 1, 0, 1]
    assert runs["drawn"].diff(2).tolist()[2:] == [1, 1]
    assert (
        rng_for(0, np.int64(1), (np.str_("a"), np.float64(0.5))).random()
        == rng_for(0, 1, ("a", 0.5)).random()
    )


def test_the_same_sweep_replaces_its_rows(here):
    def unit(k, score):
        return [{"x": score(k)}]

    run = Run("own", output_dir="out")
    for _ in range(2):
        run.sweep(unit, [{"k": 3}], score=lambda k: k + 1)
        run.sweep(unit, [{"k": 3}], score=lambda k: k + 2)
    run.finish()
    runs = pd.read_csv(here / "out/runs.csv")
    assert runs[["experiment", "x"]].to_numpy().tolist() == [["unit", 4], ["unit 2", 5]]


@pytest.mark.slow
@pytest.mark.parametrize("helper", ["studies/deep", "beside", "loose/helper"])
def test_the_cache_sees_an_edit_of_any_helper_of_a_study(here, helper):
    """In a copy of the kit, whose own code is cached."""
    for folder in ("roughkit", "notebooks", "data"):
        shutil.copytree(ROOT / folder, here / folder)
    file = here / f"notebooks/{helper}.py"
    file.parent.mkdir(exist_ok=True)
    (here / "notebooks/studies/probe.py").write_text(
        f"def unit():\n    from {helper.replace('/', '.')} import VALUE\n"
        "    return [{'x': VALUE, 'seconds': 0}]"
    )
    script = f"""
import pathlib
from roughkit.experiments import Run
for value in (1, 1, 2):
    pathlib.Path({str(file)!r}).write_text(f"VALUE = {{value}}")
    run = Run("probe")
    print(*run.sweep(run.module.unit, [{{}}]).loc[0, ["x", "cached"]])
"""
    environment = os.environ | {"PYTHONPATH": str(here)}
    shown = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert re.findall(r"\d (?:True|False)", shown) == ["1 False", "1 True", "2 False"]


def test_an_edit_of_a_methods_file_or_its_helper_gets_another_folder(here):
    (here / "mine.py").write_text("from helper import pick")
    for size in (1, 2, 1):
        (here / "helper.py").write_text(f"def pick(table): return table.attributes[:{size}]")
        Run("own", methods="mine.py:pick").finish()
    assert len(list(here.glob("runs/own/*"))) == 2


def test_a_single_slow_unit_shows_progress(capsys):
    def slow():
        wait_until(lambda: "slow: " in capsys.readouterr().err)
        return [{}]

    assert len(sweep(slow, [{}])) == 1


@pytest.mark.parametrize("low", [0, 10])
def test_distributions_of_costs(low):
    wide = rk.datasets.load("sonar")
    drawn = {
        name: np.concatenate(
            [draw_costs(wide, "t", draw, 0, [low, 100], name).costs for draw in range(100)]
        )
        for name in ("uniform", "normal", "pareto")
    }
    assert all(set(costs) <= set(range(low, 101)) for costs in drawn.values())
    assert (
        drawn["uniform"][:60].tolist()
        == rng_for(0, "costs", "t", 0).integers(low, 101, 60).tolist()
    )
    assert (drawn["normal"].mean(), drawn["normal"].std()) == pytest.approx(
        (50 + low / 2, (100 - low) / 6), rel=0.03
    )
    assert np.mean(drawn["pareto"] < low + max(low, 1)) == pytest.approx(
        0.75, abs=0.03
    )  # 1 - (1/2)²


@pytest.mark.slow
def test_a_module_never_takes_the_place_of_a_library_or_of_another(here):
    (here / "json.py").write_text("def unit(k): return [{'twice': 2 * k}]")
    unit = load_module(here / "json.py").unit
    assert sweep(unit, [{"k": 1}, {"k": 2}], n_jobs=2)["twice"].tolist() == [2, 4]
    assert sys.modules["json"] is json
    for folder in "abc":
        (here / folder).mkdir()
        (here / folder / "mine.py").write_text(
            f"def pick(table): return table.attributes[:{'abc'.index(folder)}]"
        )
    entries = [{"function": f"{folder}/mine.py:pick", "label": folder} for folder in "abc"]
    assert selecting(entries)["attributes"].map(len).tolist() == [0, 1, 2]
    for folder in "ab":
        (here / folder / "helper.py").write_text("")
        (here / folder / "mine.py").write_text("import helper")
    search_in({"here": here})
    with pytest.raises(ValueError, match="two of your folders have a module helper.py"):
        [load_object(f"{folder}/mine.py:helper") for folder in "ab"]


@pytest.mark.slow
def test_a_units_error_comes_back_from_its_worker_and_ends_the_others(here):
    (here / "mine.py").write_text(
        "import time\ndef unit(k): time.sleep(1000 * k); raise KeyError('lost')"
    )
    before = set(psutil.Process().children())
    with pytest.raises(KeyError, match="(?s)lost.*mine.py"):
        sweep(load_object("mine.py:unit"), [{"k": 0}, {"k": 1}], n_jobs=2)
    end_workers(busy=False)
    assert set(psutil.Process().children()) <= before


PARALLEL = """
import functools, joblib, multiprocessing, os, pathlib, subprocess, sys, time

@functools.cache
def name(k): return ["outlook", "wind"][k]
def pick(k): return name(k)
def by_joblib(table): return joblib.Parallel(2)(joblib.delayed(pick)(k) for k in range(2))
def by_pool(table):
    with multiprocessing.Pool(2) as pool: return pool.map(pick, range(2))

def sleep(_):
    pathlib.Path(f"{os.getpid()}.pid").touch()
    sum(range(10**13)) if _ == "busy" else time.sleep(1000)
def stuck(table, crash=False, escape=False):
    sleeper = [sys.executable, '-c', 'import time; time.sleep(1000)']
    if escape: pathlib.Path(f"{subprocess.Popen(sleeper, start_new_session=True).pid}.pid").touch()
    (pool := multiprocessing.Pool(1)).map_async(sleep, [0])
    while not os.path.exists(f"{multiprocessing.active_children()[0].pid}.pid"): time.sleep(0.01)
    os._exit(3) if crash else sleep("busy")
"""


def started(folder):
    return [int(path.stem) for path in folder.glob("*.pid")]


@pytest.mark.slow
def test_a_method_may_use_processes_of_its_own(here):
    (here / "mine.py").write_text(PARALLEL)
    assert (
        selecting(["mine.py:by_joblib", "mine.py:by_pool"])["attributes"].tolist()
        == [("outlook", "wind")] * 2
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "option, note",
    [
        ("escape", "not finished after 3 s"),
        pytest.param("crash", "died with exit code 3", marks=posix_only),
    ],
)
def test_its_processes_end_with_it(here, option, note):
    (here / "mine.py").write_text(PARALLEL)
    runs = selecting([{"function": f"{here}/mine.py:stuck", "options": {option: True}}], 3)
    assert note in runs["note"].item()
    assert started(here)
    wait_until(lambda: not any(map(alive, started(here))))


@pytest.mark.slow
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_no_process_outlives_a_killed_run(here, n_jobs):
    (here / "mine.py").write_text(PARALLEL)
    child = python(
        f"selecting([dict(function='mine.py:stuck', label=k) for k in 'ab'], 1000, n_jobs={n_jobs})"
    )
    try:
        wait_until(lambda: len(started(here)) == 2 * n_jobs)
        family = psutil.Process(child.pid).children(recursive=True)
    finally:
        child.kill()
        child.wait()
    wait_until(lambda: not any(alive(member.pid) for member in family))


@posix_only
@pytest.mark.slow
def test_methods_work_after_an_interrupt(here):
    (here / "mine.py").write_text(PARALLEL)
    script = (
        "\nwith suppress(KeyboardInterrupt): "
        "selecting(['greedy', 'mine.py:by_pool', 'mine.py:stuck'])"
        "\nassert set(selecting(['greedy', 'mine.py:by_pool'])['status']) == {'ok'}"
    )
    child = python(
        "signal.signal(signal.SIGINT, signal.default_int_handler)" + script, start_new_session=True
    )
    wait_until(lambda: len(started(here)) == 2)
    os.killpg(child.pid, signal.SIGINT)  # as JupyterLab does
    assert child.wait() == 0
    assert not any(map(alive, started(here)))


def test_changed_data_under_the_same_name_misses_the_cache(tmp_path):
    def total(dataset, table):
        return [{"total": int(table.codes.sum() + table.costs.sum())}]

    zoo = rk.datasets.load("zoo")
    variants = [zoo, zoo.take(slice(50)), zoo.with_costs([2] * 16)]
    assert (
        len(
            {
                sweep(total, grid({"t": table}), Cache(tmp_path, {}, resume=True))["total"].item()
                for table in variants
            }
        )
        == 3
    )


@pytest.mark.slow
def test_more_workers_and_tables_change_no_number(serial, here):
    runs = comparison(here, names=["weather", "zoo"], n_jobs=2)
    pd.testing.assert_frame_equal(numbers(runs[runs["dataset"] == "zoo"]), serial)


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker(serial, here, cluster):
    victim, lost_at = psutil.Process(cluster.workers[0].pid), []

    def lose_one():
        wait_until(lambda: calls(here) >= 4)
        victim.kill()
        lost_at.append(calls(here))

    threading.Thread(target=lose_one, daemon=True).start()
    runs = comparison(here, scheduler=cluster.scheduler_address)
    assert lost_at[0] < 12
    assert not psutil.Process(cluster.workers[1].pid).children()
    pd.testing.assert_frame_equal(numbers(runs), serial)


@pytest.mark.slow
def test_a_method_travels_to_a_machine_that_lacks_its_files(here, cluster):
    (folder := here / "laptop").mkdir()
    (folder / "mine.py").write_text("import beside\ndef pick(table): return [beside.A]\n")
    (folder / "beside.py").write_text("A = 'wind'\n")
    pick = load_object("laptop/mine.py:pick")
    shutil.rmtree(folder)
    units = grid(
        {"t": rk.datasets.load("weather")},
        code=resolve_methods([pick]),
        alpha=[0],
        draw=[0],
        method=["any"],
    )
    shared = {"cost_range": None, "binning": "none", "folds": None, "time_limit": 60, "seed": 0}
    trial = compare.trial
    assert (
        sweep(partial(trial, **shared), units, scheduler=cluster.scheduler_address)[
            "attributes"
        ].item()
        == "wind"
    )


def test_an_unreachable_scheduler_is_named():
    pytest.importorskip("distributed", reason="needs the cluster extra")
    with (
        socket.socket() as closed,
        pytest.raises(ValueError, match="no Dask scheduler with workers answers"),
    ):
        closed.bind(("127.0.0.1", 0))
        connect(f"tcp://127.0.0.1:{closed.getsockname()[1]}")
