"""The notebook on a user's table, run small."""

import numpy as np
import pandas as pd
import pytest
from small_runs import attempt, run

import roughkit as rk

from studies.your_data import classes, goals, prediction, searches


@pytest.mark.slow
def test_it_explains_a_tree_that_splits_on_a_missing_cell(tmp_path):
    results = run("your_data", tmp_path, alphas=[0, 1])
    assert "sgot is missing" in " ".join(results.table("tree_rules").index)
    assert "Of sgot it asks only whether the cell is missing" in results.page
    assert "tell no rows apart: age" in results.page
    assert results.table("short_rules").index[-1] == "else"
    assert len(results.table("short_rules")) < len(results.table("rules")) / 4
    assert (results.table("reducts")["size"] == 13).all()
    assert (results.folder / "cost_against_alpha.png").exists()


@pytest.mark.slow
def test_wide_and_hostile_names(tmp_path):
    rng = np.random.default_rng(0)
    hostile = ["<b>", "$x_1$", "a|b", "=1+1"]
    long = [f"{'a very long name ' * 5}{number}" for number in range(816)]
    frame = pd.DataFrame(rng.integers(0, 2, (40, 820)), columns=hostile + long)
    frame["诊断"] = np.array(["健康", "<i>", "$y^$", "-病"])[2 * frame["<b>"] + frame["=1+1"]]
    gaps = (rng.random(frame.shape) < 0.01) & frame.columns.isin(long)
    frame.mask(gaps).to_csv(tmp_path / "宽 表.csv", index=False)

    results = run("your_data", tmp_path, datasets="宽 表.csv", alphas=[0, 0.5], time_limit=2)
    assert results.table("reducts").loc["optimal", "attributes"] == "<b>; =1+1"
    assert set(results.table("rules")["decision"]) == {"健康", "<i>", "$y^$", "'-病"}
    assert r"\textless{}b\textgreater{}" in (results.folder / "rules.tex").read_text()
    assert "&lt;i&gt;" in results.page
    assert "<i>" not in results.page
    assert "&lt;b&gt;" in (results.folder.parent / "README.md").read_text()
    assert results.table("accuracy").loc["tree, reduct", "accuracy (%)"] > 60


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parameters", "goal"),
    [
        ({"relation": "neighbourhood", "radius": 0.1}, {"relation": rk.Neighbourhood(0.1)}),
        (
            {"relation": "fuzzy", "measure": "gini", "epsilon": 0.1},
            {"relation": rk.FuzzySimilarity(), "measure": "gini", "epsilon": 0.1},
        ),
    ],
)
def test_it_searches_the_numbers_under_a_numeric_relation(tmp_path, parameters, goal):
    results = run("your_data", tmp_path, datasets="wine", **parameters)
    best = rk.optimal_reduct(rk.datasets.load("wine"), **goal)
    assert results.table("reducts").loc["optimal", "attributes"] == "; ".join(best)
    assert "decomposition" not in results.table("reducts").index
    assert results.table("accuracy").loc["tree, reduct", "accuracy (%)"] > 70


@pytest.mark.slow
def test_it_names_its_binning_and_writes_no_identifier(tmp_path):
    frame = rk.datasets.load("iris").to_frame()
    frame.insert(0, "flower", [f"secret{row}x" for row in range(len(frame))])
    frame.to_csv(tmp_path / "mine.csv", index=False)
    results = run("your_data", tmp_path, datasets="mine.csv", binning="quantile")
    assert "Left out as identifiers: flower." in results.page
    assert "with quantile binning" in results.summary
    assert [path.name for path in results.folder.iterdir() if b"secret" in path.read_bytes()] == []
    assert results.table("frontier").index[-1] == results.table("reducts").loc["optimal", "cost"]


@pytest.mark.slow
def test_it_refuses_two_tables(tmp_path):
    done = attempt("your_data", tmp_path, datasets=["zoo", "car"])
    assert done.returncode != 0
    assert "studies one table" in done.stderr


