"""Each notebook with small parameters, and what it wrote."""

import json
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import ROOT, activated, roughkit

import roughkit as rk
from roughkit.experiments.parameters import CHECKS
from roughkit.experiments.runner import _defaults


def run(notebook, folder, **parameters):
    (folder / "p.yml").write_text(yaml.safe_dump({"format": 1, "n_jobs": 1} | parameters))
    done = roughkit("run", notebook, "-f", "p.yml", "--out", "out", cwd=folder)
    assert done.returncode == 0, done.stderr
    out = folder / "out" / notebook
    record = json.loads((out / "run.json").read_text())
    assert sorted(path.name for path in out.iterdir()) == record["files"]
    for one, other in [(".png", ".pdf"), (".tex", ".csv")]:
        assert all(path.with_suffix(other).exists() for path in out.glob(f"*{one}"))
    assert str(folder) not in (out / f"{notebook}.ipynb").read_text()
    return out, lambda name: pd.read_csv(out / f"{name}.csv", index_col=0)


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_sources_have_no_outputs_and_check_every_parameter(path):
    cells = nbformat.read(path, 4).cells
    assert not any(cell.get("outputs") for cell in cells)
    assert all(name in CHECKS and f"{name}={name}" in cells[2].source for name in _defaults(path))


def test_decomposition(tmp_path):
    out, table = run(
        "decomposition", tmp_path, datasets=["mushroom", "dermatology"], repeats=1, rows=[300, 600], redundant=[1, 4]
    )
    verdicts = table("claims")["verdict"]
    assert list(verdicts.index) == [f"D{k}" for k in range(1, 11)]
    assert verdicts[["D1", "D2", "D3", "D4", "D8"]].tolist() == [
        "reproduced",
        "reproduced",
        "not run",
        "same trend",
        "not reproduced",
    ]
    assert table("reduct_sizes").loc["dermatology", ["baseline", "decomposition", "optimum"]].tolist() == [6, 7, 6]
    assert json.loads((out / "run.json").read_text())["timings"]["claims"] == ["D5", "D6", "D9", "D10"]
    assert "The mushroom trace" in nbformat.read(out / "decomposition.ipynb", 4).cells[3].outputs[0].data["text/html"]
    assert "| D2 | The mushroom trace | reproduced |" in (out.parent / "README.md").read_text()


def test_compatibility_tree(tmp_path):
    _, table = run("compatibility_tree", tmp_path, datasets=["house-votes-84"], repeats=1, folds=3, bias_tables=40)
    assert table("claims")["verdict"][:3].tolist() == ["reproduced", "not run", "not reproduced"]
    accuracy = table("accuracy")
    assert len(accuracy) == 14 and accuracy["accuracy"].between(85, 99).all()
    sizes = accuracy.pivot(index="criterion", columns="pruning", values="leaves")
    assert (sizes["pruned"] < sizes["unpruned"]).all()
    assert np.allclose(table("bias").sum(axis=1), 100)


def test_cost_sensitive(tmp_path):
    _, table = run("cost_sensitive", tmp_path, alphas="[0.1, 0.5]", thetas=[0, -0.5, -5], repeats=1)
    verdicts = table("claims")["verdict"]
    assert verdicts["C1"] == "not reproduced" and verdicts["C5"] == "reproduced" and "not run" not in set(verdicts)
    costs = (
        table("runs").loc["cost_grid"].pivot(index=["dataset", "binning", "alpha"], columns="algorithm", values="cost")
    )
    assert len(costs) == 18 and costs["optimal"].equals(costs["Algorithm 2"])
    assert (costs["optimal"] <= costs["Algorithm 3"]).all() and (costs["Algorithm 3"] <= costs["Algorithm 1"]).all()


METHODS = """
import os
def everything(table, relation): print("a stray print"); return table.attributes
def nothing(table, relation): return []
def raises(table, relation): return 1 / 0
def misspells(table, relation): return ["nose"]
def crashes(table, relation): os._exit(3) if len(table) == 14 else None
def hangs(table, relation): return sum(range(10**13)) if len(table) == 14 else table.attributes
"""


