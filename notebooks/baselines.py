"""Three well-known selectors from outside rough sets. Name one in `methods`, as "baselines.py:relieff"."""

from typing import Any

import numpy as np
from scipy.special import entr

import roughkit as rk

DIGITS = 9  # scores that agree this far tie, and the earliest column wins


def relieff(table: rk.DecisionTable, size: int | None = None, neighbours: int = 10) -> list[Any]:
    """ReliefF (Kononenko, 1994): attributes by how well they distinguish each row from its nearest of other classes.

    Parameters
    ----------
    table : DecisionTable
        With its numbers unbinned.
    size : int, optional
        How many attributes to return, best first. By default, all of them.
    neighbours : int
        How many nearest rows of each class are compared with each row.
    """
    order = np.argsort(-relief_weights(table, neighbours).round(DIGITS), kind="stable")
    return [table.attributes[j] for j in order[:size]]


def relief_weights(table: rk.DecisionTable, neighbours: int) -> np.ndarray:
    """Numbers differ by their scaled gap, unlike categories by 1, and a missing value from any other by 0."""
    values, labels = np.ascontiguousarray(table.with_numbers().scaled), table.decision_codes
    members = {label: np.flatnonzero(labels == label) for label in np.unique(labels)}
    weights = np.zeros(len(table.attributes))
    for row, own in enumerate(labels):
        gaps = np.abs(values - values[row]).clip(
            max=1
        )  # the codes of unlike categories are at least 1 apart
        if not table.complete:
            gaps[np.isnan(gaps)] = 0
        distances = gaps.sum(axis=1).round(DIGITS)
        for label, rows in members.items():
            others = rows[rows != row]
            if len(nearest := others[np.argsort(distances[others], kind="stable")[:neighbours]]):
                share = -1 if label == own else len(rows) / (len(table) - len(members[own]))
                weights += share * gaps[nearest].mean(axis=0)
    return weights / len(table)


def mrmr(table: rk.DecisionTable, size: int | None = None) -> list[Any]:
    """mRMR (Peng, Long and Ding, 2005): add what tells most about the decision, less what it shares with those chosen.

    Parameters
    ----------
    table : DecisionTable
        Binned. Missing counts as a value.
    size : int, optional
        How many attributes to return, in the order chosen. By default, all of them.
    """
    columns = table.codes.T
    entropies = entropy(columns)
    relevance, redundancy = (
        information(columns, entropies, table.decision_codes),
        np.zeros(len(columns)),
    )
    chosen: list[int] = []
    for count in range(len(columns[:size])):
        merit = (relevance - redundancy / max(count, 1)).round(DIGITS)
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
        redundancy += information(columns, entropies, columns[chosen[-1]])
    return [table.attributes[j] for j in chosen]


def fcbf(table: rk.DecisionTable) -> list[Any]:
    """FCBF (Yu and Liu, 2003): keep each attribute that is closer to the decision than to any better one kept.

    Closeness is symmetrical uncertainty. The method chooses how many to keep.

    Parameters
    ----------
    table : DecisionTable
        Binned. Missing counts as a value.
    """
    columns = table.codes.T
    relevance = symmetrical_uncertainty(columns, table.decision_codes)
    waiting, kept = np.argsort(-relevance, kind="stable")[: np.count_nonzero(relevance > 0)], []
    while len(waiting):
        best, waiting = waiting[0], waiting[1:]
        kept.append(table.attributes[best])
        waiting = waiting[
            symmetrical_uncertainty(columns[waiting], columns[best]) < relevance[waiting]
        ]
    return kept


def entropy(columns: np.ndarray) -> np.ndarray:
    """Of each row of codes. Sorting needs no table of counts, which many values would make large."""
    ordered, length = np.sort(columns, axis=1), columns.shape[1]
    starts = np.flatnonzero(np.diff(ordered, axis=1, prepend=ordered[:, :1] - 1))
    return np.bincount(
        starts // length, entr(np.diff(starts, append=columns.size) / length), len(columns)
    )


def information(columns: np.ndarray, entropies: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The mutual information of each row of codes with the other codes."""
    pairs = columns.astype(np.int64) * (int(other.max()) + 2) + other
    return entropies + entropy(other[None]) - entropy(pairs)


def symmetrical_uncertainty(columns: np.ndarray, other: np.ndarray) -> np.ndarray:
    entropies = entropy(columns)
    total = entropies + entropy(other[None])
    return (2 * information(columns, entropies, other) / np.where(total > 0, total, 1)).round(
        DIGITS
    )
