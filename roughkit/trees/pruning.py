"""C4.5's error-based pruning (Quinlan, 1993), on the arrays that `tree.py` describes."""

import numpy as np

from ..kernels.trees import ATTRIBUTE, CHILDREN, DEPTH, FIRST_CHILD, NO_ATTRIBUTE, PARENT, TIE

CONFIDENCE = 0.25  # C4.5's default; a lower one prunes more


def prune(
    nodes: np.ndarray, counts: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The `nodes` and `counts` of the tree in which a subtree has become a leaf, wherever that
    predicts no more errors. A subtree's predicted errors are the sum of its leaves'."""
    errors = _errors_as_leaves(counts, weights)
    is_inner = nodes[:, ATTRIBUTE] != NO_ATTRIBUTE
    # The nodes of one depth lie together. These are the levels below the root, from the top down.
    starts = np.flatnonzero(np.diff(nodes[:, DEPTH])) + 1
    levels = np.split(np.arange(len(nodes)), starts)[1:]

    for level in reversed(levels):
        parents, first_children = np.unique(nodes[level, PARENT], return_index=True)
        subtree_errors = np.add.reduceat(errors[level], first_children)
        is_worth_keeping = errors[parents] > subtree_errors + TIE
        is_inner[parents] = is_worth_keeping
        errors[parents] = np.where(is_worth_keeping, subtree_errors, errors[parents])

    is_kept = np.ones(len(nodes), bool)
    for level in levels:
        parents = nodes[level, PARENT]
        is_kept[level] = is_kept[parents] & is_inner[parents]

    new_number = np.cumsum(is_kept) - 1
    kept = nodes[is_kept]
    is_leaf = ~is_inner[is_kept]
    kept[is_leaf, ATTRIBUTE] = NO_ATTRIBUTE
    kept[is_leaf, CHILDREN] = 0
    kept[:, PARENT] = new_number[kept[:, PARENT]]
    kept[~is_leaf, FIRST_CHILD] = new_number[kept[~is_leaf, FIRST_CHILD]]
    return kept, counts[is_kept]


def _errors_as_leaves(counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The errors that each node would make on new rows, if it were a leaf.

    That is its size times the exact binomial upper limit of its error rate. A heavy row is no more
    evidence than a light one, so the limit is that of Kish's effective number of rows: (Σ weight)²
    over Σ weight². With equal weights, that is the plain number.
    """
    from scipy.special import betaincinv  # SciPy is slow to import

    weighted = counts * weights
    sizes = weighted.sum(axis=1)
    rows_per_weight = sizes / (weighted * weights).sum(axis=1)
    right = rows_per_weight * weighted.max(axis=1)
    wrong = rows_per_weight * sizes - right
    return sizes * betaincinv(wrong + 1, right, 1 - CONFIDENCE)
