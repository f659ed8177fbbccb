"""Scoring the cuts of numeric columns by sweeps over sorted rows, in memory linear in the table."""

import numpy as np

from . import kernel, part


@kernel
def mdl_splits(
    numbers: np.ndarray, labels: np.ndarray, classes: int, xlogx: np.ndarray
) -> list[int]:
    """The places where Fayyad and Irani's method parts rows that are sorted by their numbers.

    `xlogx[k]` is k log₂ k, so a set's entropy times its size is xlogx[size] less the sum of xlogx over its classes.
    """
    splits, spans, after = [0 for _ in range(0)], [(0, len(numbers))], np.empty(len(numbers))
    while spans:
        low, high = spans.pop()
        rows, counts = high - low, np.zeros((3, classes), np.int64)
        whole, left, right = counts[0], counts[1], counts[2]
        for i in range(low, high):
            whole[labels[i]] += 1
        terms, least = xlogx[rows] - rows * _entropy(whole, xlogx)[0], np.inf
        for i in range(low + 1, high):  # move one more row to the left
            below, above = left[labels[i - 1]], whole[labels[i - 1]] - left[labels[i - 1]]
            terms += xlogx[below + 1] - xlogx[below] + xlogx[above - 1] - xlogx[above]
            left[labels[i - 1]] += 1
            after[i] = (
                (xlogx[i - low] + xlogx[high - i] - terms) / rows
                if numbers[i] != numbers[i - 1]
                else np.inf
            )
            least = min(least, after[i])
        if least == np.inf:
            continue
        best = low + 1
        while after[best] > least + 1e-9:
            best += 1
        for i in range(best, high):
            right[labels[i]] += 1
        for j in range(classes):
            left[j] = whole[j] - right[j]
        (h, k), (h1, k1), (h2, k2) = (
            _entropy(whole, xlogx),
            _entropy(left, xlogx),
            _entropy(right, xlogx),
        )
        # Their Δ, with log₂(3^k - 2) written so that it cannot overflow.
        delta = k * np.log2(3) + np.log2(1 - 2 / 3.0**k) - (k * h - k1 * h1 - k2 * h2)
        if h - after[best] > (np.log2(rows - 1) + delta) / rows + 1e-12:
            splits.append(best)
            spans.append((low, best))
            spans.append((best, high))
    return splits


@part
def _entropy(counts: np.ndarray, xlogx: np.ndarray) -> tuple[float, int]:
    """The entropy of the classes, and how many of them have rows."""
    size, terms, present = 0, 0.0, 0
    for count in counts:
        size, terms, present = size + count, terms + xlogx[count], present + (count > 0)
    return (xlogx[size] - terms) / size, present


@kernel
def count_block_pairs(
    codes: np.ndarray,
    orders: np.ndarray,
    blocks: np.ndarray,
    kinds: np.ndarray,
    changes: np.ndarray,
) -> None:
    """Add to changes[j, c] how many more conflicts a cut of column j separates just above code c than just below.

    A conflict is two rows of one block and of two kinds, a kind being a block and a class. orders[j] holds the rows
    to count, sorted by column j.
    """
    block_sizes, kind_sizes = np.zeros(len(codes), np.int64), np.zeros(len(codes), np.int64)
    for i in orders[0]:
        block_sizes[blocks[i]] += 1
        kind_sizes[kinds[i]] += 1
    for j in range(len(orders)):
        block_lead, kind_lead = (
            block_sizes.copy(),
            kind_sizes.copy(),
        )  # rows above the cut, less rows below
        for i in orders[j]:
            changes[j, codes[i, j]] += block_lead[blocks[i]] - kind_lead[kinds[i]]
            block_lead[blocks[i]] -= 2
            kind_lead[kinds[i]] -= 2


@kernel
def count_row_pairs(
    codes: np.ndarray, cells: np.ndarray, labels: np.ndarray, x: int, changes: np.ndarray
) -> bool:
    """The same for the conflicts of row x with earlier rows, whose known `cells` agree. Returns whether it has any."""
    found = False
    for y in range(x):
        conflict, a = labels[x] != labels[y], 0
        while conflict and a < cells.shape[1]:
            conflict = cells[x, a] == cells[y, a] or min(cells[x, a], cells[y, a]) < 0
            a += 1
        found |= conflict
        for j in range(codes.shape[1] if conflict else 0):
            if min(codes[x, j], codes[y, j]) >= 0:
                changes[j, min(codes[x, j], codes[y, j])] += 1
                changes[j, max(codes[x, j], codes[y, j])] -= 1
    return found
