"""The notebook on tests with a price, and the first lesson."""

import json
from itertools import combinations

import pandas as pd
import pytest
import yaml
from conftest import ROOT, roughkit

import roughkit as rk

from studies import cost_sensitive, costs

SEARCH = {"thetas": [0, -0.5, -5], "time_limit": 60}
PRICING = {"own": (), "seed": 0, "cost_range": [10, 100]}


def cases(name, binning, draws):
    return cost_sensitive.cases(
        cost_sensitive.settings({name: rk.datasets.load(name)}, [binning]), draws, **PRICING
    )


@pytest.mark.parametrize("price", [0, 50, 150, 1000])
def test_no_subset_has_a_lower_total_cost(price):
    table = rk.datasets.load("weather").with_costs([10, 30, 20, 5])
    subsets = [subset for size in range(5) for subset in combinations(table.attributes, size)]
    totals = [
        table.select(s).costs.sum() + price * rk.loss(table, s, measure="majority") for s in subsets
    ]
    found = costs.least_total(costs.error_frontier(table, 60), price)
    assert found["cost"] + price * found["loss"] == pytest.approx(min(totals))


def test_an_answer_is_on_the_frontier_unless_another_set_beats_it():
    frontier = pd.DataFrame({"cost": [0, 5, 9], "loss": [0.5, 0.2, 0.0]})
    answers = pd.DataFrame({"cost": [5, 6, 9, 9], "loss": [0.2, 0.2, 0.1, 0.0]})
    assert costs.on_frontier(answers, frontier).tolist() == [True, False, False, True]


def test_heart_disease_with_its_real_costs():
    heart = costs.heart_disease()
    [setting] = cost_sensitive.settings({"heart-disease": heart}, ["quantile"])
    exact = costs.real_costs(**setting, search=SEARCH)[-1]
    assert exact["proven"] and (exact["cost"], heart.costs.sum()) == pytest.approx((507.07, 600.57))
    assert costs.ill_or_well(heart).decision_codes.sum() == 139


def test_the_cheapest_over_all_lambdas_is_never_worse_than_one():
    settings = cost_sensitive.settings({"zoo": rk.datasets.load("zoo")}, ["none"])
    units = costs.gain_cases(settings, 3, **PRICING)
    rows = [
        row | {"costs": unit["costs"]}
        for unit in units
        for row in costs.weighted_gains(**unit, lambdas=[0, -1], time_limit=60)
    ]
    excess = costs.gain_factors(pd.DataFrame(rows), ["costs"])["mean excess (%)"].unstack()
    assert excess.shape == (3, 3) and (excess[costs.EVERY_LAMBDA] == excess.min(axis=1)).all()
    assert (excess["λ = 0"] > excess[costs.EVERY_LAMBDA]).any() and (excess >= 0).all(axis=None)


def test_on_hepatitis_only_swaps_undercut_the_decided_rows():
    def optima(units):
        found = [
            row
            for unit in units
            for row in costs.alpha_grid(**unit, alphas=[0, 0.6, 1], search=SEARCH)
        ]
        return pd.DataFrame(row for row in found if row["algorithm"] == "optimal")

    units = cases("hepatitis", "none", 4)
    whole = optima(units)
    puzzle = costs.puzzle(
        cost_sensitive.labelled(whole.assign(dataset="hepatitis", binning="none")), units
    )
    decided = optima(puzzle)
    assert (
        len(puzzle[0]["table"]) == 151
        and (decided["dependency"] == 1).all()
        and not decided["swapped"].any()
    )
    saved = decided["cost"][decided["alpha"] == 0].repeat(3).to_numpy() - decided["cost"]
    assert saved.min() == 0 < saved.max() and (decided["by_missing"][saved > 0] > 0).all()
    undercut = whole["cost"] < decided["cost"]
    assert undercut.any() and (whole["swapped"][undercut] > 0).all()


def test_blanking_takes_its_share_and_keeps_the_cells_of_a_smaller_one():
    first, second = cases("zoo", "none", 2)
    few, many, other = (
        costs.blank(*key, 0)["table"].codes < 0
        for key in [(first, 0.1), (first, 0.2), (second, 0.2)]
    )
    assert (few.sum(), many.sum()) == (162, 323) and many[few].all() and (many != other).any()


@pytest.mark.slow
def test_costs_takes_the_cost_papers_parameters_and_a_users_costs(tmp_path):
    stored = json.loads((ROOT / "results/cost_sensitive/run.json").read_text(encoding="utf-8"))[
        "parameters"
    ]
    prices = {"outlook": 10, "temperature": 30, "humidity": 20, "wind": 5}
    small = {
        "datasets": ["weather"],
        "costs": prices,
        "alphas": [0, 1],
        "blanked": [0.2],
        "folds": 2,
        "n_jobs": 1,
    }
    (tmp_path / "p.yml").write_text(yaml.safe_dump(stored | small), encoding="utf-8")
    done = roughkit("run", "costs", "-f", "p.yml", "--out", "out", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    frontier, gains = (
        pd.read_csv(tmp_path / f"out/costs/{name}.csv") for name in ("frontier", "every_lambda")
    )
    assert frontier["proven"].all() and frontier["errors (%)"][0] == pytest.approx(100 * 139 / 303)
    assert gains[["table", "costs"]].to_numpy().tolist() == [["weather", "given costs"]]
    assert len(pd.read_csv(tmp_path / "out/costs/blanked.csv")) == 2


def test_the_lessons_visible_code_runs_alone_and_agrees_with_its_text():
    cells = json.loads((ROOT / "notebooks/basics.ipynb").read_text(encoding="utf-8"))["cells"]
    names = {}
    exec(
        "\n".join(
            "".join(cell["source"])
            for cell in cells
            if "show-code" in cell["metadata"].get("tags", [])
        ),
        names,
    )
    assert names["found"].boundary == {"p2", "p5"} and names["best"].attributes == (
        "headache",
        "temperature",
    )
    assert names["reducts"] == [("headache", "temperature"), ("muscle pain", "temperature")]