@pytest.mark.parametrize(
    ("name", "stride", "wrong", "noisy"),
    [("mushroom", 10, 0, False), ("mushroom", 10, 0.15, True), ("car", 1, 0, False)],
)
def test_a_table_looks_noisy_once_labels_are_wrong(name, stride, wrong, noisy):
    rng = np.random.default_rng(0)
    frame = rk.datasets.load(name).dropna().to_frame().iloc[::stride].copy()
    kept = rng.random(len(frame)) >= 2 * wrong  # half of the shuffled labels stay right
    frame["class"] = frame["class"].where(kept, rng.permutation(frame["class"]))
    table = rk.DecisionTable.from_frame(frame)
    goal = goals.Goal(rk.Tolerance())
    rows = prediction.cross_validation(name, table, 0, folds=5, time_limit=1, goal=goal)
    assert prediction.looks_noisy(table, pd.DataFrame(rows)) == noisy


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("fuzy", None, "gini", 0), "relation must be"),
        (("fuzzy", 0.1, "gini", 0), "only the neighbourhood relation has a radius"),
        ((None, None, "gni", 0), "did you mean 'gini'"),
        ((None, None, 0.4, 0), "beta must be"),
    ],
)
def test_it_refuses_a_goal_that_it_does_not_support(arguments, message):
    with pytest.raises(ValueError, match=message):
        goals.goal_of(*arguments)


def test_methods_are_left_out_with_their_reasons():
    goal = goals.Goal(rk.Tolerance())
    assert searches.left_out(rk.datasets.load("zoo"), goal) == {}
    too_slow = "too slow on so large a table"
    for_complete = "only for complete tables"
    assert searches.left_out(rk.datasets.load("mushroom"), goal) == {
        "genetic": too_slow,
        "ant_colony": too_slow,
        "decomposition": for_complete,
        "whole_table": for_complete,
    }


def rare_faults():
    """About a tenth of the rows have a == b == 0. All faults are there, but as a minority."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 3, (900, 3)), columns=list("abc"))
    is_fault = (frame["a"] == 0) & (frame["b"] == 0) & (rng.random(900) < 0.3)
    return frame.assign(state=np.where(is_fault, "fault", "ok"))


def test_the_figures_of_the_classes_agree_with_the_accuracy():
    table = rk.DecisionTable.from_frame(rare_faults())
    goal = goals.Goal(rk.Tolerance())
    rows = prediction.cross_validation("faults", table, 0, 3, 1, goal, class_weight="balanced")
    folded = prediction.with_mean_recall(table, pd.DataFrame(rows).assign(repeat=0))
    for model, of_model in folded.groupby("model"):
        counts = prediction.confusion(table, of_model)
        assert counts.sum(axis=1).tolist() == np.bincount(table.decision_codes).tolist()
        assert counts.trace() / 9 == pytest.approx(of_model["accuracy"].mean())
        recall = classes.class_figures(table, folded, model)["recall (%)"]
        assert recall.mean() == pytest.approx(of_model["mean recall"].mean())
    guessing = classes.class_figures(table, folded, prediction.MAJORITY)
    assert guessing["recall (%)"].tolist() == [0, 100]
    assert prediction.beats_majority(folded, "mean recall")
    assert not prediction.beats_majority(folded)


@pytest.mark.slow
def test_class_weights_find_a_rare_class(tmp_path):
    rare_faults().to_csv(tmp_path / "faults.csv", index=False)
    results = run("your_data", tmp_path, datasets="faults.csv", class_weight="balanced")
    assert results.table("classes").loc["fault", "recall (%)"] > 90
    assert results.table("classes").loc["fault", "precision (%)"] < 50
    assert results.table("confusion").to_numpy().sum() == 900
    in_rules = results.table("chosen")["folds with it in the short rules"]
    assert in_rules[["a", "b"]].tolist() == [2, 2]
    assert "mean recall" in results.summary
