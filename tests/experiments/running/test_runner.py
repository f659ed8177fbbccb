"""The commands around a run: bad input, failures, and what stays on disk."""

import errno
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import psutil
import pytest
from conftest import ROOT, activated, posix_only, roughkit

from roughkit.experiments import Run, collect
from roughkit.experiments.report.pages import write_index
from roughkit.experiments.running import folders
from roughkit.experiments.running.folders import publish, read_record
from roughkit.experiments.running.notebook import find_notebook, papers
from roughkit.experiments.running.verify import differences

RELEASED = ROOT / "tests/released"  # a run that the first release stored


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["decomposiiton"], "did you mean 'decomposition'"),
        (["absent.ipynb"], "absent.ipynb"),
        (["-p", "alpha", "0.5"], "unknown parameter 'alpha'; did you mean 'alphas'"),
        (["decomposition", "-p", "thetas", "0"], "unknown parameter 'thetas'"),
        (
            ["cost_sensitive", "-p", "alphas", "[0.1, 1.5]"],
            "alphas must be less than or equal to 1, not 1.5",
        ),
        (["cost_sensitive", "-p", "alphas", "[0.1,"], "alphas is not valid YAML"),
        (
            ["cost_sensitive", "-p", "cost_range", "-1,5"],
            "cost_range must be greater than or equal to 0",
        ),
        (["-p", "repeats", "many"], "repeats must be a valid integer"),
        (["-p", "repeats", "-1e-3"], "repeats must be a valid integer, not -0.001"),
        (["-p", "datasets", "[zoo, hepatits]"], "did you mean 'hepatitis'"),
        (["-p", "datasets", "{name: mine}"], "unknown table 'None'"),
        (["-p", "datasets", "data/zoo"], "unknown table 'data/zoo'"),
        (["your_data", "-p", "costs", "absent.csv"], "absent.csv: no such file\n"),
        (["-p", "datasets", "mine.csv"], "mine.csv: no such file"),
        (["-p", "binning", "quantiles"], "did you mean 'quantile'"),
        (["-f", "absent.yml"], "absent.yml"),
        pytest.param(["--out", "/dev/null/out"], "cannot write to", marks=posix_only),
        (["compare", "-p", "methods", "[optimum]"], "did you mean 'optimal'"),
        (
            ["compare", "-p", "methods", "information_gain.py:weighted"],
            "did you mean 'weighted_gain'",
        ),
    ],
)
def test_bad_input_stops_before_any_work(arguments, message, cli, here):
    code, _, errors = cli("run", *arguments)
    assert (code, errors.count("\n"), list(here.iterdir())) == (2, 1, [])
    assert message in errors


