"""Rows as points, and the rows within reach of each. No matrix of pairs is ever held.

A distance joins gaps by their sum (p = 1), the sum of their squares (2) or their maximum. A NaN is at no distance.
A k-d tree on the chosen attributes skips far rows; each near one then updates all candidate attributes at once.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32 as u32

from . import kernel, step

LEAF = 32  # rows; a fixed number, so that a leaf's distances are a few vector instructions
DEEPEST = 128  # levels of a tree; each cuts off at least a quarter of the rows, or a whole class
LOW, HIGH, LEFT, LABEL = range(
    4
)  # of a node: its rows, its first child or 0, and their one decision or -1
NEAREST, COUNTS = range(2)


class Tree(NamedTuple):
    """`points` has a row per attribute, padded by a leaf. `boxes` has each node's least and greatest coordinates."""

    points: np.ndarray
    labels: np.ndarray
    nodes: np.ndarray
    boxes: np.ndarray


class Query(NamedTuple):
    """A question about each row x, asked with each column c of `candidates` added to the tree's attributes in turn.

    NEAREST puts in answer[0, c] the distance of x's nearest enemy, at most `reach`; unless `fuzzy`, any nearer than
    that will do. COUNTS adds to answer[j, c] the memberships of the rows of decision j in x's class, leaving out its
    own decision unless `friends`. So an answer starts at `reach`, or at 0. For p = 2, all distances are squared.
    """

    candidates: np.ndarray
    p: float
    reach: float
    question: int
    fuzzy: bool
    friends: bool


Pile = tuple[
    np.ndarray, np.ndarray
]  # the nodes yet to visit, and for each a floor under its rows' distances


