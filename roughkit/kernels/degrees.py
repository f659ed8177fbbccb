"""Degrees of a fuzzy relation, a block of rows at a time."""

from typing import Any

import numpy as np

from . import kernel

T_NORMS = ("min", "product", "lukasiewicz")
MIN, PRODUCT, LUKASIEWICZ = range(3)


@kernel
def greatest(
    left: np.ndarray, right: np.ndarray, t_norm: int, own: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Each row's greatest joined degree to a row of another class, without storing the others.

    Degrees that are not negative are in the same order as their bits, and a maximum of integers is vectorised.
    """
    most = np.zeros(len(left), np.int64)
    for x in range(len(left)):
        best: Any = 0
        for y in range(left.shape[1]):
            a, b = left[x, y], right[x, y]
            joined = (
                (a if a < b else b) if t_norm == MIN else a * b if t_norm == PRODUCT else a + b - 1
            )
            best = max(best, np.float64(joined).view(np.int64) * (labels[y] != own[x]))
        most[x] = best
    return most.view(np.float64)
