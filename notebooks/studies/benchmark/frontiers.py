"""How long does a frontier take? A frontier holds the set of least loss at every cost."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, Run, timed

from studies.benchmark.inputs import first_columns, with_fixed_costs
from studies.benchmark.timing import require


def _case(dataset: str, model: str, costs: str = "fixed", **goal: Any) -> dict[str, Any]:
    """`model` says in a reader's words what `goal` says in keywords."""
    return {"dataset": dataset, "model": model, "costs": costs, "goal": goal}


CASES = [
    _case("car", "entropy", measure="entropy"),
    _case("tic-tac-toe", "dependency"),
    _case("bridges", "dependency"),
    _case("breast-cancer-wisconsin", "pairs", measure="pairs"),
    _case("wine", "neighbourhood", relation=rk.Neighbourhood(0.15)),
    _case("glass", "neighbourhood, Gini", relation=rk.Neighbourhood(0.1), measure="gini"),
    _case("letter", "entropy", measure="entropy"),
    _case("wdbc", "fuzzy", relation=rk.FuzzySimilarity()),
    _case("letter", "entropy", costs="unit", measure="entropy"),
    _case("wdbc", "fuzzy", costs="unit", relation=rk.FuzzySimilarity()),
]


def frontier(dataset: str, model: str, costs: str, goal: dict[str, Any], time_limit: float) -> Rows:
    """Time one frontier, and count its points.

    The sweep puts `model` in front of the rows, as it does each text of a unit.
    """
    table = rk.datasets.load(dataset)
    if "relation" not in goal:
        table = rk.prepare(table, "none")  # each distinct number is a category
    if costs == "fixed":
        table = with_fixed_costs(table)
    rk.frontier(first_columns(table), **goal)
    seconds, points = timed(partial(rk.frontier, table, time_limit=time_limit, **goal))
    _check(table, goal, points)
    return [{"seconds": seconds, "points": len(points), "proven": int(points["optimal"].sum())}]


def _check(table: rk.DecisionTable, goal: dict[str, Any], points: pd.DataFrame) -> None:
    """Compute each loss again, and let `optimal_reduct` confirm an early point and the last."""
    losses = [rk.loss(table, attributes, **goal) for attributes in points["attributes"]]
    same_losses = np.allclose(losses, points["loss"], rtol=0, atol=1e-9)
    require(same_losses, "a point of the frontier has another loss")

    empty_loss = losses[0]  # the first point has no attribute
    full_loss = rk.loss(table, **goal)
    sample = points.iloc[[len(points) // 4, -1]]
    for point in sample[sample["optimal"]].itertuples():
        # This ε allows exactly the point's loss.
        epsilon = max(0, point.loss - full_loss) / (empty_loss - full_loss)
        cheapest = rk.optimal_reduct(table, epsilon=epsilon, **goal)
        require(cheapest.cost == point.cost, "a point is not the cheapest")


def show(run: Run, frontiers: pd.DataFrame) -> None:
    table = frontiers.drop(columns="cached")
    table = table.rename(columns={"dataset": "table", "seconds": "time (s)"})
    # Under a time limit, the counts of points rest on the clock too.
    run.table("frontiers", table, timings=["time (s)", "points", "proven"])
