"""Scoring the blocks of a complete table, and the attributes on which they might be split.

A block is a set of rows that agree on the attributes chosen so far: block b is
rows[starts[b]:starts[b + 1]]. Its rows are sorted by decision, so those of one decision form a run:
run r is rows[runs[r]:runs[r + 1]]. A block is settled if it is one run. Splitting a block on an
attribute gives a part for each value. Losses here are summed over the rows, and not averaged.

`codes[a, x]` is the value of attribute a in row x, a number below `sizes[a]`. A one-hot attribute
also has a bit for each value in words[w, x], where `layout[a]` gives the word w and the bits.

Indices are cast to unsigned types, which spares Numba its test for negative ones. For speed, a
comparison often serves as the number 0 or 1 in place of an `if`.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers
from numpy import uint32 as u32
from numpy import uint64 as u64
from numpy.typing import NDArray

from . import helper, inline_helper, kernel, xlogx
from .arrays import Codes, Floats, Ints, Places, Rows, Words
from .packing import PackedTable

ENTROPY, GINI, PAIRS, MAJORITY, ZIARKO = range(5)
SETTLED, GAIN, LOSS = range(3)  # the rows of the array that `score` returns
TIE = 1e-9  # scores this close count as equal

SLOTS = 1 << 16  # about how many values, of several attributes, are counted at once
SMALL_XLOGX = xlogx(np.arange(4096))  # to look up is faster than to take a logarithm

LOWEST_BIT_OF_EACH_BYTE = u64(0x0101010101010101)
VECTOR = 16  # words that the compiled loop of `_count_bits` adds in one turn
BATCH = 240  # rows: whole vectors, and few enough for their count to fit a byte
STRIDE = 16  # places between two rows of a block, as `entropies` orders them

# Rough times for `score`, in units of the time to count one cell by `_score_by_values`.
ROW_BY_WORDS = 1.5  # for one word of one row
RUN_BY_WORDS = 40  # a run of one decision costs as much as so many more rows
RUN_BY_VALUES = 4

_trailing_zeros: Any = numbers.trailing_zeros  # the processor's own instruction


class Formula(NamedTuple):
    """A measure: ENTROPY, GINI, PAIRS, MAJORITY or ZIARKO. Only the last uses `beta`."""

    kind: int
    beta: float


@kernel
def total_loss(measure: Formula, decision: Codes, rows: Rows, starts: Places) -> float:
    """The loss of these blocks as they are."""
    return _loss_from_runs(measure, starts, _find_runs(decision, rows, starts))


@helper
def _find_runs(decision: Codes, rows: Rows, starts: Places) -> Places:
    """Where each run starts, and where the last one ends. A binary search finds each run's end."""
    runs = np.empty(starts[-1] - starts[0] + 1, u32)
    runs[0] = starts[0]
    count = 0
    for b in range(len(starts) - 1):
        low = np.int64(starts[b])
        block_end = np.int64(starts[b + 1])
        while low < block_end:
            label = decision[rows[low]]
            low += 1
            high = block_end
            while low < high:
                middle = (low + high) >> 1
                if decision[rows[middle]] == label:
                    low = middle + 1
                else:
                    high = middle
            count += 1
            runs[count] = low
    return runs[: count + 1]


@helper
def _loss_from_runs(measure: Formula, starts: Places, runs: Places) -> float:
    """The loss of the blocks. The lengths of a block's runs are the sizes of its classes."""
    loss = 0.0
    r = 0
    for b in range(len(starts) - 1):
        terms = 0.0
        largest = u32(0)
        while runs[r] < starts[b + 1]:
            count = u32(runs[r + 1] - runs[r])
            terms += _class_term(measure, count)
            largest = max(largest, count)
            r += 1
        loss += _block_loss(measure, u32(starts[b + 1] - starts[b]), terms, largest)
    return loss


@helper
def _xlogx(count: int) -> float:
    """count · log₂ count."""
    if count < len(SMALL_XLOGX):
        return SMALL_XLOGX[count]
    return xlogx(count)


@helper
def _class_term(measure: Formula, count: int) -> float:
    """What a class of `count` rows in a block adds to the `terms` that `_block_loss` takes."""
    if measure.kind == ENTROPY:
        return _xlogx(count)
    return float(count) * count