@kernel
def plant(
    points: np.ndarray, labels: np.ndarray, by_class: bool, order: np.ndarray, tree: Tree
) -> None:
    """Fill in the tree and the order of its rows. A node is halved on its widest attribute, or first `by_class`."""
    nodes, boxes, width = tree.nodes, tree.boxes, points.shape[1]
    nodes[0, LOW], nodes[0, HIGH], node, size = 0, len(order), 0, 1
    sums, known = np.empty(width), np.empty(width)
    while node < size:
        low, high, least, most = nodes[node, LOW], nodes[node, HIGH], boxes[node, 0], boxes[node, 1]
        label = first = labels[order[low]]
        for a in range(width):
            least[a], most[a], sums[a], known[a] = np.inf, -np.inf, 0.0, 0.0
        for i in range(low, high):
            x = order[i]
            label = label if labels[x] == label else -1
            for a in range(width):
                v = points[x, a]
                least[a], most[a] = v if v < least[a] else least[a], v if v > most[a] else most[a]
                sums[a], known[a] = sums[a] + (v if v == v else 0.0), known[a] + (v == v)
        widest, span = 0, 0.0
        for a in range(width):
            if most[a] - least[a] > span:
                widest, span = a, most[a] - least[a]
            if known[a] < high - low:
                least[a], most[a] = -np.inf, np.inf
        nodes[node, LEFT], nodes[node, LABEL] = size if high - low > LEAF else 0, label
        if high - low > LEAF:
            middle, on_class = low, by_class and label < 0
            for i in range(low, high if on_class or span else low):
                x = order[i]
                order[i], order[middle] = order[middle], x
                middle += (
                    labels[x] == first
                    if on_class
                    else points[x, widest] <= sums[widest] / known[widest]
                )
            if not on_class:  # any cut is right, and an even one keeps the tree shallow
                margin = (high - low) // 4
                middle = min(
                    max(middle if span else (low + high) // 2, low + margin), high - margin
                )
            nodes[size, LOW], nodes[size, HIGH], nodes[size + 1, LOW], nodes[size + 1, HIGH] = (
                low,
                middle,
                middle,
                high,
            )
            size += 2
        node += 1
    for i in range(len(order)):
        tree.labels[i] = labels[order[i]]
        for a in range(width):
            tree.points[a, i] = points[order[i], a]


@kernel
def sweep(values: np.ndarray, orders: np.ndarray, labels: np.ndarray, nearest: np.ndarray) -> None:
    """Lower nearest[c, x] to the gap from x to its nearest enemy on attribute c. `orders` sorts each, NaN last."""
    n = len(labels)
    for c in range(len(values)):
        column, order, out, known = values[c], orders[c], nearest[c], n
        while known and np.isnan(column[order[known - 1]]):
            known -= 1
        for upwards in (True, False):
            enemy = np.nan  # the latest value of another decision than the current row's
            for i in range(1, known):
                x, before = (
                    (order[i], order[i - 1])
                    if upwards
                    else (order[known - 1 - i], order[known - i])
                )
                enemy = enemy if labels[x] == labels[before] else column[before]
                out[x] = abs(column[x] - enemy) if abs(column[x] - enemy) < out[x] else out[x]
        if known < n:  # a missing value is at no distance from any row
            lacking, mixed = labels[order[known:]], labels.min() < labels.max()
            least, most = lacking.min(), lacking.max()
            for x in range(n):
                if (
                    not least == labels[x] == most or mixed and np.isnan(column[x])
                ):  # an enemy lacks it, or x does
                    out[x] = 0.0


@step
def _joined(distance: float, gap: float, p: float) -> float:
    """The distance with one more attribute. A gap that is NaN or negative adds nothing."""
    gap = gap if gap > 0 else 0.0
    if p == 1:
        return distance + gap
    if p == 2:
        return distance + gap * gap
    return gap if gap > distance else distance


@step
def _open(
    tree: Tree, node: int, own: np.ndarray, p: float, skipped: int, pile: Pile, top: int
) -> int:
    """Put the node's children on the pile, the nearer on top, unless all their rows have the `skipped` decision.
    Returns the pile's height."""
    (nodes, floors), base, left = pile, top, u32(tree.nodes[node, LEFT])
    for child in range(left, left + u32(2)):
        if tree.nodes[child, LABEL] != skipped:
            floor = 0.0
            for a in range(len(own)):
                below, above = tree.boxes[child, 0, a] - own[a], own[a] - tree.boxes[child, 1, a]
                floor = _joined(floor, below if below > above else above, p)
            nodes[top], floors[top], top = child, floor, top + 1
    if top == base + 2 and floors[base] < floors[base + 1]:
        nodes[base], nodes[base + 1] = nodes[base + 1], nodes[base]
        floors[base], floors[base + 1] = floors[base + 1], floors[base]
    return top


@step
def _any_near(
    points: np.ndarray, low: int, own: np.ndarray, p: float, bound: float, distances: np.ndarray
) -> bool:
    """Whether any of LEAF rows from `low` on lies within the bound. If so, `distances` has those of all."""
    for i in range(LEAF):
        distances[i] = 0.0
    for a in range(len(own)):
        value, near = own[a], 0
        for i in range(LEAF):
            distances[i] = _joined(distances[i], abs(points[a, low + u32(i)] - value), p)
            near += distances[i] < bound
        if not near:
            return False
    return True


@step
def _meet(query: Query, x: int, y: int, distance: float, label: int, answer: np.ndarray) -> None:
    """Enter row y, at this distance without any candidate, into the answer for x."""
    candidates, p, reach, question, fuzzy, _ = query
    if question == NEAREST:
        for c in range(candidates.shape[1]):
            d = _joined(distance, abs(candidates[y, c] - candidates[x, c]), p)
            answer[0, c] = d if d < answer[0, c] else answer[0, c]
    else:
        for c in range(candidates.shape[1]):
            d = _joined(distance, abs(candidates[y, c] - candidates[x, c]), p)
            answer[u32(label), c] += (1.0 - d if fuzzy else 1.0) if d < reach else 0.0


@kernel
def scan(
    tree: Tree, query: Query, first: int, out: np.ndarray, witness: np.ndarray, needed: np.ndarray
) -> bool:
    """Answer the query for the tree's rows from `first` on, each in its part of `out`.

    Two things serve NEAREST with no candidate but a column of zeros. `witness` gets each row's enemy, from which the
    exact search learns. And an enemy nearer than the row's `needed` shows that a set fails: False is returned at once.
    """
    points, labels, nodes, _ = tree
    pile, distances, own = (
        (np.empty(DEEPEST, u32), np.empty(DEEPEST)),
        np.empty(LEAF),
        np.empty(len(points)),
    )
    for q in range(len(out)):
        x, answer, bound = (
            u32(first + q),
            out[q],
            query.reach,
        )  # no row at `bound` or beyond can change the answer
        skipped = -2 if query.friends else labels[x]  # no row or node has -2
        for a in range(len(own)):
            own[a] = points[a, x]
        pile[0][0], pile[1][0], top = 0, 0.0, 1
        while top and (
            query.fuzzy or bound == query.reach
        ):  # if crisp, one enemy for each candidate is enough
            top -= 1
            node = pile[0][top]
            if pile[1][top] >= bound:
                continue
            low, high = u32(nodes[node, LOW]), u32(nodes[node, HIGH])
            if nodes[node, LEFT]:
                top = _open(tree, node, own, query.p, skipped, pile, top)
            elif _any_near(points, low, own, query.p, bound, distances):
                for y in range(low, high):
                    if distances[y - low] < bound and labels[y] != skipped:
                        witness[x] = y if distances[y - low] < answer[0, 0] else witness[x]
                        _meet(query, x, y, distances[y - low], labels[y], answer)
                if query.question == NEAREST:
                    bound = answer[0].max()
        if answer[0, 0] < needed[x]:
            return False
    return True
