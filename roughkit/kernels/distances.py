"""Rows as points, and the rows within reach of each. No matrix of pairs is ever held.

The gap between two rows on an attribute is the difference of their coordinates, or 0 if either is
missing (NaN). Their distance is the sum of the gaps (p = 1), the sum of their squares (p = 2; no
root is taken), or the largest gap (p = ∞). A row's label is its decision, and its enemies are the
rows with another label.

A k-d tree on the chosen attributes skips far rows. Each near row then updates the answers for all
candidate attributes at once.

Indices are cast to unsigned types, which spares Numba its test for negative ones. `a if a < b else
b` stands for `min` where it must compile to a vector instruction, or pass over an `a` that is NaN.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32 as u32

from . import inline_helper, kernel
from .arrays import Codes, Floats, Ints, Places, Rows

LEAF = 32  # rows in a leaf at most; being fixed, a leaf's distances are a few vector instructions
DEEPEST = 128  # levels of a tree; each cuts off at least a quarter of the rows, or a whole class

# The columns of `KdTree.nodes`.
LOW = 0  # the node holds the tree's rows from LOW up to, but not including, HIGH
HIGH = 1
LEFT = 2  # its first child, which the second follows; or 0 in a leaf
LABEL = 3  # the label of all its rows, or MIXED

MIXED = -1
NO_LABEL = -2  # of no row and no node
LEAST, MOST = range(2)  # the corners of a box
NEAREST, COUNTS = range(2)  # the questions of a `Query`


class KdTree(NamedTuple):
    """A k-d tree. It has its own order of the rows, in which each node's rows lie together."""

    points: Floats  # [attribute, row], with LEAF more rows, so that any leaf can be read in full
    labels: Codes
    nodes: Ints  # [node, LOW or HIGH or LEFT or LABEL]; the root is node 0
    boxes: Floats  # [node, LEAST or MOST, attribute]: bounds on the coordinates of its rows


class Query(NamedTuple):
    """A question about each row x, asked with each candidate c added to the tree's attributes.

    NEAREST lowers answer[0, c], from `reach`, to the distance of x's nearest enemy. Unless `fuzzy`,
    any enemy within reach will do.

    COUNTS adds to answer[d, c] the rows of label d within reach of x. If `fuzzy`, each counts as 1
    less its distance.
    """

    candidates: Floats  # [row, candidate]: coordinates, in the tree's order of the rows
    p: float
    reach: float  # rows are related at any distance below this
    question: int
    fuzzy: bool
    enemies_only: bool  # whether rows of x's own label are passed over


class Stack(NamedTuple):
    """The nodes that a search has yet to visit."""

    nodes: Places
    floors: Floats  # for each, a distance that none of its rows is nearer than


@kernel
def build_tree(points: Floats, labels: Codes, by_class: bool, order: Rows, tree: KdTree) -> None:
    """Fill in the tree for points[row, attribute], and permute `order` into its order of the rows.

    A node of more than LEAF rows gets two children. If `by_class`, one class is parted from the
    rest while there are several, so that a search for enemies can skip a whole class. Otherwise the
    cut is at the mean of the attribute on which the rows are spread widest.
    """
    nodes = tree.nodes
    sums = np.empty(points.shape[1])
    known = np.empty(points.shape[1])
    nodes[0, LOW] = 0
    nodes[0, HIGH] = len(order)
    node_count = 1
    node = 0
    while node < node_count:
        low = nodes[node, LOW]
        high = nodes[node, HIGH]
        rows = order[low:high]
        label = labels[rows[0]]
        for x in rows:
            if labels[x] != label:
                label = MIXED
                break
        nodes[node, LABEL] = label
        nodes[node, LEFT] = 0
        widest = _fit_box(
            points, rows, tree.boxes[node, LEAST], tree.boxes[node, MOST], sums, known
        )
        if len(rows) > LEAF:
            if by_class and label == MIXED:
                left_size = _cut_by_class(labels, rows)
            elif widest < 0:  # the rows are all alike
                left_size = len(rows) // 2
            else:
                left_size = _cut_by_value(points, rows, widest, sums[widest] / known[widest])
            left = node_count
            nodes[node, LEFT] = left
            nodes[left, LOW] = low
            nodes[left, HIGH] = low + left_size
            nodes[left + 1, LOW] = low + left_size
            nodes[left + 1, HIGH] = high
            node_count += 2
        node += 1
    for i in range(len(order)):
        tree.labels[i] = labels[order[i]]
        for a in range(points.shape[1]):
            tree.points[a, i] = points[order[i], a]


