"""Min et al.'s search, which chooses the attribute with the highest information gain × cost^λ.

A *setting* is a table under one binning: a dict of `dataset` (its name), `binning` and `table`. A
reduct's *excess* is the per cent by which it costs more than the cheapest one.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, draw_costs, excess

from information_gain import weighted_gain
from studies.cost_sensitive.experiment import Pricing
from studies.cost_sensitive.summaries import excess_scores

DISTRIBUTIONS = {"uniform": "uniform costs", "normal": "normal costs", "pareto": "Pareto costs"}
EVERY_LAMBDA = "cheapest over all λ"


def gain_cases(settings: Rows, draws: int, pricing: Pricing) -> Rows:
    """Each setting with each draw of costs from each distribution, or once with its own costs.

    Information gain is defined on complete tables, so a missing cell counts as a value.
    """
    cases = []
    for setting in settings:
        name = setting["dataset"]
        table = setting["table"].missing_as_value()
        if name in pricing.own:
            cases.append({**setting, "costs": "given costs", "draw": 0, "table": table})
            continue
        for distribution, label in DISTRIBUTIONS.items():
            for draw in range(draws):
                priced = draw_costs(
                    table, name, draw, pricing.seed, pricing.cost_range, distribution
                )
                cases.append({**setting, "costs": label, "draw": draw, "table": priced})
    return cases


def weighted_gains(
    table: rk.DecisionTable, lambdas: Sequence[float], time_limit: float, **labels: object
) -> Rows:
    """A unit of work, on one of `gain_cases`: a row with the cost and excess of each λ's reduct.

    A last row, whose `lambda` is NaN, has the cheapest of those reducts.
    """
    optimum = rk.optimal_reduct(table, time_limit=time_limit)
    rows = []
    for lam in lambdas:
        attributes = weighted_gain(table, rk.Tolerance(), lam)
        cost = table.costs[table.columns(attributes)].sum()
        rows.append(
            {
                "lambda": lam,
                "cost": cost,
                "excess": excess(cost, optimum.lower_bound),
                "proven": optimum.optimal,
                "cacheable": optimum.optimal,
            }
        )
    cheapest = min(rows, key=lambda row: row["cost"])
    return [*rows, {**cheapest, "lambda": np.nan}]


def lambda_label(lam: float) -> str:
    """A reader's name for the `lambda` of a row of `weighted_gains`."""
    if np.isnan(lam):
        return EVERY_LAMBDA
    return f"λ = {lam:g}"


def gain_scores(gains: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """From the rows of `weighted_gains`: the share that are optimal, and their mean and worst
    excess, for each group and each λ."""
    named = gains.assign(λ=gains["lambda"].map(lambda_label))
    return excess_scores(named, [*by, "λ"])