@helper
def _block_loss(measure: Formula, size: int, terms: float, largest: int) -> float:
    """The loss of a block of `size` rows, which may be 0, whose largest class has `largest` rows.

    `terms` is the sum of `_class_term` over its classes.
    """
    if measure.kind == ENTROPY:
        return _xlogx(size) - terms
    if measure.kind == GINI:
        return size - terms / max(size, 1)
    if measure.kind == PAIRS:  # ordered pairs of rows with different decisions
        return float(size) * size - terms
    if measure.kind == MAJORITY:
        return float(size) - largest
    # Ziarko's: every row is lost, unless one class holds the share beta of the block.
    return float(size) * (largest / max(size, 1) < measure.beta - TIE)


@kernel
def score(
    measure: Formula, table: PackedTable, columns: Ints, rows: Rows, starts: Places
) -> Floats:
    """What splitting the blocks on each of the columns would do. They are in column order.

    For columns[c], scores[SETTLED, c] counts the rows in settled parts, and scores[LOSS, c] is the
    loss of all parts. If the measure is entropy, scores[GAIN, c] is the information gain for each
    of `rows`. `starts` may cover only some blocks: the scores of such shares add up to the whole.
    """
    runs = _find_runs(table.decision, rows, starts)

    # Divide the columns between the two ways of counting.
    by_words = np.empty(len(columns), np.int64)
    by_values = np.empty(len(columns), np.int64)
    word_columns = 0
    for c in range(len(columns)):
        if table.layout[columns[c]]["one_hot"]:
            by_words[word_columns] = columns[c]
            word_columns += 1
        else:
            by_values[c - word_columns] = columns[c]
    n = starts[-1] - starts[0]
    time_by_words = ROW_BY_WORDS * len(table.words) * (n + RUN_BY_WORDS * len(runs))
    time_by_values = word_columns * (n + RUN_BY_VALUES * len(runs))
    if time_by_words >= time_by_values:  # words pay off only with long runs and many columns
        word_columns = 0
        by_values = columns
    by_values = by_values[: len(columns) - word_columns]

    settled = np.zeros(len(table.sizes))
    loss = np.zeros(len(table.sizes))
    if word_columns:
        _score_by_words(measure, table, by_words[:word_columns], rows, starts, runs, settled, loss)
    most_values = 1
    for size in table.sizes:
        most_values = max(most_values, size)
    at_once = SLOTS // most_values + 1
    for low in range(0, len(by_values), at_once):
        some = by_values[low : low + at_once]
        _score_by_values(measure, table, some, rows, starts, runs, settled, loss)

    entropy_before = _loss_from_runs(Formula(ENTROPY, 0.0), starts, runs)
    scores = np.empty((3, len(columns)))
    for c in range(len(columns)):
        scores[SETTLED, c] = settled[columns[c]]
        scores[LOSS, c] = loss[columns[c]]
        scores[GAIN, c] = (entropy_before - loss[columns[c]]) / max(len(rows), 1)
    return scores