@inline_helper
def _fit_box(
    points: Floats, rows: Rows, least: Floats, most: Floats, sums: Floats, known: Floats
) -> int:
    """For each attribute, set the rows' bounds, and the sum and the number of their known values.

    Returns the attribute whose known values are spread widest, or -1 if none varies.
    """
    width = points.shape[1]
    for a in range(width):
        least[a] = np.inf
        most[a] = -np.inf
        sums[a] = 0.0
        known[a] = 0.0
    for x in rows:
        for a in range(width):
            value = points[x, a]
            is_known = value == value  # only NaN differs from itself
            least[a] = value if value < least[a] else least[a]
            most[a] = value if value > most[a] else most[a]
            sums[a] += value if is_known else 0.0
            known[a] += is_known
    widest = -1
    widest_span = 0.0
    for a in range(width):
        if most[a] - least[a] > widest_span:
            widest = a
            widest_span = most[a] - least[a]
        if known[a] < len(rows):  # a missing value is near to every value
            least[a] = -np.inf
            most[a] = np.inf
    return widest


@inline_helper
def _cut_by_class(labels: Codes, rows: Rows) -> int:
    """Move to the front the rows with the first row's label. Returns how many they are."""
    label = labels[rows[0]]
    front = 0
    for i in range(len(rows)):
        # To avoid a branch, every row is swapped forward, but only a wanted one stays there.
        x = rows[i]
        rows[i] = rows[front]
        rows[front] = x
        front += labels[x] == label
    return front


@inline_helper
def _cut_by_value(points: Floats, rows: Rows, attribute: int, threshold: float) -> int:
    """Move to the front the rows at or below the threshold. Returns where to cut the rows in two.

    That is after those rows, except that each side gets at least a quarter, to keep the tree
    shallow. Any cut gives right answers, since each child's box is fitted to its own rows.
    """
    front = 0
    for i in range(len(rows)):
        # To avoid a branch, every row is swapped forward, but only a wanted one stays there.
        x = rows[i]
        rows[i] = rows[front]
        rows[front] = x
        front += points[x, attribute] <= threshold
    quarter = len(rows) // 4
    return min(max(front, quarter), len(rows) - quarter)


@kernel
def nearest_by_sorting(values: Floats, orders: Ints, labels: Codes, nearest: Floats) -> None:
    """Lower nearest[c, x] to the gap from row x to its nearest enemy on attribute c alone.

    `orders[c]` sorts `values[c]`, with NaN last. In that order, a row's nearest enemy is the last
    one before it or the first one after it. So one pass up and one pass down find them all.
    """
    n = len(labels)
    for c in range(len(values)):
        column = values[c]
        order = orders[c]
        gaps = nearest[c]
        known = n
        while known and np.isnan(column[order[known - 1]]):
            known -= 1
        for first, direction in ((0, 1), (known - 1, -1)):
            enemy_value = np.nan  # of the latest row with another label than x
            for i in range(1, known):
                x = order[first + direction * i]
                previous = order[first + direction * (i - 1)]
                enemy_value = enemy_value if labels[x] == labels[previous] else column[previous]
                gap = abs(column[x] - enemy_value)
                gaps[x] = gap if gap < gaps[x] else gaps[x]
        if known < n:
            _close_missing_gaps(column, order[known:], labels, gaps)


@inline_helper
def _close_missing_gaps(column: Floats, lacking: Ints, labels: Codes, gaps: Floats) -> None:
    """Set gaps[x] to 0 if x has an enemy, and one of the two is in the rows `lacking` a value."""
    lacking_label = labels[lacking[0]]
    for x in lacking:
        if labels[x] != lacking_label:
            lacking_label = MIXED
    several_classes = False
    for label in labels:
        several_classes |= label != labels[0]
    for x in range(len(labels)):
        enemy_lacks_it = labels[x] != lacking_label
        if enemy_lacks_it or (several_classes and np.isnan(column[x])):
            gaps[x] = 0.0


@inline_helper
def _add_gap(distance: float, gap: float, p: float) -> float:
    """The distance with one more attribute. A gap that is NaN or negative adds nothing."""
    gap = gap if gap > 0 else 0.0
    if p == 1:
        return distance + gap
    if p == 2:
        return distance + gap * gap
    return gap if gap > distance else distance


