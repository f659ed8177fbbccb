"""Partitions of a complete table.

Blocks are slices of one array: block b is rows[starts[b]:starts[b + 1]], with its rows in order of decision.
Rows are also packed into 64-bit words, a field per attribute, so that one operation treats many attributes.
Unsigned indices spare Numba its test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint32 as u32
from numpy import uint64 as u64

from . import kernel, part, xlogx

ONE_HOT = 16  # an attribute with at most this many values takes a bit for each; any other takes its binary code
PACKED = 1 << 16  # rows in one call of `pack`
SLOTS = 1 << 16  # values of several attributes that may be counted at once
ENTROPY, GINI, PAIRS, MAJORITY, ZIARKO = range(5)
SETTLED, GAIN, LOSS = range(3)  # the rows of `score`
Packed = tuple[
    np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray
]  # codes, sizes, words, layout and decision
Blocks = tuple[np.ndarray, np.ndarray]  # rows and starts


class Formula(NamedTuple):
    """One of the measures above, and its beta if it is Ziarko's."""

    kind: int
    beta: float


@kernel
def lay_out(sizes: np.ndarray) -> np.ndarray:
    """Each attribute's word, first bit and width."""
    layout = np.empty((len(sizes), 3), np.int64)
    word = bit = 0
    for a in range(len(sizes)):
        width = sizes[a] if sizes[a] <= ONE_HOT else int(np.ceil(np.log2(sizes[a])))
        if bit < 32 < bit + width:  # no field straddles the halves of a word
            bit = 32
        if bit + width > 64 or bit == 64:
            word, bit = word + 1, 0
        layout[a, 0], layout[a, 1], layout[a, 2] = word, bit, width
        bit += width
    return layout


@kernel
def pack(
    codes: np.ndarray, sizes: np.ndarray, layout: np.ndarray, words: np.ndarray, low: int
) -> None:
    """Fill the words of PACKED rows, from `low` on."""
    high = min(low + PACKED, codes.shape[1])
    halves = np.empty(
        (2 * len(words), 512), u32
    )  # twice as many 32-bit shifts fit one vector instruction
    for begin in range(low, high, 512):
        n = min(512, high - begin)
        for h in range(len(halves)):
            for i in range(n):
                halves[h, i] = 0
        for a in range(len(sizes)):
            column, out = (
                codes[a, begin : begin + n],
                halves[2 * layout[a, 0] + (layout[a, 1] >> 5)],
            )
            unit = u32(1 << (layout[a, 1] & 31))
            if sizes[a] <= ONE_HOT:
                for i in range(n):
                    out[i] |= u32(unit << (u32(column[i]) & u32(31)))
            else:
                for i in range(n):
                    out[i] |= u32(unit * u32(column[i]))
        for w in range(len(words)):
            word = words[w, begin : begin + n]
            for i in range(n):
                word[i] = u64(halves[2 * w, i]) | u64(halves[2 * w + 1, i]) << u64(32)


@kernel
def match(
    words: np.ndarray,
    layout: np.ndarray,
    columns: np.ndarray,
    labels: np.ndarray,
    rows: np.ndarray,
    most: int,
) -> np.ndarray:
    """For each of the rows, the earliest of them that equals it on the columns; and after those, the places of the rows
    whose label differs from that one's. Stops at the `most`-th such clash."""
    mask, n, bits = (
        np.zeros(len(words), u64),
        len(rows),
        int(np.ceil(np.log2(4 * max(len(rows), 4)))),
    )
    for a in columns:
        mask[layout[a, 0]] |= ((u64(1) << u64(layout[a, 2])) - u64(1)) << u64(layout[a, 1])
    hashes, slots, last = np.empty(n, u64), np.zeros(1 << bits, u32), u64((1 << bits) - 1)
    answer, end = np.empty(n + most, u32), n
    for low in range(
        0, n, 256
    ):  # hashing a stretch ahead lets the lookups overlap, yet wastes little on an early stop
        some, mixed = rows[low : low + 256], hashes[low : low + 256]
        for i in range(len(some)):
            mixed[i] = 0
        for w in range(len(words)):
            word, keep = words[w], mask[w]
            for i in range(len(some) if keep else 0):
                product = (mixed[i] ^ (word[some[i]] & keep)) * u64(0x9E3779B97F4A7C15)
                mixed[i] = (product ^ (product >> u64(29))) * u64(0xBF58476D1CE4E5B9)
        for i in range(len(some)):
            x = y = some[i]
            slot = mixed[i] >> u64(64 - bits)
            while slots[slot]:
                other = u32(slots[slot] - 1)
                if hashes[other] == mixed[i]:
                    differ = u64(0)
                    for w in range(len(words)):
                        differ |= (words[w, rows[other]] ^ words[w, x]) & mask[w]
                    if not differ:
                        y = rows[other]
                        break
                slot = (slot + u64(1)) & last
            answer[u32(low + i)] = y
            if x == y:
                slots[slot] = low + i + 1
            elif labels[x] != labels[y]:
                answer[end], end = low + i, end + 1
                if end == len(answer):
                    return answer
    return answer[:end]


