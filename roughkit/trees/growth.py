"""Scoring splits, growing a tree and pruning it."""

from typing import Any

import numpy as np
import pandas as pd

from .._checks import flag, number, one_of
from ..kernels import trees
from ..kernels.trees import ATTRIBUTE, CHILDREN, CRITERIA, FIRST_CHILD, HIGH
from ..table import DecisionTable, require_binned, require_decision
from .tree import Tree

CONFIDENCE = 0.25


def split_scores(table: DecisionTable, criterion: str) -> pd.Series:
    """Each attribute's score at the root, before any tie-break; 0 for an attribute with one value.

    Parameters
    ----------
    table : DecisionTable
        A table of categories. Bin its measurements first.
    criterion : str
        One of the criteria of `grow_tree`.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.split_scores(rk.datasets.load("weather"), "compatibility").idxmax()
    'humidity'
    """
    return pd.Series(
        root_scores(table, criterion)[:, 0].clip(0), index=list(table.attributes), name=criterion
    )


def best_attribute(table: DecisionTable, criterion: str) -> Any:
    """The attribute that a criterion prefers at the root, ties broken; None if no attribute has two values.

    Parameters
    ----------
    table : DecisionTable
        A table of categories. Bin its measurements first.
    criterion : str
        One of the criteria of `grow_tree`.
    """
    column = trees.best_split(root_scores(table, criterion))
    return table.attributes[column] if column >= 0 else None


def score_counts(counts: np.ndarray, criterion: str) -> np.ndarray:
    """Score splits of the same rows, already counted.

    Parameters
    ----------
    counts : array of int
        `counts[s, v, c]` rows of class c take branch v of split s.
    criterion : str
        One of the criteria of `grow_tree`, but not "significance".

    Examples
    --------
    >>> score_counts(np.array([[[2, 0], [0, 2]], [[1, 1], [1, 1]]]), "information_gain").tolist()
    [1.0, 0.0]
    """
    counts = np.ascontiguousarray(counts, np.int32)
    if counts.ndim != 3 or not counts[:1].any():
        raise ValueError(
            "counts must hold a table for each split, with a row per branch and a column per class"
        )
    if criterion == "significance":
        raise ValueError(
            "significance depends on the other attributes too, so counts cannot give it; use split_scores"
        )
    return trees.score_all(_number_of(criterion), counts, counts[0].sum(axis=0, dtype=np.int32))


def root_scores(table: DecisionTable, criterion: str) -> np.ndarray:
    problem, rows = _problem(table, criterion), np.arange(len(table), dtype=np.uint32)
    totals = np.bincount(table.decision_codes, minlength=len(table.classes)).astype(np.int32)
    return trees.node_scores(problem, rows, totals)


def grow_tree(
    table: DecisionTable, criterion: str, prune: bool = True, max_depth: int | None = None
) -> Tree:
    """Quinlan's ID3 (1986) under any criterion: split until a node is pure or no attribute has two values there.

    Ties go to the earliest column, and missing is a value.

    Parameters
    ----------
    table : DecisionTable
        A table of categories. Bin its measurements first.
    criterion : str
        How a node chooses its attribute:

        - "information_gain": the largest fall in entropy, as in ID3.
        - "gain_ratio": that gain over the entropy of the split itself, as in C4.5.
        - "compatibility": over all branches, the largest class should outweigh the second largest.
        - "compatibility_peak": the same, but only in the branch with the largest class. These two are our
          reconstructions of Wang and Liu's criterion.
        - "coordination": the share of pairs of rows in one branch that also have one class.
        - "roughness": lower over upper approximation, averaged over the classes by their size.
        - "significance": the fall in dependency when the attribute is left out.
    prune : bool
        Whether to apply C4.5's subtree replacement (Quinlan, 1993).
    max_depth : int, optional
        The most tests between the root and a leaf. By default no limit.
    """
    problem, rows = _problem(table, criterion), np.arange(len(table), dtype=np.uint32)
    depth = (
        len(table.attributes)
        if max_depth is None
        else number("max_depth", max_depth, 0, whole=True)
    )
    # Every split has two branches or more, so there are fewer than twice as many nodes as rows.
    nodes, counts = (
        np.zeros((2 * len(table), 8), np.int32),
        np.zeros((2 * len(table), len(table.classes)), np.int32),
    )
    nodes[0, HIGH], done, size = len(table), 0, 1
    while done < size:
        done, size = trees.grow(problem, depth, rows, nodes, counts, done, size)
    nodes, counts = nodes[:size].copy(), counts[:size].copy()
    if flag("prune", prune):
        _replace_subtrees(nodes, counts)
    return Tree(table, nodes, counts)


def _replace_subtrees(nodes: np.ndarray, counts: np.ndarray) -> None:
    """C4.5's error-based pruning: a subtree becomes a leaf if that predicts no more errors. A leaf's prediction is
    its size times the exact binomial upper limit of its error rate."""
    from scipy.special import betaincinv

    sizes, right = counts.sum(axis=1), counts.max(axis=1)
    errors = sizes * betaincinv(sizes - right + 1, right, 1 - CONFIDENCE)
    for node in np.flatnonzero(nodes[:, ATTRIBUTE] >= 0)[::-1]:
        first = nodes[node, FIRST_CHILD]
        below = errors[first : first + nodes[node, CHILDREN]].sum()
        if errors[node] <= below + trees.TIE:
            nodes[node, [ATTRIBUTE, CHILDREN]] = -1, 0
        else:
            errors[node] = below


def _number_of(criterion: str) -> int:
    return CRITERIA.index(one_of("criterion", criterion, CRITERIA))


def _problem(table: DecisionTable, criterion: str) -> trees.Problem:
    require_decision(table)
    require_binned(table)
    values = 1 + max(map(len, table.categories), default=0)
    (place, seen), counts = (
        np.zeros((2, values), np.uint32),
        np.empty((values, len(table.classes)), np.int32),
    )
    return _number_of(criterion), table.codes.T, table.decision_codes, place, seen, counts
