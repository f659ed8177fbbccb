"""The `your_data` and `noise` notebooks with small parameters, and what they wrote."""

import json
import time

import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import roughkit

import roughkit as rk

from studies import noise, your_data


def attempt(notebook, folder, **parameters):
    (folder / "p.yml").write_text(
        yaml.safe_dump({"format": 1, "n_jobs": 1, "repeats": 1, "folds": 2} | parameters)
    )
    return roughkit("run", notebook, "-f", "p.yml", "--out", "out", cwd=folder)


def run(notebook, folder, **parameters):
    done, out = attempt(notebook, folder, **parameters), folder / "out" / notebook
    assert done.returncode == 0, done.stderr
    return (
        out,
        (out / f"{notebook}.html").read_text(encoding="utf-8"),
        lambda name: pd.read_csv(out / f"{name}.csv", index_col=0),
    )


@pytest.mark.slow
def test_your_data_explains_a_tree_that_splits_on_a_missing_cell(tmp_path):
    out, page, table = run("your_data", tmp_path, alphas=[0, 1])
    assert "sgot is missing" in " ".join(table("tree_rules").index)
    assert (
        "Of sgot it asks only whether the cell is missing" in page
        and "tell no rows apart: age" in page
    )
    assert (
        table("short_rules").index[-1] == "else"
        and len(table("short_rules")) < len(table("rules")) / 4
    )
    assert (table("reducts")["size"] == 13).all() and (out / "cost_against_alpha.png").exists()


@pytest.mark.slow
def test_your_data_with_wide_and_hostile_names(tmp_path):
    rng, odd = np.random.default_rng(0), ["<b>", "$x_1$", "a|b", "=1+1"]
    names = [*odd, *(f"{'a very long name ' * 5}{k}" for k in range(816))]
    frame = pd.DataFrame(rng.integers(0, 2, (40, 820)), columns=names)
    frame["诊断"] = np.array(["健康", "<i>", "$y^$", "-病"])[2 * frame["<b>"] + frame["=1+1"]]
    gaps = (rng.random(frame.shape) < 0.01) & (np.arange(821) % 820 > 3)
    frame.mask(gaps).to_csv(tmp_path / "宽 表.csv", index=False)
    out, page, table = run(
        "your_data", tmp_path, datasets="宽 表.csv", alphas=[0, 0.5], time_limit=2
    )
    assert table("reducts").loc["optimal", "attributes"] == "<b>; =1+1"
    assert set(table("rules")["decision"]) == {"健康", "<i>", "$y^$", "'-病"}
    assert r"\textless{}b\textgreater{}" in (out / "rules.tex").read_text()
    assert (
        "&lt;i&gt;" in page
        and "<i>" not in page
        and "&lt;b&gt;" in (out.parent / "README.md").read_text()
    )
    assert table("accuracy").loc["tree, reduct", "accuracy (%)"] > 60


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
def test_your_data_searches_the_numbers_under_a_numeric_relation(tmp_path, parameters, goal):
    _, _, table = run("your_data", tmp_path, datasets="wine", **parameters)
    best = rk.optimal_reduct(rk.datasets.load("wine"), **goal)
    assert table("reducts").loc["optimal", "attributes"] == "; ".join(best)
    assert (
        "decomposition" not in table("reducts").index
        and table("accuracy").loc["tree, reduct", "accuracy (%)"] > 70
    )


