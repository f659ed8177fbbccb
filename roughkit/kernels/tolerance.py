"""Conflicts in an incomplete table.

Row y conflicts with x when it has another decision and is in x's class: they agree wherever both are known, and the
weight known for x but lacking in y is at most `allowance` times the weight known for x.
`codes` has a row per attribute, and `cells` is the same table with a row per object.
"""

import numpy as np
from numpy import uint32 as u32

from . import EXHAUSTED, FOUND, PAUSED, SLICE, kernel


@kernel
def _in_class(
    cells: np.ndarray,
    x: int,
    y: int,
    columns: np.ndarray,
    low: int,
    high: int,
    weights: np.ndarray,
    allowance: float,
    known: float,
    lacking: float,
) -> bool:
    """Whether y is in x's class, given the weights summed so far and columns[low:high] still to compare."""
    for k in range(low, high):
        a = u32(columns[u32(k)])
        if cells[x, a] >= 0:
            known += weights[a]
            if cells[y, a] < 0:
                lacking += weights[a]
            elif cells[y, a] != cells[x, a]:
                return False
    return lacking <= allowance * known


@kernel
def _group(column: np.ndarray, rows: np.ndarray, place: np.ndarray, seen: np.ndarray, spare: np.ndarray) -> int:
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


@kernel
def conflicts(
    codes: np.ndarray,
    cells: np.ndarray,
    decision: np.ndarray,
    size: int,
    columns: np.ndarray,
    weights: np.ndarray,
    allowance: float,
    queries: np.ndarray,
    found: np.ndarray,
    counts: np.ndarray,
) -> None:
    """List in found[x] the rows that conflict with each query x, as many as fit, and their number in counts[x].

    A task pairs a slice of queries with a slice of rows. An attribute divides it into equal values, known against
    missing, and missing against all; other pairs differ and are never met. Those last two reorder the slices of the
    first, so they go on the stack beneath them. `size` exceeds every code and class.
    """
    n, most = len(decision), found.shape[1]
    xs, ys = queries.copy(), np.empty(n, u32)
    for i in range(n):
        ys[i] = i
    spare, per_class = np.empty((2, n), u32), np.zeros(size, np.int64)
    x_place, y_place, y_start = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
    x_seen, y_seen = np.empty(size + 1, u32), np.empty(size + 1, u32)
    tasks = [(0, len(xs), 0, n, 0, 0.0, 0.0)]
    while tasks:
        x0, x1, y0, y1, depth, known, lacking = tasks.pop()
        end = x0
        for i in range(x0, x1):  # queries whose list is full go to the back, and out of this task
            x = xs[u32(i)]
            if counts[x] < most:
                xs[u32(i)], xs[u32(end)] = xs[u32(end)], x
                end += 1
        x1 = end
        if x0 == x1 or y0 == y1:
            continue
        label, i, j = decision[xs[x0]], x0, y0
        while j < y1 and decision[ys[u32(j)]] == label:
            j += 1
        while j == y1 and i < x1 and decision[xs[u32(i)]] == label:
            i += 1
        if i == x1:
            continue
        if depth == len(columns):  # all these pairs are alike, so a few rows of each decision stand for the rest
            if lacking > allowance * known:
                continue
            end = y0
            for j in range(y0, y1):
                y = ys[u32(j)]
                if per_class[decision[y]] < most:
                    per_class[decision[y]] += 1
                    ys[u32(j)], ys[u32(end)] = ys[u32(end)], y
                    end += 1
            y1 = end
            for j in range(y0, y1):
                per_class[decision[ys[j]]] = 0
        if depth == len(columns) or (x1 - x0) * (y1 - y0) <= 3 * (x1 - x0 + y1 - y0):
            for i in range(x0, x1):
                x = xs[u32(i)]
                for j in range(y0, y1):
                    y = ys[u32(j)]
                    if decision[x] != decision[y] and _in_class(
                        cells, x, y, columns, depth, len(columns), weights, allowance, known, lacking
                    ):
                        found[x, counts[x]] = y
                        counts[x] += 1
                        if counts[x] == most:
                            break
            continue
        column, weight = codes[columns[depth]], weights[columns[depth]]
        x_distinct = _group(column, xs[x0:x1], x_place, x_seen, spare)
        y_distinct = _group(column, ys[y0:y1], y_place, y_seen, spare)
        y_gap = 0
        for s in range(y_distinct):
            y_start[y_seen[s]], y_gap = y_gap, y_place[y_seen[s]]
        x_gap = x_place[x_seen[x_distinct - 1]] if x_distinct else 0
        if x0 + x_gap < x1:
            tasks.append((x0 + x_gap, x1, y0, y1, depth + 1, known, lacking))
        if y0 + y_gap < y1 and (allowance > 0 or weight == 0):
            tasks.append((x0, x0 + x_gap, y0 + y_gap, y1, depth + 1, known + weight, lacking + weight))
        low = x0
        for s in range(x_distinct):
            v = x_seen[s]
            high = x0 + x_place[v]
            if y_place[v]:
                tasks.append((low, high, y0 + y_start[v], y0 + y_place[v], depth + 1, known + weight, lacking))
            low, x_place[v] = high, 0
        for s in range(y_distinct):
            y_place[y_seen[s]] = 0


@kernel
def survivors(
    cells: np.ndarray,
    columns: np.ndarray,
    toggled: np.ndarray,
    sign: int,
    weights: np.ndarray,
    allowance: float,
    found: np.ndarray,
    counts: np.ndarray,
    queries: np.ndarray,
    alive: np.ndarray,
) -> None:
    """Set alive[t, x] if none of x's listed rows is in its class once toggled[t] is added to the columns (sign 1) or
    dropped from them (sign -1). One pass serves every candidate, and most die within a few rows."""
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
def refute(
    cells: np.ndarray,
    decision: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    allowance: float,
    spare: int,
    suspects: np.ndarray,
    witness: np.ndarray,
) -> tuple[bool, int]:
    """Try to show cheaply that more than `spare` rows are lost; also returns the pairs compared.

    Rows most recently lost come first, each against its last witness and then against all. It gives up after a few
    dozen full scans, when `conflicts` is quicker.
    """
    n, lost, work, width = len(decision), 0, 0, len(columns)
    for i in range(n if spare < n else 0):
        x = suspects[i]
        y = witness[x]
        work += 1
        conflict = decision[x] != decision[y] and _in_class(
            cells, x, y, columns, 0, width, weights, allowance, 0.0, 0.0
        )
        if not conflict and work < min(32 * n, SLICE):
            for other in range(n):
                y = u32(other)
                work += 1
                if decision[x] != decision[y] and _in_class(
                    cells, x, y, columns, 0, width, weights, allowance, 0.0, 0.0
                ):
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
    cells: np.ndarray,
    decision: np.ndarray,
    weights: np.ndarray,
    allowance: float,
    spare: int,
    suspects: np.ndarray,
    witness: np.ndarray,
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
        refuted, pairs = refute(cells, decision, path[:depth], weights, allowance, spare, suspects, witness)
        if not refuted:
            return FOUND, depth, tried
        work += pairs * depth
    return PAUSED, depth, tried