def test_a_full_disk_is_not_bad_input(cli, monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(folders.tempfile, "TemporaryFile", full)
    code, _, errors = cli("run", "decomposition", "-p", "datasets", "weather")
    assert code == 1
    assert "No space left" in errors


def test_output_that_the_terminal_cannot_encode(here):
    (here / "t.csv").write_text(
        "β,d\n" + "".join(f"{k + 0.5},{k // 10}\n" for k in range(20)), encoding="utf-8"
    )
    done = roughkit(
        "reduct", "t.csv", "--rules", cwd=here, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.returncode == 0
    assert "β ≤ 10" in done.stdout


def test_the_papers_come_from_the_notebooks():
    assert papers() == ["decomposition", "compatibility_tree", "cost_sensitive"]


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """A new paper, edited and run from another folder. TMPDIR is too long for a socket."""
    folder = tmp_path_factory.mktemp("paper")
    assert roughkit("new", "sub {x}/mine", cwd=folder).returncode == 0
    module = folder / "sub {x}/mine.py"
    module.write_text(
        module.read_text("utf-8").replace("Greedy finds a smallest reduct", "An edited claim")
    )
    (folder / "sub {x}/t.csv").write_text(
        "No,a,b,007\n" + "".join(f"{k},{k % 2},{k % 3},{k % 2}\n" for k in range(12))
    )
    (long := folder / ("long" * 30)).mkdir()
    options = [
        "-p",
        "datasets",
        "t.csv",
        "-p",
        "decision",
        "007",
        "-p",
        "read_options",
        "{drop: [No]}",
    ]
    environment = os.environ | {"TMPDIR": str(long)}
    done = roughkit(
        "run", "sub {x}/mine.ipynb", "--out", "results", *options, cwd=folder, env=environment
    )
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr, done.stderr
    assert not list(long.iterdir()), done.stderr
    return folder


def test_a_new_paper_gets_a_page_and_a_place_in_the_index(paper):
    record, index = (
        read_record(paper / "results/mine"),
        (paper / "results/index.html").read_text("utf-8"),
    )
    assert (record["title"], record["paper"]) == (
        "Does greedy search find a smallest reduct?",
        None,
    )
    assert record["about"].startswith("Greedy search is fast")
    assert record["summary"].endswith("1 reproduced.")
    assert "mine/mine.html" in index
    assert "An edited claim" in index
    assert record["title"] in index
    assert sorted(path.name for path in (paper / "results/mine").iterdir()) == record["files"]


def test_verify_names_the_one_changed_number(paper, cli, here):
    shutil.copytree(paper, here, dirs_exist_ok=True)
    stored = here / "results/mine/sizes.csv"
    stored.write_text(stored.read_text("utf-8").replace("t,1,1", "t,1,2"))
    code, out, _ = cli("verify", "sub {x}/mine.ipynb")
    assert code == 1
    assert out.splitlines() == [
        "mine/sizes.csv, line 2 (t), column optimal (mean attributes): stored '2', rerun '1'",
        "1 differences from results, timings aside, in sub {x}/mine.ipynb",
    ]


@pytest.mark.parametrize(
    ("file", "old", "new", "noticed"),
    [
        ("claims.csv", "M1,Size,2,reproduced", "M1,Size,2,same trend", True),
        ("claims.csv", "M2,Time,3,reproduced", "M2,Time,4,same trend", False),
        ("claims.csv", "M2,Time", "M2,Speed", True),
        ("t.csv", "0.25", "0.5", False),
        ("t.csv", "29", "29.00000000001", False),
        ("t.csv", "zoo", "car", True),
    ],
)
def test_verify_skips_exactly_the_timings(file, old, new, noticed, tmp_path):
    record = {
        "format": 1,
        "data": {},
        "timings": {"columns": {"t.csv": ["seconds"]}, "claims": ["M2"]},
    }
    files = {
        "run.json": json.dumps(record),
        "claims.csv": "id,claim,measured,verdict\nM1,Size,2,reproduced\nM2,Time,3,reproduced\n",
        "t.csv": "table,size,seconds\nzoo,29,0.25\n",
    }
    for side, texts in [("a", files), ("b", files | {file: files[file].replace(old, new)})]:
        (tmp_path / side).mkdir()
        for name, text in texts.items():
            (tmp_path / side / name).write_text(text)
    assert len(list(differences(tmp_path / "a", tmp_path / "b"))) == noticed


def write_notebook(path, *sources):
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    cells[0].metadata.tags = ["parameters"]
    nbformat.write(
        nbformat.v4.new_notebook(
            cells=cells, metadata=nbformat.read(find_notebook("compare"), 4).metadata
        ),
        path,
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
@pytest.mark.parametrize(
    "sign", ["kill", *(pytest.param(name, marks=posix_only) for name in ("SIGINT", "SIGTERM"))]
)
def test_a_stopped_run_leaves_no_process_and_the_previous_results(sign, paper, tmp_path):
    results = shutil.copytree(paper / "results", tmp_path / "results")
    before = contents(results)
    # The kernel has a child, and then holds the interpreter's lock, so it cannot end by itself.
    hang = "import os, subprocess, sys\n"
    hang += "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(999)'])\n"
    hang += "os.mkdir('hanging') or sum(range(10**13))"
    write_notebook(tmp_path / "mine.ipynb", "", hang)
    command = [sys.executable, "-m", "roughkit", "run", "mine.ipynb", "--out", "results"]
    job = psutil.Popen(
        command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}, stderr=subprocess.PIPE
    )
    wait_until(lambda: (tmp_path / "hanging").exists() or job.poll() is not None)
    family = job.children(recursive=True)
    try:
        assert len(family) >= 3  # the kernel, its child and its guard
        job.kill() if sign == "kill" else job.send_signal(getattr(signal, sign))
        errors = job.communicate(timeout=120)[1].decode()
        wait_until(lambda: not any(map(alive, family)))
    finally:
        for process in filter(alive, [job, *family]):
            process.kill()
    assert contents(results) == before
    if sign != "kill":
        assert job.returncode == 130
        assert errors.endswith("roughkit: interrupted\n")
        assert errors.count("\n") == 2
        assert not list(tmp_path.glob("roughkit-*"))


@pytest.mark.parametrize(
    ("cell", "code", "message"),
    [
        pytest.param("assert flip", 1, "own failed with AssertionError", marks=pytest.mark.slow),
        (
            "raise ValueError(f'flip is {flip!r}')",
            2,
            f"own: flip is False; see {Path('runs/failed/own-')}",
        ),
        pytest.param(
            "import os; os._exit(1)", 1, "own failed with DeadKernelError", marks=pytest.mark.slow
        ),
    ],
)
def test_a_failed_run_says_why_and_publishes_nothing(cell, code, message, cli, here):
    write_notebook(here / "own.ipynb", "flip = True", cell)
    ended, _, errors = cli("run", "own", "--out", "results", "-p", "flip", "False")
    assert ended == code
    assert message in errors
    assert errors.count("\n") == 2
    assert not (here / "results").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "typed", "meant"), [("measure", "entropi", "entropy"), ("relation", "fuzy", "fuzzy")]
)
def test_a_misspelt_model_is_bad_input(name, typed, meant, cli, here):
    code, _, errors = cli("run", "your_data", "--out", "results", "-p", name, typed)
    assert code == 2
    assert meant in errors
    assert not (here / "results").exists()


