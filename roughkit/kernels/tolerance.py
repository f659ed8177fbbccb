"""Finding related rows in an incomplete table, without comparing all pairs.

Row y is in the class of row x when two things hold on the chosen columns. The rows agree wherever
both are known. And the weight of the attributes that x has and y lacks (`lacking`) is at most the
share `allowance` of the weight of all that x has (`known`). Row y conflicts with x when it is in
x's class and has another decision. A row with a conflict is lost from the positive region.

`codes[a, x]` and `cells[x, a]` are both the value of attribute a in row x, or -1 if it is missing.
The queries are the rows x whose classes are wanted.

A join starts with one task: all queries against all rows. It divides a task on one column after
another, and drops the pairs that differ there, until few enough are left to compare one by one.

Indices are cast to unsigned types, which spares Numba its test for negative ones. For speed, a
comparison often serves as the number 0 or 1 in place of an `if`.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32 as u32
from numpy.typing import NDArray

from . import EXHAUSTED, FOUND, PAUSED, SLICE, helper, inline_helper, kernel, non_allocating_kernel
from .arrays import Codes, Flags, Floats, Ints, Rows

PAIRS_PER_ROW = 3  # dividing a task costs about as much, for each row, as comparing so many pairs
MOST_SCANS = 32  # of the whole table in `refute`; beyond that, a join is quicker

Counts = NDArray[np.int32]


class Rule(NamedTuple):
    """The weight of each attribute, and the share of x's known weight that y may lack."""

    weights: Floats
    allowance: float


class Join(NamedTuple):
    """A table, and the relation on some of its columns."""

    codes: Codes
    cells: Codes
    decision: Codes
    most_values: int  # above every code and every decision
    columns: Ints
    rule: Rule


class Task(NamedTuple):
    """The pairs of a query in xs[x_low:x_high] and a row in ys[y_low:y_high].

    They all agree on the join's first `depth` columns, with the same `known` and `lacking` there.
    """

    x_low: int
    x_high: int
    y_low: int
    y_high: int
    depth: int
    known: float
    lacking: float


class Scratch(NamedTuple):
    """Working space for `_divide`. A key is a code plus 1, so that a missing value has key 0."""

    x_keys: Ints  # the keys of the known values among a task's queries
    x_ends: Ints  # for each key, where its queries end; all 0 between calls
    y_keys: Ints  # the same two for the task's rows
    y_ends: Ints
    y_starts: Ints
    unsorted: Rows  # two lines: a copy of the rows that are being sorted, and their keys


class Refuter(NamedTuple):
    """What `refute` needs, and what it remembers between calls."""

    cells: Codes
    decision: Codes
    rule: Rule
    spare: int  # how many rows a set may lose
    suspects: Rows  # all rows, with those most recently lost first
    witness: Rows  # for each row, the row that last conflicted with it


@inline_helper
def _in_class(
    cells: Codes, x: int, y: int, columns: Ints, rule: Rule, known: float, lacking: float
) -> bool:
    """Whether y is in x's class, given the columns still to compare and the weights so far."""
    weights, allowance = rule
    for k in range(len(columns)):
        a = u32(columns[k])
        if cells[x, a] >= 0:
            known += weights[a]
            if cells[y, a] < 0:
                lacking += weights[a]
            elif cells[y, a] != cells[x, a]:
                return False
    return lacking <= allowance * known


@helper
def _new_scratch(most_values: int, n: int) -> Scratch:
    by_key = np.zeros((5, most_values + 1), np.int64)
    unsorted = np.empty((2, n), u32)
    return Scratch(by_key[0], by_key[1], by_key[2], by_key[3], by_key[4], unsorted)


