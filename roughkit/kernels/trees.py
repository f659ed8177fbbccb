"""Split criteria, and the growth of a multiway tree.

Splitting a node's rows by an attribute makes a *block* for each value that occurs there. Missing is
a value like any other. A criterion judges the split by its *count table*: `counts[i, j]` rows of
block i have class j. `totals[j]` rows of the node have class j, and `n` is the number of its rows.
A criterion gives a score and a tie-break, and the highest wins. With class weights, a row counts
as its class's weight in all of these, so they are floats.

The tree is an integer array `nodes` with a row for each node, numbered breadth-first from the root
at 0. A node's children lie together, in order of their codes. While the tree grows, the array
`rows` is reordered so that each node's rows lie together.

A criterion in Python needs no change here: see `trees/criteria.py`. To add a compiled one, give
it a name and a number below, a function, and a branch in `criterion_scores`. The criteria share
this file with the growth because a kernel may call only kernels of its own file.
"""

from typing import NamedTuple

import numpy as np

from . import SLICE, helper, inline_helper, kernel

CRITERIA = (
    "compatibility",
    "compatibility_peak",
    "coordination",
    "information_gain",
    "gain_ratio",
    "roughness",
    "significance",
)
# Kernels know a criterion by its place in CRITERIA.
COMPATIBILITY = CRITERIA.index("compatibility")
COMPATIBILITY_PEAK = CRITERIA.index("compatibility_peak")
COORDINATION = CRITERIA.index("coordination")
INFORMATION_GAIN = CRITERIA.index("information_gain")
GAIN_RATIO = CRITERIA.index("gain_ratio")
ROUGHNESS = CRITERIA.index("roughness")
SIGNIFICANCE = CRITERIA.index("significance")

# The columns of `scores`, which has a row for each attribute.
SCORE = 0
TIE_BREAK = 1
NO_CANDIDATE = np.nan  # both numbers, for an attribute that has only one value at the node
TIE = 1e-9  # scores this close differ only by rounding

# The columns of `nodes`.
ATTRIBUTE = 0  # the column that the node tests, or NO_ATTRIBUTE at a leaf
CODE = 1  # the code on the branch from its parent
PARENT = 2
FIRST_CHILD = 3
CHILDREN = 4  # how many it has
DEPTH = 5
LOW = 6  # its rows are rows[LOW:HIGH]
HIGH = 7
NODE_FIELDS = 8
NO_ATTRIBUTE = -1

CELLS_PER_CALL = 4 * SLICE  # `grow` returns after reading so many, so that Ctrl-C is heard
HASH_MULTIPLIER = 0x4F1BBCDCBFA53E0B  # 2⁶³ over the golden ratio, which scatters near keys


class Problem(NamedTuple):
    """What a tree is grown from, and room in which to count.

    The room is made once for all nodes. Its arrays have a row for each possible *slot*, which is a
    code plus 1, so that missing has slot 0.
    """

    criterion: int
    codes: np.ndarray  # codes[attribute, row], with -1 for missing
    labels: np.ndarray  # each row's class
    weights: np.ndarray  # what a row of each class counts for
    is_weighted: bool  # if not, `counts` has integers, which are quicker to count in
    block_of_slot: np.ndarray  # numbered from 1; 0 if the slot has no block, as all between calls
    slot_of_block: np.ndarray
    counts: np.ndarray  # its first rows hold the latest count table


class Scores(NamedTuple):
    score: float
    tie_break: float


class Block(NamedTuple):
    """How many rows a block has, and how many of them are in its two largest classes."""

    size: float
    largest: float
    second: float


class Entropies(NamedTuple):
    """In bits for each row."""

    gain: float  # the fall in the entropy of the classes
    split: float  # the entropy of the blocks themselves


# The criteria


@helper
def criterion_scores(criterion: int, counts: np.ndarray, totals: np.ndarray, n: float) -> Scores:
    """The score and the tie-break of one count table."""
    if criterion == COMPATIBILITY:
        return _compatibility(counts)
    if criterion == COMPATIBILITY_PEAK:
        return _compatibility_peak(counts, n)
    if criterion == COORDINATION:
        return Scores(_coordination(counts), 0.0)
    entropies = _entropies(counts, totals, n)
    if criterion == INFORMATION_GAIN:
        return Scores(entropies.gain, 0.0)
    if criterion == GAIN_RATIO:
        if entropies.split <= 0:
            return Scores(0.0, 0.0)
        return Scores(entropies.gain / entropies.split, 0.0)
    if criterion == ROUGHNESS:
        return Scores(_roughness(counts, totals, n), entropies.gain)
    # Significance depends on the other attributes too, so `node_scores` fills in its score.
    return Scores(0.0, entropies.gain)


