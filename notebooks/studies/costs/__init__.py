"""Tests with a price, for costs.ipynb. Each of its three experiments has a module:

- budgets.py: what a budget buys on Heart Disease at its real prices.
- gain.py: how strongly a search by information gain should weigh cost.
- alpha.py: why cost moves with Ju et al.'s precision α.

page.py shows the results. It is not imported here, so that workers start without Matplotlib.
"""

from studies.costs.alpha import alpha_grid, blank, on_decided_rows, steady_but_moving
from studies.costs.budgets import (
    error_frontier,
    heart_disease,
    heuristic_answers,
    ill_or_well,
    new_patients,
    real_costs,
    totals,
)
from studies.costs.gain import gain_cases, weighted_gains
from studies.costs.parameters import check_parameters

__all__ = [
    "alpha_grid",
    "blank",
    "check_parameters",
    "error_frontier",
    "gain_cases",
    "heart_disease",
    "heuristic_answers",
    "ill_or_well",
    "new_patients",
    "on_decided_rows",
    "real_costs",
    "steady_but_moving",
    "totals",
    "weighted_gains",
]
