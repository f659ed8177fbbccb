"""Dominance: counting the rows that dominate others, and growing one rule.

A *rank* is a value's place from worst to best, and -1 if the cell is missing. A column that is no
*criterion* has no order: there, only an equal value is "at least as good".
"""

from typing import NamedTuple

import numpy as np

from . import inline_helper, kernel, non_allocating_kernel
from .arrays import Codes, Flags, Ints, Words

WORDS = 8  # a set of the rows of one block, with a bit for each, fills a line of the cache
BLOCK = 64 * WORDS  # rows


class Columns(NamedTuple):
    ranks: Codes  # [column, row]
    sizes: Codes  # how many ranks each column has
    is_criterion: Flags


@kernel
def dominating(table: Columns, columns: Ints, queries: Ints, block: Ints) -> Words:
    """For each query row, the set of the block's rows that dominate it: bit i is for block[i].

    On one column, the rows that are at least as good as a value depend on that value alone. So
    those sets are made once, and each query then meets 512 rows in a few instructions.
    """
    whole_block = np.zeros(WORDS, np.uint64)
    for i in range(len(block)):
        whole_block[i // 64] |= np.uint64(1) << np.uint64(i % 64)
    found = np.empty((len(queries), WORDS), np.uint64)
    for q in range(len(queries)):
        for w in range(WORDS):
            found[q, w] = whole_block[w]

    as_good = np.empty((BLOCK + 1, WORDS), np.uint64)
    for column in columns:
        ranks = table.ranks[column]
        set_of_rank = np.zeros(table.sizes[column], np.uint16)
        _fill_sets(ranks, table.is_criterion[column], block, set_of_rank, as_good)
        for q in range(len(queries)):
            rank = ranks[queries[q]]
            if rank >= 0:
                line = set_of_rank[rank]
                for w in range(WORDS):
                    found[q, w] &= as_good[line, w]
    return found


@inline_helper
def _fill_sets(
    ranks: Codes, is_criterion: bool, block: Ints, set_of_rank: np.ndarray, as_good: Words
) -> None:
    """Make as_good[set_of_rank[r]] the rows of the block that are at least as good as rank r.

    Set 0 has the rows whose cell is missing. Each rank in the block adds a set, the best first.
    """
    for row in block:
        if ranks[row] >= 0:
            set_of_rank[ranks[row]] = 1
    last_set = 0
    for rank in range(len(set_of_rank) - 1, -1, -1):
        is_in_block = set_of_rank[rank] > 0
        last_set += is_in_block
        if is_in_block or is_criterion:
            set_of_rank[rank] = last_set

    for line in range(last_set + 1):
        for w in range(WORDS):
            as_good[line, w] = 0
    for i in range(len(block)):
        rank = ranks[block[i]]
        line = set_of_rank[rank] if rank >= 0 else 0
        as_good[line, i // 64] |= np.uint64(1) << np.uint64(i % 64)
    for line in range(1, last_set + 1):
        included = line - 1 if is_criterion else 0
        for w in range(WORDS):
            as_good[line, w] |= as_good[included, w]


# A rule is an array with an entry for each column: the rank that it asks for, or NO_CONDITION.
# A row to cover must be known to meet a condition. A row outside the union counts against the rule
# even if its cell is missing, since that cell may be as good as any.

NO_CONDITION = -1


class Growth(NamedTuple):
    """The arrays on which `grow_rule` works."""

    rule: Codes
    columns: Ints  # those that the rule tests, in the order added
    to_cover_at: Ints  # for each rank of one column, how many rows to cover have it
    outside_at: Ints


@non_allocating_kernel
def grow_rule(table: Columns, to_cover: Ints, outside: Ints, allowed: int, growth: Growth) -> None:
    """Fill in a rule that some row to cover meets, and at most `allowed` of the rows outside.

    No row to cover may be dominated by more than so many. Both arrays of rows are reordered.
    """
    rule = growth.rule
    for column in range(len(rule)):
        rule[column] = NO_CONDITION
    length = 0
    all_outside = outside
    while len(outside) > allowed:
        column, rank = _best_condition(table, to_cover, outside, growth)
        if rule[column] == NO_CONDITION:
            growth.columns[length] = column
            length += 1
        rule[column] = rank
        to_cover = to_cover[: _move_to_front(table, column, rank, to_cover, False)]
        outside = outside[: _move_to_front(table, column, rank, outside, True)]

    tested = growth.columns[:length]
    for column in tested:
        rank = rule[column]
        rule[column] = NO_CONDITION
        if _admits_too_many(table, rule, tested, all_outside, allowed):
            rule[column] = rank


@inline_helper
def _best_condition(
    table: Columns, to_cover: Ints, outside: Ints, growth: Growth
) -> tuple[int, int]:
    """The column and rank that leave the fewest rows outside for each row to cover.

    It must shut out some row. On a tie, more rows to cover win, and then the earliest column.
    """
    best_column = 0
    best_rank = 0
    best_covered = 0
    best_admitted = 1
    for column in range(len(table.sizes)):
        size = table.sizes[column]
        _count_ranks(table.ranks[column], to_cover, growth.to_cover_at[:size])
        missing = _count_ranks(table.ranks[column], outside, growth.outside_at[:size])
        covered = 0
        admitted = missing
        for rank in range(size - 1, -1, -1):
            if not table.is_criterion[column]:
                covered = 0
                admitted = missing
            covered += growth.to_cover_at[rank]
            admitted += growth.outside_at[rank]
            if growth.to_cover_at[rank] == 0 or admitted == len(outside):
                continue
            gain = best_admitted * covered - admitted * best_covered  # compares the two ratios
            if gain > 0 or (gain == 0 and covered > best_covered):
                best_column = column
                best_rank = rank
                best_covered = covered
                best_admitted = admitted
    return best_column, best_rank


@inline_helper
def _count_ranks(ranks: Codes, rows: Ints, counts: Ints) -> int:
    """Count how many of the rows have each rank. Returns how many have none."""
    for rank in range(len(counts)):
        counts[rank] = 0
    missing = 0
    for row in rows:
        if ranks[row] < 0:
            missing += 1
        else:
            counts[ranks[row]] += 1
    return missing


@inline_helper
def _meets(table: Columns, column: int, rank: int, row: int, if_missing: bool) -> bool:
    own = table.ranks[column, row]
    if own < 0:
        return if_missing
    return own == rank or (own > rank and table.is_criterion[column])


@inline_helper
def _move_to_front(table: Columns, column: int, rank: int, rows: Ints, if_missing: bool) -> int:
    """Put the rows that meet the condition first. Returns how many they are."""
    meeting = 0
    for i in range(len(rows)):
        row = rows[i]
        if _meets(table, column, rank, row, if_missing):
            rows[i] = rows[meeting]
            rows[meeting] = row
            meeting += 1
    return meeting


@inline_helper
def _admits_too_many(
    table: Columns, rule: Codes, tested: Ints, outside: Ints, allowed: int
) -> bool:
    admitted = 0
    for row in outside:
        meets_all = True
        for column in tested:
            if rule[column] != NO_CONDITION and not _meets(table, column, rule[column], row, True):
                meets_all = False
                break
        admitted += meets_all
        if admitted > allowed:
            return True
    return False
