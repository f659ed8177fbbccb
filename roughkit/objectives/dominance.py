"""The scorer for ordered data, and the lower approximations of its unions of classes.

Two rows *clash* when one dominates the other and has a worse class. Everything here asks which rows
of worse classes dominate a row. To learn which rows of better classes it dominates, we ask the same
of the table with every order reversed. These are the two *sides*.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._orders import Ranked
from ..kernels import dominance, spread
from ..kernels.arrays import Flags, Floats, Ints, Words
from ..measures import MEASURES, TIE, Loss
from ..relations import Dominance
from ..table import DecisionTable
from .scorer import Scorer
from .sets import Columns, as_array, no_sets, smallest_sets, words_for

THREADED_ROWS = 5_000  # below this, starting threads costs more than they save
MOST_COMPARED = 1024  # pairs of rows on each side, in `missed`


class Clashes(NamedTuple):
    """Bit j of bits[i] says that block[j], which is of a worse class, dominates rows[i]."""

    rows: Ints
    block: Ints
    bits: Words

    def counts(self) -> Ints:
        return np.einsum("ij->i", np.bitwise_count(self.bits), dtype=np.int64)  # faster than `sum`


class Union(NamedTuple):
    """The rows whose class has at least this rank."""

    rank: int
    lower: Flags  # its lower approximation
    allowed: int  # how many rows outside it may dominate a row of that


class Side:
    """A ranked table, in which we look upwards from each row.

    If `among` flags some rows, then no other row takes part in a clash.
    """

    def __init__(self, ranked: Ranked, among: Flags | None = None) -> None:
        self.ranked = ranked
        self.table = dominance.Columns(ranked.ranks, ranked.sizes, ranked.is_criterion)
        self.n = len(ranked.class_ranks)
        self._by_class = ranked.class_ranks.argsort(kind="stable")
        if among is not None:
            self._by_class = self._by_class[among[self._by_class]]
        class_sizes = np.bincount(ranked.class_ranks[self._by_class], minlength=len(ranked.labels))
        self._class_starts = [0, *class_sizes.cumsum().tolist()]

    def clashes(self, columns: Columns, wanted: Flags) -> Iterator[Clashes]:
        """All clashes of the `wanted` rows, by blocks. The caller may clear flags on the way."""
        for rank in range(1, len(self.ranked.labels)):
            yield from self._clashes_with_class_below(rank, columns, wanted)

    def unions(self, consistency: float) -> Iterator[Union]:
        """Each union "at least", from the largest to the smallest, under all columns."""
        columns = range(len(self.ranked.sizes))
        class_ranks = self.ranked.class_ranks
        most_allowed = _whole_share(consistency, self._class_starts[-2])
        dominating = np.zeros(self.n, np.int64)  # rows of the classes that we have passed
        has_chance = np.ones(self.n, bool)
        for rank in range(1, len(self.ranked.labels)):
            for found in self._clashes_with_class_below(rank, columns, has_chance):
                dominating[found.rows] += found.counts()
                has_chance &= dominating <= most_allowed
            allowed = _whole_share(consistency, self._class_starts[rank])
            yield Union(rank, (class_ranks >= rank) & (dominating <= allowed), allowed)

    def _clashes_with_class_below(
        self, rank: int, columns: Columns, wanted: Flags
    ) -> Iterator[Clashes]:
        worse = self._by_class[self._class_starts[rank - 1] : self._class_starts[rank]]
        rows = self._by_class[self._class_starts[rank] :]
        for first in range(0, len(worse), dominance.BLOCK):
            rows = rows[wanted[rows]]
            if not len(rows):
                return
            block = worse[first : first + dominance.BLOCK]
            bits = dominance.dominating(self.table, as_array(columns), rows, block)
            yield Clashes(rows, block, bits)

    def ending(self, rows: Ints, worse: Ints) -> Words:
        """For each pair, the columns on which the row of the worse class is not as good."""
        own = self.ranked.ranks[:, rows].T
        other = self.ranked.ranks[:, worse].T
        falls_short = np.where(self.ranked.is_criterion, other < own, other != own)
        width = falls_short.shape[1]
        flags = np.zeros((len(rows), 64 * words_for(width)), bool)
        flags[:, :width] = falls_short & (own >= 0) & (other >= 0)
        return np.packbits(flags, axis=1, bitorder="little").view(np.uint64)


def sides(ranked: Ranked) -> dict[str, Side]:
    """The side of the unions "at least", and that of the unions "at most"."""
    return {">=": Side(ranked), "<=": Side(ranked.reversed())}


def _whole_share(share: float, rows: int) -> int:
    return math.floor(share * rows + TIE)


class Cones(Scorer):
    def __init__(self, table: DecisionTable, relation: Dominance, measure: Loss) -> None:
        if measure not in (MEASURES["dependency"], MEASURES["pairs"]):
            raise ValueError(
                f"the measure {measure.name} is not defined under Dominance; "
                "use dependency or pairs"
            )
        if type(relation).related is not Dominance.related:
            raise ValueError("a subclass of Dominance cannot have a `related` of its own")
        super().__init__(table, relation, measure)
        self._sides = list(sides(relation.ranked(table)).values())

    def region(self, columns: Columns) -> Flags:
        """The rows in no clash."""
        return self._in_no_clash(self._sides, columns, threaded=self.n > THREADED_ROWS)

    def adding(self, columns: Columns, candidates: Columns) -> Floats | None:
        """The loss with each candidate added. Only rows that clash without it can clash with it."""
        if not self.by_region:
            return None
        clashing = ~self.region(columns)
        few_rows = [Side(side.ranked, among=clashing) for side in self._sides]
        threaded = int(clashing.sum()) > THREADED_ROWS
        regions = (self._in_no_clash(few_rows, [*columns, a], threaded) for a in candidates)
        return np.array([self.outside(region) for region in regions])

    def _in_no_clash(self, both_sides: list[Side], columns: Columns, threaded: bool) -> Flags:
        # Both sides only ever clear flags, so threads may share them.
        in_no_clash = np.ones(self.n, bool)

        def clear(side: Side) -> None:
            for found in side.clashes(columns, in_no_clash):
                self.check_time()
                in_no_clash[found.rows[found.counts() > 0]] = False

        spread(clear, both_sides, threaded)
        return in_no_clash

    def measured(self, columns: Columns) -> float:
        """The mean number of a row's clashes. Each is met once on a side, and has two rows."""
        pairs = 0
        for found in self._sides[0].clashes(columns, np.ones(self.n, bool)):
            self.check_time()
            pairs += int(np.bitwise_count(found.bits).sum())
        return 2 * pairs / self.n

    def missed(self, columns: Columns, slack: float) -> Words | None:
        """Where no row may be lost: for some clashes, the attributes that would end each."""
        if not (self.by_region and self.is_under_one_row(slack)):
            return None
        sets = [found for side in self._sides for found in self._ending_clashes(side, columns)]
        if not sets:
            return no_sets()
        return smallest_sets(np.concatenate(sets))

    def _ending_clashes(self, side: Side, columns: Columns) -> Iterator[Words]:
        """For one clash each of some rows of the positive region, the attributes that end it."""
        wanted = self.positive.copy()
        room = MOST_COMPARED
        for found in side.clashes(columns, wanted):
            self.check_time()
            lost = np.flatnonzero(found.counts())[:room]
            if len(lost):
                flags = np.unpackbits(found.bits[lost].view(np.uint8), axis=1, bitorder="little")
                yield side.ending(found.rows[lost], found.block[flags.argmax(axis=1)])
            wanted[found.rows[lost]] = False
            room -= len(lost)
            if not room:
                return
