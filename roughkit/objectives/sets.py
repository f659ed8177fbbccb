"""Sets of attributes in the forms that kernels take: an array of column numbers, or bits.

As bits, a set is a row of 64-bit words. Column a is bit a % 64 of word a // 64.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from ..kernels import search
from ..kernels.arrays import Ints, Words

Columns = Sequence[int]


def as_array(columns: Iterable[int]) -> Ints:
    return np.array(columns, dtype=np.int64)


def words_for(attributes: int) -> int:
    """How many words a set takes, in a table with so many attributes."""
    return (attributes + 63) // 64


def as_bits(columns: Iterable[int], attributes: int) -> Words:
    """The columns as bits, in a table with so many attributes."""
    words = [0] * words_for(attributes)
    for a in map(int, columns):  # a NumPy integer would overflow at bit 63
        words[a // 64] |= 1 << (a % 64)
    return np.array(words, dtype=np.uint64)


def as_flags(sets: Words) -> np.ndarray:
    """Unpack a set's words, or each set's, to a 0 or 1 for every bit: entry a is attribute a's."""
    return np.unpackbits(sets.view(np.uint8), axis=-1, bitorder="little")


def as_columns(bits: Words) -> list[int]:
    """The columns of one set, in rising order."""
    columns: list[int] = as_flags(bits).nonzero()[0].tolist()
    return columns


def no_sets() -> Words:
    """An empty list of sets as bits."""
    return np.empty((0, 0), np.uint64)


def by_size(sets: Words) -> Ints:
    """The order of the sets, smallest first. Sets of one size stay in their order."""
    size_type = np.uint16 if 64 * sets.shape[1] < 2**16 else np.uint32  # 16 bits sort fastest
    sizes = np.bitwise_count(sets).sum(axis=1, dtype=size_type)
    return sizes.argsort(kind="stable")


def smallest_sets(sets: Words, most: int = 64) -> Words:
    """Up to `most` of the smallest sets, without any that contains another.

    An answer must share an attribute with each set, so the smallest tell a search the most.
    """
    return search.absorb(sets, by_size(sets), most)
