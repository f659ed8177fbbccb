"""Scoring the splits of a node, by a built-in criterion or by a user's function.

A split's *count table* has a row for each value that the attribute has at the node, and a column
for each class. A criterion turns it into a score, and perhaps further numbers that break ties. The
*scores* of a node are an array with a row of those numbers for each attribute. The row is NaN for
an attribute with one value there, which is no candidate.

The built-in criteria are compiled, in `kernels/trees.py`.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from numbers import Real

import numpy as np
import pandas as pd

from .._checks import name_of, one_of
from .._weights import ClassWeight, class_weights
from ..kernels import trees as kernels
from ..kernels.trees import CRITERIA, NO_ATTRIBUTE, NO_CANDIDATE, SCORE, Problem
from ..table import DecisionTable, require_binned, require_decision

Formula = Callable[[np.ndarray], float | tuple[float, ...]]  # of a count table
Criterion = str | Formula

NOT_BUILT_IN = -1  # in place of a criterion's number


def split_scores(table: DecisionTable, criterion: Criterion) -> pd.Series:
    """Each attribute's score at the root, before any tie-break; 0 for an attribute with one value.

    Parameters
    ----------
    table : DecisionTable
        A table of categories. Bin its measurements first.
    criterion : str or function
        As for `grow_tree`.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.split_scores(rk.datasets.load("weather"), "compatibility").idxmax()
    'humidity'
    """
    scores = _root_scores(table, criterion)[:, SCORE]
    name = criterion if isinstance(criterion, str) else name_of(criterion)
    return pd.Series(scores, index=list(table.attributes), name=name).fillna(0)


def best_attribute(table: DecisionTable, criterion: Criterion) -> Hashable | None:
    """The attribute that a criterion prefers at the root, ties broken; None if none has two values.

    Parameters
    ----------
    table : DecisionTable
        A table of categories. Bin its measurements first.
    criterion : str or function
        As for `grow_tree`.
    """
    column = kernels.best_split(_root_scores(table, criterion))
    if column == NO_ATTRIBUTE:
        return None
    return table.attributes[column]


def score_counts(counts: np.ndarray, criterion: Criterion) -> np.ndarray:
    """Score splits of the same rows, already counted.

    Parameters
    ----------
    counts : array of int
        `counts[s, v, c]` rows of class c take branch v of split s.
    criterion : str or function
        As for `grow_tree`, but not "significance". A function gets only the branches with rows.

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
    if callable(criterion):
        # In 64 bits, so that a formula's squares do not overflow.
        tables = [split[split.any(axis=1)] for split in counts.astype(np.int64)]
        return _apply(criterion, tables)[:, SCORE]
    if criterion == "significance":
        raise ValueError(
            "significance depends on the other attributes too, so counts cannot give it; "
            "use split_scores"
        )
    class_sizes = counts[0].sum(axis=0, dtype=np.int32)
    return kernels.score_all(_criterion_number(criterion), counts, class_sizes)


def problem_of(table: DecisionTable, criterion: Criterion, class_weight: ClassWeight) -> Problem:
    """Check the table, and give it the form that the kernels take, with room for them to count."""
    require_decision(table)
    require_binned(table)
    most_values = max(map(len, table.categories), default=0)
    slots = most_values + 1  # one more for missing
    is_weighted = class_weight is not None
    return Problem(
        criterion=_criterion_number(criterion),
        codes=table.codes.T,
        labels=table.decision_codes,
        weights=class_weights(table, class_weight),
        is_weighted=is_weighted,
        block_of_slot=np.zeros(slots, np.uint32),
        slot_of_block=np.zeros(slots, np.uint32),
        counts=np.empty((slots, len(table.classes)), np.float64 if is_weighted else np.int32),
    )


def formula_scores(formula: Formula, problem: Problem, rows: np.ndarray) -> np.ndarray:
    """The scores of the node that has these rows, by a user's function."""
    tables = _count_tables(problem, rows)
    candidates = [column for column, counts in enumerate(tables) if len(counts) > 1]
    if not candidates:
        return np.full((len(tables), 1), NO_CANDIDATE)
    answers = _apply(formula, [tables[column] for column in candidates])
    scores = np.full((len(tables), answers.shape[1]), NO_CANDIDATE)
    scores[candidates] = answers
    return scores


def _count_tables(problem: Problem, rows: np.ndarray) -> list[np.ndarray]:
    """Each attribute's count table on these rows. Its values are in order, with missing first."""
    n_classes = len(problem.weights)
    # Each value of each attribute gets a key of its own, so that all are counted in one pass.
    first_keys = len(problem.block_of_slot) * np.arange(len(problem.codes))
    keys = first_keys[:, None] + problem.codes[:, rows] + 1
    block_keys, block_of_cell = np.unique(keys, return_inverse=True)
    places = n_classes * block_of_cell.reshape(keys.shape) + problem.labels[rows]
    counts = np.bincount(places.ravel(), minlength=n_classes * len(block_keys))
    counts = counts.reshape(-1, n_classes)
    if problem.is_weighted:
        counts = counts * problem.weights
    bounds = [*block_keys.searchsorted(first_keys).tolist(), len(counts)]
    return [counts[low:high] for low, high in pairwise(bounds)]


def _apply(formula: Formula, tables: Sequence[np.ndarray]) -> np.ndarray:
    """A row of numbers for each count table: what the user's function returns for it, checked."""
    name = name_of(formula)
    answers: list[tuple[float, ...]] = []
    for counts in tables:
        returned = formula(counts)
        items = returned if isinstance(returned, tuple) else (returned,)
        if not items or not all(isinstance(item, Real | np.bool_) for item in items):
            raise ValueError(
                f"the criterion {name} must return a number or a tuple of numbers, not {returned!r}"
            )
        if any(map(math.isnan, items)):
            raise ValueError(f"the criterion {name} returned NaN for the counts {counts.tolist()}")
        if answers and len(items) != len(answers[0]):
            raise ValueError(
                f"the criterion {name} must always return as many numbers, "
                f"but returned {len(answers[0])} and then {len(items)}"
            )
        answers.append(items)
    return np.array(answers, float)


def _root_scores(table: DecisionTable, criterion: Criterion) -> np.ndarray:
    problem = problem_of(table, criterion, class_weight=None)
    rows = np.arange(len(table), dtype=np.uint32)
    if callable(criterion):
        return formula_scores(criterion, problem, rows)
    return kernels.node_scores(problem, rows)


def _criterion_number(criterion: Criterion) -> int:
    if callable(criterion):
        return NOT_BUILT_IN
    return CRITERIA.index(one_of("criterion", criterion, CRITERIA))
