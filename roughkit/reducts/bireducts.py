"""Bireducts, after Ślęzak and Janusz (2011): attributes, together with the rows that they decide without conflict."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from .._checks import number
from .._coding import meet
from ..table import DecisionTable
from .decomposition import complete


@dataclass(frozen=True, eq=False)
class Bireduct:
    """No two of the `rows`, which are positions, conflict on the `attributes`. No attribute can go, and no row join."""

    attributes: tuple[Any, ...]
    rows: np.ndarray

    def __eq__(self, other: object) -> bool:
        same = isinstance(other, Bireduct) and self.attributes == other.attributes
        return same and np.array_equal(self.rows, other.rows)  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash((self.attributes, self.rows.tobytes()))


def bireducts(
    table: DecisionTable, *, count: int = 100, ratio: float = 1, seed: int = 0
) -> list[Bireduct]:
    """Shuffle rows and attributes together; going through them, add each row and drop each attribute where no conflict
    results.

    Parameters
    ----------
    table : DecisionTable
        A complete table of categories.
    count : int
        How many bireducts to draw.
    ratio : float, at least 0
        An attribute is this many times as likely as a row to come next. A higher ratio gives fewer of both.
    seed : int
        The same seed gives the same bireducts.

    Examples
    --------
    >>> import roughkit as rk
    >>> [found] = rk.bireducts(rk.datasets.load("weather"), count=1, ratio=0)
    >>> len(found.attributes), len(found.rows)
    (3, 14)
    """
    count, ratio = number("count", count, 1, whole=True), number("ratio", ratio, 0)
    rng = np.random.default_rng(number("seed", seed, 0, whole=True))
    complete(table, "bireducts")
    return [_bireduct(table, ratio, rng) for _ in range(count)]


def _bireduct(table: DecisionTable, ratio: float, rng: np.random.Generator) -> Bireduct:
    # Everything arrives after an exponential wait, in which a row's rate is 1 and an attribute's `ratio`.
    arrivals = np.sort(rng.exponential(size=len(table))) * ratio
    turns = arrivals.searchsorted(np.sort(rng.exponential(size=len(table.attributes))))
    *waves, last = np.split(rng.permutation(len(table)), turns)
    order, kept = rng.permutation(len(table.attributes)), list[int]()
    rows, blocks = last[:0], np.zeros(len(table), np.int32)
    # `blocks` is the partition by the attributes kept so far, and later[k] that by those from turn k on.
    later = list(accumulate((table.codes[:, a] for a in order[::-1]), meet, initial=blocks))[::-1]

    def agreeing(rows: np.ndarray, turn: int) -> np.ndarray:
        """Those that have the decision of the first in their block."""
        joint, labels = meet(blocks[rows], later[turn][rows]), table.decision_codes[rows]
        return rows[labels == labels[~pd.Index(joint).duplicated()][joint]]

    for turn, (attribute, wave) in enumerate(zip(order, waves, strict=True)):
        rows = agreeing(np.append(rows, wave), turn) if len(wave) else rows
        if len(agreeing(rows, turn + 1)) < len(rows):
            kept, blocks = [*kept, attribute], meet(blocks, table.codes[:, attribute])
    return Bireduct(
        tuple(table.attributes[a] for a in sorted(kept)),
        np.sort(agreeing(np.append(rows, last), -1)),
    )


def bireduct_ranking(
    table: DecisionTable, *, count: int = 100, ratio: float = 1, seed: int = 0
) -> pd.Series:
    """The share of `bireducts` in which each attribute appears, highest first; ties stay in column order.

    Parameters
    ----------
    table : DecisionTable
        A complete table of categories.
    count : int
        How many bireducts to draw.
    ratio : float, at least 0
        An attribute is this many times as likely as a row to come next. A higher ratio gives fewer of both.
    seed : int
        The same seed gives the same bireducts.
    """
    found = bireducts(table, count=count, ratio=ratio, seed=seed)
    times = Counter(name for bireduct in found for name in bireduct.attributes)
    shares = [times[name] / len(found) for name in table.attributes]
    return pd.Series(shares, list(table.attributes), float, "share").sort_values(
        ascending=False, kind="stable"
    )
