"""The benchmark's units for all reducts and for the frontier."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, timed

from studies.benchmark.speed import peer, priced, require, rounds

# Each frontier's table, its model in a reader's words, and that model's keywords.
FRONTIERS: list[tuple[str, str, dict[str, Any]]] = [
    ("car", "entropy", {"measure": "entropy"}),
    ("tic-tac-toe", "dependency", {}),
    ("bridges", "dependency", {}),
    ("breast-cancer-wisconsin", "pairs", {"measure": "pairs"}),
    ("wine", "neighbourhood", {"relation": rk.Neighbourhood(0.15)}),
    ("glass", "neighbourhood, Gini", {"relation": rk.Neighbourhood(0.1), "measure": "gini"}),
    ("letter", "entropy", {"measure": "entropy"}),
    ("wdbc", "fuzzy", {"relation": rk.FuzzySimilarity()}),
]


def against_hpivalid(dataset: str, repeats: int, peer_python: str) -> Rows:
    """With a class for each distinct row, the reducts are the minimal keys that HPIValid lists. Size counts them."""
    codes = pd.DataFrame(rk.datasets.load(dataset).dropna().codes).drop_duplicates()
    frame, rows = codes.assign(row=np.arange(len(codes)).astype(str)), []

    def every_reduct() -> list[tuple[Any, ...]]:
        return list(rk.all_reducts(rk.DecisionTable.from_frame(frame, numeric=())))

    every_reduct()
    with peer(peer_python, codes.assign(unused=0), {"library": "desbordante"}) as ask:
        for repeat in rounds(repeats):
            theirs, (seconds, ours) = ask(), timed(every_reduct, 0.2)
            require(
                sorted(ours) == sorted(map(tuple, theirs["columns"])),
                "the two lists of reducts differ",
            )
            row = {"work": "keys", "repeat": repeat, "seconds": seconds, "size": len(ours)}
            rows.append(
                row | {"rival seconds": theirs["seconds"], "rival size": len(theirs["columns"])}
            )
    return rows


def frontier_cases() -> list[dict[str, Any]]:
    """Each with fixed costs, and the two largest also with unit costs."""
    cases = [
        {"dataset": name, "model": model, "costs": "fixed", "goal": goal}
        for name, model, goal in FRONTIERS
    ]
    return cases + [case | {"costs": "unit"} for case in cases[-2:]]


def frontier(dataset: str, model: str, costs: str, goal: dict[str, Any], time_limit: float) -> Rows:
    """One frontier. Each loss is computed again, and `optimal_reduct` must find the cost of two of the points."""
    table = rk.datasets.load(dataset)
    table = table if "relation" in goal else rk.prepare(table, "none")
    table = priced(table) if costs == "fixed" else table
    rk.frontier(table.select(table.attributes[:6]), **goal)
    seconds, found = timed(partial(rk.frontier, table, time_limit=time_limit, **goal))
    losses = [rk.loss(table, names, **goal) for names in found["attributes"]]
    require(
        np.allclose(losses, found["loss"], rtol=0, atol=1e-9),
        "a point of the frontier has another loss",
    )
    full = rk.loss(table, **goal)
    for point in found.iloc[[len(found) // 4, -1]].query("optimal").itertuples():
        epsilon = max(0, point.loss - full) / (losses[0] - full)
        require(
            rk.optimal_reduct(table, epsilon=epsilon, **goal).cost == point.cost,
            "a point is not the cheapest",
        )
    return [{"seconds": seconds, "points": len(found), "proven": int(found["optimal"].sum())}]
