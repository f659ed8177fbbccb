"""The frontier and the budget against every subset of the literal definitions."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from literal import Goal, mixed_tables, tables, typed

import roughkit as rk
from roughkit.objectives import Partitions

MODELS = {
    "complete": (tables(complete=True), st.just(rk.Tolerance())),
    "incomplete": (
        tables(),
        st.builds(rk.VariablePrecisionTolerance, st.sampled_from([0, 0.6, 1])),
    ),
    "neighbourhood": (mixed_tables(), st.builds(rk.Neighbourhood, st.sampled_from([0.1, 0.25]))),
    "fuzzy": (mixed_tables(), st.just(rk.FuzzySimilarity())),
}


def priced(table):
    return table.with_costs([10 + 37 * j % 91 for j in range(len(table.attributes))])


def every_point(slow):
    subsets = [
        s
        for k in range(len(slow.all) + 1)
        for s in combinations(slow.all, k)
        if set(slow.include) <= set(s)
    ]
    return sorted((round(slow.cost(s), 9), slow.loss(s)) for s in subsets)


def undominated(points):
    kept = []
    for cost, loss in points:
        if not kept or loss < kept[-1][1] - 1e-9:
            kept.append((cost, loss))
    return kept


def check_set(slow, table, names, cost, loss):
    """The set has this cost and loss, holds what it must, and has nothing to spare."""
    columns = table.columns(names)
    assert (slow.cost(columns), slow.loss(columns)) == pytest.approx((cost, loss))
    assert set(slow.include) <= set(columns)
    assert all(
        slow.loss(set(columns) - {a}) > loss + 1e-9 for a in columns if a not in slow.include
    )


@pytest.mark.parametrize("examples", [12, pytest.param(100, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "measure", ["dependency", "pairs", "entropy", "majority", rk.Ziarko(0.7)], ids=str
)
@pytest.mark.parametrize("model", MODELS)
def test_both_match_brute_force(model, measure, examples):
    @settings(max_examples=examples)
    @given(*MODELS[model], st.integers(0, 2), st.sampled_from([0, 0.3, 1, 2, 3.5, 12, 500]))
    def check(table, relation, included, spare):
        goal = {
            "relation": relation,
            "measure": measure,
            "include": table.attributes[1::2][:included],
        }
        slow = Goal(table, **goal)
        points = undominated(every_point(slow))
        last = next(i for i, (_, loss) in enumerate(points) if loss <= slow.full + 1e-9)
        found = rk.frontier(table, **goal)
        assert list(found) == ["cost", "loss", "attributes", "optimal"]
        assert found["optimal"].all()
        assert len(found) == last + 1
        for row, point in zip(found.itertuples(), points, strict=False):
            assert (row.cost, row.loss) == pytest.approx(point)
            check_set(slow, table, row.attributes, *point)

        budget = round(slow.cost(slow.include) + spare, 9)
        best = rk.budget_reduct(table, budget, **goal)
        point = max(p for p in points if p[0] <= budget)
        assert best.optimal
        assert (best.cost, best.loss) == pytest.approx(point)
        assert best.dependency == pytest.approx(1 - slow.loss(table.columns(best), "dependency"))
        check_set(slow, table, best.attributes, *point)

    check()


def test_an_independent_implementations_frontier():
    found = rk.frontier(priced(rk.datasets.load("car")), measure="entropy")
    assert found["cost"].tolist() == [0, 10, 13, 23, 43, 53, 100, 167, 251]
    losses = [1.205741, 1.109292, 0.943557, 0.830305, 0.677781, 0.525799, 0.265434, 0.100888, 0]
    assert found["loss"].round(6).tolist() == losses


def test_a_budgets_set_is_the_cheapest_reduct_at_its_own_epsilon():
    table = priced(rk.datasets.load("zoo"))
    found = rk.budget_reduct(table, 90, measure="entropy")
    assert 0 < found.epsilon < 1
    assert rk.optimal_reduct(table, measure="entropy", epsilon=found.epsilon).cost == found.cost


@pytest.mark.parametrize("budget", [-1, math.nan, "3", None, 2])
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(ValueError, match="budget"):
        rk.budget_reduct(typed("11>0 12>1", [3, 7]), budget, include=["a"])


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 26])
def test_rounding_in_a_loss_does_not_choose_among_equal_answers(seed, monkeypatch):
    """Another processor, or another order of a sum, changes the last digits of an entropy."""
    rng = np.random.default_rng(seed)
    table = rk.DecisionTable.from_frame(pd.DataFrame(rng.integers(2, size=(16, 14))))
    goal = {"measure": "entropy", "epsilon": 0.2}

    def answers():
        return [
            rk.optimal_reduct(table, **goal).attributes,
            rk.genetic_reduct(table, **goal).attributes,
            rk.frontier(table, measure="entropy")["attributes"].tolist(),
        ]

    def blurred(method):
        def blurred_method(*arguments):
            losses = method(*arguments)
            return losses * rng.normal(1, 1e-14, np.shape(losses))

        return blurred_method

    expected = answers()
    monkeypatch.setattr(Partitions, "measured", blurred(Partitions.measured))
    monkeypatch.setattr(Partitions, "adding", blurred(Partitions.adding))
    for _ in range(3):
        assert answers() == expected
