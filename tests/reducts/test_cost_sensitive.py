"""Algorithm 3 with a user's score, and with each θ alone."""

import pytest
from hypothesis import given
from literal import tables

import roughkit as rk

PRICED = rk.datasets.load("weather").with_costs([10, 20, 90, 0])


def test_a_score_that_ignores_cost_gives_algorithm_1():
    blind = rk.cost_sensitive_reduct(PRICED, score=lambda significance, cost, theta: significance)
    assert blind.attributes == rk.greedy_reduct(PRICED).attributes


def test_a_bad_score_names_its_function():
    def one_number(significance, cost, theta):
        return significance.max()

    def undefined(significance, cost, theta):
        return 0 * significance / cost

    with pytest.raises(ValueError, match="one_number must return a number for each of the 4"):
        rk.cost_sensitive_reduct(PRICED, score=one_number)
    with pytest.raises(ValueError, match=r"undefined returned NaN for .* cost 0 and theta 0"):
        rk.cost_sensitive_reduct(PRICED, score=undefined)
    with pytest.raises(ValueError, match="score must be a function"):
        rk.cost_sensitive_reduct(PRICED, score="fused")


@given(tables())
def test_shared_work_changes_no_thetas_reduct(table):
    relation = rk.VariablePrecisionTolerance(0.5)
    for theta, found in rk.reducts_by_theta(table, relation=relation, thetas=[0, -1, -5]).items():
        alone = rk.cost_sensitive_reduct(table, relation=relation, thetas=[theta])
        assert found == alone
        assert found.steps.equals(alone.steps)