@helper
def _score_by_values(
    measure: Formula,
    table: PackedTable,
    columns: Ints,
    rows: Rows,
    starts: Places,
    runs: Places,
    settled: Floats,
    loss: Floats,
) -> None:
    """Add to settled[a] the rows that each column a settles, and to loss[a] its parts' loss.

    Each value of each column has a slot, which gathers the counts of that value's part of the
    current block. The columns are counted side by side, since with short runs most of the time goes
    on entering and leaving loops.
    """
    first_slot = np.zeros(len(columns) + 1, u32)
    first_cell = np.empty(len(columns), u64)  # where the column begins in `cells`
    cells = table.codes.ravel()
    for c in range(len(columns)):
        first_slot[c + 1] = first_slot[c] + table.sizes[columns[c]]
        first_cell[c] = columns[c] * table.codes.shape[1]
    slots = first_slot[-1]
    column_of = np.empty(slots, u32)
    for c in range(len(columns)):
        for slot in range(first_slot[c], first_slot[c + 1]):
            column_of[slot] = columns[c]

    in_run = np.zeros(slots, u32)  # the part's rows in the current run
    in_block = np.zeros(slots, u32)  # the part's size
    largest = np.zeros(slots, u32)  # the size of its largest class
    terms = np.zeros(slots)
    # Lists of the slots in use. To avoid a branch, every slot is written, but only a new one stays.
    run_slots = np.empty(slots + 1, u32)
    block_slots = np.empty(slots + 1, u32)
    r = 0
    for b in range(len(starts) - 1):
        used_in_block = u64(0)
        while runs[r] < starts[b + 1]:
            # Count the values of one run.
            used_in_run = u64(0)
            for i in range(runs[r], runs[r + 1]):
                row = u64(rows[i])
                for c in range(len(columns)):
                    v = u32(first_slot[c] + u32(cells[first_cell[c] + row]))
                    run_slots[used_in_run] = v
                    used_in_run += u64(in_run[v] == 0)
                    in_run[v] += 1
            # Each count is the size of one class of a part.
            for s in range(used_in_run):
                v = run_slots[s]
                terms[v] += _class_term(measure, in_run[v])
                block_slots[used_in_block] = v
                used_in_block += u64(in_block[v] == 0)
                largest[v] = max(largest[v], in_run[v])
                in_block[v] += in_run[v]
                in_run[v] = 0
            r += 1
        # The block's parts are complete. Score them, and clear their slots.
        for s in range(used_in_block):
            v = block_slots[s]
            settled[column_of[v]] += in_block[v] * (in_block[v] == largest[v])
            loss[column_of[v]] += _block_loss(measure, in_block[v], terms[v], largest[v])
            in_block[v] = 0
            largest[v] = 0
            terms[v] = 0.0


@helper
def _score_by_words(
    measure: Formula,
    table: PackedTable,
    columns: Ints,
    rows: Rows,
    starts: Places,
    runs: Places,
    settled: Floats,
    loss: Floats,
) -> None:
    """Do as `_score_by_values` does, for one-hot columns, and for all those of one word at once.

    A bit of the word stands for one value of one column. So each of the 64 bits has a slot, which
    gathers the counts of that value's part of the current block.
    """
    in_run = np.zeros(64, u32)  # the part's rows in the current run
    in_block = np.zeros(64, u32)  # the part's size
    largest = np.zeros(64, u32)  # the size of its largest class
    terms = np.zeros(64)
    batch = np.empty(BATCH + VECTOR, u64)
    sums = np.empty(8, u64)
    sum_bytes = sums.view(np.uint8)
    c = 0
    while c < len(columns):
        w = table.layout[columns[c]]["word"]
        word = table.words[w]
        settled_by_slot = np.zeros(64, u32)
        loss_by_slot = np.zeros(64)
        r = 0
        for b in range(len(starts) - 1):
            while runs[r] < starts[b + 1]:
                _count_bits(word, rows[runs[r] : runs[r + 1]], batch, sums, sum_bytes, in_run)
                # Loops with and without a call stay apart, so that the latter are vectorised.
                for k in range(64):
                    terms[k] += _class_term(measure, in_run[k])
                for k in range(64):
                    in_block[k] += in_run[k]
                    largest[k] = max(largest[k], in_run[k])
                    in_run[k] = 0
                r += 1
            # The block's parts are complete. Score them, and clear their slots.
            for k in range(64):
                loss_by_slot[k] += _block_loss(measure, in_block[k], terms[k], largest[k])
            for k in range(64):
                settled_by_slot[k] += in_block[k] * (in_block[k] == largest[k])
                in_block[k] = 0
                largest[k] = 0
                terms[k] = 0.0
        # Each column of this word gets the sums of its own bits.
        while c < len(columns) and table.layout[columns[c]]["word"] == w:
            field = table.layout[columns[c]]
            for bit in range(field["first_bit"], field["first_bit"] + field["width"]):
                slot = 8 * (bit % 8) + bit // 8  # see `_count_bits`
                settled[columns[c]] += settled_by_slot[slot]
                loss[columns[c]] += loss_by_slot[slot]
            c += 1


