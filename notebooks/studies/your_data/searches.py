"""Which of the built-in methods suit the user's table, and the reducts that they find."""

from typing import Any

import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, excess

from studies.your_data.goals import Goal

LABELS = {
    "optimal": "Exact search",
    "greedy": "Greedy, ignores costs",
    "cost_sensitive": "Cost-weighted greedy",
    "forward": "Forward selection",
    "decomposition": "Table decomposition",
    "whole_table": "Decomposition's whole-table control",
    "backtracking": "Backtracking",
    "genetic": "Genetic algorithm",
    "ant_colony": "Ant colony",
    "local_search": "Local search",
}
POPULATION_METHODS = ["genetic", "ant_colony"]  # each tries thousands of sets on the whole table
RANDOM_METHODS = [*POPULATION_METHODS, "local_search"]
MOST_FOR_BACKTRACKING = 22  # attributes; it may try every subset of them
MOST_ROWS_FOR_BACKTRACKING = 20_000  # with more, it would only use up the time limit
MOST_FOR_WHOLE_TABLE = 2 * 10**8  # rows × attributes²
MOST_FOR_POPULATIONS = 10**7  # the same, or rows² × attributes where that is the larger work


def left_out(table: rk.DecisionTable, goal: Goal) -> dict[str, str]:
    """The built-in methods that we do not run on this table, each with the reason."""
    return _too_slow(table, goal) | _unable(table, goal)


def _too_slow(table: rk.DecisionTable, goal: Goal) -> dict[str, str]:
    """The methods whose estimated work passes their limit."""
    rows = len(table)
    attributes = len(table.attributes)
    reasons = {}
    if attributes > MOST_FOR_BACKTRACKING:
        reasons["backtracking"] = "too slow on so many attributes"
    elif rows > MOST_ROWS_FOR_BACKTRACKING:
        reasons["backtracking"] = "too slow on so large a table"
    work = rows * attributes**2
    if work > MOST_FOR_WHOLE_TABLE:
        reasons["whole_table"] = "too slow on so large a table"
    compares_pairs_of_rows = goal.takes_numbers or not table.complete
    if compares_pairs_of_rows:
        work = max(work, rows**2 * attributes)
    if work > MOST_FOR_POPULATIONS:
        for method in POPULATION_METHODS:
            reasons[method] = "too slow on so large a table"
    return reasons


def _unable(table: rk.DecisionTable, goal: Goal) -> dict[str, str]:
    """The methods that do not support something that the table or the goal needs."""
    needs = {}  # by their names in `Method.honours`, the set of what a method supports
    if not table.complete:
        needs["missing"] = "only for complete tables"
    if not goal.is_classical:
        needs["measure"] = "only for dependency at ε = 0"
    if goal.takes_numbers:
        needs["relation"] = "only for categories"
    reasons = {}
    for need, reason in needs.items():
        for name, method in rk.METHODS.items():
            if need not in method.honours:
                reasons[name] = reason
    return reasons


def to_compare(table: rk.DecisionTable, goal: Goal) -> list[str]:
    """The methods to set beside the exact search."""
    skipped = {"optimal", *left_out(table, goal)}
    return [name for name in rk.METHODS if name not in skipped]


def reducts(
    dataset: str,
    table: rk.DecisionTable,
    method: str,
    alpha: float,
    time_limit: float,
    goal: Goal,
    seed: int,
) -> Rows:
    """One method's reduct at the precision α. At α = 0, the goal's own relation serves."""
    relation = goal.relation
    if alpha > 0:
        relation = rk.VariablePrecisionTolerance(alpha)
    options: dict[str, Any] = {"measure": goal.measure, "epsilon": goal.epsilon}
    if method in RANDOM_METHODS:
        options["seed"] = seed
    found = rk.find_within(table, method, relation, time_limit, **options)
    may_rest_on_clock = "time_limit" in rk.METHODS[method].honours and not found.optimal
    return [_row(found) | {"cacheable": not may_rest_on_clock}]


def _row(found: rk.Reduct) -> dict[str, Any]:
    return {
        "size": len(found),
        "cost": found.cost,
        "dependency": found.dependency,
        "lower bound": found.lower_bound,
        "attributes": "; ".join(map(str, found.attributes)),
    }


def with_optimum_first(dataset: str, best: rk.Reduct, others: pd.DataFrame) -> pd.DataFrame:
    """The rows of `reducts`, after one for the exact search, which the notebook has already run."""
    row = {"dataset": dataset, "method": "optimal", "alpha": 0, **_row(best)}
    return pd.concat([pd.DataFrame([row]), others], ignore_index=True)


def beside_optimum(found: pd.DataFrame, best: rk.Reduct) -> pd.DataFrame:
    """The rows of `reducts` with their excess over the optimum, or else over its lower bound."""
    heading = "excess (%)" if best.optimal else "excess at most (%)"
    columns = {
        "method": found["method"],
        "what it is": found["method"].replace(LABELS),
        "size": found["size"],
        "cost": found["cost"],
        heading: [excess(cost, best.lower_bound) for cost in found["cost"]],
        "attributes": found["attributes"],
    }
    return pd.DataFrame(columns)