@pytest.mark.slow
def test_a_notebook_without_a_run_can_be_rerun(cli, here):
    write_notebook(here / "own.ipynb", "x = 1", "print(x)")
    assert [cli("run", "own.ipynb", "--out", "results")[0] for _ in range(2)] == [0, 0]


@pytest.mark.slow
def test_the_users_folders_stay_out_of_all_that_is_written(cli, here, tmp_path_factory):
    secret = tmp_path_factory.mktemp("secret")
    (secret / "zoo.csv").write_text("a,b,d\nx,x,p\nx,y,q\ny,y,q\n")
    method = "import warnings\ndef noisy(table):\n    warnings.warn('careful')\n"
    method += "    open(__file__ + '.absent')\n"
    (secret / "mine.py").write_text(method)
    given = {
        "datasets": [str(secret / "zoo.csv")],
        "methods": ["greedy", f"{secret / 'mine.py'}:noisy"],
        "repeats": 1,
    }
    (here / "p.yml").write_text(
        json.dumps(given | {"alphas": 0, "n_jobs": 1, "output_dir": str(secret / "out")})
    )
    assert cli("run", "compare", "-f", "p.yml")[0] == 0
    written = b"".join(contents(secret / "out").values())
    assert b"mine.py.absent" in written
    assert secret.name.encode() not in written
    assert here.name.encode() not in written


@pytest.mark.slow
def test_a_slow_cell_shows_progress_and_a_kept_parameter_is_recorded(cli, here):
    start = "from roughkit.experiments import Run\nrun = Run('own', a=a)"
    write_notebook(
        here / "own.ipynb", "a = 1\nb = 1", start, "import time; time.sleep(6)\nrun.finish()"
    )
    code, _, errors = cli("run", "own.ipynb", "--out", ".", "-p", "b", "2")
    assert code == 0
    assert "working: " in errors
    assert read_record(here / "own")["parameters"] == {"a": 1, "b": 2}


def test_a_copy_in_this_folder_runs_and_not_the_kits(cli, here):
    assert find_notebook("compare").parent == ROOT / "notebooks"
    cli("init", ".")
    assert find_notebook("compare").resolve() == here / "compare.ipynb"


def test_a_run_never_replaces_its_own_source(cli, here):
    cli("new", "mine")
    code, _, errors = cli("run", "mine.ipynb", "-p", "output_dir", ".")
    assert code == 2
    assert errors.startswith("roughkit: mine.ipynb is not roughkit's")


@pytest.mark.parametrize(
    ("command", "file"), [("init", "mine/studies/__init__.py"), ("new", "mine.py")]
)
def test_no_command_overwrites_an_edit(command, file, cli, here):
    assert cli(command, "mine")[0] == 0
    (here / file).write_text("edited")
    assert cli(command, "mine")[0] == 2
    assert (here / file).read_text("utf-8") == "edited"


@pytest.mark.parametrize("name", ["my-paper", "statistics", "compare", "2024"])
def test_new_refuses_a_name_that_would_not_work(name, cli, here):
    assert cli("new", name)[0] == 2
    assert not list(here.iterdir())


def test_collect(cli, here):
    batch = [(1, "=x", "seed,name\n9,007\n9,NA\n"), (2, None, "seed,name,size\n9,β,-1e-05\n")]
    for seed, column, rows in batch:
        (run := here / f"batch/{seed}").mkdir(parents=True)
        parameters = {
            "seed": seed,
            "decision": column,
            "alphas": [seed / 10],
            "folds": 5,
            "n_jobs": seed,
        }
        (run / "run.json").write_text(
            json.dumps({"format": 1, "notebook": "own", "parameters": parameters})
        )
        (run / "runs.csv").write_text(rows, encoding="utf-8-sig")
    code, out, _ = cli("collect", "batch", "batch/1")
    assert code == 0
    assert out.splitlines() == [
        "\ufeffrun,seed (parameter),decision,alphas,seed,name,size",
        "batch/1,1,'=x,0.1,9,007,",
        "batch/1,1,'=x,0.1,9,NA,",
        "batch/2,2,,0.2,9,β,-1e-05",
    ]
    assert collect("batch")["alphas"].tolist() == [0.1, 0.1, 0.2]
    assert collect("batch")["name"][1] == "NA"
    assert [cli("collect", "batch", "--out", "all.csv")[0] for _ in range(2)] == [0, 2]
    assert (here / "all.csv").read_text(encoding="utf-8") == out
    assert cli("collect", "absent")[0] == 2