@kernel
def has_twin(words: np.ndarray, decision: np.ndarray, rows: np.ndarray) -> bool:
    """Whether the first of the rows equals another of them that has another decision."""
    x = rows[0]
    for y in rows:
        w = 0
        while w < len(words) and words[w, x] == words[w, y]:
            w += 1
        if w == len(words) and decision[x] != decision[y]:
            return True
    return False


@kernel
def split(
    table: Packed, columns: np.ndarray, blocks: Blocks, keep_settled: bool, parts: np.ndarray
) -> np.ndarray:
    """Split each block by the values of one column or more, discarding the parts with one decision unless asked to keep
    them. Their rows go into `parts`, and their starts are returned."""
    (codes, sizes, _, _, decision), (rows, starts) = table, blocks
    rows, starts, c = rows[starts[0] : starts[-1]], starts - starts[0], 0
    while c < len(columns) and starts[-1]:
        rows = parts[: starts[-1]].copy() if c else rows
        # Columns are read as the digits of one value, while such values are few enough to sort by counting.
        values, size = np.zeros(len(rows), u32), 1
        while c < len(columns) and (
            size == 1 or size * sizes[columns[c]] <= min(4 * len(rows), SLOTS)
        ):
            column, base = codes[columns[c]], u32(sizes[columns[c]])
            for i in range(len(rows)):
                values[i] = values[i] * base + u32(column[rows[i]])
            size, c = size * sizes[columns[c]], c + 1
        starts = _sort(values, size, decision, (rows, starts), keep_settled, parts)
    return starts


@part
def _sort(
    values: np.ndarray,
    size: int,
    decision: np.ndarray,
    blocks: Blocks,
    keep_settled: bool,
    parts: np.ndarray,
) -> np.ndarray:
    """`split` on one value below `size` for each of the rows."""
    rows, starts = blocks
    part_starts = np.empty(min(len(rows), (len(starts) - 1) * size) + 1, u32)
    place, seen = np.zeros(size, u32), np.empty(size + 1, u32)
    kept, count, part_starts[0] = np.int64(0), 0, 0
    for b in range(len(starts) - 1):
        block, own, distinct = (
            rows[starts[b] : starts[b + 1]],
            values[starts[b] : starts[b + 1]],
            u64(0),
        )
        for v in own:
            seen[distinct] = v
            distinct += u64(place[v] == 0)
            place[v] += 1
        low = end = kept
        for s in range(distinct):
            end, place[seen[s]] = end + place[seen[s]], end
        for i in range(len(block)):
            parts[place[own[i]]] = block[i]
            place[own[i]] += 1
        for s in range(distinct):
            high = np.int64(place[seen[s]])
            place[seen[s]] = 0
            if keep_settled or decision[parts[low]] != decision[parts[high - 1]]:
                if kept < low:
                    for i in range(high - low):
                        parts[u64(kept + i)] = parts[u64(low + i)]
                kept += high - low
                count += 1
                part_starts[count] = kept
            low = high
    return part_starts[: count + 1]


