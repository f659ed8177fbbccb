"""Regions of a complete table, where our relations are all one equivalence."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kernels import THREADS, blocks, search, spread
from ..relations import Relation
from ..table import DecisionTable
from .base import Columns, Regions, as_array

THREADED_ROWS = 50_000  # below this, starting threads costs more than they save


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
        self.words = np.zeros((self.layout[-1, 0] + 1 if self.all else 0, self.n), np.uint64)
        step = -(-self.n // THREADS) if self.n > THREADED_ROWS else self.n
        spread(
            lambda low: blocks.pack(self.codes, self.sizes, self.layout, self.words, low, min(low + step, self.n)),
            range(0, self.n, step),
            step < self.n,
        )
        self._latest: tuple[list[int], Blocks] | None = None

    @cached_property
    def whole(self) -> Blocks:
        """The table as one block."""
        return Blocks(blocks.by_decision(self.decision, len(self.table.classes)), np.array([0, self.n], np.uint32))

    def split(self, parts: Blocks, columns: Columns, keep_settled: bool = False) -> Blocks:
        for a in columns:
            parts = Blocks(*blocks.split(self.codes[a], self.sizes[a], self.decision, *parts, keep_settled))
        return parts

    def score(self, parts: Blocks, candidates: Columns) -> tuple[np.ndarray, np.ndarray]:
        """Per candidate, the rows of these blocks that it settles, and its information gain within them."""
        runs, columns = blocks.class_runs(self.decision, *parts), as_array(candidates)
        rows, threaded = len(parts.rows), len(parts.rows) > THREADED_ROWS
        # Counting by words pays a toll on every run of one class, so it needs long runs and many candidates.
        wordwise = self.sizes[columns] <= blocks.ONE_HOT
        if len(self.words) * (rows + 40 * len(runs)) > np.count_nonzero(wordwise) * (rows + 4 * len(runs)) / 1.5:
            wordwise[:] = False
        narrow, wide = columns[wordwise], columns[~wordwise]

        def tally(share: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
            scores = np.empty((2, len(columns)))
            if len(narrow):
                scores[:, wordwise] = blocks.tally_words(self.words, self.layout, narrow, parts.rows, *share)
            if len(wide):
                scores[:, ~wordwise] = blocks.tally(self.codes, self.sizes, wide, parts.rows, *share)
            return scores

        settled, bits = sum(
            spread(tally, _shares(parts.starts, runs) if threaded else [(parts.starts, runs)], threaded)
        )
        return settled.astype(np.int64), (blocks.mixture(parts.starts, runs) - bits) / max(rows, 1)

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
        return blocks.match(self.words, self.layout, as_array(columns), self.decision, self.n, self.n)

    def region(self, columns: Columns) -> np.ndarray:
        first, clashes = self.match(columns)
        pure = np.ones(self.n, bool)
        if not len(clashes):
            return pure
        pure[first[clashes]] = False
        return pure[first]

    def missed(self, columns: Columns) -> np.ndarray:
        differ = search.compare(self.codes, *self._clashes(columns, 512))[0]
        return smallest_sets(differ)

    def _keeps(self, columns: Columns) -> bool:
        return not len(self._clashes(columns, 1)[0])

    @cached_property
    def _labels(self) -> np.ndarray:
        """Decisions, with one more for all rows outside the positive region: a subset must part exactly these."""
        if self.target == self.n:
            return self.decision
        labels = np.where(self.positive, self.decision, np.int32(-1))
        labels.flags.writeable = False
        return labels

    def _clashes(self, columns: Columns, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Pairs that the columns fail to part. A short prefix of the table usually holds some, so it goes first."""
        chosen, n = as_array(columns), 4096
        while True:
            first, clashes = blocks.match(self.words, self.layout, chosen, self._labels, min(n, self.n), most)
            if len(clashes) or n >= self.n:
                return clashes, first[clashes]
            n *= 16

    def _adding(self, columns: Columns, candidates: Columns) -> np.ndarray:
        done, parts = self._latest or ([], self.whole)
        if list(columns[: len(done)]) != done:
            done, parts = [], self.whole
        parts = self.split(parts, columns[len(done) :])
        self._latest = list(columns), parts
        return self.n - len(parts.rows) + self.score(parts, candidates)[0]

    def _dropping(self) -> np.ndarray:
        def without_each(parts: Blocks, columns: Columns) -> list[int]:
            if len(columns) <= 1 or not len(parts.rows):
                return [self.n - len(parts.rows)] * len(columns)
            left, right = columns[: len(columns) // 2], columns[len(columns) // 2 :]
            return without_each(self.split(parts, right), left) + without_each(self.split(parts, left), right)

        if len(self.all) == 1:
            return np.array([self.count([])])
        return np.array(without_each(self.whole, self.all))


def smallest_sets(sets: np.ndarray) -> np.ndarray:
    """The smallest sets, which constrain most, without any that contains another."""
    return search.absorb(sets, np.bitwise_count(sets).sum(axis=1).argsort(kind="stable"), 64) if len(sets) else sets


def _shares(starts: np.ndarray, runs: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The blocks and their runs in eight even shares. Their number is fixed, so sums round alike on any machine."""
    edges = np.unique(np.searchsorted(starts, np.linspace(0, starts[-1], 9).astype(starts.dtype)))
    run_edges = np.searchsorted(runs, starts[edges])
    return [
        (starts[edges[k] : edges[k + 1] + 1], runs[run_edges[k] : run_edges[k + 1] + 1]) for k in range(len(edges) - 1)
    ]
