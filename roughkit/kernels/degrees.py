"""Degrees of a fuzzy relation: numbers from 0 to 1 that say how alike two rows are.

A t-norm joins the degrees on two sets of attributes into the degree on both. An enemy of a row is a
row with another decision.
"""

import numpy as np

from . import kernel
from .arrays import Codes, Floats

T_NORMS = ("min", "product", "lukasiewicz")
MIN, PRODUCT, LUKASIEWICZ = range(3)


@kernel
def greatest_to_enemy(
    left: Floats, right: Floats, t_norm: int, own: Codes, decision: Codes
) -> Floats:
    """For each of some rows, its greatest joined degree to an enemy; 0 if it has none.

    `left` and `right` hold the degrees of those rows to all rows. `own` has the decisions of those
    rows, and `decision` those of all. The joined degrees are never stored.

    Degrees are compared by their bits, read as integers, since the compiler turns a maximum of
    integers into vector instructions. Floats from 0 up are in the same order as their bits. A
    negative float gives a negative integer, and so counts as 0, as Łukasiewicz's t-norm asks.
    """
    greatest_bits = np.zeros(len(left), np.int64)
    for x in range(len(left)):
        best = np.int64(0)
        for y in range(left.shape[1]):
            a = left[x, y]
            b = right[x, y]
            if t_norm == MIN:
                joined = a if a < b else b
            elif t_norm == PRODUCT:
                joined = a * b
            else:
                joined = a + b - 1
            is_enemy = decision[y] != own[x]
            best = max(best, np.float64(joined).view(np.int64) * is_enemy)
        greatest_bits[x] = best
    return greatest_bits.view(np.float64)
