"""The notebook on wrong labels, run small."""

import pandas as pd
import pytest
from small_runs import attempt, run

import roughkit as rk

from studies.noise import example, experiment


def test_one_wrong_label_makes_every_attribute_necessary():
    clean = example.patients(wrong=False)
    mislabelled = example.patients(wrong=True)
    assert (clean.decision_codes != mislabelled.decision_codes).sum() == 1
    assert len(rk.optimal_reduct(mislabelled)) == 4
    fitting = rk.optimal_reduct(mislabelled, measure="entropy", epsilon=example.FITTING_EPSILON)
    assert fitting.attributes == rk.optimal_reduct(clean).attributes
    too_few = rk.optimal_reduct(mislabelled, measure="entropy", epsilon=example.TOO_LARGE_EPSILON)
    assert too_few.attributes == ("fever",)


def test_the_recommended_epsilon_is_the_smallest_that_is_nearly_best():
    accuracy = pd.Series({0: 80, 0.05: 86.9, 0.1: 87.2, 0.2: 88, 0.8: 70})
    assert experiment.where_to_start(accuracy) == 0.1


@pytest.mark.parametrize(
    ("held", "accuracy", "compared"),
    [(0.3, [80, 90, 70], 0.3), (0, [80, 90, 70], 0.1), (0, [90, 80, 70], 0.8)],
)
def test_zero_is_never_compared_with_itself(held, accuracy, compared):
    means = pd.DataFrame({"accuracy": accuracy}, index=[0, 0.1, 0.8])
    assert experiment.epsilon_to_compare(held, means) == compared


@pytest.mark.slow
def test_it_refuses_a_share_above_one(tmp_path):
    done = attempt("noise", tmp_path, held_noise=2)
    assert done.returncode != 0
    assert "held_noise must" in done.stderr


@pytest.mark.slow
def test_the_exact_searches_win_and_the_advice_follows_from_the_runs(tmp_path):
    results = run(
        "noise",
        tmp_path,
        datasets="house-votes-84",
        epsilons=[0, 0.5],
        label_noise=[0, 0.2],
        held_epsilon=0.5,
    )
    runs = results.table("runs")
    assert not runs["unproven"].any()

    reducts = runs.loc["reducts"]
    layout = {"index": ["label_noise", "epsilon", "fold"], "columns": "method"}
    sizes = reducts.pivot_table("size", **layout)
    costs = reducts.pivot_table("cost", **layout)
    assert (sizes.min(axis=1) == sizes["smallest"]).all()
    assert (costs.min(axis=1) == costs["cheapest"]).all()
    assert sizes["smallest"][0.2, 0].min() > sizes["smallest"][0, 0].max()

    smallest = reducts.query("method == 'smallest' and label_noise == 0.1")
    accuracy = smallest.groupby("epsilon")["accuracy"].mean()
    shown = results.table("by_epsilon")["accuracy on new rows (%)"]
    assert shown.tolist() == pytest.approx(accuracy.tolist())
    assert f"Start with ε = {experiment.where_to_start(accuracy):g}:" in results.summary
    assert (results.folder / "frontier.png").exists()
