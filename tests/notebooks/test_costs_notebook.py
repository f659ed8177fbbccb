"""The notebook on tests with a price."""

import json
from itertools import combinations

import pandas as pd
import pytest
from conftest import ROOT
from paper_runs import refusal, run_paper

import roughkit as rk

from studies import cost_sensitive as ju
from studies.costs import alpha, budgets, gain

ALGORITHMS = ju.algorithms([0, -0.5, -5], time_limit=60)
PRICING = ju.Pricing(own=(), seed=0, cost_range=[10, 100])


def unbinned(name):
    return ju.settings({name: rk.datasets.load(name)}, ["none"])


@pytest.mark.parametrize("price", [0, 50, 150, 1000])
def test_no_subset_has_a_lower_total_cost(price):
    table = rk.datasets.load("weather").with_costs([10, 30, 20, 5])
    subsets = [subset for size in range(5) for subset in combinations(table.attributes, size)]
    totals = [
        table.select(s).costs.sum() + price * rk.loss(table, s, measure="majority") for s in subsets
    ]
    found = budgets.least_total(budgets.error_frontier(table, 60), price)
    assert found["cost"] + price * found["loss"] == pytest.approx(min(totals))


def test_an_answer_is_on_the_frontier_unless_another_set_beats_it():
    frontier = pd.DataFrame({"cost": [0, 5, 9], "loss": [0.5, 0.2, 0.0]})
    answers = pd.DataFrame({"cost": [5, 6, 9, 9], "loss": [0.2, 0.2, 0.1, 0.0]})
    assert budgets.on_frontier(answers, frontier).tolist() == [True, False, False, True]


def test_heart_disease_with_its_real_costs():
    heart = budgets.heart_disease()
    [setting] = ju.settings({"heart-disease": heart}, ["quantile"])
    exact = budgets.real_costs(**setting, algorithms=ALGORITHMS)[-1]
    assert exact["proven"]
    assert exact["cost"] == pytest.approx(507.07)
    assert heart.costs.sum() == pytest.approx(600.57)
    assert budgets.ill_or_well(heart).decision_codes.sum() == 139


def test_the_cheapest_over_all_lambdas_is_never_worse_than_one():
    rows = [
        row | {"costs": case["costs"]}
        for case in gain.gain_cases(unbinned("zoo"), 3, PRICING)
        for row in gain.weighted_gains(**case, lambdas=[0, -1], time_limit=60)
    ]
    excess = gain.gain_scores(pd.DataFrame(rows), ["costs"])["mean excess (%)"].unstack()
    assert excess.shape == (3, 3)
    assert (excess[gain.EVERY_LAMBDA] == excess.min(axis=1)).all()
    assert (excess["λ = 0"] > excess[gain.EVERY_LAMBDA]).any()
    assert (excess >= 0).all(axis=None)


def test_on_hepatitis_only_swaps_undercut_the_decided_rows():
    def optima(cases):
        rows = []
        for case in cases:
            rows += alpha.alpha_grid(**case, alphas=[0, 0.6, 1], algorithms=ALGORITHMS)
        return pd.DataFrame(row for row in rows if row["algorithm"] == "optimal")

    cases = ju.cases(unbinned("hepatitis"), 4, PRICING)
    whole = ju.labelled(optima(cases).assign(dataset="hepatitis", binning="none"))
    decided_cases = alpha.on_decided_rows(cases, alpha.steady_but_moving(whole))
    decided = optima(decided_cases)
    assert len(decided_cases[0]["table"]) == 151
    assert (decided["dependency"] == 1).all()
    assert not decided["swapped"].any()

    cost_at_zero = decided["cost"][decided["alpha"] == 0].repeat(3).to_numpy()
    saved = cost_at_zero - decided["cost"]
    assert saved.min() == 0
    assert saved.max() > 0
    assert (decided["by_missing"][saved > 0] > 0).all()

    undercut = whole["cost"] < decided["cost"]
    assert undercut.any()
    assert (whole["swapped"][undercut] > 0).all()


def test_blanking_takes_its_share_and_keeps_the_cells_of_a_smaller_one():
    def missing_cells(case, share):
        return alpha.blank(case, share, seed=0)["table"].codes < 0

    first_draw, second_draw = ju.cases(unbinned("zoo"), 2, PRICING)
    few = missing_cells(first_draw, 0.1)
    many = missing_cells(first_draw, 0.2)
    assert few.sum() == 162
    assert many.sum() == 323
    assert many[few].all()
    assert (many != missing_cells(second_draw, 0.2)).any()


@pytest.mark.slow
def test_costs_takes_the_cost_papers_parameters_and_a_users_costs(tmp_path):
    record = json.loads((ROOT / "results/cost_sensitive/run.json").read_text(encoding="utf-8"))
    small = {
        "datasets": ["weather"],
        "costs": {"outlook": 10, "temperature": 30, "humidity": 20, "wind": 5},
        "alphas": [0, 1],
        "blanked": [0.2],
        "folds": 2,
        "n_jobs": 1,
    }
    del record["parameters"]["variants"]  # which only the papers take
    done = run_paper("costs", tmp_path, **(record["parameters"] | small))
    frontier = done.table("frontier")
    assert frontier["proven"].all()
    assert frontier["errors (%)"].iloc[0] == pytest.approx(100 * 139 / 303)
    assert list(done.table("every_lambda")["costs"].items()) == [("weather", "given costs")]
    assert len(done.table("blanked")) == 2


@pytest.mark.slow
def test_a_negative_share_to_blank_is_refused(tmp_path):
    assert "blanked must" in refusal("costs", tmp_path, "blanked", -1)
