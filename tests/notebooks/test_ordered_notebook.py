"""The notebook on ordered data, and its section of the benchmark."""

import pandas as pd
import pytest
from conftest import ROOT
from small_runs import run
from test_visible_code import pasted, visible_cells

import roughkit as rk

from studies import ordered
from studies.benchmark import ordered as races


def test_the_visible_code_bears_out_the_text():
    variables, printed = pasted(visible_cells(ROOT / "notebooks/ordered.ipynb"))
    assert "in a clash: ['D', 'E']" in printed[1]
    assert "ordinary dependency: 1.0" in printed[1]
    flats = variables["flats"]
    flats.loc["E", "verdict"] = "fair"
    table = rk.DecisionTable.from_frame(flats, numeric=["size", "rent"])
    assert not any(union.boundary for union in rk.unions(table, variables["better"]).values())


def test_every_clash_of_car_is_counted():
    car = rk.datasets.load("car")
    pairs = rk.loss(car, None, rk.Dominance(), "pairs") * len(car) / 2
    assert ordered.clashes(car)["pairs of cars"].sum() == pytest.approx(pairs)


def test_the_summary_follows_the_runs():
    methods = [ordered.label_of(0.1), ordered.label_of(0), ordered.SHORT]
    runs = pd.DataFrame({"method": methods, "accuracy": [70, 40, 90], "label_noise": 0.2})
    assert ordered.summary(runs) == (
        "With 20% of the labels wrong, dominance rules at consistency 0 are right on 40.0% of "
        "new cars, those at 0.1 on 70.0%, and short rules on 90.0%."
    )


@pytest.mark.parametrize("case", races.cases(0), ids=str)
def test_plain_numpy_gives_the_same_answers(case):
    _, rules = races.against_numpy(**case, repeats=1, seed=0)  # it checks the region itself
    assert rules["size"] == rules["rival size"]


@pytest.mark.slow
def test_wrong_labels_ruin_certain_rules_and_consistency_helps(tmp_path):
    results = run("ordered", tmp_path, label_noise=[0, 0.1], consistencies=[0, 0.02])
    accuracy = results.table("runs").groupby(["label_noise", "method"])["accuracy"].mean()
    assert accuracy[0, ordered.label_of(0)] > 90
    assert accuracy[0.1, ordered.label_of(0.02)] > accuracy[0.1, ordered.label_of(0)] + 10
    assert f"{accuracy[0.1, ordered.SHORT]:.1f}%" in results.summary
    assert (results.folder / "cones.png").exists()
