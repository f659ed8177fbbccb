"""An exact search that is cut short tells the truth, and does no worse than the quick answer."""

import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from test_frontier import priced

import roughkit as rk
from roughkit.objectives import OutOfTime
from roughkit.objectives.scorer import Scorer
from roughkit.reducts.time_limit import TimeLimit

LONG = 10**6  # seconds: only the injected deadline ends a search
GOALS = {
    "tolerance": ("hepatitis", {}),
    "alpha": ("hepatitis", {"relation": rk.VariablePrecisionTolerance(0.5)}),
    "entropy": ("wine", {"measure": "entropy"}),
    "ziarko": ("wine", {"measure": rk.Ziarko(0.9)}),
    "neighbourhood": ("wine", {"relation": rk.Neighbourhood(0.2), "include": ["ash"]}),
    "fuzzy": ("wine", {"relation": rk.FuzzySimilarity()}),
}


@pytest.fixture
def cut_short(monkeypatch):
    """Each stretch of a search ends after so many questions, and the greedy methods after `greedy` of them."""

    def inject(questions, greedy=math.inf):
        asked, running = Counter(), TimeLimit.running
        allowed = [math.inf]

        def check_time(scorer):
            asked[len(allowed)] += 1
            if scorer.deadline < math.inf and asked[len(allowed)] > allowed[-1]:
                raise OutOfTime

        def counted(limit, share=1, grace=0):
            allowed.append(greedy if grace else questions)
            return running(limit, share, grace)

        monkeypatch.setattr(Scorer, "check_time", check_time)
        monkeypatch.setattr(TimeLimit, "running", counted)

    return inject


def case(name):
    dataset, goal = GOALS[name]
    table = priced(rk.datasets.load(dataset))
    return table if getattr(goal.get("relation"), "numeric", False) else rk.discretize(table), goal


def quickest(table, goal):
    return min(
        rk.find_reduct(table, method, **goal).cost
        for method in ("forward", "greedy", "cost_sensitive")
    )


@pytest.mark.parametrize("questions", [0, 8, 30])
@pytest.mark.parametrize("name", GOALS)
def test_the_bound_is_true_wherever_the_search_stops(name, questions, cut_short):
    table, goal = case(name)
    least, quick = rk.optimal_reduct(table, **goal).cost, quickest(table, goal)
    cut_short(questions)
    found = rk.optimal_reduct(table, time_limit=LONG, **goal)
    assert found.lower_bound <= least <= found.cost <= quick and (
        questions > 8 or not found.optimal
    )
    assert rk.is_reduct(table, found, **goal)


@pytest.mark.parametrize("name", ["alpha", "entropy", "fuzzy"])
def test_backtracking_falls_back_on_the_quick_answer(name, cut_short):
    table, goal = case(name)
    cut_short(1)
    found = rk.backtracking_reduct(table, time_limit=LONG, **goal)
    assert (
        not found.optimal
        and found.cost <= quickest(table, goal)
        and rk.is_reduct(table, found, **goal)
    )


@pytest.mark.parametrize("questions", [0, 150])
@pytest.mark.parametrize("name", ["entropy", "ziarko", "neighbourhood", "fuzzy"])
def test_a_frontier_marks_only_true_points_as_proven(name, questions, cut_short):
    table, goal = case(name)
    true, quick, steps = (
        rk.frontier(table, **goal),
        quickest(table, goal),
        rk.forward_reduct(table, **goal).steps,
    )
    cut_short(questions)
    found, losses = rk.frontier(table, time_limit=LONG, **goal), true.set_index("cost")["loss"]
    proven = found[found["optimal"]]
    assert not found["optimal"].all() and (len(proven) > 1 or not questions)
    assert losses[proven["cost"]].tolist() == pytest.approx(proven["loss"].tolist())
    assert found["cost"].is_monotonic_increasing and found["loss"].is_monotonic_decreasing
    assert found["cost"].iloc[-1] <= quick
    objective = rk.objective(table, **goal)
    assert [objective.loss(table.columns(names)) for names in found["attributes"]] == pytest.approx(
        list(found["loss"])
    )

    budget = objective.cost(objective.include + table.columns(steps["attribute"][:2]))
    best = rk.budget_reduct(table, budget, time_limit=LONG, **goal)
    assert (
        best.cost <= budget
        and max(best.loss, found["loss"][found["cost"] <= budget].min()) <= steps["loss"][1] + 1e-9
    )
    assert not best.optimal or best.loss == pytest.approx(losses[:budget].min())


def test_an_empty_answer_is_not_called_proven(cut_short):
    cut_short(0)
    found = rk.budget_reduct(rk.datasets.load("tic-tac-toe"), 1, time_limit=LONG)
    assert (found.attributes, found.optimal) == ((), False)


def test_forward_selection_by_pairs_is_among_the_quick_answers(cut_short):
    """Columns with a rare value settle a few rows at once, and so mislead the other greedy searches."""
    cells = np.random.default_rng(0).random((200, 300)) < [0.02, 0.5] * 150
    table = rk.DecisionTable.from_frame(pd.DataFrame(cells))
    by_pairs = rk.forward_reduct(table, measure="pairs")
    cut_short(0)
    assert len(rk.optimal_reduct(table, time_limit=LONG)) <= len(by_pairs) < quickest(table, {})


def test_a_greedy_search_that_is_cut_short_keeps_its_work(cut_short):
    table, goal = rk.datasets.load("sonar"), {"relation": rk.Neighbourhood(0.2)}
    unpruned = rk.forward_reduct(table, prune=False, **goal)
    cut_short(0, greedy=6)
    with pytest.warns(UserWarning, match="too short for even a greedy search"):
        assert len(rk.optimal_reduct(table, time_limit=LONG, **goal)) > 50
    cut_short(0, greedy=6)
    with pytest.warns(UserWarning, match="too short for even a greedy search"):
        first = rk.frontier(table, time_limit=LONG, **goal)["attributes"][1]
    assert first == unpruned.attributes[:1]


def test_pruning_that_is_cut_short_returns_what_it_has():
    objective = rk.objective(rk.datasets.load("zoo"))
    objective.scorer.deadline = -math.inf
    assert objective.prune(objective.all) == objective.all


def test_a_real_limit_on_a_hard_table():
    table = rk.datasets.load("splice")
    found = rk.optimal_reduct(table, time_limit=0.3)
    assert not found.optimal and 0 < found.lower_bound <= 9 <= found.cost <= len(
        rk.forward_reduct(table)
    )
    assert rk.is_reduct(table, found)


def test_a_small_budget_does_not_wait_for_the_cheapest_reduct():
    assert rk.budget_reduct(rk.datasets.load("splice"), 2, measure="entropy").optimal
