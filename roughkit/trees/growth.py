"""Scoring splits, growing a tree and pruning it.

The loops are in `kernels/trees.py`. A tree is two arrays with a row for each node: `nodes`, whose
columns have names such as ATTRIBUTE and FIRST_CHILD, and `counts[node, label]`, the training rows
of each class that reach the node. The root is node 0. A node's children lie together, after it.
"""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from .._checks import flag, number, one_of
from ..kernels import trees as kernels
from ..kernels.trees import ATTRIBUTE, CHILDREN, CRITERIA, FIRST_CHILD, HIGH, NO_ATTRIBUTE
from ..table import DecisionTable, require_binned, require_decision
from .tree import ROOT, Tree

CONFIDENCE = 0.25  # C4.5's default for pruning; a lower one prunes more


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
    scores = _root_scores(table, criterion)[:, kernels.SCORE]
    return pd.Series(scores.clip(min=0), index=list(table.attributes), name=criterion)


def best_attribute(table: DecisionTable, criterion: str) -> Hashable | None:
    """The attribute that a criterion prefers at the root, ties broken; None if none has two values.

    Parameters
    ----------
    table : DecisionTable
        A table of categories. Bin its measurements first.
    criterion : str
        One of the criteria of `grow_tree`.
    """
    column = kernels.best_split(_root_scores(table, criterion))
    if column == NO_ATTRIBUTE:
        return None
    return table.attributes[column]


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
            "significance depends on the other attributes too, so counts cannot give it; "
            "use split_scores"
        )
    class_sizes = counts[0].sum(axis=0, dtype=np.int32)
    return kernels.score_all(_criterion_number(criterion), counts, class_sizes)


def grow_tree(
    table: DecisionTable, criterion: str, prune: bool = True, max_depth: int | None = None
) -> Tree:
    """Quinlan's ID3 (1986) under any criterion.

    A node is split until it is pure, or no attribute has two values there. Ties go to the earliest
    column, and missing is a value.

    Parameters
    ----------
    table : DecisionTable
        A table of categories. Bin its measurements first.
    criterion : str
        How a node chooses its attribute:

        - "information_gain": the largest fall in entropy, as in ID3.
        - "gain_ratio": that gain over the entropy of the split itself, as in C4.5.
        - "compatibility": over all branches, the largest class should outweigh the second largest.
        - "compatibility_peak": the same, but only in the branch with the largest class. These two
          are our reconstructions of Wang and Liu's criterion.
        - "coordination": the share of pairs of rows in one branch that also have one class.
        - "roughness": lower over upper approximation, averaged over the classes by their size.
        - "significance": the fall in dependency when the attribute is left out.
    prune : bool
        Whether to apply C4.5's subtree replacement (Quinlan, 1993).
    max_depth : int, optional
        The most tests between the root and a leaf. By default no limit.
    """
    problem = _problem(table, criterion)
    if max_depth is None:
        max_depth = len(table.attributes)  # no path tests an attribute twice
    depth = number("max_depth", max_depth, 0, whole=True)

    # Every split has two branches or more, so there are fewer than twice as many nodes as rows.
    most_nodes = 2 * len(table)
    nodes = np.zeros((most_nodes, kernels.NODE_FIELDS), np.int32)
    counts = np.zeros((most_nodes, len(table.classes)), np.int32)
    rows = np.arange(len(table), dtype=np.uint32)
    nodes[ROOT, HIGH] = len(table)  # the root has all the rows
    next_node = ROOT
    size = 1
    while next_node < size:  # the kernel returns now and then, so that Ctrl-C is heard
        next_node, size = kernels.grow(problem, depth, rows, nodes, counts, next_node, size)

    # Copies, so that the unused room is freed.
    nodes = nodes[:size].copy()
    counts = counts[:size].copy()
    if flag("prune", prune):
        _replace_subtrees(nodes, counts)
    return Tree(table, nodes, counts)


def _replace_subtrees(nodes: np.ndarray, counts: np.ndarray) -> None:
    """C4.5's error-based pruning: a subtree becomes a leaf if that predicts no more errors.

    A leaf's predicted errors are its size times the exact binomial upper limit of its error rate.
    A subtree's are the sum of its leaves'.
    """
    from scipy.special import betaincinv  # SciPy is slow to import

    sizes = counts.sum(axis=1)
    right = counts.max(axis=1)
    wrong = sizes - right
    errors = sizes * betaincinv(wrong + 1, right, 1 - CONFIDENCE)  # of each node, as a leaf
    inner_nodes = np.flatnonzero(nodes[:, ATTRIBUTE] != NO_ATTRIBUTE)
    for node in inner_nodes[::-1]:  # children before their parents
        first = nodes[node, FIRST_CHILD]
        subtree_errors = errors[first : first + nodes[node, CHILDREN]].sum()
        if errors[node] <= subtree_errors + kernels.TIE:
            nodes[node, ATTRIBUTE] = NO_ATTRIBUTE
            nodes[node, CHILDREN] = 0
        else:
            errors[node] = subtree_errors


def _root_scores(table: DecisionTable, criterion: str) -> np.ndarray:
    """A row (score, tie-break) for each attribute, on all rows; negative if it has one value."""
    problem = _problem(table, criterion)
    rows = np.arange(len(table), dtype=np.uint32)
    class_sizes = np.bincount(table.decision_codes, minlength=len(table.classes))
    return kernels.node_scores(problem, rows, class_sizes.astype(np.int32))


def _criterion_number(criterion: str) -> int:
    return CRITERIA.index(one_of("criterion", criterion, CRITERIA))


def _problem(table: DecisionTable, criterion: str) -> kernels.Problem:
    """Check the table, and give it the form that the kernels take, with room for them to count."""
    require_decision(table)
    require_binned(table)
    most_values = max(map(len, table.categories), default=0)
    slots = most_values + 1  # one more for missing
    return kernels.Problem(
        criterion=_criterion_number(criterion),
        codes=table.codes.T,
        labels=table.decision_codes,
        block_of_slot=np.zeros(slots, np.uint32),
        slot_of_block=np.zeros(slots, np.uint32),
        counts=np.empty((slots, len(table.classes)), np.int32),
    )
