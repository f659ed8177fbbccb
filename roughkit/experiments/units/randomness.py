"""Random numbers by key, so that they are the same in any process and any order of work."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._checks import one_of
from ...table import DecisionTable


def rng_for(seed: int, *key: Any) -> np.random.Generator:
    """A unit's own generator. It depends on the seed and the key, never on the unit's worker.

    Parameters
    ----------
    seed : int
        The run's seed, at least 0.
    *key : texts and numbers
        What tells this unit from the others, such as its table's name and its repeat.
    """
    with np.printoptions(legacy="1.25"):  # NumPy's numbers then read as Python's
        text = repr(key)
    digest = hashlib.sha256(text.encode()).digest()
    return np.random.default_rng([seed, *digest[:16]])


def draw_costs(
    table: DecisionTable,
    dataset: str,
    draw: int,
    seed: int,
    cost_range: Sequence[int],
    distribution: str = "uniform",
) -> DecisionTable:
    """The table with a random whole cost for each attribute.

    Parameters
    ----------
    table : DecisionTable
    dataset, draw, seed : str, int, int
        The table's name, the number of the draw and the run's seed. The same three give the same
        costs.
    cost_range : two whole numbers
        The least and the greatest cost.
    distribution : {"uniform", "normal", "pareto"}
        "normal" has its mean in the middle of the range, and three deviations to each end, where
        it is clipped. "pareto" is the bounded Pareto distribution of shape 2: most tests are
        cheap, and a few are expensive.
    """
    one_of("cost distribution", distribution, ["uniform", "normal", "pareto"])
    low, high = cost_range
    count = len(table.attributes)
    rng = rng_for(seed, "costs", dataset, draw)
    costs: np.ndarray
    if distribution == "uniform":
        costs = rng.integers(low, high + 1, count)
    elif distribution == "normal":
        costs = rng.normal((low + high) / 2, (high - low) / 6, count).round()
    else:
        costs = _bounded_pareto(rng.random(count), low, high)
    return table.with_costs(costs.clip(low, high))


def _bounded_pareto(uniform: np.ndarray, low: int, high: int) -> np.ndarray:
    """Whole numbers from low to high, by inverting the distribution function at uniform draws."""
    start = max(low, 1)  # Pareto's density has no value at 0
    end = start + high + 1 - low
    share_within = 1 - (start / end) ** 2
    draws = start / np.sqrt(1 - uniform * share_within)
    return low - start + np.floor(draws)
