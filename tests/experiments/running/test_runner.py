"""The commands around a run: bad input, failures, and what stays on disk."""

import errno
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import nbformat
import pandas as pd
import psutil
import pytest
from conftest import ROOT, activated, posix_only, roughkit

from roughkit.experiments import collect
from roughkit.experiments.report.pages import write_index
from roughkit.experiments.running import folders
from roughkit.experiments.running.folders import publish, read_record
from roughkit.experiments.running.notebook import find_notebook, papers
from roughkit.experiments.running.plans import Plan
from roughkit.experiments.running.settings import Settings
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
    assert (code, errors.count("\n"), list(here.iterdir())) == (2, 1, []) and message in errors


def test_a_full_disk_is_not_bad_input(cli, monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(folders.tempfile, "TemporaryFile", full)
    code, _, errors = cli("run", "decomposition", "-p", "datasets", "weather")
    assert code == 1 and "No space left" in errors


def test_output_that_the_terminal_cannot_encode(here):
    (here / "t.csv").write_text(
        "β,d\n" + "".join(f"{k + 0.5},{k // 10}\n" for k in range(20)), encoding="utf-8"
    )
    done = roughkit(
        "reduct", "t.csv", "--rules", cwd=here, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.returncode == 0 and "β ≤ 10" in done.stdout


def test_the_papers_come_from_the_notebooks():
    assert papers() == ["decomposition", "compatibility_tree", "cost_sensitive"]


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """A new paper, edited and run from another folder, under a temporary folder too long for a socket."""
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
    assert done.returncode == 0 and "warning" not in done.stderr and not list(long.iterdir()), (
        done.stderr
    )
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
    assert record["about"].startswith("Greedy search is fast") and record["summary"].endswith(
        "1 reproduced."
    )
    assert "mine/mine.html" in index and "An edited claim" in index and record["title"] in index
    assert sorted(path.name for path in (paper / "results/mine").iterdir()) == record["files"]


def test_verify_names_the_one_changed_number(paper, cli, here):
    shutil.copytree(paper, here, dirs_exist_ok=True)
    stored = here / "results/mine/sizes.csv"
    stored.write_text(stored.read_text("utf-8").replace("t,1,1", "t,1,2"))
    code, out, _ = cli("verify", "sub {x}/mine.ipynb")
    assert code == 1 and out.splitlines() == [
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
    # The kernel has a worker, and then never lets go of the interpreter's lock, so it cannot end by itself.
    hang = "import os, subprocess, sys\nsubprocess.Popen([sys.executable, '-c', 'import time; time.sleep(999)'])\n"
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
        assert (
            job.returncode == 130
            and errors.endswith("roughkit: interrupted\n")
            and errors.count("\n") == 2
        )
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
    assert (
        ended == code
        and message in errors
        and errors.count("\n") == 2
        and not (here / "results").exists()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "typed", "meant"), [("measure", "entropi", "entropy"), ("relation", "fuzy", "fuzzy")]
)
def test_a_misspelt_model_is_bad_input(name, typed, meant, cli, here):
    code, _, errors = cli("run", "your_data", "--out", "results", "-p", name, typed)
    assert code == 2 and meant in errors and not (here / "results").exists()


@pytest.mark.slow
def test_a_notebook_without_a_run_can_be_rerun(cli, here):
    write_notebook(here / "own.ipynb", "x = 1", "print(x)")
    assert [cli("run", "own.ipynb", "--out", "results")[0] for _ in range(2)] == [0, 0]


@pytest.mark.slow
def test_the_users_folders_stay_out_of_all_that_is_written(cli, here, tmp_path_factory):
    secret = tmp_path_factory.mktemp("secret")
    (secret / "zoo.csv").write_text("a,b,d\nx,x,p\nx,y,q\ny,y,q\n")
    method = "import warnings\ndef noisy(table):\n    warnings.warn('careful')\n    open(__file__ + '.absent')\n"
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
    assert (
        b"mine.py.absent" in written
        and secret.name.encode() not in written
        and here.name.encode() not in written
    )


@pytest.mark.slow
def test_a_slow_cell_shows_progress_and_a_kept_parameter_is_recorded(cli, here):
    start = "from roughkit.experiments import Run\nrun = Run('own', a=a)"
    write_notebook(
        here / "own.ipynb", "a = 1\nb = 1", start, "import time; time.sleep(6)\nrun.finish()"
    )
    code, _, errors = cli("run", "own.ipynb", "--out", ".", "-p", "b", "2")
    assert (
        code == 0
        and "working: " in errors
        and read_record(here / "own")["parameters"] == {"a": 1, "b": 2}
    )


def test_a_copy_in_this_folder_runs_and_not_the_kits(cli, here):
    assert find_notebook("compare").parent == ROOT / "notebooks"
    cli("init", ".")
    assert find_notebook("compare").resolve() == here / "compare.ipynb"


def staged(folder, **files):
    (stage := folder / f"stage{len(list(folder.iterdir()))}").mkdir()
    for name, text in files.items():
        (stage / f"{name}.csv").write_text(text)
    (stage / "run.json").write_text('{"format": 1}')
    return stage


def test_publishing_replaces_only_our_own_files(tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "cost.csv").write_text("the user's")
    publish(staged(tmp_path, old="1", kept="1"), out)
    publish(staged(tmp_path, new="2", kept="2\n"), out)
    assert sorted(path.name for path in out.iterdir()) == [
        "cost.csv",
        "kept.csv",
        "new.csv",
        "run.json",
    ]
    (out / "kept.csv").write_bytes(b"2\r\n")  # as git may check it out
    before = contents(out)
    with pytest.raises(ValueError, match="cost.csv is not roughkit's"):
        publish(staged(tmp_path, new="3", cost="3"), out)
    assert contents(out) == before
    (out / "new.csv").write_text("edited")
    for stage in staged(tmp_path, new="3"), staged(tmp_path):  # neither replaced nor removed
        with pytest.raises(ValueError, match="new.csv has been changed"):
            publish(stage, out)
    (out / "run.json").write_text('{"format": 2}')
    with pytest.raises(ValueError, match="newer roughkit"):
        read_record(out)
    with pytest.raises(ValueError, match="run.json is not roughkit's"):
        publish(staged(tmp_path), out)


@pytest.mark.parametrize("killed", [False, True])
def test_publishing_that_stops_at_any_step_mixes_nothing_and_blocks_nothing(
    killed, tmp_path, monkeypatch
):
    out, replace = tmp_path / "out", Path.replace
    for last in range(7):  # three files leave, and four come
        publish(staged(tmp_path, a="old", b="old"), out)
        before, moves = contents(out), count()

        def failing(source, target, last=last, moves=moves):
            if source != target and next(moves) == last:
                if killed:
                    patch.setattr(folders, "_restore", lambda _: None)
                raise PermissionError("held open")
            return replace(source, target)

        with monkeypatch.context() as patch, pytest.raises(PermissionError):
            patch.setattr(Path, "replace", failing)
            publish(staged(tmp_path, a="new", c="new", d="new"), out)
        assert len({path.read_text("utf-8") for path in out.glob("*.csv")}) <= 1
        if killed:
            assert (out / "run.json").exists() == (last == 0)
            folders.check_writable(out)
        assert contents(out) == before


def test_a_run_never_replaces_its_own_source(cli, here):
    cli("new", "mine")
    code, _, errors = cli("run", "mine.ipynb", "-p", "output_dir", ".")
    assert code == 2 and errors.startswith("roughkit: mine.ipynb is not roughkit's")


@pytest.mark.parametrize(("command", "file"), [("init", "mine/compare.py"), ("new", "mine.py")])
def test_no_command_overwrites_an_edit(command, file, cli, here):
    assert cli(command, "mine")[0] == 0
    (here / file).write_text("edited")
    assert cli(command, "mine")[0] == 2 and (here / file).read_text("utf-8") == "edited"


@pytest.mark.parametrize("name", ["my-paper", "statistics", "compare", "2024"])
def test_new_refuses_a_name_that_would_not_work(name, cli, here):
    assert cli("new", name)[0] == 2 and not list(here.iterdir())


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
    assert code == 0 and out.splitlines() == [
        "\ufeffrun,seed (parameter),decision,alphas,seed,name,size",
        "batch/1,1,'=x,0.1,9,007,",
        "batch/1,1,'=x,0.1,9,NA,",
        "batch/2,2,,0.2,9,β,-1e-05",
    ]
    assert (
        collect("batch")["alphas"].tolist() == [0.1, 0.1, 0.2]
        and collect("batch")["name"][1] == "NA"
    )
    assert [cli("collect", "batch", "--out", "all.csv")[0] for _ in range(2)] == [0, 2]
    assert (here / "all.csv").read_text(encoding="utf-8") == out and cli("collect", "absent")[
        0
    ] == 2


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
    assert (
        "An edited claim" in claims.read_text("utf-8")
        and repr(read_record(claims.parent)["parameters"]["share"]) == "1.0"
    )


def test_a_released_folder_can_be_indexed_collected_and_replaced(cli, here):
    shutil.copytree(RELEASED / "results", here, dirs_exist_ok=True)
    write_index(here, folders.records_in(here))
    assert "The cheapest reduct of weather has 3 of 4" in (here / "index.html").read_text("utf-8")
    joined = pd.read_csv(io.StringIO(cli("collect", ".")[1]))
    assert joined.drop(columns="run").equals(pd.read_csv(here / "your_data/runs.csv"))
    publish(staged(here, rules="new"), here / "your_data")
    assert sorted(path.name for path in (here / "your_data").iterdir()) == ["rules.csv", "run.json"]


def test_a_released_folder_can_be_verified(here):
    stored = RELEASED / "results/your_data"
    record = read_record(stored)
    plan = Plan("your_data", Settings(find_notebook("your_data")), record["parameters"], {})
    assert (plan.parameters, plan.record["data"]) == (record["parameters"], record["data"])
    assert not list(differences(stored, stored))