@inline_helper
def _block(counts: np.ndarray, i: int) -> Block:
    """The sizes of block i. They are floats, so that their squares cannot overflow."""
    size = 0
    largest = 0
    second = 0
    for j in range(counts.shape[1]):
        count = counts[i, j]
        size += count
        second = max(second, min(largest, count))  # the smaller of the two may be the new second
        largest = max(largest, count)
    return Block(float(size), float(largest), float(second))


@inline_helper
def _compatibility(counts: np.ndarray) -> Scores:
    """Our first reconstruction of Wang and Liu's strict and wide compatibility.

    Over the blocks, strict is Σ(largest² − second²) / Σ size², and wide is Σ largest² / Σ size².
    """
    strict = 0.0
    wide = 0.0
    pairs = 0.0
    for i in range(len(counts)):
        block = _block(counts, i)
        strict += block.largest**2 - block.second**2
        wide += block.largest**2
        pairs += block.size**2
    return Scores(strict / pairs, wide / pairs)


@inline_helper
def _compatibility_peak(counts: np.ndarray, n: float) -> Scores:
    """Our second reconstruction, which looks only at the block with the largest class.

    There, strict is (largest − second) / n, and wide is largest / n. Of two such blocks, the one
    with the greater lead counts.
    """
    peak = 0.0
    peak_lead = 0.0
    for i in range(len(counts)):
        block = _block(counts, i)
        lead = block.largest - block.second
        if block.largest > peak or (block.largest == peak and lead > peak_lead):
            peak = block.largest
            peak_lead = lead
    return Scores(peak_lead / n, peak / n)


@inline_helper
def _coordination(counts: np.ndarray) -> float:
    """Of the ordered pairs of rows that share a block, the share that also share a class."""
    pairs = 0.0
    agreeing_pairs = 0.0
    for i in range(len(counts)):
        pairs += _block(counts, i).size ** 2
        for j in range(counts.shape[1]):
            agreeing_pairs += float(counts[i, j]) ** 2
    return agreeing_pairs / pairs


@inline_helper
def _entropies(counts: np.ndarray, totals: np.ndarray, n: float) -> Entropies:
    """Information gain, and the split's own entropy.

    With f(x) = x·log₂ x, parts of sizes s have the entropy (f(n) − Σ f(s)) / n. The gain is
    H(blocks) + H(classes) − H(both), in which the last two terms are (Σ f(count) − Σ f(total)) / n.
    """
    split_bits = _xlogx(n)
    class_bits = 0.0  # n · (H(classes) − H(both))
    for i in range(len(counts)):
        size = 0
        for j in range(len(totals)):
            size += counts[i, j]
            class_bits += _xlogx(counts[i, j])
        split_bits -= _xlogx(size)
    for total in totals:
        class_bits -= _xlogx(total)
    gain_bits = max(split_bits + class_bits, 0.0)  # rounding can take it below 0
    return Entropies(gain_bits / n, split_bits / n)


@helper
def _xlogx(count: float) -> float:
    """count · log₂ count, also for a weighted count below 1. Most counts are 0 or 1, and quick."""
    if count == 0 or count == 1:
        return 0.0
    return count * np.log2(count)


@helper
def _roughness(counts: np.ndarray, totals: np.ndarray, n: float) -> float:
    """|lower approximation| / |upper approximation|, averaged over the classes by their size."""
    lower = np.zeros(len(totals))
    upper = np.zeros(len(totals))
    for i in range(len(counts)):
        size = _block(counts, i).size
        for j in range(len(totals)):
            # Multiplying by a truth value is quicker here than an `if`.
            lower[j] += size * (counts[i, j] == size)
            upper[j] += size * (counts[i, j] > 0)
    score = 0.0
    for j in range(len(totals)):
        if upper[j] > 0:
            score += totals[j] / n * lower[j] / upper[j]
    return score


