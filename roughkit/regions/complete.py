"""Regions of a complete table, where our relations are all one equivalence."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..kernels import THREADS, blocks, search, spread
from ..relations import Relation
from ..table import DecisionTable
from .base import Columns, Regions, as_array

THREADED_ROWS = 80_000  # below this, starting threads costs more than they save


class Blocks(NamedTuple):
    """Sub-tables: block b is rows[starts[b]:starts[b + 1]]."""

    rows: np.ndarray
    starts: np.ndarray


class CompleteRegions(Regions):
    def __init__(self, table: DecisionTable, relation: Relation) -> None:
        super().__init__(table, relation)
        self.monotone = True
        self.codes, self.decision = table.codes.T, table.decision_codes
        self.sizes = as_array([len(values) for values in table.categories])
        self.layout = blocks.lay_out(self.sizes)
        self.words = np.empty((self.layout[-1, 0] + 1 if self.all else 0, self.n), np.uint64)
        step = -(-self.n // THREADS) if self.n > THREADED_ROWS else self.n
        spread(
            lambda low: blocks.pack(self.codes, self.sizes, self.layout, self.words, low, min(low + step, self.n)),
            range(0, self.n, step),
            step < self.n,
        )
        self.hard_rows: dict[int, np.ndarray] = {}  # by attribute, rows likely to clash without it
        self._latest: tuple[list[int], Blocks] | None = None

    @cached_property
    def whole(self) -> Blocks:
        """The table as one block."""
        return Blocks(blocks.by_decision(self.decision, len(self.table.classes)), np.array([0, self.n], np.uint32))

    def split(self, parts: Blocks, columns: Columns, keep_settled: bool = False) -> Blocks:
        for a in columns:
            work = partial(blocks.split, self.codes[a], self.sizes[a], self.decision, parts.rows)
            if len(parts.rows) <= THREADED_ROWS:
                parts = Blocks(*work(parts.starts, keep_settled))
            else:
                rows, starts = zip(*_by_shares(parts, partial(work, keep_settled=keep_settled)), strict=True)
                ends = [
                    own[1:] + offset for own, offset in zip(starts, accumulate(map(len, rows), initial=0), strict=False)
                ]
                parts = Blocks(np.concatenate(rows), np.concatenate([starts[0][:1], *ends]))
        return parts

    def score(self, parts: Blocks, candidates: Columns) -> np.ndarray:
        """Two rows, a column per candidate: how many rows of these blocks it settles, and its information gain."""
        table = (self.codes, self.sizes, self.words, self.layout, self.decision, as_array(candidates), parts.rows)
        if len(parts.rows) <= THREADED_ROWS:
            return blocks.score(*table, parts.starts)
        return np.sum(_by_shares(parts, partial(blocks.score, *table)), axis=0)

    def is_trivial(self) -> bool:
        """Whether the empty set keeps dependency: there is one class, or no positive row."""
        if self.decision[self.whole.rows[0]] == self.decision[self.whole.rows[-1]]:
            return True
        return self.is_final(self.whole)

    def is_final(self, parts: Blocks) -> bool:
        """Whether these unsettled blocks hold no positive row, so that no further split can settle any.

        One row without a twin of another decision shows that they do. So a consistent table, the usual case, never
        pays for its whole positive region.
        """
        if not len(parts.rows):
            self.positive, self.target = np.ones(self.n, bool), self.n
        elif "target" not in vars(self) and not blocks.has_twin(
            self.words, self.decision, parts.rows[: parts.starts[1]]
        ):
            return False
        return self.n - len(parts.rows) == self.target

    def match(self, columns: Columns) -> tuple[np.ndarray, np.ndarray]:
        """Each row's earliest equal on the columns, and the rows whose decision differs from that one's."""
        return blocks.match(self.words, self.layout, as_array(columns), self.decision, self._rows, self.n)

    def region(self, columns: Columns) -> np.ndarray:
        first, clashes = self.match(columns)
        pure = np.ones(self.n, bool)
        if not len(clashes):
            return pure
        pure[first[clashes]] = False
        return pure[first]

    def missed(self, columns: Columns) -> np.ndarray | None:
        pairs = self._clashes(columns, self._rows, 256)
        return smallest_sets(search.compare(self.codes, *pairs)[0]) if pairs else None

    def _keeps(self, columns: Columns) -> bool:
        return self._clashes(columns, self._rows, 1) is None

    def _spares(self, attribute: int, rest: Columns) -> bool:
        likely = self.hard_rows.get(attribute, self._sample)
        if len(likely) < self.n and self._clashes(rest, likely, 1):
            self.evaluated += 1
            return False
        return self.keeps(rest)

    @cached_property
    def _sample(self) -> np.ndarray:
        return self._rows[:: self.n // 256 + 1].copy()

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.arange(self.n, dtype=np.uint32)

    @cached_property
    def _labels(self) -> np.ndarray:
        """Decisions, with one more for all rows outside the positive region: a subset must part exactly these."""
        if self.target == self.n:
            return self.decision
        labels = np.where(self.positive, self.decision, np.int32(-1))
        labels.flags.writeable = False
        return labels

    def _clashes(self, columns: Columns, rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray] | None:
        """Pairs of these rows that the columns fail to part. Of very many rows, a sample usually holds some."""
        for some in [rows[:: len(rows) // 8192].copy(), rows] if len(rows) > 32768 else [rows]:
            first, clashes = blocks.match(self.words, self.layout, as_array(columns), self._labels, some, most)
            if len(clashes):
                return some.take(clashes), first.take(clashes)
        return None

    def _adding(self, columns: Columns, candidates: Columns) -> np.ndarray:
        done, parts = self._latest or ([], self.whole)
        if list(columns[: len(done)]) != done:
            done, parts = [], self.whole
        parts = self.split(parts, columns[len(done) :])
        self._latest = list(columns), parts
        return self.n - len(parts.rows) + self.score(parts, candidates)[0].astype(np.int64)

    def _dropping(self) -> np.ndarray:
        def without_each(parts: Blocks, columns: Columns) -> list[int]:
            if len(columns) <= 1 or not len(parts.rows):
                return [self.n - len(parts.rows)] * len(columns)
            left, right = columns[: len(columns) // 2], columns[len(columns) // 2 :]
            return without_each(self.split(parts, right), left) + without_each(self.split(parts, left), right)

        if len(self.all) == 1:
            return np.array([self.count([])])
        return np.array(without_each(self.whole, self.all))


def _by_shares(parts: Blocks, work: Callable[[np.ndarray], Any]) -> list[Any]:
    """Work on even shares of the blocks, in threads. There are always four, so that sums round alike on any machine."""
    edges = sorted(set(parts.starts.searchsorted(np.arange(5, dtype=np.uint32) * len(parts.rows) // 4).tolist()))
    return spread(work, [parts.starts[low : high + 1] for low, high in pairwise(edges)], len(edges) > 2)


def by_size(sets: np.ndarray) -> np.ndarray:
    """The order of the sets, smallest first."""
    return np.bitwise_count(sets).sum(axis=1, dtype=np.uint16).argsort(kind="stable")


def smallest_sets(sets: np.ndarray) -> np.ndarray:
    """The smallest sets, which constrain most, without any that contains another."""
    return search.absorb(sets, by_size(sets), 64)
