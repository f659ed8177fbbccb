"""Splitting the blocks of a complete table on more attributes.

A block is a set of rows that agree on the attributes chosen so far. It is settled if all its rows
have one decision. `codes[a, x]` is the value of attribute a in row x, a number below `sizes[a]`.

Indices are cast to unsigned types, which spares Numba its test for negative ones.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32 as u32
from numpy import uint64 as u64
from numpy.typing import NDArray

from . import helper, kernel
from .arrays import Codes, Ints, Places, Rows

# Limits on how many different keys one sort may have. Each needs a counter.
MOST_KEYS = 1 << 16
KEYS_PER_ROW = 4


class Blocks(NamedTuple):
    """Block b is rows[starts[b]:starts[b + 1]]. Within a block, the rows are sorted by decision."""

    rows: Rows
    starts: Places


@kernel
def split(
    codes: Codes,
    sizes: Ints,
    decision: Codes,
    columns: Ints,
    keep_settled: bool,
    rows: Rows,
    starts: Places,
    out: Rows,
) -> Places:
    """Split each block by its values on one column or more.

    `rows` and `starts` are those of `Blocks`. The new blocks' rows go into `out`, and their starts
    are returned. New blocks that are settled are left out, unless `keep_settled`.
    """
    done = 0  # columns
    while done < len(columns) and starts[-1] > 0:
        if done > 0:
            rows = out[: starts[-1]].copy()
        # One sort splits on several columns: their values are the digits of each row's key.
        keys = np.zeros(len(rows), u32)
        key_count = 1
        most_keys = min(KEYS_PER_ROW * len(rows), MOST_KEYS)
        while done < len(columns):
            size = sizes[columns[done]]
            if key_count > 1 and key_count * size > most_keys:
                break
            values = codes[columns[done]]
            for i in range(len(rows)):
                keys[i] = keys[i] * u32(size) + u32(values[rows[i]])
            key_count *= size
            done += 1
        starts = _split_by_key(keys, key_count, decision, keep_settled, rows, starts, out)
    return starts


@helper
def _split_by_key(
    keys: NDArray[np.uint32],
    key_count: int,
    decision: Codes,
    keep_settled: bool,
    rows: Rows,
    starts: Places,
    out: Rows,
) -> Places:
    """Do as `split` does, but by keys[i], a number below `key_count`, for rows[i].

    Each block gets a counting sort. It is stable, so the new blocks are sorted by decision too.
    Only the keys that a block has are visited, so a small block costs little.
    """
    most_blocks = min(len(rows), (len(starts) - 1) * key_count)
    new_starts = np.empty(most_blocks + 1, u32)
    new_starts[0] = 0
    new_blocks = 0
    kept_rows = np.int64(0)
    cursor = np.zeros(key_count, u32)  # for each key: first its count, then its next place in `out`
    seen = np.empty(key_count + 1, u32)  # the block's keys, in order of first appearance
    for b in range(len(starts) - 1):
        block = rows[starts[b] : starts[b + 1]]
        block_keys = keys[starts[b] : starts[b + 1]]

        # Count. To avoid a branch, every key is written to `seen`, but only a new one stays.
        distinct = u64(0)
        for key in block_keys:
            seen[distinct] = key
            distinct += u64(cursor[key] == 0)
            cursor[key] += 1

        # Give each key its stretch of `out`, and move the rows there.
        end = kept_rows
        for s in range(distinct):
            count = cursor[seen[s]]
            cursor[seen[s]] = end
            end += count
        for i in range(len(block)):
            out[cursor[block_keys[i]]] = block[i]
            cursor[block_keys[i]] += 1

        # Each stretch is a new block. Those that are kept move down over those that are not.
        low = kept_rows
        for s in range(distinct):
            high = np.int64(cursor[seen[s]])
            cursor[seen[s]] = 0
            if keep_settled or decision[out[low]] != decision[out[high - 1]]:
                if kept_rows < low:
                    for i in range(high - low):
                        out[u64(kept_rows + i)] = out[u64(low + i)]
                kept_rows += high - low
                new_blocks += 1
                new_starts[new_blocks] = kept_rows
            low = high
    return new_starts[: new_blocks + 1]
