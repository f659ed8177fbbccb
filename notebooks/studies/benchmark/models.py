"""The benchmark's units for a user's model: a Gaussian kernel, with dependency or with ordered weights."""

from functools import partial, reduce
from typing import Any

import numpy as np

import roughkit as rk
from roughkit.experiments import Rows, timed

from models import ordered_weights
from studies.benchmark.speed import WORKS, as_frame, gauss, require, rounds

GOAL = WORKS["pairwise"][1]
MEASURES: dict[str, Any] = {"pairwise": "dependency", "row_loss": ordered_weights}


def numpy_forward(x: np.ndarray, y: np.ndarray, work: str) -> list[int]:
    """Forward selection as a careful user would write it: each attribute's matrix is held, and products are made in
    place. For dependency, rows of one class are masked once, at the start."""
    x = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    held, product = [gauss(column[:, None], column) for column in x.T], np.empty((len(x), len(x)))
    related = (y[:, None] != y).astype(float) if work == "pairwise" else np.ones_like(product)

    def loss(matrix: np.ndarray) -> float:
        return float(
            (
                matrix.max(axis=1) if work == "pairwise" else ordered_weights(matrix, y[:, None], y)
            ).mean()
        )

    least, full = (
        loss(related),
        loss(reduce(lambda joined, m: np.multiply(joined, m, out=product), held, related)),
    )
    allowed = full + GOAL["epsilon"] * (least - full) + 1e-9
    chosen: list[int] = []
    while least > allowed:
        unused = (a for a in range(len(held)) if a not in chosen)
        least, best = min((loss(np.multiply(related, held[a], out=product)), a) for a in unused)
        related *= held[best]
        chosen.append(best)
    return chosen


def against_numpy(dataset: str, work: str, repeats: int, seed: int) -> Rows:
    """Unpruned forward selection, from the raw numbers on both sides. Both must choose the same attributes."""
    frame, rows = as_frame(dataset, seed), []
    x, y = frame.iloc[:, :-1].to_numpy(float), frame.iloc[:, -1].to_numpy()

    def ours(count: int) -> list[int]:
        table = rk.DecisionTable.from_frame(frame[:count])
        return table.columns(rk.forward_reduct(table, prune=False, measure=MEASURES[work], **GOAL))

    ours(100)
    for repeat in rounds(repeats):
        rival, theirs = timed(partial(numpy_forward, x, y, work), 0.2)
        seconds, chosen = timed(partial(ours, len(frame)), 0.2)
        require(chosen == theirs, "NumPy chose other attributes")
        row = {"work": work, "repeat": repeat, "seconds": seconds, "size": len(chosen)}
        rows.append(row | {"rival seconds": rival, "rival size": len(theirs)})
    return rows


def model_optimum(dataset: str, repeats: int) -> Rows:
    """Proving the smallest reduct under the Gaussian kernel."""
    table, rows = rk.datasets.load(dataset), []
    quick = rk.forward_reduct(table, **GOAL)
    rk.optimal_reduct(table.select(table.attributes[:6]), **GOAL)
    for repeat in rounds(repeats):
        seconds, found = timed(partial(rk.optimal_reduct, rk.datasets.load(dataset), **GOAL))
        require(
            found.optimal and len(found) <= len(quick) and rk.is_reduct(table, found, **GOAL),
            "no proven reduct",
        )
        rows.append({"repeat": repeat, "seconds": seconds, "size": len(found)})
    return rows