@inline_helper
def _group(column: Codes, rows: Rows, keys: Ints, ends: Ints, unsorted: Rows) -> int:
    """Reorder the rows by a counting sort: equal values together, and missing ones last.

    Returns how many different known values there are. Their keys are listed in `keys`, in the order
    of their groups, and ends[key] is where that group ends. `ends` must be all 0 at the start.
    """
    distinct = 0
    for i in range(len(rows)):
        key = u32(column[rows[i]] + 1)
        unsorted[0, i] = rows[i]
        unsorted[1, i] = key
        if ends[key] == 0 and key != 0:
            keys[distinct] = key
            distinct += 1
        ends[key] += 1
    # Turn each count into the group's start. Placing the rows then moves it to the group's end.
    start = 0
    for k in range(distinct):
        count = ends[keys[k]]
        ends[keys[k]] = start
        start += count
    ends[0] = start
    for i in range(len(rows)):
        key = unsorted[1, i]
        rows[u32(ends[key])] = unsorted[0, i]
        ends[key] += 1
    ends[0] = 0
    return distinct


@helper
def _divide(
    join: Join, task: Task, xs: Rows, ys: Rows, scratch: Scratch, tasks: list[Task]
) -> None:
    """Divide a task on its next column, and push the smaller tasks onto the stack `tasks`.

    Tasks with a missing value span several groups of equal values, and will reorder them. So they
    are pushed first, to be done after the tasks of those groups.
    """
    x_low, x_high, y_low, y_high, depth, known, lacking = task
    x_keys, x_ends, y_keys, y_ends, y_starts, unsorted = scratch
    column = join.codes[join.columns[depth]]
    weight = join.rule.weights[join.columns[depth]]
    x_groups = _group(column, xs[x_low:x_high], x_keys, x_ends, unsorted)
    y_groups = _group(column, ys[y_low:y_high], y_keys, y_ends, unsorted)

    # Find where the missing values begin: after the last group.
    x_missing = x_low
    if x_groups:
        x_missing += x_ends[x_keys[x_groups - 1]]
    y_missing = y_low
    for k in range(y_groups):
        y_starts[y_keys[k]] = y_missing
        y_missing = y_low + y_ends[y_keys[k]]

    depth += 1
    # Queries that lack the value, against all rows.
    if x_missing < x_high:
        tasks.append(Task(x_missing, x_high, y_low, y_high, depth, known, lacking))
    # Queries that have it, against the rows that lack it, if a row may lack that weight.
    known += weight
    if y_missing < y_high and (join.rule.allowance > 0 or weight == 0):
        tasks.append(Task(x_low, x_missing, y_missing, y_high, depth, known, lacking + weight))
    # Queries and rows with the same value.
    low = x_low
    for k in range(x_groups):
        key = x_keys[k]
        high = x_low + x_ends[key]
        if y_ends[key]:
            tasks.append(Task(low, high, y_starts[key], y_low + y_ends[key], depth, known, lacking))
        low = high
        x_ends[key] = 0
    for k in range(y_groups):
        y_ends[y_keys[k]] = 0


@helper
def _is_small(queries: int, rows: int) -> bool:
    """Whether comparing all pairs of so many queries and rows is quicker than dividing them."""
    return queries * rows <= PAIRS_PER_ROW * (queries + rows)


@inline_helper
def _drop_full(xs: Rows, low: int, high: int, counts: Counts, most: int) -> int:
    """Move to the front of xs[low:high] the queries with fewer than `most` conflicts listed.

    Returns where they end.
    """
    end = low
    for i in range(low, high):
        x = xs[u32(i)]
        if counts[x] < most:
            xs[u32(i)] = xs[u32(end)]
            xs[u32(end)] = x
            end += 1
    return end


@inline_helper
def _all_have(label: int, decision: Codes, rows: Rows, low: int, high: int) -> bool:
    """Whether all of rows[low:high] have this decision."""
    while low < high and decision[rows[u32(low)]] == label:
        low += 1
    return low == high


@inline_helper
def _thin_out(ys: Rows, low: int, high: int, decision: Codes, taken: Ints, most: int) -> int:
    """Move to the front of ys[low:high] up to `most` rows of each decision. Returns where they end.

    `taken` counts them by decision. It is all 0 at the start, and again at the end.
    """
    end = low
    for j in range(low, high):
        y = ys[u32(j)]
        if taken[decision[y]] < most:
            taken[decision[y]] += 1
            ys[u32(j)] = ys[u32(end)]
            ys[u32(end)] = y
            end += 1
    for j in range(low, end):
        taken[decision[ys[j]]] = 0
    return end


