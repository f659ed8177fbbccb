"""One real kernel, driven as JupyterLab drives it, beside a notebook in a copy of the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from conftest import ROOT, posix_only
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

from roughkit.experiments.running.scaffold import new_paper

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    new_paper(project / "papers/mine")
    return project


@pytest.fixture(scope="module")
def lab(project):
    """Runs a cell. The kernel takes the project for the kit's checkout, so that no test writes in the real one."""
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel(cwd=project / "papers")
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(120)

    def cell(code, fails=False, interrupt_at=None):
        shown = SimpleNamespace(text="", error="")

        def listen(message):
            content = message["content"]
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
        f"import pathlib, roughkit.experiments.running.settings as s; s.ROOT = pathlib.Path({str(project)!r})"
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
    code = "print([table.attributes for table in Run('mine', datasets=['up.csv', 'other.csv']).tables.values()])"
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
    assert (
        "cost.csv is not roughkit's" in shown.error
        and (project / "cost.csv").read_text("utf-8") == "the user's"
    )
    lab("run = Run('mine', output_dir='.'); run.text('protocol.tex', 'β'); run.finish()")
    assert (project / "protocol.tex").read_text(encoding="utf-8") == "β"


@pytest.mark.parametrize("where", ["n_jobs=2", "scheduler=cluster.scheduler_address"])
def test_workers_see_edits_of_the_module_and_its_neighbour(lab, project, where):
    if "cluster" in where:
        pytest.importorskip("distributed")
        lab("import distributed")
        lab(
            "cluster = distributed.LocalCluster(n_workers=1, host='127.0.0.1', dashboard_address=None)"
        )
    code = f"run = Run('units', {where}); print(run.sweep(run.module.unit, [{{'k': 1}}, {{'k': 2}}])['x'].tolist())"
    for own, neighbours in [(1, 10), (2, 10), (2, 200)]:
        (project / "papers/aside.py").write_text(f"def value(): return {neighbours}")
        (project / "papers/units.py").write_text(
            f"import aside\ndef unit(k): return [{{'x': {own} * k + aside.value()}}]"
        )
        assert str([own + neighbours, 2 * own + neighbours]) in lab(code).text
    if "cluster" in where:
        lab("cluster.close()")


def test_a_method_from_a_cell_survives_an_interrupt(lab, project):
    """The interrupt comes while the sandbox of a working method lies idle."""
    lab("def everything(table, relation):\n    return table.attributes")
    changes = "methods = ['greedy', everything]\ndatasets = 'weather'\nalphas = [0]\nrepeats = 1\nn_jobs = 1\nseed = "
    for seed in "12":
        run_all(lab, ROOT / "notebooks/compare.ipynb", f"output_dir = 'compared'\n{changes}{seed}")
        shown = lab(
            "print(pd.read_csv('../compared/runs.csv').set_index('method')['status'].to_dict())"
        ).text
        assert "'everything': 'ok'" in shown and set(re.findall(r": '(.*?)'", shown)) == {"ok"}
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
