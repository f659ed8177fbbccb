"""Partitions of a complete table.

Blocks are slices of one array: block b is rows[starts[b]:starts[b + 1]], with its rows in order of decision.
Rows are also packed into 64-bit words, a field per attribute, so that one operation treats many attributes.
Unsigned indices spare Numba its test for negative ones.
"""

import numpy as np
from numpy import uint32 as u32
from numpy import uint64 as u64

from . import kernel

ONE_HOT = 16  # an attribute with at most this many values takes a bit for each; any other takes its binary code


@kernel
def lay_out(sizes: np.ndarray) -> np.ndarray:
    """Each attribute's word, first bit and width."""
    layout = np.empty((len(sizes), 3), np.int64)
    word = bit = 0
    for a in range(len(sizes)):
        width = sizes[a]
        if width > ONE_HOT:
            width = 1
            while 1 << width < sizes[a]:
                width += 1
        if bit + width > 64:
            word, bit = word + 1, 0
        layout[a, 0], layout[a, 1], layout[a, 2] = word, bit, width
        bit += width
    return layout


@kernel
def pack(codes: np.ndarray, sizes: np.ndarray, layout: np.ndarray, words: np.ndarray, low: int, high: int) -> None:
    for begin in range(low, high, 2048):  # in stretches, so that the words stay in cache
        end = min(begin + 2048, high)
        for a in range(len(sizes)):
            column, out, bit = codes[a, begin:end], words[layout[a, 0], begin:end], u64(layout[a, 1])
            if sizes[a] <= ONE_HOT:
                for i in range(len(out)):
                    out[i] |= u64(1) << (bit + u64(u32(column[i])))
            else:
                for i in range(len(out)):
                    out[i] |= u64(u32(column[i])) << bit