@helper
def _fill_in_significance(
    problem: Problem, rows: np.ndarray, row_labels: np.ndarray, n: float, scores: np.ndarray
) -> None:
    """Score each candidate by the fall in dependency on these rows when it is left out.

    The partition without attribute a is the meet of two: that by the attributes before a, and that
    by those after it. So one pass forwards and one backwards serve all candidates.
    """
    codes = problem.codes
    one_block = np.zeros(len(rows), np.int32)
    before = [one_block]
    for a in range(len(codes)):
        before.append(_meet(before[a], codes[a][rows]))
    positive_with_all = _positive_rows(before[-1], row_labels, problem.weights)

    after = one_block
    for a in range(len(codes) - 1, -1, -1):
        if np.isnan(scores[a, SCORE]):
            continue  # it has one value, so it would not change `after` either
        positive_without = _positive_rows(_meet(before[a], after), row_labels, problem.weights)
        scores[a, SCORE] = (positive_with_all - positive_without) / n
        after = _meet(after, codes[a][rows])


@helper
def _meet(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The partition in which rows are together if they agree both in `left` and in `right`.

    Each row gets the first row of its block. A hash table, at most half full, holds those first
    rows. Where a place is taken by another block, the place before it is tried.
    """
    table = np.full(2 * len(left), -1)
    first_row = np.empty(len(left), np.int32)
    for i in range(len(left)):
        key = (left[i] << 32) + right[i]
        hashed = ((key * HASH_MULTIPLIER) >> 32) & 0xFFFFFFFF
        place = (hashed * len(table)) >> 32  # scales 32 bits to the table, with no division
        while table[place] >= 0:
            other = table[place]
            if left[other] == left[i] and right[other] == right[i]:
                break
            if place == 0:
                place = len(table)
            place -= 1
        if table[place] < 0:
            table[place] = i
        first_row[i] = table[place]
    return first_row


@helper
def _positive_rows(first_row: np.ndarray, row_labels: np.ndarray, weights: np.ndarray) -> float:
    """How many rows are in blocks of a single class. A block is named by its first row."""
    mixed = np.zeros(len(first_row), np.bool_)
    for i in range(len(first_row)):
        mixed[first_row[i]] |= row_labels[i] != row_labels[first_row[i]]
    positive = 0.0
    for i in range(len(first_row)):
        positive += weights[row_labels[i]] * (not mixed[first_row[i]])
    return positive


@kernel
def score_all(criterion: int, tables: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The score of each of many count tables of the same rows."""
    scores = np.empty(len(tables))
    n = totals.sum()
    for t in range(len(tables)):
        scores[t] = criterion_scores(criterion, tables[t], totals, n).score
    return scores


# Choosing a node's attribute


@kernel
def node_scores(problem: Problem, rows: np.ndarray) -> np.ndarray:
    """Each attribute's score and tie-break on these rows, or NO_CANDIDATE if it has one value."""
    scores = np.full((len(problem.codes), 2), NO_CANDIDATE)
    row_labels = np.empty(len(rows), np.uint32)
    totals = np.zeros(len(problem.weights))
    for i in range(len(rows)):
        row_labels[i] = problem.labels[rows[i]]
        totals[row_labels[i]] += 1
    n = 0.0
    for label in range(len(totals)):
        totals[label] *= problem.weights[label]
        n += totals[label]

    for a in range(len(problem.codes)):
        blocks = _count_blocks(problem, a, rows, row_labels)
        if blocks > 1:
            found = criterion_scores(problem.criterion, problem.counts[:blocks], totals, n)
            scores[a, SCORE] = found.score
            scores[a, TIE_BREAK] = found.tie_break
    if problem.criterion == SIGNIFICANCE:
        _fill_in_significance(problem, rows, row_labels, n, scores)
    return scores


@inline_helper
def _count_blocks(
    problem: Problem, attribute: int, rows: np.ndarray, row_labels: np.ndarray
) -> int:
    """Write the attribute's count table into `problem.counts`, and return how many blocks it has.

    Blocks are numbered as their values appear, so a small node costs little even if the attribute
    has many values. The indexes are unsigned, which spares Numba its test for a negative index.
    """
    codes = problem.codes[attribute]
    block_of_slot = problem.block_of_slot
    counts = problem.counts
    blocks = 0
    for i in range(len(rows)):
        slot = np.uint32(codes[rows[i]] + 1)
        if block_of_slot[slot] == 0:
            for label in range(counts.shape[1]):
                counts[blocks, label] = 0
            problem.slot_of_block[blocks] = slot
            blocks += 1
            block_of_slot[slot] = blocks
        counts[np.uint32(block_of_slot[slot] - 1), row_labels[i]] += 1
    for block in range(blocks):
        block_of_slot[problem.slot_of_block[block]] = 0
    if problem.is_weighted:
        for block in range(blocks):
            for label in range(counts.shape[1]):
                counts[block, label] *= problem.weights[label]
    return blocks


@kernel
def best_split(scores: np.ndarray) -> int:
    """The attribute that wins, or NO_ATTRIBUTE if there is no candidate.

    Those within TIE of the highest score stay in the running. Each further column of `scores`
    narrows them in the same way, and the earliest that is left wins.
    """
    in_running = np.empty(len(scores), np.bool_)
    for a in range(len(scores)):
        in_running[a] = not np.isnan(scores[a, SCORE])
    for column in range(scores.shape[1]):
        highest = -np.inf
        for a in range(len(scores)):
            if in_running[a]:
                highest = max(highest, scores[a, column])
        for a in range(len(scores)):
            in_running[a] &= scores[a, column] >= highest - TIE
    for a in range(len(scores)):
        if in_running[a]:
            return a
    return NO_ATTRIBUTE


# Growing


@kernel
def grow(
    problem: Problem,
    max_depth: int,
    rows: np.ndarray,
    nodes: np.ndarray,
    class_counts: np.ndarray,
    node: int,
    size: int,
) -> tuple[int, int]:
    """Split nodes in order from `node` on, for a while, in a tree that has `size` nodes so far.

    Each node's row of `class_counts` is filled in, and its children are added at the tree's end.
    Returns the new `node` and `size`, with which to call again until they are equal.
    """
    slot_sizes = np.zeros(len(problem.block_of_slot), np.uint32)
    cells_read = 0
    while node < size and cells_read < CELLS_PER_CALL:
        node_rows = rows[nodes[node, LOW] : nodes[node, HIGH]]
        for row in node_rows:
            class_counts[node, problem.labels[row]] += 1
        is_pure = class_counts[node, problem.labels[node_rows[0]]] == len(node_rows)

        attribute = NO_ATTRIBUTE
        if not is_pure and nodes[node, DEPTH] < max_depth:
            attribute = best_split(node_scores(problem, node_rows))
            cells_read += len(node_rows) * len(problem.codes)
        nodes[node, ATTRIBUTE] = attribute
        nodes[node, FIRST_CHILD] = size
        if attribute != NO_ATTRIBUTE:
            add_children(problem.codes[attribute], rows, nodes, node, slot_sizes)
            size += nodes[node, CHILDREN]
        node += 1
    return node, size


@kernel
def add_children(
    codes: np.ndarray, rows: np.ndarray, nodes: np.ndarray, node: int, slot_sizes: np.ndarray
) -> None:
    """Give the node a child for each code among its rows, and sort those rows into the children.

    This is a counting sort by `codes`, the column that the node tests. `slot_sizes` is room to
    work in, which is all zero before and after.
    """
    unsorted = rows[nodes[node, LOW] : nodes[node, HIGH]].copy()
    first_slot = len(slot_sizes)
    last_slot = 0
    for row in unsorted:
        slot = codes[row] + 1
        slot_sizes[slot] += 1
        first_slot = min(first_slot, slot)
        last_slot = max(last_slot, slot)

    # As each size is read, its entry is reused for the place in `rows` of the slot's next row.
    next_place = slot_sizes
    child = nodes[node, FIRST_CHILD]
    low = nodes[node, LOW]
    for slot in range(first_slot, last_slot + 1):
        if slot_sizes[slot] == 0:
            continue
        high = low + slot_sizes[slot]
        nodes[child, CODE] = slot - 1
        nodes[child, PARENT] = node
        nodes[child, DEPTH] = nodes[node, DEPTH] + 1
        nodes[child, LOW] = low
        nodes[child, HIGH] = high
        next_place[slot] = low
        low = high
        child += 1
    nodes[node, CHILDREN] = child - nodes[node, FIRST_CHILD]

    for row in unsorted:
        slot = codes[row] + 1
        rows[next_place[slot]] = row
        next_place[slot] += 1
    for slot in range(first_slot, last_slot + 1):
        slot_sizes[slot] = 0