@inline_helper
def _count_bits(
    word: Words,
    rows: Rows,
    batch: Words,
    sums: Words,
    sum_bytes: NDArray[np.uint8],
    counts: NDArray[np.uint32],
) -> None:
    """Add to counts[8 * i + j] how many of the rows have bit i of byte j of their word set.

    Keeping only bit i of each byte turns a word into eight counters, a byte each. So one addition
    counts eight bits, and eight additions count all 64. `batch` and `sums` are scratch space, and
    `sum_bytes` is the memory of `sums`, seen as 64 bytes.
    """
    for low in range(0, len(rows), BATCH):
        some = rows[low : low + BATCH]
        for k in range(len(some)):
            batch[k] = word[some[k]]
        for k in range(VECTOR):  # zeros fill up the last vector
            batch[u32(len(some) + k)] = 0
        padded_length = (len(some) + VECTOR - 1) // VECTOR * VECTOR
        for i in range(8):
            total = u64(0)
            for k in range(padded_length):
                total += (batch[k] >> u64(i)) & LOWEST_BIT_OF_EACH_BYTE
            sums[i] = total
        for k in range(64):
            counts[k] += sum_bytes[k]


@kernel
def entropies(
    table: PackedTable, most_values: int, columns: Ints, rows: Rows, starts: Places
) -> Floats:
    """For each one-hot column, the entropy loss of the parts. Beats `score` on small blocks.

    A part's loss is xlogx(its size) less the sum of xlogx over the sizes of its classes. It is
    built up row by row: a row makes one part and one class larger by 1. Each block and each run has
    its own counter for each value, so the loop over the rows has no branch. Counters have 16 bits,
    so there must be fewer than 2¹⁶ rows.

    The rows may come in any order. Those of one block are set STRIDE places apart, since a
    processor must wait when it raises the same counter twice in a row.
    """
    mixed_rows = np.empty(len(rows), u32)
    block_counters = np.empty(len(rows), u32)  # for each of them, where its block's counters begin
    run_counters = np.empty(len(rows), u32)  # and where its run's do
    counter_count = len(starts) * most_values  # the blocks' counters come first
    longest = np.int64(0)
    place = 0
    for b in range(len(starts) - 1):
        longest = max(longest, np.int64(starts[b + 1]) - np.int64(starts[b]))
        last_decision = -1
        for i in range(starts[b], starts[b + 1]):
            decision = table.decision[rows[i]]
            counter_count += most_values * (decision != last_decision)
            last_decision = decision
            mixed_rows[u32(place)] = rows[i]
            block_counters[u32(place)] = b * most_values
            run_counters[u32(place)] = counter_count - most_values
            place += STRIDE
            if place >= len(rows):
                place = place % STRIDE + 1
    rise = np.empty(longest)  # of xlogx, when a count goes from k to k + 1
    for k in range(longest):
        rise[k] = _xlogx(k + 1) - _xlogx(k)

    losses = np.empty(len(columns))
    counters = np.empty(counter_count, np.uint16)
    row_words = np.empty(len(rows), u64)  # each row's word w, which serves several columns
    w = -1
    for c in range(len(columns)):
        field = table.layout[columns[c]]
        if field["word"] != w:
            w = field["word"]
            for i in range(len(rows)):
                row_words[i] = table.words[u64(w), mixed_rows[i]]
        for k in range(counter_count):
            counters[k] = 0
        first_bit = u64(field["first_bit"])
        loss = 0.0
        for i in range(len(rows)):
            value = u64(_trailing_zeros(row_words[i] >> first_bit))
            part = block_counters[i] + value
            part_class = run_counters[i] + value
            part_size = counters[part]
            class_size = counters[part_class]
            loss += rise[part_size] - rise[class_size]
            counters[part] = part_size + 1
            counters[part_class] = class_size + 1
        losses[c] = loss
    return losses


@kernel
def choose(scores: Floats, by_settled: bool, by_gain: bool) -> tuple[int, int, float]:
    """The best column of what `score` returned: its place, its settled rows and its gain.

    If `by_settled`, it must settle the most rows. If `by_gain`, it must have the most gain of those
    that are left, to within TIE. The earliest such column wins.
    """
    most_settled = -np.inf
    most_gain = -np.inf
    for c in range(scores.shape[1]):
        if by_settled and scores[SETTLED, c] > most_settled:
            most_settled = scores[SETTLED, c]
            most_gain = -np.inf
        if by_gain and scores[SETTLED, c] >= most_settled:
            most_gain = max(most_gain, scores[GAIN, c])
    best = 0
    while scores[SETTLED, best] < most_settled or scores[GAIN, best] < most_gain - TIE:
        best += 1
    gain = max(scores[GAIN, best], 0.0)  # rounding can leave it just below 0
    return best, int(scores[SETTLED, best]), gain
