"""Six models from the literature, each in a few lines. They are our reconstructions, not their authors' formulas."""

import inspect
from typing import Any

import numpy as np
from IPython.display import Code

import roughkit as rk
from roughkit.experiments import Rows

FORWARD, OPTIMUM = "forward selection", "optimum"


def gaussian(sigma: float = 0.2) -> rk.Pairwise:
    def alike(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.exp(-((x - y) ** 2) / (2 * sigma**2))

    return rk.Pairwise(alike, combine="product")


@rk.row_loss(monotone=True)
def ordered_weights(related: np.ndarray, own: np.ndarray, labels: np.ndarray) -> np.ndarray:
    enemies = np.sort(related * (own != labels), axis=1)
    return enemies[:, -3:] @ [1 / 6, 2 / 6, 3 / 6]


@rk.row_loss(monotone=False)
def fuzzy_entropy(related: np.ndarray, own: np.ndarray, labels: np.ndarray) -> np.ndarray:
    friends = related * (own == labels)
    return -np.log2(friends.sum(axis=1) / related.sum(axis=1))


@rk.row_loss(monotone=False)
def nearest_neighbours(
    related: np.ndarray, own: np.ndarray, labels: np.ndarray, k: int = 5
) -> np.ndarray:
    near = related >= np.sort(related, axis=1)[:, [-k - 1]]  # the row itself, k more, and any ties
    return (near & (own != labels)).sum(axis=1) / (near.sum(axis=1) - 1)


def dominance() -> rk.Pairwise:
    return rk.Pairwise(lambda x, y: y >= x, combine="min")


@rk.row_loss(monotone=True)
def lower_class(related: np.ndarray, own: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return (related * (labels < own)).max(axis=1)


@rk.subset_loss(monotone=False)
def nearest_centre(table: rk.DecisionTable, attributes: list[str]) -> float:
    points = np.nan_to_num(table.scaled[:, table.columns(attributes)], nan=0.5)
    classes, labels = np.unique(table.decision_codes, return_inverse=True)
    centres = np.array([points[labels == j].mean(axis=0) for j in range(len(classes))])
    distances = ((points[:, None] - centres) ** 2).sum(axis=2)
    return np.mean(distances.argmin(axis=1) != labels)


GOALS: dict[str, dict[str, Any]] = {
    "Gaussian kernel": {"relation": gaussian()},
    "ordered weights": {"relation": gaussian(), "measure": ordered_weights},
    "fuzzy entropy": {"relation": gaussian(), "measure": fuzzy_entropy},
    "nearest neighbours": {"relation": gaussian(), "measure": nearest_neighbours},
    "dominance": {"relation": dominance(), "measure": lower_class},
    "nearest centre": {"measure": nearest_centre},
}


def source(*functions: Any) -> Code:
    return Code("\n\n".join(map(inspect.getsource, functions)), language="python")


def searches(
    dataset: str, table: rk.DecisionTable, model: str, *, epsilon: float, time_limit: float
) -> Rows:
    """Forward selection and the exact search, under one model."""
    goal = {**GOALS[model], "epsilon": epsilon}
    quick, best = (
        rk.forward_reduct(table, **goal),
        rk.optimal_reduct(table, time_limit=time_limit, **goal),
    )
    return [
        {
            "search": search,
            "size": len(found),
            "loss": found.loss,
            "proven": found.optimal,
            "attributes": "; ".join(map(str, found)),
            "cacheable": best.optimal,
        }
        for search, found in [(FORWARD, quick), (OPTIMUM, best)]
    ]