@pytest.mark.parametrize(
    ("name", "wrong", "noisy"),
    [("mushroom", 0, False), ("mushroom", 0.15, True), ("car", 0, False)],
)
def test_a_table_looks_noisy_once_labels_are_wrong(name, wrong, noisy):
    rng, frame = np.random.default_rng(0), rk.datasets.load(name).dropna().to_frame()
    frame = frame.iloc[:: 10 if name == "mushroom" else 1].copy()
    frame["class"] = frame["class"].where(
        rng.random(len(frame)) >= 2 * wrong, rng.permutation(frame["class"])
    )
    table = rk.DecisionTable.from_frame(frame)
    folded = pd.DataFrame(
        your_data.cross_validation(name, table, 0, folds=5, time_limit=1, goal={})
    )
    assert your_data.noise_text(table, folded)[0] == noisy


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("fuzy", None, "gini", 0), "relation must be"),
        (("fuzzy", 0.1, "gini", 0), "only the neighbourhood relation has a radius"),
        ((None, None, "gni", 0), "did you mean 'gini'"),
        ((None, None, 0.4, 0), "beta must be"),
    ],
)
def test_your_data_refuses_a_goal_that_it_does_not_support(arguments, message):
    with pytest.raises(ValueError, match=message):
        your_data.goal_of(*arguments)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("notebook", "parameters", "message"),
    [
        ("your_data", {"datasets": ["zoo", "car"]}, "studies one table"),
        ("noise", {"held_noise": 2}, "held_noise must"),
    ],
)
def test_refusals(tmp_path, notebook, parameters, message):
    done = attempt(notebook, tmp_path, **parameters)
    assert done.returncode and message in done.stderr


def test_one_wrong_label_makes_every_attribute_necessary():
    clean, tiny = noise.patients(wrong=False), noise.patients(wrong=True)
    assert (clean.decision_codes != tiny.decision_codes).sum() == 1 and len(
        rk.optimal_reduct(tiny)
    ) == 4
    found = [rk.optimal_reduct(tiny, measure="entropy", epsilon=e).attributes for e in (0.25, 0.9)]
    assert found == [rk.optimal_reduct(clean).attributes, ("fever",)]


def test_the_recommended_epsilon_is_the_smallest_that_is_nearly_best():
    assert (
        noise.where_to_start(pd.Series([80, 86.9, 87.2, 88, 70], [0, 0.05, 0.1, 0.2, 0.8])) == 0.1
    )


def test_a_step_shows_progress_only_once_it_is_slow(capsys):
    with your_data.progress("quick", after=60):
        pass
    with your_data.progress("slow", after=0.1):
        time.sleep(1.5)
    shown = capsys.readouterr().err
    assert "slow: 00:0" in shown and "quick" not in shown


@pytest.mark.slow
def test_your_data_names_its_binning_and_writes_no_identifier(tmp_path):
    frame = rk.datasets.load("iris").to_frame()
    frame.insert(0, "flower", [f"secret{k}x" for k in range(len(frame))])
    frame.to_csv(tmp_path / "mine.csv", index=False)
    out, page, table = run("your_data", tmp_path, datasets="mine.csv", binning="quantile")
    assert "Left out as identifiers: flower." in page
    assert (
        "with quantile binning"
        in json.loads((out / "run.json").read_text(encoding="utf-8"))["summary"]
    )
    assert [path.name for path in out.iterdir() if b"secret" in path.read_bytes()] == []
    assert table("frontier").index[-1] == table("reducts").loc["optimal", "cost"]


@pytest.mark.slow
def test_noise(tmp_path):
    out, _, table = run(
        "noise",
        tmp_path,
        datasets="house-votes-84",
        epsilons=[0, 0.5],
        label_noise=[0, 0.2],
        held_epsilon=0.5,
    )
    runs = table("runs")
    assert not runs["unproven"].any()
    by_method = runs.loc["reducts"].pivot_table(
        ["size", "cost"], ["label_noise", "epsilon", "fold"], "method"
    )
    assert (by_method["size"].min(axis=1) == by_method["size", "smallest"]).all()
    assert (by_method["cost"].min(axis=1) == by_method["cost", "cheapest"]).all()
    assert by_method["size", "smallest"][0.2, 0].min() > by_method["size", "smallest"][0, 0].max()
    smallest = (
        runs.loc["reducts"]
        .query("method == 'smallest' and label_noise == 0.1")
        .groupby("epsilon")["accuracy"]
    )
    assert table("by_epsilon")["accuracy on new rows (%)"].tolist() == pytest.approx(
        smallest.mean().tolist()
    )
    summary = json.loads((out / "run.json").read_text(encoding="utf-8"))["summary"]
    assert (
        f"Start with ε = {noise.where_to_start(smallest.mean()):g}:" in summary
        and (out / "frontier.png").exists()
    )