@kernel
def list_conflicts(join: Join, xs: Rows, ys: Rows, found: Rows, counts: Counts) -> None:
    """List in found[x] the rows that conflict with each query x, as many as fit.

    counts[x] starts at 0, and becomes the length of that list. `xs` has the queries, and `ys` all
    rows. Both are reordered.
    """
    _, cells, decision, most_values, columns, rule = join
    most = found.shape[1]
    scratch = _new_scratch(most_values, len(ys))
    taken = np.zeros(most_values, np.int64)
    tasks = [Task(0, len(xs), 0, len(ys), 0, 0.0, 0.0)]
    while tasks:
        x_low, x_high, y_low, y_high, depth, known, lacking = tasks.pop()
        x_high = _drop_full(xs, x_low, x_high, counts, most)
        if x_low == x_high or y_low == y_high:
            continue
        label = decision[xs[x_low]]
        rows_agree = _all_have(label, decision, ys, y_low, y_high)
        if rows_agree and _all_have(label, decision, xs, x_low, x_high):
            continue  # rows of one decision have no conflict
        if depth == len(columns):
            if lacking > rule.allowance * known:
                continue
            # Every pair is related, so `most` rows of each decision can fill any list.
            y_high = _thin_out(ys, y_low, y_high, decision, taken, most)
        elif not _is_small(x_high - x_low, y_high - y_low):
            task = Task(x_low, x_high, y_low, y_high, depth, known, lacking)
            _divide(join, task, xs, ys, scratch, tasks)
            continue
        rest = columns[depth:]
        for i in range(x_low, x_high):
            x = xs[u32(i)]
            for j in range(y_low, y_high):
                y = ys[u32(j)]
                is_enemy = decision[x] != decision[y]
                if is_enemy and _in_class(cells, x, y, rest, rule, known, lacking):
                    found[x, counts[x]] = y
                    counts[x] += 1
                    if counts[x] == most:
                        break


@kernel
def class_counts(join: Join, xs: Rows, ys: Rows, counts: Floats) -> None:
    """Add to counts[x, d] the number of rows with decision d in the class of each query x.

    `xs` has the queries, and `ys` all rows. Both are reordered.
    """
    _, cells, decision, most_values, columns, rule = join
    scratch = _new_scratch(most_values, len(ys))
    by_decision = np.zeros(counts.shape[1])
    tasks = [Task(0, len(xs), 0, len(ys), 0, 0.0, 0.0)]
    while tasks:
        task = tasks.pop()
        x_low, x_high, y_low, y_high, depth, known, lacking = task
        if _is_small(x_high - x_low, y_high - y_low):
            rest = columns[depth:]
            for i in range(x_low, x_high):
                x = xs[u32(i)]
                for j in range(y_low, y_high):
                    y = ys[u32(j)]
                    counts[x, decision[y]] += _in_class(cells, x, y, rest, rule, known, lacking)
        elif depth < len(columns):
            _divide(join, task, xs, ys, scratch, tasks)
        elif lacking <= rule.allowance * known:
            # Every pair is related, so the rows are counted once for all the queries.
            for label in range(len(by_decision)):
                by_decision[label] = 0
            for j in range(y_low, y_high):
                by_decision[decision[ys[j]]] += 1
            for i in range(x_low, x_high):
                for label in range(len(by_decision)):
                    counts[xs[i], label] += by_decision[label]


@inline_helper
def _differ(mine: int, other: int) -> bool:
    """Whether two values are both known, and unequal. It has no branch: the bitwise or of two codes
    is negative if either is."""
    return (mine != other) & ((mine | other) >= 0)


