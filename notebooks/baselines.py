"""Three well-known selectors from outside rough sets.

Name one in `methods`, as "baselines.py:relieff".

mRMR and FCBF work on *codes*: each value of an attribute is a whole number from 0, and a missing
one is -1. Their array `columns` is the table on its side, with a row of codes for each attribute.
Entropy is in nats.
"""

from typing import Any

import numpy as np
from scipy.special import entr

import roughkit as rk

DIGITS = 9  # scores that agree this far tie, and the earliest column wins


def relieff(table: rk.DecisionTable, size: int | None = None, neighbours: int = 10) -> list[Any]:
    """ReliefF (Kononenko, 1994): rank attributes by how well they separate near rows by class.

    Parameters
    ----------
    table : DecisionTable
        With its numbers unbinned.
    size : int, optional
        How many attributes to return, best first. By default, all of them.
    neighbours : int
        How many nearest rows of each class are compared with each row.
    """
    weights = relief_weights(table, neighbours).round(DIGITS)
    best_first = np.argsort(-weights, kind="stable")
    return [table.attributes[column] for column in best_first[:size]]


def relief_weights(table: rk.DecisionTable, neighbours: int) -> np.ndarray:
    """Each attribute's mean gap to a row's nearest rows of other classes, less that to its own.

    The gap between numbers is their difference over the column's range. Between unlike categories
    it is 1. `gaps_to_missing` has the rest. The distance between two rows is the sum of the gaps.
    """
    values = np.ascontiguousarray(table.with_numbers().scaled)
    is_missing = np.isnan(values)
    to_missing = gaps_to_missing(values, table.with_numbers().is_number)
    labels = table.decision_codes
    rows_of_class = {label: np.flatnonzero(labels == label) for label in np.unique(labels)}
    weights = np.zeros(len(table.attributes))
    for row, own_label in enumerate(labels):
        # The codes of unlike categories are at least 1 apart, so clipping makes their gap 1.
        gaps = np.abs(values - values[row]).clip(max=1)
        if not table.complete:
            gaps = np.where(is_missing, to_missing[row], gaps)
            gaps = np.where(is_missing[row], to_missing, gaps)
        distances = gaps.sum(axis=1).round(DIGITS)
        rows_of_other_classes = len(table) - len(rows_of_class[own_label])
        for label, members in rows_of_class.items():
            others = members[members != row]
            nearest = others[np.argsort(distances[others], kind="stable")[:neighbours]]
            if len(nearest) == 0:  # the row is alone in its class
                continue
            mean_gaps = gaps[nearest].mean(axis=0)
            if label == own_label:
                weights -= mean_gaps
            else:
                weights += len(members) / rows_of_other_classes * mean_gaps
    return weights / len(table)


def gaps_to_missing(values: np.ndarray, is_number: np.ndarray) -> np.ndarray:
    """For each cell of scaled values, its gap to a missing cell of the same column, as in Weka.

    A missing number is as far away as it could be. A missing category differs by the chance that
    it is another one, among those that the column has. A column with no value has no gaps.
    """
    gaps = np.where(np.isnan(values), 1, np.maximum(values, 1 - values))
    for column, cells in enumerate(values.T):
        value_count = len(np.unique(cells[~np.isnan(cells)]))
        if value_count == 0:
            gaps[:, column] = 0
        elif not is_number[column]:
            gaps[:, column] = 1 - 1 / value_count
    return gaps


def mrmr(table: rk.DecisionTable, size: int | None = None) -> list[Any]:
    """mRMR (Peng, Long and Ding, 2005): minimum redundancy, maximum relevance.

    It adds the attribute that tells most about the decision, less the mean of what it shares with
    each of those already chosen.

    Parameters
    ----------
    table : DecisionTable
        Binned. Missing counts as a value.
    size : int, optional
        How many attributes to return, in the order chosen. By default, all of them.
    """
    columns = table.codes.T
    wanted = len(table.attributes[:size])
    entropies = entropy(columns)
    relevance = information(columns, entropies, table.decision_codes)
    total_redundancy = np.zeros(len(columns))
    chosen: list[int] = []
    while len(chosen) < wanted:
        mean_redundancy = total_redundancy / max(len(chosen), 1)
        merit = (relevance - mean_redundancy).round(DIGITS)
        merit[chosen] = -np.inf
        best = int(merit.argmax())
        chosen.append(best)
        total_redundancy += information(columns, entropies, columns[best])
    return [table.attributes[column] for column in chosen]


def fcbf(table: rk.DecisionTable) -> list[Any]:
    """FCBF (Yu and Liu, 2003): the fast correlation-based filter.

    It keeps each attribute that is closer to the decision than to any better attribute kept.
    Closeness is symmetrical uncertainty. The method chooses how many to keep.

    Parameters
    ----------
    table : DecisionTable
        Binned. Missing counts as a value.
    """
    columns = table.codes.T
    relevance = symmetrical_uncertainty(columns, table.decision_codes)
    best_first = np.argsort(-relevance, kind="stable")
    waiting = best_first[relevance[best_first] > 0]
    kept = []
    while len(waiting):
        best = waiting[0]
        kept.append(table.attributes[best])
        rest = waiting[1:]
        closeness_to_best = symmetrical_uncertainty(columns[rest], columns[best])
        waiting = rest[closeness_to_best < relevance[rest]]
    return kept


def entropy(columns: np.ndarray) -> np.ndarray:
    """The entropy of each row of codes.

    In a sorted row, equal codes form a run, whose length is their count. This needs no table of
    counts, which many distinct values would make large.
    """
    row_count, length = columns.shape
    ordered = np.sort(columns, axis=1)
    starts_run = np.ones(columns.shape, dtype=bool)
    starts_run[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    # With all rows laid end to end, each run ends where the next one starts.
    starts = np.flatnonzero(starts_run)
    shares = np.diff(starts, append=columns.size) / length
    row_of_run = starts // length
    return np.bincount(row_of_run, weights=entr(shares), minlength=row_count)  # entr is -p ln p


def information(columns: np.ndarray, entropies: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The mutual information H(X) + H(Y) - H(X, Y) of each row of codes X with the codes `other`.

    `entropies` is `entropy(columns)`, which a caller computes once for many calls.
    """
    other_values = int(other.max()) + 2  # its codes run from -1 to the greatest
    pairs = columns.astype(np.int64) * other_values + other  # one code for each pair of values
    return entropies + entropy(other[None]) - entropy(pairs)


def symmetrical_uncertainty(columns: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Mutual information on a scale from 0 to 1: 2 I(X; Y) / (H(X) + H(Y)), for each row X."""
    entropies = entropy(columns)
    total = entropies + entropy(other[None])
    total[total == 0] = 1  # two constants share no information, so they get 0
    return (2 * information(columns, entropies, other) / total).round(DIGITS)
