"""The cost paper: its rules on made-up measurements, its units of work, and its notebook."""

import pandas as pd
import pytest
from made_up_timings import timings
from paper_runs import run_paper, write_users_files

import roughkit as rk

from studies import cost_sensitive as paper
from studies.cost_sensitive import page, summaries, verdicts
from studies.wording import from_to

THETAS = [0, -0.5, -5]
ALGORITHMS = paper.algorithms(THETAS, time_limit=60)


@pytest.mark.parametrize(
    ("more_work_on", "verdict"),
    [(None, "reproduced"), ("bridges", "same trend"), ("hepatitis", "not reproduced")],
)
def test_work_is_judged_on_every_table_with_the_clock_beside_it(more_work_on, verdict):
    tables = {name: rk.datasets.load(name) for name in paper.PUBLISHED}
    seconds = {"Algorithm 2": 2, "Algorithm 3": 3}
    units = [
        {"dataset": name, "binning": "none", "algorithm": algorithm}
        for name in tables
        for algorithm in seconds
    ]
    times = timings(units, lambda dataset, binning, algorithm: seconds[algorithm])
    runs = pd.DataFrame(units).assign(evaluated=2, proven=True)
    is_algorithm_3 = runs["algorithm"] == "Algorithm 3"
    runs.loc[is_algorithm_3, "evaluated"] = 1
    runs.loc[is_algorithm_3 & (runs["dataset"] == more_work_on), "evaluated"] = 3

    found = verdicts.less_work_than_backtracking(tables, runs, times)
    assert found.verdict == verdict
    assert "is slower than Algorithm 2 in 4 of 4 settings" in found.measured


def test_a_tables_own_costs_are_not_drawn_over():
    weather = rk.datasets.load("weather")
    tables = {"priced": weather.with_costs([10, 20, 90, 10]), "drawn": weather}
    settings = paper.settings(tables, ["none"])
    pricing = paper.Pricing(own={"priced"}, seed=0, cost_range=[500, 600])
    own, *drawn = paper.cases(settings, 2, pricing)
    rows = paper.cost_grid(**own, alphas=[0.5], algorithms=ALGORITHMS)
    assert min(row["cost"] for row in rows) == 40
    assert [case["draw"] for case in drawn] == [0, 1]
    assert all(case["table"].costs.min() >= 500 for case in drawn)

    last_two_rounds = paper.rounds(settings, 3, [0.1, 0.2], pricing)[-4:]
    assert [unit["draw"] for unit in last_two_rounds] == [0, 1, 0, 2]
    assert [unit["alpha"] for unit in last_two_rounds] == [0.2, 0.2, 0.1, 0.1]


def test_a_search_that_ran_out_of_time_is_not_cached():
    [setting] = paper.settings({"hepatitis": rk.datasets.load("hepatitis")}, ["quantile"])
    no_time = paper.algorithms(THETAS, time_limit=0)
    rows = paper.cost_grid(**setting, alphas=[0.5], algorithms=no_time)
    assert [row["cacheable"] for row in rows[:3]] == [True, False, True]


def test_a_further_algorithm_is_scored_with_the_heuristics():
    [setting] = paper.settings({"weather": rk.datasets.load("weather")}, ["none"])
    algorithms = {**ALGORITHMS, "forward": rk.forward_reduct}
    rows = paper.cost_grid(**setting, alphas=[0.5], algorithms=algorithms)
    scores = summaries.score_heuristics(pd.DataFrame(rows).assign(setting="weather"))
    assert scores.loc["weather"].index.tolist() == ["Algorithm 1", "Algorithm 3", "forward"]


@pytest.mark.parametrize(("draws", "described"), [([0], False), ([0, 1], True)])
def test_a_caption_describes_only_error_bars_that_are_drawn(draws, described):
    runs = pd.DataFrame({"draw": draws})
    runs = runs.assign(dataset="zoo", algorithm="optimal", alpha=1, dependency=1, cost=5)
    assert ("standard error" in page.alpha_caption(runs)) == described


def test_one_setting_reads_as_one():
    assert summaries.tally(pd.Series([True])) == "in the only setting"
    assert summaries.tally(pd.Series([False])) == "in no setting"
    assert from_to(pd.Series([5.01, 5.02]), "{:.1f}%") == "5.0%"
    assert from_to(pd.Series([7, 5]), "{:.1f}%") == "from 5.0% to 7.0%"


def test_whiskers_leave_out_what_the_algorithms_share():
    costs = {
        "algorithm": ["optimal", "Algorithm 1"] * 2,
        "draw": [0, 0, 1, 1],
        "cost": [100, 110, 300, 330],
    }
    paired = page.paired(pd.DataFrame(costs).assign(setting="zoo", alpha=0))
    assert paired["cost"].tolist() == [200, 210, 200, 230]


@pytest.mark.slow
def test_cost_sensitive_on_a_users_table_and_costs(tmp_path):
    write_users_files(tmp_path)
    done = run_paper(
        "cost_sensitive", tmp_path, datasets="mine.csv", costs="costs.csv", alphas=[0.5], repeats=2
    )
    assert done.verdicts[:3].tolist() == ["not run", "reproduced", "reproduced"]
    assert "not run" not in set(done.verdicts[1:])
    assert "not the paper's" in done.table("claims")["note"]["C2"]
    costs = done.table("runs").loc["cost_grid"].set_index("algorithm")["cost"]
    assert costs.to_dict() == {"Algorithm 1": 9, "Algorithm 2": 5, "Algorithm 3": 5, "optimal": 5}
    assert len(costs) == 4
    assert "The costs of mine are those given" in done.prose


@pytest.mark.slow
def test_cost_sensitive_on_the_papers_tables_and_one_with_its_own_costs(tmp_path):
    write_users_files(tmp_path)
    mine = {"table": "mine.csv", "costs": dict.fromkeys(["a", "b", "noise", "copy"], 1)}
    datasets = [*paper.PUBLISHED, mine]
    done = run_paper("cost_sensitive", tmp_path, datasets=datasets, alphas=[0, 0.6], repeats=1)
    assert done.verdicts["C1"] == "not reproduced"
    assert done.verdicts["C5"] == "reproduced"
    assert done.table("claims")["measured"][1:].str.contains("of 8 settings").all()
    runs = done.table("runs").loc["cost_grid"]
    costs = runs.pivot(index=["dataset", "binning", "alpha"], columns="algorithm", values="cost")
    assert len(costs) == 18
    assert costs["optimal"].equals(costs["Algorithm 2"])
    assert (costs.loc["mine"] == 2).all(axis=None)
    assert (costs["optimal"] <= costs["Algorithm 3"]).all()
    assert (costs["Algorithm 3"] <= costs["Algorithm 1"]).all()
    assert next(iter(done.record["main_figures"])) == "cost_against_alpha_quantile.png"