def papermill(*arguments, cwd):
    command = [sys.executable, "-m", "papermill", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, env=activated())


@pytest.mark.slow
def test_plain_papermill_finds_the_module_and_types_a_parameter(paper, tmp_path):
    shutil.copytree(paper / "sub {x}", tmp_path / "sub")
    given = ["-p", "datasets", "t.csv", "-p", "share", "1", "-r", "decision", "007"]
    done = papermill("sub/mine.ipynb", "out.ipynb", "--cwd", "sub", *given, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    [claims] = tmp_path.glob("sub/runs/mine/*/claims.csv")
    assert "An edited claim" in claims.read_text("utf-8")
    assert repr(read_record(claims.parent)["parameters"]["share"]) == "1.0"


def test_a_released_folder_can_be_indexed_collected_and_replaced(cli, here):
    shutil.copytree(RELEASED / "results", here, dirs_exist_ok=True)
    write_index(here, folders.records_in(here))
    assert "The cheapest reduct of weather has 3 of 4" in (here / "index.html").read_text("utf-8")
    joined = pd.read_csv(io.StringIO(cli("collect", ".")[1]))
    assert joined.drop(columns="run").equals(pd.read_csv(here / "your_data/runs.csv"))
    (here / "stage").mkdir()
    (here / "stage/rules.csv").write_text("new")
    folders.write_record(here / "stage", {"format": 1})
    publish(here / "stage", here / "your_data")
    assert sorted(path.name for path in (here / "your_data").iterdir()) == ["rules.csv", "run.json"]


@pytest.mark.slow
def test_a_released_folder_can_be_verified(cli, here):
    """Its page has changed since, but its parameters still run, on the same data."""
    shutil.copytree(RELEASED / "results", here / "results")
    _, report, errors = cli("verify", "your_data")
    assert "differences from results" in report, errors
    assert "the data of" not in report
    assert "bins.csv" not in report
    record = read_record(here / "results/your_data")
    record["data"]["weather"] = "another checksum"
    folders.write_record(here / "results/your_data", record)
    assert "the data of weather has changed" in cli("verify", "your_data")[1]


def test_verify_skips_no_column_for_its_ending(here):
    def unit(value):
        columns = ["seconds", "fit_seconds", "reaction_milliseconds", "model_megabytes", "peak"]
        return [dict.fromkeys(columns, value)]

    for name, value in [("stored", 1), ("rerun", 2)]:
        run = Run("own", output_dir=name)
        run.record("unit", pd.DataFrame(unit(value)), timings=["peak"])
        run.finish()
    record = read_record(here / "stored")
    record["timings"]["columns"]["runs.csv"].append("model_megabytes")  # as an older run has it
    folders.write_record(here / "stored", record)
    found = "\n".join(differences(here / "stored", here / "rerun"))
    assert re.findall(r"column (\w+)", found) == ["reaction_milliseconds", "model_megabytes"]


@pytest.mark.slow
def test_a_mappings_keys_keep_their_types_in_a_run_and_in_its_check(cli, here):
    cell = """
import pandas as pd
from roughkit.experiments import Run
run = Run("own", weights=weights)
run.table("seen", pd.DataFrame({"seen": [repr(weights), repr(run.parameters.weights)]}))
run.finish()"""
    write_notebook(here / "own.ipynb", "weights = {}", cell)
    assert cli("run", "own", "--out", "results", "-p", "weights", "{1: 0.5, a: 1e999}")[0] == 0
    seen = pd.read_csv(here / "results/own/seen.csv")["seen"]
    assert seen.tolist() == ["{1: 0.5, 'a': inf}"] * 2
    assert cli("verify", "own")[0] == 0


@pytest.mark.slow
def test_an_edit_of_a_method_in_the_first_cell_keeps_the_earlier_run(cli, here):
    start = "from roughkit.experiments import Run\nRun('own', methods=methods).finish()"
    for size in (1, 2, 1):
        method = f"def mine(table): return table.attributes[:{size}]\nmethods = [mine]"
        write_notebook(here / "own.ipynb", method, start)
        assert cli("run", "own")[0] == 0
    records = folders.records_in(here / "runs/own").values()
    assert len({record["code"]["methods"] for record in records}) == len(records) == 2


@pytest.mark.slow
def test_a_copy_imports_the_studies_beside_it(cli, here):
    cli("init", "mine")
    (here / "mine/studies/__init__.py").write_text("raise ValueError('the copy')")
    write_notebook(here / "mine/own.ipynb", "", "import roughkit.experiments, studies")
    assert "own: the copy" in cli("run", "mine/own.ipynb")[2]