@kernel
def match(
    words: np.ndarray, layout: np.ndarray, columns: np.ndarray, labels: np.ndarray, n: int, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each of the first n rows, the earliest row that equals it on the columns; and the rows whose label differs
    from that row's. Stops at the `most`-th such clash."""
    mask = np.zeros(len(words), u64)
    for a in columns:
        mask[layout[a, 0]] |= ((u64(1) << u64(layout[a, 2])) - u64(1)) << u64(layout[a, 1])
    hashes = np.zeros(n, u64)
    for w in range(len(words)):
        word, keep = words[w], mask[w]
        if keep:
            for i in range(n):
                mixed = (hashes[i] ^ (word[i] & keep)) * u64(0x9E3779B97F4A7C15)
                hashes[i] = (mixed ^ (mixed >> u64(29))) * u64(0xBF58476D1CE4E5B9)
    bits = 4
    while 1 << bits < 4 * n:
        bits += 1
    slots, last = np.zeros(1 << bits, u32), u64((1 << bits) - 1)
    first, clashes, found = np.empty(n, np.int32), np.empty(min(most, n), np.int32), 0
    for i in range(n):
        slot = hashes[i] >> u64(64 - bits)
        while slots[slot]:
            other = u32(slots[slot] - 1)
            differ = hashes[other] ^ hashes[i]
            if not differ:
                for w in range(len(words)):
                    differ |= (words[w, other] ^ words[w, i]) & mask[w]
                if not differ:
                    break
            slot = (slot + u64(1)) & last
        if not slots[slot]:
            slots[slot] = i + 1
        first[i] = slots[slot] - 1
        if labels[u32(first[i])] != labels[i]:
            clashes[found] = i
            found += 1
            if found == most:
                break
    return first, clashes[:found]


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
def by_decision(decision: np.ndarray, classes: int) -> np.ndarray:
    """All rows, in order of decision."""
    place = np.zeros(classes + 1, u32)
    for d in decision:
        place[u32(d + 1)] += 1
    for d in range(classes):
        place[d + 1] += place[d]
    rows = np.empty(len(decision), u32)
    for i in range(len(decision)):
        rows[place[u32(decision[i])]] = i
        place[u32(decision[i])] += 1
    return rows


@kernel
def split(
    column: np.ndarray, size: int, decision: np.ndarray, rows: np.ndarray, starts: np.ndarray, keep_settled: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Split each block by the column's values, discarding the parts with one decision unless asked to keep them."""
    values = np.empty(len(rows), u32)
    for i in range(len(rows)):
        values[i] = column[rows[i]]
    parts, part_starts = np.empty(len(rows), u32), np.zeros(len(rows) + 1, u32)
    place, seen = np.zeros(size, u32), np.empty(size, u32)
    kept = count = 0
    for b in range(len(starts) - 1):
        block, block_values, distinct = rows[starts[b] : starts[b + 1]], values[starts[b] : starts[b + 1]], 0
        for v in block_values:
            if not place[v]:
                seen[distinct] = v
                distinct += 1
            place[v] += 1
        low = end = kept
        for s in range(distinct):
            end, place[seen[s]] = end + place[seen[s]], end
        for i in range(len(block)):
            parts[place[block_values[i]]] = block[i]
            place[block_values[i]] += 1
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
    return parts[:kept], part_starts[: count + 1]


@kernel
def class_runs(decision: np.ndarray, rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Where each stretch of one block and one decision starts."""
    runs, count = np.zeros(len(rows) + 1, u32), 0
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


XLOGX = np.arange(4096) * np.log2(np.maximum(np.arange(4096), 1))


@kernel
def _xlogx(count: int) -> float:
    return XLOGX[count] if count < len(XLOGX) else count * np.log2(count)


@kernel
def mixture(starts: np.ndarray, runs: np.ndarray) -> float:
    """The decision's entropy within the blocks, in bits, summed over their rows."""
    bits = 0.0
    for b in range(len(starts) - 1):
        bits += _xlogx(u32(starts[b + 1] - starts[b]))
    for r in range(len(runs) - 1):
        bits -= _xlogx(u32(runs[r + 1] - runs[r]))
    return bits


@kernel
def tally(
    codes: np.ndarray, sizes: np.ndarray, columns: np.ndarray, rows: np.ndarray, starts: np.ndarray, runs: np.ndarray
) -> np.ndarray:
    """Per column: the rows that splitting on it would settle, and the `mixture` that it would leave."""
    scores = np.zeros((2, len(columns)))
    for c in range(len(columns)):
        column, size = codes[columns[c]], sizes[columns[c]]
        in_run, in_block, last_run = np.zeros(size, u32), np.zeros(size, u32), np.zeros(size, u32)
        run_values, block_values = np.empty(size + 1, u32), np.empty(size + 1, u32)
        settled, bits, r = 0, 0.0, 0
        for b in range(len(starts) - 1):
            distinct = u64(0)
            while runs[r] < starts[b + 1]:
                met = u64(0)
                for i in range(runs[r], runs[r + 1]):
                    v = u32(column[rows[i]])
                    run_values[met] = v
                    met += u64(in_run[v] == 0)
                    in_run[v] += 1
                for s in range(met):
                    v = run_values[s]
                    bits -= _xlogx(in_run[v])
                    block_values[distinct] = v
                    distinct += u64(in_block[v] == 0)
                    last_run[v] = in_run[v]
                    in_block[v] += in_run[v]
                    in_run[v] = 0
                r += 1
            for s in range(distinct):
                v = block_values[s]
                bits += _xlogx(in_block[v])
                settled += np.int64(in_block[v]) * (in_block[v] == last_run[v])
                in_block[v] = 0
        scores[0, c], scores[1, c] = settled, bits
    return scores


@kernel
def tally_words(
    words: np.ndarray, layout: np.ndarray, columns: np.ndarray, rows: np.ndarray, starts: np.ndarray, runs: np.ndarray
) -> np.ndarray:
    """`tally` for one-hot columns, a word of them at once. Masking every eighth bit makes a word eight byte-wide
    counters, so eight additions count all its 64 bits."""
    scores, stretch, lanes = np.zeros((2, len(columns))), np.empty(255, u64), u64(0x0101010101010101)
    in_run, in_block, largest = np.zeros(64, u32), np.zeros(64, u32), np.zeros(64, u32)
    for w in range(layout[columns[0], 0], layout[columns[-1], 0] + 1):
        word, settled, bits, r = words[w], np.zeros(64, u32), np.zeros(64), 0
        for b in range(len(starts) - 1):
            while runs[r] < starts[b + 1]:
                for low in range(np.int64(runs[r]), np.int64(runs[r + 1]), 255):
                    some = rows[low : min(low + 255, np.int64(runs[r + 1]))]
                    for i in range(len(some)):
                        stretch[i] = word[some[i]]
                    for shift in range(8):
                        counters = u64(0)
                        for i in range(len(some)):
                            counters += (stretch[i] >> u64(shift)) & lanes
                        for lane in range(8):
                            in_run[8 * shift + lane] += (counters >> u64(8 * lane)) & u64(255)
                for k in range(64):
                    bits[k] -= _xlogx(in_run[k])
                for k in range(64):
                    in_block[k] += in_run[k]
                    largest[k] = max(largest[k], in_run[k])
                    in_run[k] = 0
                r += 1
            for k in range(64):
                bits[k] += _xlogx(in_block[k])
            for k in range(64):
                settled[k] += in_block[k] * (in_block[k] == largest[k])
                in_block[k] = largest[k] = 0
        for c in range(len(columns)):
            home, first, width = layout[columns[c], 0], layout[columns[c], 1], layout[columns[c], 2]
            for bit in range(first, first + width * (home == w)):
                scores[0, c] += settled[8 * (bit & 7) + (bit >> 3)]
                scores[1, c] += bits[8 * (bit & 7) + (bit >> 3)]
    return scores
