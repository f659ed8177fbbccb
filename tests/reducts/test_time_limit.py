"""An exact search that is cut short tells the truth, and does no worse than the quick answer."""

import math
from itertools import chain, count, repeat

import numpy as np
import pandas as pd
import pytest
from test_frontier import priced

import roughkit as rk
from roughkit.kernels import use_clock
from roughkit.reducts.time_limit import GRACE

LIMIT = 100  # seconds, on an injected clock
TICK = GRACE / 10**6  # so short that the greedy methods always finish within the grace
GOALS = {
    "tolerance": ("hepatitis", {}),
    "alpha": ("hepatitis", {"relation": rk.VariablePrecisionTolerance(0.5)}),
    "entropy": ("wine", {"measure": "entropy"}),
    "ziarko": ("wine", {"measure": rk.Ziarko(0.9)}),
    "neighbourhood": ("wine", {"relation": rk.Neighbourhood(0.2), "include": ["ash"]}),
    "fuzzy": ("wine", {"relation": rk.FuzzySimilarity()}),
}


def time_is_up_after(readings):
    """A clock that stands at 0, and then just past LIMIT, where the greedy methods have grace."""
    return use_clock(chain(repeat(0, 1 + readings), repeat(LIMIT + GRACE / 2)).__next__)


def ticking(tick):
    """A clock that moves on by one tick at each reading."""
    return use_clock(count(0, tick).__next__)


def run_for(ticks, search, *arguments, **goal):
    """Run a frontier's or a budget's search with so many ticks left after the greedy methods."""
    clock = count(0, TICK)
    with use_clock(clock.__next__):
        search(*arguments, time_limit=0, **goal)
    greedy_seconds = next(clock)
    with ticking(TICK):
        return search(*arguments, time_limit=greedy_seconds + ticks * TICK if ticks else 0, **goal)


def case(name):
    dataset, goal = GOALS[name]
    table = priced(rk.datasets.load(dataset))
    if getattr(goal.get("relation"), "numeric", False):
        return table, goal
    return rk.discretize(table), goal


def quickest(table, goal):
    return min(
        rk.find_reduct(table, method, **goal).cost
        for method in ("forward", "greedy", "cost_sensitive")
    )


@pytest.mark.parametrize("readings", [0, 8, 20, 60])
@pytest.mark.parametrize("name", GOALS)
def test_the_bound_is_true_wherever_the_search_stops(name, readings):
    table, goal = case(name)
    least = rk.optimal_reduct(table, **goal).cost
    with time_is_up_after(readings):
        found = rk.optimal_reduct(table, time_limit=LIMIT, **goal)
    assert found.lower_bound <= least <= found.cost <= quickest(table, goal)
    if readings <= 8:
        assert not found.optimal
    assert rk.is_reduct(table, found, **goal)


def test_a_proof_that_needs_under_half_the_limit_does_not_wait_for_the_greedy_methods():
    """Each reading of this clock takes a second, so the greedy methods would use up the limit."""
    table, goal = case("tolerance")
    clock = count()
    with use_clock(clock.__next__):
        rk.optimal_reduct(table, time_limit=10**9, **goal)
    proof_seconds = next(clock)
    with ticking(1):
        assert rk.optimal_reduct(table, time_limit=2.1 * proof_seconds, **goal).optimal


@pytest.mark.parametrize("name", ["alpha", "entropy", "fuzzy"])
def test_backtracking_falls_back_on_the_quick_answer(name):
    table, goal = case(name)
    with time_is_up_after(5):
        found = rk.backtracking_reduct(table, time_limit=LIMIT, **goal)
    assert not found.optimal
    assert found.cost <= quickest(table, goal)
    assert rk.is_reduct(table, found, **goal)


@pytest.mark.parametrize("ticks", [0, 250])
@pytest.mark.parametrize("name", ["entropy", "ziarko", "neighbourhood", "fuzzy"])
def test_a_frontier_marks_only_true_points_as_proven(name, ticks):
    table, goal = case(name)
    true_losses = rk.frontier(table, **goal).set_index("cost")["loss"]
    found = run_for(ticks, rk.frontier, table, **goal)
    proven = found[found["optimal"]]
    assert not found["optimal"].all()
    if ticks:
        assert len(proven) > 1
    assert true_losses[proven["cost"]].tolist() == pytest.approx(proven["loss"].tolist())
    assert found["cost"].is_monotonic_increasing
    assert found["loss"].is_monotonic_decreasing
    assert found["cost"].iloc[-1] <= quickest(table, goal)
    objective = rk.objective(table, **goal)
    measured = [objective.loss(table.columns(names)) for names in found["attributes"]]
    assert measured == pytest.approx(list(found["loss"]))

    # Within the cost of forward selection's first two steps, neither does worse than those.
    steps = rk.forward_reduct(table, **goal).steps
    budget = objective.cost(objective.include + table.columns(steps["attribute"][:2]))
    best = run_for(ticks, rk.budget_reduct, table, budget, **goal)
    assert best.cost <= budget
    assert best.loss <= steps["loss"][1] + 1e-9
    assert found["loss"][found["cost"] <= budget].min() <= steps["loss"][1] + 1e-9
    if best.optimal:
        assert best.loss == pytest.approx(true_losses[:budget].min())


