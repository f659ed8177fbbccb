"""Letting unordered rules vote on rows, without comparing every row with every rule.

`cells` has a row of codes for each object. A condition is a (column, code) pair, and a rule is some
conditions. A rule *fits* a row to the share of its conditions that the row meets. `floor` is the
least share that counts.

The rules are stored in a *prefix tree*. Each node but the root is a condition, and the path from
the root to a node spells a rule or the start of one. So rules that start alike are tested together.
Conditions are taken from the last column backwards, since shortened rules keep mostly their last
columns. The tree is an integer array with a row for each node, and the root in row 0. A node's
children lie together, in order of column and then code. The children that test one column are
called a *group*.

Rows go through the tree in batches of 64. A set of a batch's rows is one integer, in which bit k
stands for row k.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import helper, inline_helper, kernel

BATCH = 64

# The columns of the prefix tree. What a node does not have is -1.
COLUMN = 0  # the node's condition is that this column ...
CODE = 1  # ... has this code
RULE = 2  # the rule that ends at the node
FIRST_CHILD = 3  # the children are the nodes FIRST_CHILD:END_CHILD
END_CHILD = 4
END_GROUP = 5  # the first node after the node's group
LONGEST = 6  # the length of the longest rule that passes through the node's group
NODE_FIELDS = 7


class Voters(NamedTuple):
    """The rules that vote. `counts` and `numbers` have a row per rule and a column per class."""

    tree: np.ndarray
    counts: np.ndarray  # the training rows of the class that the rule matches
    numbers: np.ndarray  # the number under which users see the rule with that decision


class Tally(NamedTuple):
    """What the voters said. Both arrays have a row per object and a column per class."""

    votes: np.ndarray  # the sum of their `counts`
    leading_rules: np.ndarray  # the least of their `numbers`


class Fit(NamedTuple):
    """Some rows of a batch, as bits, that meet exactly this share of a rule's conditions."""

    rule: int
    share: float
    rows: np.uint64


def prefix_tree(rules: Sequence[Sequence[tuple[int, int]]]) -> np.ndarray:
    """The prefix tree of these rules, which must be distinct. It is built a level at a time."""
    lengths = np.array([len(rule) for rule in rules])
    # All rules' conditions, end to end. Those of rule r begin at starts[r].
    pairs = [condition for rule in rules for condition in sorted(rule, reverse=True)]
    conditions = np.array(pairs, np.int64).reshape(-1, 2)
    starts = lengths.cumsum() - lengths

    tree = np.full((len(conditions) + 1, NODE_FIELDS), -1)
    size = 1  # the root
    reached = np.zeros(len(rules), np.int64)  # the node to which each rule has been spelt
    for depth in range(lengths.max()):
        unfinished = np.flatnonzero(lengths > depth)
        # Rules that go from the same node by the same condition share a new node.
        steps = np.column_stack([reached[unfinished], conditions[starts[unfinished] + depth]])
        level, place = np.unique(steps, axis=0, return_inverse=True)
        place = place.ravel()  # NumPy 2.0.0 gives a column
        longest = np.zeros(len(level), np.int64)
        np.maximum.at(longest, place, lengths[unfinished])
        _add_level(tree, size, level, longest)
        reached[unfinished] = size + place
        size += len(level)
    tree[reached, RULE] = np.arange(len(rules))
    return tree[:size]


def _add_level(tree: np.ndarray, size: int, level: np.ndarray, longest: np.ndarray) -> None:
    """Write new nodes after the `size` that the tree has, and link their parents to them.

    `level` has a row (parent, column, code) for each new node, and is sorted. `longest` is the
    length of the longest rule through each.
    """
    parents, columns, codes = level.T
    _, group, group_sizes = np.unique(level[:, :2], axis=0, return_inverse=True, return_counts=True)
    group = group.ravel()  # NumPy 2.0.0 gives a column
    longest_in_group = np.zeros(len(group_sizes), np.int64)
    np.maximum.at(longest_in_group, group, longest)

    new = slice(size, size + len(level))
    tree[new, COLUMN] = columns
    tree[new, CODE] = codes
    tree[new, LONGEST] = longest_in_group[group]
    tree[new, END_GROUP] = size + group_sizes.cumsum()[group]
    tree[parents, FIRST_CHILD] = size + np.searchsorted(parents, parents)
    tree[parents, END_CHILD] = size + np.searchsorted(parents, parents, side="right")