@inline_helper
def _push_children(
    tree: KdTree, node: int, point: Floats, p: float, skipped: int, stack: Stack, height: int
) -> int:
    """Push the node's children onto the stack, with the one nearer to the point on top.

    A child whose rows all have the label `skipped` is left out. Returns the stack's new height.
    """
    nodes, floors = stack
    base = height
    left = u32(tree.nodes[node, LEFT])
    for child in range(left, left + u32(2)):
        if tree.nodes[child, LABEL] != skipped:
            floor = 0.0  # the distance from the point to the child's box
            for a in range(len(point)):
                below = tree.boxes[child, LEAST, a] - point[a]
                above = point[a] - tree.boxes[child, MOST, a]
                floor = _add_gap(floor, below if below > above else above, p)
            nodes[height] = child
            floors[height] = floor
            height += 1
    if height == base + 2 and floors[base] < floors[base + 1]:
        nodes[base] = left + 1
        nodes[base + 1] = left
        nearer = floors[base]
        floors[base] = floors[base + 1]
        floors[base + 1] = nearer
    return height


@inline_helper
def _any_near(
    points: Floats, low: int, point: Floats, p: float, bound: float, distances: Floats
) -> bool:
    """Whether any of the tree's LEAF rows from `low` on is nearer to the point than `bound`.

    If so, `distances` has the distances of all of them. A distance only grows with each attribute,
    so we can stop as soon as none is near.
    """
    for i in range(LEAF):
        distances[i] = 0.0
    for a in range(len(point)):
        value = point[a]
        near = 0
        for i in range(LEAF):
            distances[i] = _add_gap(distances[i], abs(points[a, low + u32(i)] - value), p)
            near += distances[i] < bound
        if not near:
            return False
    return True


@inline_helper
def _enter(query: Query, x: int, y: int, distance: float, label: int, answer: Floats) -> None:
    """Enter row y, which has this label, into the answer for row x, under each candidate.

    `distance` is that of the two rows on the tree's attributes alone.
    """
    candidates, p, reach, question, fuzzy, _ = query
    if question == NEAREST:
        for c in range(candidates.shape[1]):
            total = _add_gap(distance, abs(candidates[y, c] - candidates[x, c]), p)
            answer[0, c] = total if total < answer[0, c] else answer[0, c]
    else:
        for c in range(candidates.shape[1]):
            total = _add_gap(distance, abs(candidates[y, c] - candidates[x, c]), p)
            membership = 1.0 - total if fuzzy else 1.0
            answer[u32(label), c] += membership if total < reach else 0.0


@kernel
def scan(
    tree: KdTree, query: Query, first: int, answers: Floats, witness: Rows, needed: Floats
) -> bool:
    """Answer the query for the tree's rows from `first` on: answers[i] is for row first + i.

    Each row searches the tree depth first, and skips the nodes that are too far to matter.

    Two more things serve NEAREST when its one candidate is a column of zeros, which stands for
    none. witness[x] becomes the enemy that was found for x. And if that is nearer than needed[x],
    False is returned at once: it shows that the attributes fail. Otherwise True is returned.
    """
    points, labels, nodes, _ = tree
    stack = Stack(np.empty(DEEPEST, u32), np.empty(DEEPEST))
    distances = np.empty(LEAF)
    point = np.empty(len(points))
    for i in range(len(answers)):
        x = u32(first + i)
        answer = answers[i]
        for a in range(len(point)):
            point[a] = points[a, x]
        skipped = labels[x] if query.enemies_only else NO_LABEL
        bound = query.reach  # no row at this distance or beyond can change the answer
        stack.nodes[0] = 0
        stack.floors[0] = 0.0
        height = 1
        # Unless fuzzy, a lower bound means that every candidate has an enemy, and that is enough.
        while height and (query.fuzzy or bound == query.reach):
            height -= 1
            node = stack.nodes[height]
            if stack.floors[height] >= bound:
                continue
            low = u32(nodes[node, LOW])
            high = u32(nodes[node, HIGH])
            if nodes[node, LEFT]:
                height = _push_children(tree, node, point, query.p, skipped, stack, height)
            elif _any_near(points, low, point, query.p, bound, distances):
                for y in range(low, high):
                    distance = distances[y - low]
                    if distance < bound and labels[y] != skipped:
                        witness[x] = y if distance < answer[0, 0] else witness[x]
                        _enter(query, x, y, distance, labels[y], answer)
                if query.question == NEAREST:
                    bound = 0.0
                    for nearest in answer[0]:
                        bound = max(bound, nearest)
        if answer[0, 0] < needed[x]:
            return False
    return True