def test_an_empty_answer_is_not_called_proven():
    with time_is_up_after(0):
        found = rk.budget_reduct(rk.datasets.load("tic-tac-toe"), 1, time_limit=LIMIT)
    assert found.attributes == ()
    assert not found.optimal


def test_forward_selection_by_pairs_is_among_the_quick_answers():
    """Columns with a rare value settle a few rows at once, and so mislead the other searches."""
    cells = np.random.default_rng(0).random((200, 300)) < [0.02, 0.5] * 150
    table = rk.DecisionTable.from_frame(pd.DataFrame(cells))
    by_pairs = rk.forward_reduct(table, measure="pairs")
    with time_is_up_after(0):
        found = rk.optimal_reduct(table, time_limit=LIMIT)
    assert len(found) <= len(by_pairs) < quickest(table, {})


def test_a_greedy_search_that_is_cut_short_keeps_its_work():
    table = rk.datasets.load("sonar")
    goal = {"relation": rk.Neighbourhood(0.2)}
    unpruned = rk.forward_reduct(table, prune=False, **goal)
    too_short = "too short for even a greedy search"
    with ticking(GRACE / 10), pytest.warns(UserWarning, match=too_short):
        assert len(rk.optimal_reduct(table, time_limit=0, **goal)) > 50
    with ticking(GRACE / 10), pytest.warns(UserWarning, match=too_short):
        first = rk.frontier(table, time_limit=0, **goal)["attributes"][1]
    assert first == unpruned.attributes[:1]


def test_pruning_that_is_cut_short_returns_what_it_has():
    objective = rk.objective(rk.datasets.load("zoo"))
    objective.scorer.deadline = -math.inf
    assert objective.prune(objective.all) == objective.all


def test_a_real_limit_on_a_hard_table():
    table = rk.datasets.load("splice")
    found = rk.optimal_reduct(table, time_limit=0.3)
    assert not found.optimal
    assert 0 < found.lower_bound <= 9 <= found.cost <= len(rk.forward_reduct(table))
    assert rk.is_reduct(table, found)


def test_a_small_budget_does_not_wait_for_the_cheapest_reduct():
    assert rk.budget_reduct(rk.datasets.load("splice"), 2, measure="entropy").optimal


@pytest.fixture(params=["relation", "measure"])
def own_part(request):
    """Which part of the model is the user's. Either makes it compare all pairs of rows."""
    return request.param


def stopped_in_its_first_pass(search, own_part, **options):
    """What the search gives on attributes 0, 1 and 2, when one pass outlasts the limit."""
    values = np.random.default_rng(0).random((30_000, 3))
    table = rk.DecisionTable.from_frame(pd.DataFrame(values).assign(d=values[:, 0] > 0.5))
    compared = []

    def alike(x, y):
        compared.append(len(x))
        return abs(x - y) < 0.1

    @rk.row_loss(monotone=True)
    def nearest_enemy(related, own, labels):
        compared.append(len(related))
        return (related * (own != labels)).max(axis=1)

    model = {"relation": rk.Pairwise(alike)}
    if own_part == "measure":
        table = rk.discretize(table)
        model = {"measure": nearest_enemy}
    with ticking(0.1), pytest.warns(UserWarning) as caught:
        found = search(table, time_limit=1, **model, **options)
    assert "every pair of the 30,000 rows" in str(caught[0].message)
    assert "too short to compare all pairs" in str(caught[-1].message)
    assert sum(compared) < 1000
    return found


@pytest.mark.parametrize(
    ("search", "options", "attributes"),
    [
        (rk.optimal_reduct, {}, (0, 1, 2)),
        (rk.backtracking_reduct, {}, (0, 1, 2)),
        (rk.budget_reduct, {"budget": 2, "include": [1]}, (1,)),
    ],
)
def test_a_pass_over_all_pairs_stops_at_the_limit(search, options, attributes, own_part):
    found = stopped_in_its_first_pass(search, own_part, **options)
    assert found.attributes == attributes
    assert math.isnan(found.dependency)
    assert not found.optimal


def test_a_frontier_with_no_time_for_one_pass_gives_its_two_ends(own_part):
    found = stopped_in_its_first_pass(rk.frontier, own_part, include=[1])
    assert found["attributes"].tolist() == [(1,), (0, 1, 2)]
    assert found["cost"].tolist() == [1, 3]
    assert found["loss"].isna().all()
    assert not found["optimal"].any()
