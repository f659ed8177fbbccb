"""The models beside the notebook, and the notebook run small."""

import pandas as pd
import pytest
from conftest import ROOT, roughkit
from small_runs import Results
from test_visible_code import pasted, visible_cells

from studies import models as study


@pytest.mark.slow
def test_the_models_give_an_independent_implementations_sizes(tmp_path):
    # A user's own file of this name must not take the place of the kit's.
    (tmp_path / "models.py").write_text("mine = 1\n")
    parameters = ["-p", "datasets", "wine", "-p", "ordered", "wine", "-p", "n_jobs", "2"]
    done = roughkit("run", "models", *parameters, "--out", "out", cwd=tmp_path)
    assert done.returncode == 0, done.stderr

    results = Results(tmp_path / "out" / "models")
    optima = results.table("reducts", index="model").query("search == 'optimum'")
    assert len(optima) == 6
    assert optima["proven"].all()
    assert optima.loc["Gaussian kernel", "size"] == 9
    assert optima.loc["ordered weights", "size"] == 8
    assert optima.loc["fuzzy entropy", "size"] == 8
    assert "says monotone=True, but" in results.page
    assert "At ε = 0.05" in results.summary


def test_the_visible_code_gives_the_answers_of_the_pages_models():
    variables, printed = pasted(visible_cells(ROOT / "notebooks/models.ipynb"))
    assert "says monotone=True, but" in printed[-1]

    stored = pd.read_csv(ROOT / "results/models/reducts.csv").query("search == 'optimum'")
    optima = stored.set_index(["dataset", "model"])["attributes"]
    assert "; ".join(variables["by_dependency"]) == optima["wine", "Gaussian kernel"]
    assert "; ".join(variables["by_weights"]) == optima["wine", "ordered weights"]

    name = "breast-cancer-wisconsin"
    [unit] = study.units({name: variables["tumours"]}, {}, ordered=[name])
    _, optimum = study.searches(**unit, epsilon=0.05, time_limit=60)
    assert "; ".join(variables["by_dominance"]) == optimum["attributes"]
