"""Split criteria, and the growth of a multiway tree.

To add a criterion, give it a name and a number below, and a branch in `criterion_scores`.
"""

import numpy as np
from numpy import uint32 as u32

from . import SLICE, kernel, part, xlogx

CRITERIA = (
    "compatibility",
    "compatibility_peak",
    "coordination",
    "information_gain",
    "gain_ratio",
    "roughness",
    "significance",
)
(
    COMPATIBILITY,
    COMPATIBILITY_PEAK,
    COORDINATION,
    INFORMATION_GAIN,
    GAIN_RATIO,
    ROUGHNESS,
    SIGNIFICANCE,
) = range(7)
TIE = 1e-9
# The columns of a tree's node array. VALUE is the code on the branch from the parent, and LOW:HIGH the node's rows.
ATTRIBUTE, VALUE, PARENT, FIRST_CHILD, CHILDREN, DEPTH, LOW, HIGH = range(8)
# The criterion, codes and decision; then three arrays to work in, with a row for each possible value. The first of
# them is all zero between calls.
Problem = tuple[int, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@part
def _block(counts: np.ndarray, i: int) -> tuple[float, float, float]:
    """The size of block i, and of its primary and secondary decision sets."""
    size = primary = secondary = 0
    for j in range(counts.shape[1]):
        size += counts[i, j]
        primary, secondary = max(primary, counts[i, j]), max(secondary, min(primary, counts[i, j]))
    return float(size), float(primary), float(secondary)


@part
def _gain(counts: np.ndarray, totals: np.ndarray, n: int) -> tuple[float, float]:
    """Information gain and the split's own entropy, in bits."""
    split, joint = xlogx(n), 0.0
    for i in range(len(counts)):
        size = 0
        for j in range(len(totals)):
            size += counts[i, j]
            joint += xlogx(counts[i, j]) if counts[i, j] > 1 else 0.0  # most counts are 0 or 1
        split -= xlogx(size) if size > 1 else 0.0
    for total in totals:
        joint -= xlogx(total) if total > 1 else 0.0
    return max(split + joint, 0.0) / n, split / n


@part
def criterion_scores(
    criterion: int, counts: np.ndarray, totals: np.ndarray, n: int
) -> tuple[float, float]:
    """The score and tie-break of one count table: a row per value present, a column per class."""
    first = second = pairs = 0.0
    if criterion == COMPATIBILITY:
        for i in range(len(counts)):
            size, primary, secondary = _block(counts, i)
            first, second, pairs = (
                first + primary**2 - secondary**2,
                second + primary**2,
                pairs + size**2,
            )
        return first / pairs, second / pairs
    if criterion == COMPATIBILITY_PEAK:
        for i in range(len(counts)):
            _, primary, secondary = _block(counts, i)
            if primary > second or (primary == second and primary - secondary > first):
                first, second = primary - secondary, primary
        return first / n, second / n
    if criterion == COORDINATION:
        for i in range(len(counts)):
            pairs += _block(counts, i)[0] ** 2
            for j in range(len(totals)):
                first += float(counts[i, j]) ** 2
        return first / pairs, 0.0
    gain, split = _gain(counts, totals, n)
    if criterion == INFORMATION_GAIN:
        return gain, 0.0
    if criterion == GAIN_RATIO:
        return gain / split if split else 0.0, 0.0
    if criterion == ROUGHNESS:
        lower, upper = np.zeros(len(totals)), np.zeros(len(totals))
        for i in range(len(counts)):
            size = _block(counts, i)[0]
            for j in range(len(totals)):
                lower[j] += size * (counts[i, j] == size)
                upper[j] += size * (counts[i, j] > 0)
        for j in range(len(totals)):
            first += totals[j] / n * lower[j] / max(upper[j], 1.0)
    return (
        first,
        gain,
    )  # significance needs more than one attribute's counts, so `node_scores` adds it


@part
def _meet(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Label each position by the first that has the same left and right."""
    slots, first = np.full(2 * len(left), -1), np.empty(len(left), np.int32)
    for i in range(len(left)):
        s = (((left[i] << 32) + right[i]) * 0x4F1BBCDCBFA53E0B >> 32 & 0xFFFFFFFF) * len(
            slots
        ) >> 32
        while slots[s] >= 0 and (left[slots[s]] != left[i] or right[slots[s]] != right[i]):
            s = (s or len(slots)) - 1
        first[i] = slots[s] = i if slots[s] < 0 else slots[s]
    return first


@part
def _positive(first: np.ndarray, labels: np.ndarray) -> int:
    """The rows in blocks of one label, where each row's block is named by its first."""
    mixed = np.zeros(len(first), np.bool_)
    for i in range(len(first)):
        mixed[first[i]] |= labels[i] != labels[first[i]]
    return len(first) - mixed[first].sum()


@part
def _significance(
    codes: np.ndarray, labels: np.ndarray, rows: np.ndarray, scores: np.ndarray
) -> None:
    """The fall in the rows' dependency without each candidate. Any other attribute has one value here."""
    after = np.zeros(len(rows), np.int32)
    before = [after]  # the blocks under the attributes before each, and under those after it
    for a in range(len(codes)):
        before.append(_meet(before[a], codes[a][rows]))
    full = _positive(before[-1], labels)
    for a in range(len(codes) - 1, -1, -1):
        if scores[a, 0] >= 0:
            scores[a, 0] = (full - _positive(_meet(before[a], after), labels)) / len(rows)
            after = _meet(after, codes[a][rows])


@kernel
def node_scores(problem: Problem, rows: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each attribute's score and tie-break on these rows; -1 where it has one value and so is no candidate.

    Missing is a value.
    """
    criterion, codes, decision, place, seen, counts = problem
    scores, labels = np.full((len(codes), 2), -1.0), np.empty(len(rows), u32)
    for i in range(len(rows)):
        labels[i] = decision[rows[i]]
    for a in range(len(codes)):
        column, distinct = codes[a], 0
        for i in range(len(rows)):
            v = u32(column[rows[i]] + 1)
            if not place[v]:
                for j in range(len(totals)):
                    counts[distinct, j] = 0
                seen[distinct] = v
                distinct += 1
                place[v] = distinct
            counts[u32(place[v] - 1), labels[i]] += 1
        for s in range(distinct):
            place[seen[s]] = 0
        if distinct > 1:
            scores[a, 0], scores[a, 1] = criterion_scores(
                criterion, counts[:distinct], totals, len(rows)
            )
    if criterion == SIGNIFICANCE:
        _significance(codes, labels, rows, scores)
    return scores


@kernel
def best_split(scores: np.ndarray) -> int:
    """The earliest attribute with the best score and then the best tie-break; -1 if none is a candidate."""
    first = second = -1.0
    for a in range(len(scores)):
        first = max(first, scores[a, 0])
    for a in range(len(scores)):
        if scores[a, 0] >= first - TIE:
            second = max(second, scores[a, 1])
    for a in range(len(scores) if first >= 0 else 0):
        if scores[a, 0] >= first - TIE and scores[a, 1] >= second - TIE:
            return a
    return -1


@kernel
def grow(
    problem: Problem,
    max_depth: int,
    rows: np.ndarray,
    nodes: np.ndarray,
    totals: np.ndarray,
    node: int,
    size: int,
) -> tuple[int, int]:
    """Split nodes breadth-first from `node` on, for a while. Returns the next node to split and the tree's size."""
    _, codes, decision, place, _, _ = problem
    work = 0
    while node < size and work < 4 * SLICE:
        own, a = rows[nodes[node, LOW] : nodes[node, HIGH]], -1
        for x in own:
            totals[node, decision[x]] += 1
        if totals[node, decision[own[0]]] < len(own) and nodes[node, DEPTH] < max_depth:
            a = best_split(node_scores(problem, own, totals[node]))
            work += len(own) * len(codes)
        nodes[node, ATTRIBUTE], nodes[node, FIRST_CHILD] = a, size
        if a >= 0:
            unsorted, low, least, most = own.copy(), nodes[node, LOW], len(place), 0
            for x in unsorted:
                place[codes[a, x] + 1] += 1
                least, most = min(least, codes[a, x] + 1), max(most, codes[a, x] + 1)
            for v in range(least, most + 1):
                if place[v]:
                    nodes[size, VALUE], nodes[size, PARENT], nodes[size, DEPTH] = (
                        v - 1,
                        node,
                        nodes[node, DEPTH] + 1,
                    )
                    nodes[size, LOW], nodes[size, HIGH] = low, low + place[v]
                    place[v], low, size = low, low + place[v], size + 1
            for x in unsorted:
                rows[place[codes[a, x] + 1]] = x
                place[codes[a, x] + 1] += 1
            for v in range(least, most + 1):
                place[v] = 0
            nodes[node, CHILDREN] = size - nodes[node, FIRST_CHILD]
        node += 1
    return node, size


@kernel
def score_all(criterion: int, tables: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The score of each of many count tables of the same rows."""
    scores, n = np.empty(len(tables)), totals.sum()
    for t in range(len(tables)):
        scores[t] = criterion_scores(criterion, tables[t], totals, n)[0]
    return scores
