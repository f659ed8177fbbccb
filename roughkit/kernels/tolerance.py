"""Conflicts in an incomplete table.

Row y conflicts with x when it has another decision and is in x's class: they agree wherever both are known, and the
weight known for x but lacking in y is at most `allowance` times the weight known for x.
`codes` has a row per attribute, and `cells` is the same table with a row per object.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint32 as u32

from . import EXHAUSTED, FOUND, PAUSED, SLICE, kernel, part, step

Rule = tuple[np.ndarray, float]  # the weights and the allowance


class Join(NamedTuple):
    """A table and a relation on some columns, whose related pairs are wanted. `size` exceeds every code and class."""

    codes: np.ndarray
    cells: np.ndarray
    decision: np.ndarray
    size: int
    columns: np.ndarray
    rule: Rule


class Refuter(NamedTuple):
    """What `refute` needs. `suspects` orders the rows, and `witness` has the row that last conflicted with each."""

    cells: np.ndarray
    decision: np.ndarray
    rule: Rule
    spare: int
    suspects: np.ndarray
    witness: np.ndarray


# A task of a join: the queries xs[x0:x1] against the rows ys[y0:y1], which agree on the first `depth` columns; and the
# weight so far known for those queries, and lacking in those rows.
Task = tuple[int, int, int, int, int, float, float]


@step
def _in_class(
    cells: np.ndarray, x: int, y: int, columns: np.ndarray, rule: Rule, known: float, lacking: float
) -> bool:
    """Whether y is in x's class, given the weights summed so far and the columns still to compare."""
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


@step
def _group(
    column: np.ndarray, rows: np.ndarray, place: np.ndarray, seen: np.ndarray, spare: np.ndarray
) -> int:
    """Sort the rows by value, missing last. Lists the values + 1 in `seen`, leaving each one's end in `place`."""
    distinct = 0
    for i in range(len(rows)):
        v = u32(column[rows[i]] + 1)
        spare[0, i], spare[1, i] = rows[i], v
        if place[v] == 0 and v:
            seen[distinct] = v
            distinct += 1
        place[v] += 1
    end = 0
    for s in range(distinct):
        end, place[seen[s]] = end + place[seen[s]], end
    place[0] = end
    for i in range(len(rows)):
        rows[u32(place[spare[1, i]])] = spare[0, i]
        place[spare[1, i]] += 1
    place[0] = 0
    return distinct


@part
def _divide(
    join: Join,
    task: Task,
    xs: np.ndarray,
    ys: np.ndarray,
    places: np.ndarray,
    spare: np.ndarray,
    tasks: list[Task],
) -> None:
    """Divide a task on its next attribute: into equal values, known against missing, and missing against all. Other
    pairs differ, and are never met. The last two reorder the slices of the first, so they go beneath them."""
    x0, x1, y0, y1, depth, known, lacking = task
    weights, allowance = join.rule
    column, weight = join.codes[join.columns[depth]], weights[join.columns[depth]]
    x_end, x_seen, y_end, y_seen, y_start = places[0], places[1], places[2], places[3], places[4]
    x_distinct = _group(column, xs[x0:x1], x_end, x_seen, spare)
    y_distinct = _group(column, ys[y0:y1], y_end, y_seen, spare)
    y_gap = 0
    for s in range(y_distinct):
        y_start[y_seen[s]], y_gap = y_gap, y_end[y_seen[s]]
    x_gap = x_end[x_seen[x_distinct - 1]] if x_distinct else 0
    if x0 + x_gap < x1:
        tasks.append((x0 + x_gap, x1, y0, y1, depth + 1, known, lacking))
    if y0 + y_gap < y1 and (allowance > 0 or weight == 0):
        tasks.append((x0, x0 + x_gap, y0 + y_gap, y1, depth + 1, known + weight, lacking + weight))
    low = x0
    for s in range(x_distinct):
        v = x_seen[s]
        high = x0 + x_end[v]
        if y_end[v]:
            tasks.append(
                (low, high, y0 + y_start[v], y0 + y_end[v], depth + 1, known + weight, lacking)
            )
        low, x_end[v] = high, 0
    for s in range(y_distinct):
        y_end[y_seen[s]] = 0


