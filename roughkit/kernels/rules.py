"""Matching rows against rules, without comparing every row with every rule.

A shortened rule keeps mostly its last columns, so rows and rules are both indexed from the last column backwards.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import kernel, part, step

FEW = 16  # rows that are quicker to scan than to split
BATCH = 64  # rows that are matched at once, a bit each
# A node of the tree of rules. Its children lie together, in order of column and code; NEXT_COLUMN is the first later
# sibling that tests another column, and LONGEST the longest rule below it or its siblings on the same column.
COLUMN, CODE, RULE, FIRST_CHILD, END_CHILD, NEXT_COLUMN, LONGEST = range(7)
Voters = tuple[
    np.ndarray, np.ndarray, np.ndarray
]  # that tree; and by rule and class, a count and the rule's number


@part
def _search(
    cells: np.ndarray, pattern: np.ndarray, lowest: int, groups: np.ndarray, row: int
) -> list[int]:
    """The rows that have the pattern's codes from column `lowest` on, where -1 matches anything.

    If `row` is not -1, only the first found whose group is not that row's. `cells` is sorted by its last column, then
    the one before, and so on.
    """
    found = [0 for _ in range(0)]
    spans = [(0, len(cells), len(pattern) - 1)]
    while spans:
        low, high, column = spans.pop()
        if high - low > FEW and column >= lowest:
            values, code = cells[low:high, column], pattern[column]
            start = low + np.searchsorted(values, code) if code >= 0 else low
            end = low + np.searchsorted(values, code if code >= 0 else values[0], side="right")
            if code < 0 and end < high:
                spans.append((end, high, column))
            spans.append((start, end, column - 1))
            continue
        for i in range(low, high):
            if row >= 0 and groups[i] == groups[row]:
                continue
            j = column
            while j >= lowest and (pattern[j] < 0 or pattern[j] == cells[i, j]):
                j -= 1
            if j < lowest:
                found.append(i)
                if row >= 0:
                    return found
    return found


@kernel
def matching(cells: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    """The sorted rows that match the pattern."""
    lowest = 0
    while lowest < len(pattern) and pattern[lowest] < 0:
        lowest += 1
    return np.array(_search(cells, pattern, lowest, pattern, np.int64(-1)))


@kernel
def shorten(cells: np.ndarray, row: int, groups: np.ndarray) -> np.ndarray:
    """The row as a pattern, with each code in turn set to -1 if then it still matches no row of another group."""
    pattern, first_kept = cells[row].copy(), cells.shape[1]
    for column in range(len(pattern)):
        pattern[column] = -1
        if cells[row, column] >= 0 and len(
            _search(cells, pattern, min(first_kept, column + 1), groups, row)
        ):
            pattern[column], first_kept = cells[row, column], min(first_kept, column)
    return pattern


def rule_tree(rules: Sequence[Sequence[tuple[int, ...]]]) -> np.ndarray:
    """A prefix tree of distinct rules, each of which is its (column, code) pairs. It is built a level at a time."""
    lengths = np.array([len(rule) for rule in rules])
    tests = np.array(
        [test for rule in rules for test in sorted(rule, reverse=True)], np.int64
    ).reshape(-1, 2)
    tree = np.full((len(tests) + 1, 7), -1)
    starts, reached, size = lengths.cumsum() - lengths, np.zeros(len(rules), np.int64), 1
    for depth in range(lengths.max()):
        longer = np.flatnonzero(lengths > depth)
        keys = np.column_stack([reached[longer], tests[starts[longer] + depth]])
        keys, child = np.unique(keys, axis=0, return_inverse=True)
        _, group, siblings = np.unique(keys[:, :2], axis=0, return_inverse=True, return_counts=True)
        child, group = child.ravel(), group.ravel()  # NumPy 2.0.0 gives columns
        level, parents, longest = (
            tree[size : size + len(keys)],
            keys[:, 0],
            np.zeros(len(siblings), np.int64),
        )
        np.maximum.at(longest, group[child], lengths[longer])
        level[:, [COLUMN, CODE]], level[:, LONGEST] = keys[:, 1:], longest[group]
        level[:, NEXT_COLUMN] = size + siblings.cumsum()[group]
        tree[parents, FIRST_CHILD] = size + np.searchsorted(parents, parents)
        tree[parents, END_CHILD] = size + np.searchsorted(parents, parents, side="right")
        reached[longer], size = size + child, size + len(keys)
    tree[reached, RULE] = np.arange(len(rules))
    return tree[:size]


@step
def _meeting(codes: np.ndarray, code: int) -> np.uint64:
    bits = np.uint64(0)
    for i in range(BATCH):
        bits |= np.uint64(codes[i] == code) << np.uint64(i)
    return bits


@part
def _fitting(
    tree: np.ndarray, batch: np.ndarray, floor: float
) -> list[tuple[int, float, np.uint64]]:
    """Each rule, a share of its conditions that is at least `floor`, and as bits the rows that meet just that share.

    `batch` has a row for each column. Its rows walk the tree together, which is quick if they are alike.
    """
    stack, found = [(0, 0, 0, ~np.uint64(0))], []
    while stack:
        node, depth, missed, rows = stack.pop()
        if (
            tree[node, RULE] >= 0
            and (share := (depth - missed) / depth if missed else 1.0) >= floor
        ):
            found.append((tree[node, RULE], share, rows))
        child = tree[node, FIRST_CHILD]
        while child < tree[node, END_CHILD]:
            end, longest, codes, left = (
                tree[child, NEXT_COLUMN],
                tree[child, LONGEST],
                batch[tree[child, COLUMN]],
                rows,
            )
            may_miss = (longest - missed - 1) / longest >= floor
            look_up = end - child > BATCH and not may_miss
            for k in range(
                0 if (longest - missed) / longest < floor else BATCH if look_up else end - child
            ):
                other = child + (
                    np.searchsorted(tree[child : end - 1, CODE], codes[k]) if look_up else k
                )
                same = left & _meeting(codes, tree[other, CODE])
                left ^= same
                if same:
                    stack.append((other, depth + 1, missed, same))
                if may_miss and same != rows:
                    stack.append((other, depth + 1, missed + 1, rows ^ same))
            child = end
    return found


@kernel
def vote(
    rules: Voters, cells: np.ndarray, rows: np.ndarray, floor: float, votes: Any, leads: Any
) -> None:
    """For each row, over the rules that fit it best: the sum of their `counts`, and the least of their `numbers`.

    A full match of a certain rule ranks first, then any other full match, then the share of conditions met. A share
    below `floor` has no vote.
    """
    tree, counts, numbers = rules
    batch = np.zeros((cells.shape[1], BATCH), np.int32)
    for low in range(0, len(rows), BATCH):
        some, best = rows[low : low + BATCH], np.zeros(BATCH)
        for k in range(BATCH):
            for column in range(len(batch)):
                batch[column, k] = cells[some[min(k, len(some) - 1)], column]
        for rule, share, bits in _fitting(tree, batch, floor):
            rank = share + (share == 1 and counts[rule].max() == counts[rule].sum())
            for k in range(len(some)):
                if bits >> np.uint64(k) & np.uint64(1) and rank >= best[k]:
                    i, tied, best[k] = some[k], rank == best[k], rank
                    for j in range(counts.shape[1]):
                        votes[i, j] = votes[i, j] * tied + counts[rule, j]
                        leads[i, j] = (
                            min(leads[i, j], numbers[rule, j]) if tied else numbers[rule, j]
                        )