def test_compare_records_every_kind_of_failure(tmp_path):
    (tmp_path / "mine.py").write_text(METHODS)
    own = [f"mine.py:{name}" for name in ["everything", "nothing", "raises", "misspells", "crashes", "hangs"]]
    methods = [
        {"function": "greedy", "label": "=1+1 $x_1$"},
        "decomposition",
        "information_gain.py:weighted_gain",
        *own,
    ]
    out, table = run(
        "compare",
        tmp_path,
        methods=methods,
        datasets=["weather", "bridges"],
        alphas=[0.5],
        repeats=1,
        folds=2,
        time_limit=2,
    )
    runs = table("runs").set_index(["dataset", "method"])
    assert runs.loc["weather", "status"].tolist() == ["ok"] * 4 + ["invalid", "error", "error", "error", "timed out"]
    assert runs.loc[("bridges", "decomposition"), "status"] == "not applicable"
    assert runs.loc[("weather", "raises"), "note"] == "ZeroDivisionError: division by zero (mine.py, line 5)"
    assert runs.loc[("bridges", "everything"), ["keeps dependency", "same region", "minimal"]].tolist() == [
        True,
        True,
        False,
    ]
    valid = runs[runs["status"] == "ok"]
    assert (
        np.allclose(valid["excess"], 100 * (valid["cost"] / valid["optimum"] - 1))
        and valid["accuracy"].between(1, 100).all()
    )
    assert table("summary").index[0] == "'=1+1 $x_1$" and r"=1+1 \$x\_1\$ &" in (out / "summary.tex").read_text()
    page = (out / "compare.html").read_text()
    assert "Too few data sets" in page and "ZeroDivisionError" in page


def test_your_data_with_wide_and_hostile_names(tmp_path):
    rng, odd = np.random.default_rng(0), ["<b>", "$x_1$", "a|b", "=1+1"]
    frame = pd.DataFrame(
        rng.integers(0, 2, (40, 820)), columns=[*odd, *(f"{'a very long name ' * 5}{k}" for k in range(816))]
    )
    frame["诊断"] = np.array(["健康", "<i>", "$y^$", "-病"])[2 * frame["<b>"] + frame["=1+1"]]
    frame.mask((rng.random(frame.shape) < 0.01) & (np.arange(821) % 820 > 3)).to_csv(
        tmp_path / "宽 表.csv", index=False
    )
    out, table = run("your_data", tmp_path, datasets="宽 表.csv", alphas=[0, 0.5], repeats=1, folds=2, time_limit=2)
    assert table("reducts").loc["optimal", "attributes"] == "<b>; =1+1"
    assert set(table("rules")["decision"]) == {"健康", "<i>", "$y^$", "'-病"}
    assert r"\textless{}b\textgreater{}" in (out / "rules.tex").read_text()
    page = (out / "your_data.html").read_text()
    assert "&lt;i&gt;" in page and "<i>" not in page and "&lt;b&gt;" in (out.parent / "README.md").read_text()
    assert (out / "cost_against_alpha.png").exists() and table("accuracy").loc["tree, reduct", "accuracy (%)"] > 60


def test_benchmark_units_check_their_answers(monkeypatch):
    from roughkit.experiments import benchmark

    races = pd.DataFrame([*benchmark.against_backtracking("bridges", 1, 0), *benchmark.against_sklearn("car", 1)])
    assert (
        benchmark.ratios(races.assign(dataset="t"))["ratio"].tolist()
        == (races["rival seconds"] / races["seconds"]).tolist()
    )
    assert benchmark.growth("decomposition", 5000, 1, 0)[0]["size"] == 6
    monkeypatch.setitem(benchmark.CALLS, "decomposition", lambda _: rk.Reduct(("a1",), 1, 1, "wrong", rk.Tolerance()))
    with pytest.raises(AssertionError, match="gave no reduct"):
        benchmark.growth("decomposition", 500, 1, 0)


def test_plain_papermill_refuses_a_misspelt_parameter(tmp_path):
    command = [sys.executable, "-m", "papermill", ROOT / "notebooks/your_data.ipynb", "out.ipynb", "-p", "sed", "3"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=activated())
    assert done.returncode == 1 and "did you mean 'seed'" in done.stderr and not (tmp_path / "runs").exists()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_tables_compile(tmp_path):
    from roughkit.experiments.export import to_latex

    table = to_latex(pd.DataFrame({"α & θ": ["[x] <b> $x_1$ a|b #~^\\", "* 2 < x ≤ 3 {%}"], "n": [1.5, np.nan]}))
    (tmp_path / "t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{table}\end{{document}}"
    )
    assert (
        subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True, input=b"").returncode
        == 0
    )
