"""Scoring the cuts of numeric columns by sweeps over sorted rows, in memory linear in the table.

`labels[i]` is the class of row i, counted from 0.

For Fayyad and Irani's method, `xlogx[k]` is k log₂ k. The entropy of n rows, of which n_c are in
class c, is then (xlogx[n] - Σ xlogx[n_c]) / n. So a sweep looks its logarithms up.

For the discernibility method, a conflict is a pair of rows of different classes that nothing tells
apart yet. `codes[i, j]` is the rank of row i's number in column j, or -1 if it is missing. Counts
go into `changes`: changes[j, c] is how many more conflicts a cut of column j separates just above
the code c than just below it. The caller's running sum over c then gives each cut's count.
"""

import numpy as np

from . import helper, kernel

TIE = 1e-9  # entropies this close count as equal, and the lowest cut wins
ROUNDING = 1e-12  # a gain must pass its threshold by more than this


@kernel
def mdl_splits(
    numbers: np.ndarray, labels: np.ndarray, classes: int, xlogx: np.ndarray
) -> list[int]:
    """Where Fayyad and Irani's method splits rows that are sorted by their numbers.

    A split i lies between the rows i - 1 and i. A span of rows is split where that leaves the least
    entropy, if the gain is worth it. Each of its two parts is then treated in the same way.
    """
    splits = [0 for _ in range(0)]  # an empty list that Numba knows to be of integers
    spans = [(0, len(numbers))]
    entropy_after = np.empty(len(numbers))
    while spans:
        low, high = spans.pop()
        if high - low < 2:
            continue
        counts = np.zeros((3, classes), np.int64)  # three counts by class, in one allocation
        whole = counts[0]
        left = counts[1]
        right = counts[2]
        for i in range(low, high):
            whole[labels[i]] += 1

        least = _score_splits(numbers, labels, low, high, whole, left, xlogx, entropy_after)
        if least == np.inf:
            continue
        best = low + 1
        while entropy_after[best] > least + TIE:
            best += 1

        for i in range(best, high):
            right[labels[i]] += 1
        for c in range(classes):
            left[c] = whole[c] - right[c]
        if _is_worth_it(whole, left, right, high - low, entropy_after[best], xlogx):
            splits.append(best)
            spans.append((low, best))
            spans.append((best, high))
    return splits


@helper
def _score_splits(
    numbers: np.ndarray,
    labels: np.ndarray,
    low: int,
    high: int,
    whole: np.ndarray,
    left: np.ndarray,
    xlogx: np.ndarray,
    entropy_after: np.ndarray,
) -> float:
    """Set entropy_after[i] for each split i of the rows from low to high - 1. Returns the least.

    It is the mean entropy of the two sides, weighted by size, or infinity between equal numbers.
    `whole` counts these rows by class. `left` starts as zeros, and counts those left of the split.
    """
    rows = high - low
    entropy, _ = _entropy(whole, xlogx)
    class_terms = xlogx[rows] - rows * entropy  # Σ xlogx[n_c], over the classes of both sides
    least = np.inf
    for i in range(low + 1, high):
        # Row i - 1 moves from right to left, which changes only the two terms of its class.
        label = labels[i - 1]
        on_left = left[label]
        on_right = whole[label] - on_left
        class_terms += xlogx[on_left + 1] - xlogx[on_left] + xlogx[on_right - 1] - xlogx[on_right]
        left[label] += 1
        if numbers[i] != numbers[i - 1]:
            entropy_after[i] = (xlogx[i - low] + xlogx[high - i] - class_terms) / rows
        else:
            entropy_after[i] = np.inf
        least = min(least, entropy_after[i])
    return least


@helper
def _is_worth_it(
    whole: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    rows: int,
    entropy_after: float,
    xlogx: np.ndarray,
) -> bool:
    """The test of minimum description length: a split must gain over (log₂(rows - 1) + Δ) / rows.

    The arrays count rows by class, before the split and on its sides. As in the paper, h is an
    entropy, k a number of classes, and Δ = log₂(3^k - 2) - (k h - k1 h1 - k2 h2).
    """
    h, k = _entropy(whole, xlogx)
    h1, k1 = _entropy(left, xlogx)
    h2, k2 = _entropy(right, xlogx)
    log_term = k * np.log2(3) + np.log2(1 - 2 / 3.0**k)  # log₂(3^k - 2), without overflow
    delta = log_term - (k * h - k1 * h1 - k2 * h2)
    return h - entropy_after > (np.log2(rows - 1) + delta) / rows + ROUNDING


@helper
def _entropy(counts: np.ndarray, xlogx: np.ndarray) -> tuple[float, int]:
    """The entropy of these counts by class, and how many of the classes have rows."""
    rows = 0
    class_terms = 0.0
    classes = 0
    for count in counts:
        rows += count
        class_terms += xlogx[count]
        classes += count > 0
    return (xlogx[rows] - class_terms) / rows, classes


@kernel
def count_block_pairs(
    codes: np.ndarray,
    sorted_rows: np.ndarray,
    blocks: np.ndarray,
    groups: np.ndarray,
    changes: np.ndarray,
) -> None:
    """Add the conflicts among complete rows to `changes`.

    Rows share a number in `blocks` if nothing tells them apart, and in `groups` if their class is
    the same too. So the conflicts are the pairs within blocks, less the pairs within groups.
    sorted_rows[j] holds the complete rows, sorted by column j.

    A cut separates below × above pairs of a set of rows. When one more row moves below the cut,
    that product grows by above - below - 1. The two -1s, of its block and its group, cancel.
    """
    block_sizes = np.zeros(len(codes), np.int64)
    group_sizes = np.zeros(len(codes), np.int64)
    for i in sorted_rows[0]:
        block_sizes[blocks[i]] += 1
        group_sizes[groups[i]] += 1
    for j in range(len(sorted_rows)):
        # A surplus is above - below. The cut starts under all rows.
        block_surplus = block_sizes.copy()
        group_surplus = group_sizes.copy()
        for i in sorted_rows[j]:
            changes[j, codes[i, j]] += block_surplus[blocks[i]] - group_surplus[groups[i]]
            block_surplus[blocks[i]] -= 2
            group_surplus[groups[i]] -= 2


@kernel
def count_row_pairs(
    codes: np.ndarray, binned: np.ndarray, labels: np.ndarray, x: int, changes: np.ndarray
) -> bool:
    """Add the conflicts of row x with earlier rows to `changes`. Returns whether it has any.

    `binned` is the whole table under the cuts so far. A missing cell, -1, matches any value.
    """
    found = False
    for y in range(x):
        conflict = labels[x] != labels[y]
        a = 0
        while conflict and a < binned.shape[1]:
            conflict = binned[x, a] == binned[y, a] or min(binned[x, a], binned[y, a]) < 0
            a += 1
        if not conflict:
            continue
        found = True
        for j in range(codes.shape[1]):
            # The cuts from the lower code up to, but not at, the higher one separate the pair.
            lower = min(codes[x, j], codes[y, j])
            if lower >= 0:
                higher = max(codes[x, j], codes[y, j])
                changes[j, lower] += 1
                changes[j, higher] -= 1
    return found