@kernel
def mark_survivors(
    join: Join,
    toggled: Ints,
    sign: int,
    found: Rows,
    counts: Counts,
    queries: Rows,
    survives: Flags,
) -> None:
    """Try many sets: the join's columns with toggled[t] added (sign 1) or dropped (sign -1).

    Sets survives[t, x] if, under set t, none of the rows found[x, :counts[x]] is in the class of
    the query x. Each pair of rows is compared once on the join's columns. Each set then only
    corrects those sums for its one attribute.
    """
    cells = join.cells
    columns = join.columns
    weights, allowance = join.rule
    alive = np.empty(len(toggled), u32)  # the sets t that x has survived so far
    for x in queries:
        alive_count = len(toggled)
        for t in range(alive_count):
            alive[t] = t
        for place in range(counts[x]):
            y = u32(found[x, place])
            differences = 0
            known = 0.0
            lacking = 0.0
            for k in range(len(columns)):
                a = u32(columns[k])
                mine = cells[x, a]
                other = cells[y, a]
                differences += _differ(mine, other)
                known += weights[a] * (mine >= 0)
                lacking += weights[a] * ((mine >= 0) & (other < 0))
            kept = 0
            for k in range(alive_count):
                a = u32(toggled[alive[k]])
                mine = cells[x, a]
                other = cells[y, a]
                more_known = sign * weights[a] * (mine >= 0)
                more_lacking = more_known * (other < 0)
                disagree = differences + sign * _differ(mine, other) > 0
                lacks_too_much = lacking + more_lacking > allowance * (known + more_known)
                # Every set is copied down, but it stays only if y is not in x's class.
                alive[u32(kept)] = alive[k]
                kept += disagree | lacks_too_much
            alive_count = kept
            if alive_count == 0:
                break
        for k in range(alive_count):
            survives[alive[k], x] = True


@non_allocating_kernel
def refute(refuter: Refuter, columns: Ints) -> tuple[bool, int]:
    """Try to show cheaply that the columns lose more than `spare` rows. False proves nothing.

    Also returns how many pairs were compared. Similar sets tend to lose the same rows. So the rows
    most recently lost are tried first, each against its last witness, and then against all rows.
    """
    cells, decision, rule, spare, suspects, witness = refuter
    n = len(decision)
    if spare >= n:
        return False, 0
    most_compared = min(MOST_SCANS * n, SLICE)
    compared = 0
    lost = 0
    for i in range(n):
        x = suspects[i]
        y = witness[x]
        compared += 1
        is_lost = decision[x] != decision[y] and _in_class(cells, x, y, columns, rule, 0.0, 0.0)
        if not is_lost and compared < most_compared:
            for other in range(n):
                y = u32(other)
                compared += 1
                if decision[x] != decision[y] and _in_class(cells, x, y, columns, rule, 0.0, 0.0):
                    is_lost = True
                    witness[x] = y
                    break
        if is_lost:
            suspects[i] = suspects[lost]
            suspects[lost] = x
            lost += 1
            if lost > spare:
                return True, compared
    return False, compared


@non_allocating_kernel
def backtrack(
    refuter: Refuter, costs: Floats, best: float, path: Ints, spent: Floats, depth: int
) -> tuple[int, int, int]:
    """Go on to the next set that costs less than `best`, and that `refute` cannot rule out.

    Sets are visited depth first, in column order. The current set is path[:depth], and spent[d] is
    the cost of path[:d]. Returns the status, the new depth, and how many sets were tried. The
    status is FOUND, or EXHAUSTED if no set is left, or PAUSED after a SLICE of work.
    """
    work = 0
    tried = 0
    while work < SLICE:
        # Find the next column that we can afford. After the last column, take back the latest one.
        a = path[depth - 1] + 1 if depth else 0
        while a == len(costs) or spent[depth] + costs[a] >= best:
            if a == len(costs):
                if depth == 0:
                    return EXHAUSTED, 0, tried
                depth -= 1
                a = path[depth]
            a += 1
        path[depth] = a
        spent[depth + 1] = spent[depth] + costs[a]
        depth += 1
        tried += 1
        refuted, compared = refute(refuter, path[:depth])
        if not refuted:
            return FOUND, depth, tried
        work += (compared + 1) * depth
    return PAUSED, depth, tried
