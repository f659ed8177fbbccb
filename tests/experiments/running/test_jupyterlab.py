"""One real kernel, driven as JupyterLab drives it, beside a notebook in a copy of the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
from conftest import ROOT, posix_only
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

from roughkit.experiments.running.folders import records_in
from roughkit.experiments.running.scaffold import new_paper

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    new_paper(project / "papers/mine")
    return project


@pytest.fixture(scope="module")
def lab(project):
    """Runs a cell. The kernel takes the project for the checkout, and so never writes in ours."""
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel(cwd=project / "papers")
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(120)

    def cell(code, fails=False, interrupt_at=None):
        shown = SimpleNamespace(text="", error="", streams=set())

        def listen(message):
            content = message["content"]
            shown.streams.add(content.get("name"))
            shown.text += content.get("text", "") + content.get("data", {}).get("text/plain", "")
            shown.error += re.sub(
                r"\x1b\[.*?m", "", "\n".join(content.get("traceback", []))
            ).strip()
            if interrupt_at and interrupt_at in content.get("text", ""):
                manager.interrupt_kernel()

        reply = client.execute_interactive(
            code, allow_stdin=True, stop_on_error=False, output_hook=listen, timeout=280
        )
        assert (reply["content"]["status"] == "error") == fails, shown.error
        return shown

    cell(
        "import pathlib, roughkit.experiments.running.settings as s\n"
        f"s.ROOT = pathlib.Path({str(project)!r})"
    )
    cell("import pandas as pd, roughkit as rk\nfrom roughkit.experiments import Run, grid")
    yield cell
    client.stop_channels()
    manager.shutdown_kernel()


def run_all(lab, path, changes):
    cells = json.loads(path.read_bytes())["cells"]
    parameters, *cells = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return "".join(lab(cell).text for cell in [f"{parameters}\n{changes}", *cells])


def test_a_paper_runs_on_a_dataframe_and_sees_an_edit_of_its_module(lab, project):
    lab("# Parameters\nunrelated = 3")
    changes = (
        "datasets = [rk.datasets.load('weather').to_frame(), rk.datasets.load('zoo')]\nrepeats = 1"
    )
    module = project / "papers/mine.py"
    for size in ("len(reduct)", "len('x' * 4)"):
        module.write_text(module.read_text("utf-8").replace("len(reduct)", size))
        shown = run_all(lab, project / "papers/mine.ipynb", changes)
        [sizes] = project.glob("runs/mine/*/sizes.csv")
        assert str(sizes.parent) in shown
        assert sizes.read_text("utf-8").endswith("table 1,4,4\ntable 2,4,4\n") == (
            size != "len(reduct)"
        )


def test_an_uploaded_file_is_read_before_the_projects(lab, project):
    for name, column in [("papers/up.csv", "beside"), ("up.csv", "root"), ("other.csv", "root")]:
        (project / name).write_text(f"{column},d\nx,p\ny,q\n")
    code = "run = Run('mine', datasets=['up.csv', 'other.csv'])\n"
    code += "print([table.attributes for table in run.tables.values()])"
    for _ in range(2):
        shown = lab(code).text
        assert "[('beside',), ('root',)]" in shown
        assert shown.count("two files up.csv: read the one beside the notebook") == 1


def test_run_all_sees_an_edit_of_an_imported_helper(lab, project):
    lab("Run('mine')")
    for value in (1, 22):
        (project / "papers/helper.py").write_text(f"def unit(): return [{{'x': {value}}}]")
        lab("from helper import unit")
        assert f"[{value}]" in lab("print(Run('mine').sweep(unit, [{}])['x'].tolist())").text


def test_the_users_file_is_refused_before_the_run_ends(lab, project):
    (project / "cost.csv").write_text("the user's")
    shown = lab("Run('mine', output_dir='.').table('cost', pd.DataFrame({'a': [1]}))", fails=True)
    assert "cost.csv is not roughkit's" in shown.error
    assert (project / "cost.csv").read_text("utf-8") == "the user's"
    lab("run = Run('mine', output_dir='.'); run.text('protocol.tex', 'β'); run.finish()")
    assert (project / "protocol.tex").read_text(encoding="utf-8") == "β"


@pytest.mark.parametrize("where", ["n_jobs=2", "scheduler=cluster.scheduler_address"])
def test_workers_see_edits_of_the_module_and_its_neighbour(lab, project, where):
    if "cluster" in where:
        pytest.importorskip("distributed")
        lab("import distributed")
        lab(
            "cluster = distributed.LocalCluster("
            "n_workers=1, host='127.0.0.1', dashboard_address=None)"
        )
    code = f"run = Run('units', {where})\n"
    code += "print(run.sweep(run.module.unit, [{'k': 1}, {'k': 2}])['x'].tolist())"
    for own, neighbours in [(1, 10), (2, 10), (2, 200)]:
        (project / "papers/aside.py").write_text(f"def value(): return {neighbours}")
        (project / "papers/units.py").write_text(
            f"import aside\ndef unit(k): return [{{'x': {own} * k + aside.value()}}]"
        )
        assert str([own + neighbours, 2 * own + neighbours]) in lab(code).text
    if "cluster" in where:
        lab("cluster.close()")


def test_a_misspelt_table_gets_one_line(lab):
    shown = lab("Run('mine', datasets='hepatits')", fails=True)
    assert shown.error == "ValueError: unknown table 'hepatits'; did you mean 'hepatitis'?"


def test_a_progress_bar_leaves_nothing_on_the_error_stream(lab):
    shown = lab("import time\nRun('mine').sweep(lambda: [{'x': time.sleep(4)}], [{}])")
    assert "0/1" in shown.text
    assert "stderr" not in shown.streams


STUDY = """
from constants import FACTOR
WEIGHTS = {{"a": 0}}
def offset(): return {offset}
def unit(k): return [{{"x": k * FACTOR + offset() + WEIGHTS["a"]}}]
"""


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_rerunning_only_the_sweeps_cell_uses_todays_code(lab, project, n_jobs):
    name = f"study{n_jobs}"
    module = project / f"papers/{name}.py"
    constants = project / "papers/constants.py"

    def swept(**options):
        shown = lab("print(run.sweep(unit, [{'k': 1}, {'k': 2}])['x'].tolist())", **options)
        return shown.text + shown.error

    constants.write_text("FACTOR = 1")
    module.write_text(STUDY.format(offset=0))
    lab(f"run = Run('{name}', n_jobs={n_jobs}, resume=True)\npaper = run.module\nunit = paper.unit")
    assert "[1, 2]" in swept()
    module.write_text(STUDY.format(offset=5))
    assert "[6, 7]" in swept()
    constants.write_text("FACTOR = 2")
    assert "[7, 9]" in swept()
    module.write_text("def unit(:")
    assert f"cannot load {name}.py: SyntaxError" in swept(fails=True)
    module.write_text(STUDY.format(offset=0))
    assert "[2, 4]" in swept()
    lab("run.finish()")

    lab("paper.offset = lambda: 100")
    assert "[102, 104]" in swept()
    lab("paper.WEIGHTS['a'] = 1000")
    assert "[1102, 1104]" in swept()
    constants.write_text("FACTOR = 3")
    assert "[1103, 1106]" in swept()
    assert f"A cell replaced {name}.WEIGHTS, {name}.offset." in lab("run.finish()").text
    published = [pd.read_csv(path) for path in project.glob(f"runs/{name}/*/runs.csv")]
    assert sorted(rows["x"].tolist() for rows in published) == [[2, 4], [1103, 1106]]
    lab(f"import sys; del sys.modules['{name}']")


def test_replacing_only_a_packages_alias_is_refused(lab, project):
    (project / "papers/bundle").mkdir()
    (project / "papers/bundle/__init__.py").write_text("from bundle.steps import score")
    (project / "papers/bundle/steps.py").write_text("def score(): return 1")
    lab("import bundle\nrun = Run('mine')\nbundle.score = lambda: 2")
    assert "replace bundle.steps.score too" in lab("run.sweep(list, [])", fails=True).error
    lab("bundle.score = bundle.steps.score\nrun.sweep(list, [])")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("methods", "[lambda table: table.attributes[:size()]]"),
        ("relation", "rk.Pairwise(lambda x, y: abs(x - y) < size() / 10)"),
    ],
)
def test_an_edit_of_code_in_a_cell_gets_another_folder(lab, project, name, value):
    for size in (1, 2, 1):
        lab(f"def size(): return {size}")
        lab(f"Run('edited_{name}', {name}={value}).finish()")
    records = records_in(project / f"runs/edited_{name}").values()
    assert len({record["code"][name] for record in records}) == len(records) == 2


def test_a_method_from_a_cell_survives_an_interrupt(lab, project):
    """The interrupt comes while the sandbox of a working method lies idle."""
    lab("def everything(table, relation):\n    return table.attributes")
    changes = "methods = ['greedy', everything]\ndatasets = 'weather'\n"
    changes += "alphas = [0]\nrepeats = 1\nn_jobs = 1\nseed = "
    for seed in "12":
        run_all(lab, ROOT / "notebooks/compare.ipynb", f"output_dir = 'compared'\n{changes}{seed}")
        shown = lab(
            "print(pd.read_csv('../compared/runs.csv').set_index('method')['status'].to_dict())"
        ).text
        assert "'everything': 'ok'" in shown
        assert set(re.findall(r": '(.*?)'", shown)) == {"ok"}
        lab(
            "import time; print('now', flush=True); time.sleep(200)", fails=True, interrupt_at="now"
        )


@posix_only
def test_make_lab_puts_the_command_on_the_path(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    (tmp_path / "jupyterlab.py").write_text(
        "import shutil; print('found', shutil.which('roughkit'))"
    )  # a stand-in
    environment = {"PATH": os.defpath}
    done = subprocess.run(
        ["make", "lab", f"PYTHON={sys.executable}"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
    )
    assert f"found {os.path.dirname(sys.executable)}/roughkit" in done.stdout.decode()  # noqa: PTH120