@part
def _is_small(x0: int, x1: int, y0: int, y1: int) -> bool:
    """Whether comparing all pairs is quicker than dividing them."""
    return (x1 - x0) * (y1 - y0) <= 3 * (x1 - x0 + y1 - y0)


@step
def _drop_full(xs: np.ndarray, x0: int, x1: int, counts: np.ndarray, most: int) -> int:
    """Move the queries whose list is full to the back. Returns where the others end."""
    end = x0
    for i in range(x0, x1):
        x = xs[u32(i)]
        if counts[x] < most:
            xs[u32(i)], xs[u32(end)] = xs[u32(end)], x
            end += 1
    return end


@step
def _all_have(label: int, decision: np.ndarray, rows: np.ndarray, low: int, high: int) -> bool:
    while low < high and decision[rows[u32(low)]] == label:
        low += 1
    return low == high


@step
def _thin(
    ys: np.ndarray, y0: int, y1: int, decision: np.ndarray, per_class: np.ndarray, most: int
) -> int:
    """Move `most` rows of each decision to the front, to stand for the rest. Returns where they end."""
    end = y0
    for j in range(y0, y1):
        y = ys[u32(j)]
        if per_class[decision[y]] < most:
            per_class[decision[y]] += 1
            ys[u32(j)], ys[u32(end)] = ys[u32(end)], y
            end += 1
    for j in range(y0, end):
        per_class[decision[ys[j]]] = 0
    return end


@kernel
def conflicts(join: Join, queries: np.ndarray, found: np.ndarray, counts: np.ndarray) -> None:
    """List in found[x] the rows that conflict with each query x, as many as fit, and their number in counts[x]."""
    _, cells, decision, size, columns, rule = join
    n, most, width = len(decision), found.shape[1], len(columns)
    xs, ys, spare = queries.copy(), np.arange(n).astype(u32), np.empty((2, n), u32)
    places, per_class = np.zeros((5, size + 1), np.int64), np.zeros(size, np.int64)
    tasks = [(0, len(xs), 0, n, 0, 0.0, 0.0)]
    while tasks:
        x0, x1, y0, y1, depth, known, lacking = tasks.pop()
        x1 = _drop_full(xs, x0, x1, counts, most)
        if x0 == x1 or y0 == y1:
            continue
        if _all_have(decision[xs[x0]], decision, ys, y0, y1) and _all_have(
            decision[xs[x0]], decision, xs, x0, x1
        ):
            continue
        if depth == width:  # all these pairs are related, or none is
            y1 = _thin(ys, y0, y1, decision, per_class, most) if lacking <= rule[1] * known else y0
        elif not _is_small(x0, x1, y0, y1):
            _divide(join, (x0, x1, y0, y1, depth, known, lacking), xs, ys, places, spare, tasks)
            continue
        rest = columns[depth:]
        for i in range(x0, x1):
            x = xs[u32(i)]
            for j in range(y0, y1):
                y = ys[u32(j)]
                if decision[x] != decision[y] and _in_class(
                    cells, x, y, rest, rule, known, lacking
                ):
                    found[x, counts[x]] = y
                    counts[x] += 1
                    if counts[x] == most:
                        break


@kernel
def class_counts(join: Join, queries: np.ndarray, counts: np.ndarray) -> None:
    """Add to counts[x, j] the rows of decision j in the class of each query x."""
    _, cells, decision, size, columns, rule = join
    n, width = len(decision), len(columns)
    xs, ys, spare = queries.copy(), np.arange(n).astype(u32), np.empty((2, n), u32)
    places, per_class = np.zeros((5, size + 1), np.int64), np.zeros(counts.shape[1])
    tasks = [(0, len(xs), 0, n, 0, 0.0, 0.0)]
    while tasks:
        x0, x1, y0, y1, depth, known, lacking = task = tasks.pop()
        if _is_small(x0, x1, y0, y1):
            rest = columns[depth:]
            for i in range(x0, x1):
                for j in range(y0, y1):
                    x, y = xs[u32(i)], ys[u32(j)]
                    counts[x, decision[y]] += _in_class(cells, x, y, rest, rule, known, lacking)
        elif depth < width:
            _divide(join, task, xs, ys, places, spare, tasks)
        elif lacking <= rule[1] * known:  # all these pairs are related
            per_class[:] = 0
            for j in range(y0, y1):
                per_class[decision[ys[j]]] += 1
            for i in range(x0, x1):
                for label in range(len(per_class)):
                    counts[xs[i], label] += per_class[label]


