"""Rows of a complete table packed into 64-bit words, so that one operation treats many attributes.

`codes[a, x]` is the value of attribute a in row x, a number below `sizes[a]`. `words[w, x]` is word
w of row x. Each attribute has a field of bits in one word, which `layout[a]` describes. An
attribute with few values is one-hot: its field has a bit for each value, of which one is set. The
field of any other holds the value as a binary number.

Indices are cast to unsigned types, which spares Numba its test for negative ones.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32 as u32
from numpy import uint64 as u64
from numpy.typing import NDArray

from . import kernel
from .arrays import Codes, Ints, Places, Rows, Words

MOST_ONE_HOT = 16  # values of a one-hot attribute
ROWS_PER_CALL = 1 << 16  # of `pack`
PACKED_AT_ONCE = 512  # rows, whose half words then stay in the processor's cache
HASHED_AT_ONCE = 256  # rows: enough for lookups to overlap, and little waste on an early stop

# Odd constants of the SplitMix64 generator. Multiplying by them scatters a word's bits.
FIRST_MIXER = u64(0x9E3779B97F4A7C15)
SECOND_MIXER = u64(0xBF58476D1CE4E5B9)

FIELD = np.dtype(
    [("word", np.int64), ("first_bit", np.int64), ("width", np.int64), ("one_hot", np.bool_)],
    align=True,
)
Layout = NDArray[np.void]  # a FIELD for each attribute


class PackedTable(NamedTuple):
    """A complete table in both forms, and each row's decision."""

    codes: Codes
    sizes: Ints
    words: Words
    layout: Layout
    decision: Codes


@kernel
def lay_out(sizes: Ints, layout: Layout) -> int:
    """Fill in the layout, with the fields in column order. Returns how many words a row takes."""
    words = 0
    bit = 64  # the first free bit of the last word; so the first field begins a word
    for a in range(len(sizes)):
        one_hot = sizes[a] <= MOST_ONE_HOT
        width = sizes[a] if one_hot else int(np.ceil(np.log2(sizes[a])))
        if bit < 32 < bit + width:  # `pack` fills half words, so no field may lie in both halves
            bit = 32
        if bit + width > 64 or bit == 64:
            words += 1
            bit = 0
        field = layout[a]
        field["word"] = words - 1
        field["first_bit"] = bit
        field["width"] = width
        field["one_hot"] = one_hot
        bit += width
    return words


@kernel
def pack(codes: Codes, layout: Layout, words: Words, first_row: int) -> None:
    """Fill in the words of ROWS_PER_CALL rows, from `first_row` on.

    The two halves of each word are built apart, since a vector instruction shifts twice as many
    32-bit numbers as 64-bit ones.
    """
    end = min(first_row + ROWS_PER_CALL, codes.shape[1])
    halves = np.empty((2 * len(words), PACKED_AT_ONCE), u32)
    for low in range(first_row, end, PACKED_AT_ONCE):
        count = min(PACKED_AT_ONCE, end - low)
        for h in range(len(halves)):
            for i in range(count):
                halves[h, i] = 0
        for a in range(len(layout)):
            field = layout[a]
            values = codes[a, low : low + count]
            half = halves[2 * field["word"] + field["first_bit"] // 32]
            lowest_bit = u32(1 << (field["first_bit"] % 32))
            if field["one_hot"]:
                for i in range(count):
                    # "& 31" changes no value. It shows the compiler that 32 bits are enough.
                    half[i] |= u32(lowest_bit << (u32(values[i]) & u32(31)))
            else:
                for i in range(count):
                    half[i] |= u32(lowest_bit * u32(values[i]))
        for w in range(len(words)):
            word = words[w, low : low + count]
            for i in range(count):
                word[i] = u64(halves[2 * w, i]) | (u64(halves[2 * w + 1, i]) << u64(32))


@kernel
def match(
    words: Words, layout: Layout, columns: Ints, labels: Codes, rows: Rows, most: int, first: Rows
) -> Places:
    """Set first[i] to the earliest of `rows` that equals rows[i] on the columns.

    A row clashes if its label differs from that earliest row's. Returns the places i of the rows
    that clash. It stops at the `most`-th of them, and leaves the rest of `first` unset.

    Each distinct row goes into a hash table. A slot holds the row's place plus 1, or 0 if it is
    empty. A row whose slot is taken by a different row tries the next slot.
    """
    mask = np.zeros(len(words), u64)  # the bits of the columns' fields
    for a in columns:
        field = layout[a]
        ones = (u64(1) << u64(field["width"])) - u64(1)
        mask[field["word"]] |= ones << u64(field["first_bit"])
    slot_bits = int(np.ceil(np.log2(4 * max(len(rows), 4))))  # at least four slots for each row
    slots = np.zeros(1 << slot_bits, u32)
    last_slot = u64(len(slots) - 1)
    hashes = np.empty(len(rows), u64)
    clashes = np.empty(most, u32)
    count = 0
    for low in range(0, len(rows), HASHED_AT_ONCE):
        # Hash the next few rows, a word at a time.
        batch = rows[low : low + HASHED_AT_ONCE]
        batch_hashes = hashes[low : low + HASHED_AT_ONCE]
        for i in range(len(batch)):
            batch_hashes[i] = 0
        for w in range(len(words)):
            word = words[w]
            wanted = mask[w]
            if wanted:
                for i in range(len(batch)):
                    product = (batch_hashes[i] ^ (word[batch[i]] & wanted)) * FIRST_MIXER
                    batch_hashes[i] = (product ^ (product >> u64(29))) * SECOND_MIXER
        # Look each of them up. The top bits of its hash give the first slot to try.
        for i in range(len(batch)):
            x = batch[i]
            earliest = x
            slot = batch_hashes[i] >> u64(64 - slot_bits)
            while slots[slot]:
                place = u32(slots[slot] - 1)
                if hashes[place] == batch_hashes[i]:
                    differing_bits = u64(0)
                    for w in range(len(words)):
                        differing_bits |= (words[w, rows[place]] ^ words[w, x]) & mask[w]
                    if not differing_bits:
                        earliest = rows[place]
                        break
                slot = (slot + u64(1)) & last_slot
            first[u32(low + i)] = earliest
            if earliest == x:
                slots[slot] = low + i + 1
            elif labels[x] != labels[earliest]:
                clashes[count] = low + i
                count += 1
                if count == most:
                    return clashes
    return clashes[:count]


@kernel
def has_twin(words: Words, decision: Codes, rows: Rows) -> bool:
    """Whether another of the rows equals the first on all attributes, but has another decision."""
    x = rows[0]
    for y in rows:
        equal_words = 0
        while equal_words < len(words) and words[equal_words, x] == words[equal_words, y]:
            equal_words += 1
        if equal_words == len(words) and decision[x] != decision[y]:
            return True
    return False