@part
def _class_runs(decision: np.ndarray, rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Where each stretch of one block and one decision starts."""
    runs, count = np.empty(starts[-1] - starts[0] + 1, u32), 0
    runs[0] = starts[0]
    for b in range(len(starts) - 1):
        low, end = np.int64(starts[b]), np.int64(starts[b + 1])
        while low < end:
            label, high = decision[rows[low]], end
            low += 1
            while low < high:
                middle = (low + high) >> 1
                if decision[rows[middle]] == label:
                    low = middle + 1
                else:
                    high = middle
            count += 1
            runs[count] = low
    return runs[: count + 1]


XLOGX = xlogx(np.arange(4096))


@part
def _xlogx(count: int) -> float:
    return XLOGX[count] if count < len(XLOGX) else xlogx(count)


@part
def _term(measure: Formula, count: int) -> float:
    """What one class of a block adds to the sum that `_block_loss` takes."""
    return _xlogx(count) if measure.kind == ENTROPY else float(count) * count


@part
def _block_loss(measure: Formula, size: int, terms: float, largest: int) -> float:
    """A block's loss, summed over its rows, from its size, its classes' terms and the size of its largest class."""
    if measure.kind == ENTROPY:
        return _xlogx(size) - terms
    if measure.kind == GINI:
        return size - terms / max(size, 1)
    if measure.kind == PAIRS:
        return float(size) * size - terms
    if measure.kind == MAJORITY:
        return float(size) - largest
    return float(size) * (largest / max(size, 1) < measure.beta - 1e-9)


@part
def _left(measure: Formula, starts: np.ndarray, runs: np.ndarray) -> float:
    loss, r = 0.0, 0
    for b in range(len(starts) - 1):
        terms, largest = 0.0, u32(0)
        while runs[r] < starts[b + 1]:
            count = u32(runs[r + 1] - runs[r])
            terms, largest, r = terms + _term(measure, count), max(largest, count), r + 1
        loss += _block_loss(measure, u32(starts[b + 1] - starts[b]), terms, largest)
    return loss


@kernel
def left_in(measure: Formula, decision: np.ndarray, rows: np.ndarray, starts: np.ndarray) -> float:
    """The loss, summed over the rows of these blocks."""
    return _left(measure, starts, _class_runs(decision, rows, starts))


@part
def _tally(
    measure: Formula,
    table: Packed,
    columns: np.ndarray,
    blocks: Blocks,
    runs: np.ndarray,
    sums: Any,
) -> None:
    """Add to sums[:, a], for each column a: the rows that splitting on it would settle, and the loss that is left.

    Each value of each column has a slot. The columns are counted side by side, since with short runs of one class most
    of the time goes on entering and leaving loops.
    """
    (codes, sizes, _, _, _), (rows, starts) = table, blocks
    first = np.zeros(len(columns) + 1, u32)
    for c in range(len(columns)):
        first[c + 1] = first[c] + sizes[columns[c]]
    room, cells, begins = first[-1], codes.ravel(), (columns * codes.shape[1]).view(u64)
    in_run, in_block, largest, terms = (
        np.zeros(room, u32),
        np.zeros(room, u32),
        np.zeros(room, u32),
        np.zeros(room),
    )
    run_slots, block_slots, owner = (
        np.empty(room + 1, u32),
        np.empty(room + 1, u32),
        np.empty(room, u32),
    )
    for c in range(len(columns)):
        owner[first[c] : first[c + 1]] = columns[c]
    r = 0
    for b in range(len(starts) - 1):
        distinct = u64(0)
        while runs[r] < starts[b + 1]:
            met = u64(0)
            for i in range(runs[r], runs[r + 1]):
                row = u64(rows[i])
                for c in range(len(columns)):
                    v = u32(first[c] + u32(cells[begins[c] + row]))
                    run_slots[met] = v
                    met += u64(in_run[v] == 0)
                    in_run[v] += 1
            for s in range(met):
                v = run_slots[s]
                terms[v] += _term(measure, in_run[v])
                block_slots[distinct] = v
                distinct += u64(in_block[v] == 0)
                largest[v] = max(largest[v], in_run[v])
                in_block[v] += in_run[v]
                in_run[v] = 0
            r += 1
        for s in range(distinct):
            v = block_slots[s]
            sums[0, owner[v]] += in_block[v] * (in_block[v] == largest[v])
            sums[1, owner[v]] += _block_loss(measure, in_block[v], terms[v], largest[v])
            in_block[v], largest[v], terms[v] = 0, 0, 0.0


@part
def _tally_words(
    measure: Formula, table: Packed, columns: np.ndarray, blocks: Blocks, runs: np.ndarray
) -> np.ndarray:
    """`_tally` for one-hot columns, a word of them at once. Masking every eighth bit makes a word eight byte-wide
    counters, so eight additions count all its 64 bits. Returns the sums."""
    (_, _, words, layout, _), (rows, starts) = table, blocks
    scores, stretch, lanes = np.zeros((2, len(layout))), np.empty(256, u64), u64(0x0101010101010101)
    sums, c = np.empty(8, u64), 0
    counters = sums.view(np.uint8)
    in_run, in_block, largest, terms = (
        np.zeros(64, u32),
        np.zeros(64, u32),
        np.zeros(64, u32),
        np.zeros(64),
    )
    while c < len(columns):
        w = layout[columns[c], 0]
        word, settled, loss, r = words[w], np.zeros(64, u32), np.zeros(64), 0
        for b in range(len(starts) - 1):
            while runs[r] < starts[b + 1]:
                for low in range(np.int64(runs[r]), np.int64(runs[r + 1]), 240):
                    some = rows[low : min(low + 240, np.int64(runs[r + 1]))]
                    for i in range(len(some)):
                        stretch[i] = word[some[i]]
                    for i in range(16):  # zeros round the stretch up to whole vectors
                        stretch[u32(len(some) + i)] = 0
                    for shift in range(8):
                        total = u64(0)
                        for i in range((len(some) + 15) & ~15):
                            total += (stretch[i] >> u64(shift)) & lanes
                        sums[shift] = total
                    for k in range(64):
                        in_run[k] += counters[k]
                for k in range(64):
                    terms[k] += _term(measure, in_run[k])
                for k in range(64):
                    in_block[k] += in_run[k]
                    largest[k] = max(largest[k], in_run[k])
                    in_run[k] = 0
                r += 1
            for k in range(64):
                loss[k] += _block_loss(measure, in_block[k], terms[k], largest[k])
            for k in range(64):
                settled[k] += in_block[k] * (in_block[k] == largest[k])
                in_block[k], largest[k], terms[k] = 0, 0, 0.0
        while c < len(columns) and layout[columns[c], 0] == w:
            for bit in range(layout[columns[c], 1], layout[columns[c], 1] + layout[columns[c], 2]):
                scores[0, columns[c]] += settled[8 * (bit & 7) + (bit >> 3)]
                scores[1, columns[c]] += loss[8 * (bit & 7) + (bit >> 3)]
            c += 1
    return scores


@kernel
def score(measure: Formula, table: Packed, columns: np.ndarray, blocks: Blocks) -> np.ndarray:
    """Per column, in column order: the rows of these blocks that it settles; under entropy, its information gain on
    them; and the loss that it leaves, summed over them."""
    (_, sizes, words, _, decision), (rows, starts) = table, blocks
    runs = _class_runs(decision, rows, starts)
    bits = _left(Formula(ENTROPY, 0.0), starts, runs)
    narrow, wide, count = np.empty(len(columns), np.int64), np.empty(len(columns), np.int64), 0
    for c in range(len(columns)):
        narrow[count] = wide[c - count] = columns[c]
        count += sizes[columns[c]] <= ONE_HOT
    # Counting by words pays a toll on every run of one class, so it needs long runs and many columns.
    n = starts[-1] - starts[0]
    if 1.5 * len(words) * (n + 40 * len(runs)) >= count * (n + 4 * len(runs)):
        count, wide = 0, columns
    sums = (
        _tally_words(measure, table, narrow[:count], blocks, runs)
        if count
        else np.zeros((2, len(sizes)))
    )
    wide, scores, group = (
        wide[: len(columns) - count],
        np.empty((3, len(columns))),
        SLOTS // sizes.max() + 1,
    )
    for low in range(0, len(wide), group):
        _tally(measure, table, wide[low : low + group], blocks, runs, sums)
    for c, a in enumerate(columns):
        scores[SETTLED, c], scores[LOSS, c] = sums[0, a], sums[1, a]
        scores[GAIN, c] = (bits - sums[1, a]) / max(len(rows), 1)
    return scores


@kernel
def entropies(
    codes: np.ndarray,
    size: int,
    decision: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    """Per column, the entropy that splitting on it would leave, summed over fewer than 2¹⁶ rows in small blocks.

    A row adds to the sum by how many earlier rows of its block, and of its run of one class, have its value. Each block
    and run has its own counters, one for each of `size` values, so the loop over the rows has no branch.
    """
    block, run, runs, longest = np.empty(len(rows), u32), np.empty(len(rows), u32), 0, 0
    for b in range(len(starts) - 1):
        longest = max(longest, int(starts[b + 1]) - int(starts[b]))
        for i in range(starts[b], starts[b + 1]):
            runs += i == starts[b] or decision[rows[i]] != decision[rows[i - 1]]
            block[i], run[i] = b * size, (runs - 1) * size
    rise, sums = (
        np.array([_xlogx(k + 1) - _xlogx(k) for k in range(longest)]),
        np.empty(len(columns)),
    )
    values = np.empty(len(rows), u32)
    for c in range(len(columns)):
        column, total = codes[columns[c]], 0.0
        in_block, in_run = np.zeros(len(starts) * size, np.uint16), np.zeros(runs * size, np.uint16)
        for i in range(len(rows)):
            values[i] = column[rows[i]]
        for i in range(len(rows)):
            j, k = u32(block[i] + values[i]), u32(run[i] + values[i])
            total += rise[in_block[j]] - rise[in_run[k]]
            in_block[j] += 1
            in_run[k] += 1
        sums[c] = total
    return sums


@kernel
def choose(scores: np.ndarray, by_settled: bool, by_gain: bool) -> tuple[int, int, float]:
    """The earliest place with the most settled and, within 1e-9, the most gain; and those two scores."""
    settled = gain = -np.inf
    for c in range(scores.shape[1]):
        if by_settled and scores[SETTLED, c] > settled:
            settled, gain = scores[SETTLED, c], -np.inf
        if by_gain and scores[SETTLED, c] >= settled:
            gain = max(gain, scores[GAIN, c])
    c = 0
    while scores[SETTLED, c] < settled or scores[GAIN, c] < gain - 1e-9:
        c += 1
    return c, int(scores[SETTLED, c]), max(scores[GAIN, c], 0.0)