@kernel
def vote(voters: Voters, cells: np.ndarray, rows: np.ndarray, floor: float, tally: Tally) -> None:
    """For each of these rows, write into the tally what the rules of the highest rank say.

    A rule's rank is the share to which it fits the row. A full match of a certain rule, whose
    training rows all have one class, ranks higher still. A row that no rule fits up to `floor`
    keeps the tally that it had.
    """
    counts = voters.counts
    batch = np.zeros((cells.shape[1], BATCH), np.int32)
    for low in range(0, len(rows), BATCH):
        batch_rows = rows[low : low + BATCH]
        _fill_batch(batch, cells, batch_rows)
        best_rank = np.zeros(BATCH)
        for fit in _fits(voters.tree, batch, floor):
            rank = fit.share
            if fit.share == 1 and counts[fit.rule].max() == counts[fit.rule].sum():
                rank += 1
            for k in range(len(batch_rows)):
                if _has_bit(fit.rows, k) and rank >= best_rank[k]:
                    _cast_vote(voters, fit.rule, tally, batch_rows[k], rank == best_rank[k])
                    best_rank[k] = rank


@inline_helper
def _fill_batch(batch: np.ndarray, cells: np.ndarray, rows: np.ndarray) -> None:
    """Copy the rows' codes to `batch[column, k]`. Too few rows are padded by repeating the last."""
    for k in range(BATCH):
        row = rows[min(k, len(rows) - 1)]
        for column in range(len(batch)):
            batch[column, k] = cells[row, column]


@inline_helper
def _cast_vote(voters: Voters, rule: int, tally: Tally, row: int, tied: bool) -> None:
    """A rule that is tied with the row's earlier voters joins them. A better one replaces them."""
    for label in range(voters.counts.shape[1]):
        count = voters.counts[rule, label]
        number = voters.numbers[rule, label]
        if tied:
            tally.votes[row, label] += count
            tally.leading_rules[row, label] = min(tally.leading_rules[row, label], number)
        else:
            tally.votes[row, label] = count
            tally.leading_rules[row, label] = number


@helper
def _fits(tree: np.ndarray, batch: np.ndarray, floor: float) -> list[Fit]:
    """Every fit of a rule to rows of the batch whose share is at least `floor`.

    The rows go down the tree together, which is quick if they are alike. At each condition they
    part into those that meet it and those that miss it. Rows go on only while the longest rule
    ahead could still reach the floor.
    """
    found = []
    all_rows = ~np.uint64(0)
    # An entry says that these rows have come to this node, and missed so many conditions so far.
    stack = [(0, 0, 0, all_rows)]
    while stack:
        node, depth, missed, rows = stack.pop()
        if tree[node, RULE] >= 0:
            share = 1.0  # also for a rule with no conditions
            if missed:
                share = (depth - missed) / depth
            if share >= floor:
                found.append(Fit(tree[node, RULE], share, rows))

        # Each turn takes one group of the node's children: the nodes first:end.
        end = tree[node, FIRST_CHILD]
        while end < tree[node, END_CHILD]:
            first = end
            end = tree[first, END_GROUP]
            longest = tree[first, LONGEST]
            if (longest - missed) / longest < floor:
                continue
            may_miss = (longest - missed - 1) / longest >= floor
            codes = batch[tree[first, COLUMN]]
            # With more children than rows, it is quicker to look up the child for each row's code.
            # That serves only if no row may go on to a child whose condition it misses.
            look_up = end - first > BATCH and not may_miss
            tries = BATCH if look_up else end - first
            unplaced = rows  # two look-ups may find one child, which must get its rows only once
            for k in range(tries):
                child = first + k
                if look_up:
                    # The search leaves out the last child, so it never points past the group.
                    child = first + np.searchsorted(tree[first : end - 1, CODE], codes[k])
                meeting = unplaced & _rows_with_code(codes, tree[child, CODE])
                unplaced &= ~meeting
                if meeting:
                    stack.append((child, depth + 1, missed, meeting))
                if may_miss and meeting != rows:
                    stack.append((child, depth + 1, missed + 1, rows & ~meeting))
    return found


@inline_helper
def _rows_with_code(codes: np.ndarray, code: int) -> np.uint64:
    """The rows of a batch, as bits, that have this code. `codes` is one column of the batch."""
    rows = np.uint64(0)
    for k in range(BATCH):
        rows |= np.uint64(codes[k] == code) << np.uint64(k)
    return rows


@inline_helper
def _has_bit(bits: np.uint64, k: int) -> bool:
    return bool((bits >> np.uint64(k)) & np.uint64(1))