@kernel
def survivors(
    join: Join,
    toggled: np.ndarray,
    sign: int,
    found: np.ndarray,
    counts: np.ndarray,
    queries: np.ndarray,
    alive: Any,
) -> None:
    """Set alive[t, x] if none of x's listed rows is in its class once toggled[t] is added to the columns (sign 1) or
    dropped from them (sign -1). One pass serves every candidate, and most die within a few rows."""
    _, cells, _, _, columns, (weights, allowance) = join
    live = np.empty(len(toggled), u32)
    for x in queries:
        left = len(toggled)
        for t in range(left):
            live[t] = t
        for c in range(counts[x]):
            y, differ, known, lacking = u32(found[x, c]), 0, 0.0, 0.0
            for k in range(len(columns)):
                a = u32(columns[k])
                mine, other = cells[x, a], cells[y, a]
                differ += (mine != other) & ((mine | other) >= 0)
                known += weights[a] * (mine >= 0)
                lacking += weights[a] * ((mine >= 0) & (other < 0))
            kept = 0
            for k in range(left):
                a = u32(toggled[live[k]])
                mine, other = cells[x, a], cells[y, a]
                weight = sign * weights[a] * (mine >= 0)
                apart = differ + sign * ((mine != other) & ((mine | other) >= 0)) > 0
                live[u32(kept)] = live[k]
                kept += apart | (lacking + weight * (other < 0) > allowance * (known + weight))
            left = kept
            if not left:
                break
        for k in range(left):
            alive[live[k], x] = True


@kernel
def refute(refuter: Refuter, columns: np.ndarray) -> tuple[bool, int]:
    """Try to show cheaply that more than `spare` rows are lost; also returns the pairs compared.

    Rows most recently lost come first, each against its last witness and then against all. It gives up after a few
    dozen full scans, when `conflicts` is quicker.
    """
    cells, decision, rule, spare, suspects, witness = refuter
    n, lost, work = len(decision), 0, 0
    for i in range(n if spare < n else 0):
        x = suspects[i]
        y = witness[x]
        work += 1
        conflict = decision[x] != decision[y] and _in_class(cells, x, y, columns, rule, 0.0, 0.0)
        if not conflict and work < min(32 * n, SLICE):
            for other in range(n):
                y = u32(other)
                work += 1
                if decision[x] != decision[y] and _in_class(cells, x, y, columns, rule, 0.0, 0.0):
                    conflict, witness[x] = True, y
                    break
        if conflict:
            suspects[i], suspects[lost] = suspects[lost], x
            lost += 1
            if lost > spare:
                return True, work
    return False, work


@kernel
def backtrack(
    refuter: Refuter,
    costs: np.ndarray,
    best: float,
    path: np.ndarray,
    spent: np.ndarray,
    depth: int,
) -> tuple[int, int, int]:
    """Go on from the subset path[:depth], depth-first in column order, to the next one that is cheaper than `best`
    and is not refuted. Returns the status, the new depth and the subsets tried."""
    work = tried = 0
    while work < SLICE:
        a = path[depth - 1] + 1 if depth else 0
        while a == len(costs) or spent[depth] + costs[a] >= best:
            if a == len(costs):
                if depth == 0:
                    return EXHAUSTED, 0, tried
                depth -= 1
                a = path[depth]
            a += 1
        path[depth], spent[depth + 1] = a, spent[depth] + costs[a]
        depth, tried = depth + 1, tried + 1
        refuted, pairs = refute(refuter, path[:depth])
        if not refuted:
            return FOUND, depth, tried
        work += (pairs + 1) * depth
    return PAUSED, depth, tried
