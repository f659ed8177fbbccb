"""The scorer for a complete table, where tolerance and variable precision are one equivalence."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..kernels import blocks, search, spread
from ..kernels.blocks import ENTROPY, GINI, LOSS, MAJORITY, PAIRS, SETTLED, ZIARKO, Formula
from ..kernels.tolerance import Refuter
from ..measures import MEASURES, Loss, Ziarko
from ..relations import Relation
from ..table import DecisionTable
from .scorer import Scorer
from .sets import Columns, as_array, smallest_sets
from .tolerance import Tolerances

THREADED_ROWS = 80_000  # below this, starting threads costs more than they save
SHORT_RUN = 16  # rows of one class in a block
LISTED_PAIRS, LISTED_SETS = 10**6, 4096  # beyond these, the discernibility sets are not all listed
# Dependency needs only the settled rows, which come with any measure.
COMPILED = {
    "dependency": ENTROPY,
    "entropy": ENTROPY,
    "gini": GINI,
    "pairs": PAIRS,
    "majority": MAJORITY,
}


class Blocks(NamedTuple):
    """Sub-tables: block b is rows[starts[b]:starts[b + 1]]."""

    rows: np.ndarray
    starts: np.ndarray


class Partitions(Scorer):
    def __init__(self, table: DecisionTable, relation: Relation, measure: Loss) -> None:
        super().__init__(table, relation, measure)
        self.monotone = measure.monotone or measure.monotone_on_partitions
        self.codes, sizes = table.codes.T, [len(values) for values in table.categories]
        self.sizes, self.idle = as_array(sizes), {a for a, size in enumerate(sizes) if size == 1}
        self.layout, self._widest = blocks.lay_out(self.sizes), self.sizes.max(initial=0)
        self.words = np.empty((self.layout[-1, 0] + 1 if self.all else 0, self.n), np.uint64)
        pack = partial(blocks.pack, self.codes, self.sizes, self.layout, self.words)
        spread(pack, range(0, self.n, blocks.PACKED), self.n > THREADED_ROWS)
        self._packed = self.codes, self.sizes, self.words, self.layout, self.decision
        self._formula = _formula(measure)
        self._path: list[int] = []  # the columns of the latest sub-tables
        self._trail: list[Blocks] = []  # and the blocks that each of them left

    # Sub-tables, which the decomposition paper's methods ask for.

    @cached_property
    def whole(self) -> Blocks:
        """The table as one block."""
        narrow = self.decision.astype(
            np.min_scalar_type(len(self.table.classes))
        )  # NumPy sorts these by counting
        return Blocks(
            narrow.argsort(kind="stable").astype(np.uint32), np.array([0, self.n], np.uint32)
        )

    def split(self, parts: Blocks, columns: Columns, keep_settled: bool = False) -> Blocks:
        """The blocks, split on one column or more."""
        if len(parts.rows) <= THREADED_ROWS:
            return self._split(as_array(columns), keep_settled, *parts)
        work = partial(self._split, as_array(columns), keep_settled, parts.rows)
        rows, starts = zip(*_by_shares(parts, work), strict=True)
        ends = [
            own[1:] + offset
            for own, offset in zip(starts, accumulate(map(len, rows), initial=0), strict=False)
        ]
        return Blocks(np.concatenate(rows), np.concatenate([starts[0][:1], *ends]))

    def sub_tables(self, columns: Columns) -> Blocks:
        """The blocks that the columns leave unsettled. It reuses the splits that they share with the latest ones."""
        depth = min(len(columns), len(self._path))
        while self._path[:depth] != list(columns[:depth]):
            depth -= 1
        parts = self._trail[depth - 1] if depth else self.whole
        for k, a in enumerate(columns[depth:], depth):
            parts = self.split(parts, [a])
            self._path[k:], self._trail[k:] = [a], [parts]
        return parts

    def score(self, parts: Blocks, candidates: Columns) -> np.ndarray:
        """A column per candidate: the rows of these blocks that it settles, its gain, and the loss that it leaves."""
        question = self._formula, self._packed, as_array(candidates)
        if len(parts.rows) <= THREADED_ROWS:
            return blocks.score(*question, (parts.rows, parts.starts))
        return np.sum(
            _by_shares(parts, lambda starts: blocks.score(*question, (parts.rows, starts))), axis=0
        )

    def is_final(self, parts: Blocks) -> bool:
        """Whether no further split can settle any row of these unsettled blocks."""
        if not len(parts.rows):
            return True
        # A row with no twin of another decision can be settled. So a consistent table, the usual case, never pays
        # for its whole positive region.
        if not blocks.has_twin(self.words, self.decision, parts.rows[: parts.starts[1]]):
            return False
        return len(parts.rows) / self.n == self.full

    # The scorer.

    @cached_property
    def positive(self) -> np.ndarray:
        consistent = self._trail and not len(
            self._trail[-1].rows
        )  # some columns have settled every row
        return np.ones(self.n, bool) if consistent else self.region(self.all)

    def region(self, columns: Columns) -> np.ndarray:
        first, clashes = self._match(columns, self.decision, self._rows, self.n)
        pure = np.ones(self.n, bool)
        if not len(clashes):
            return pure
        pure[first[clashes]] = False
        return pure[first]

    def measured(self, columns: Columns) -> float:
        if self._formula:
            return self._left_in(self.split(self.whole, columns) if columns else self.whole)
        first = self._match(columns, self.decision, self._rows, self.n)[0].astype(np.int64)
        classes = len(self.table.classes)
        counts = np.bincount(first * classes + self.decision, minlength=self.n * classes).reshape(
            self.n, classes
        )
        return float(self.measure.of_counts(counts[first].astype(float), self.decision).mean())

    def adding(self, columns: Columns, candidates: Columns) -> np.ndarray | None:
        if not self._formula:
            return None
        parts = self.sub_tables(columns)
        short_runs = len(parts.rows) < min(
            SHORT_RUN * len(self.table.classes) * len(parts.starts), 2**16
        )
        if short_runs and self.measure == MEASURES["entropy"] and self._widest <= blocks.ONE_HOT:
            return (
                blocks.entropies(
                    self.codes, self._widest, self.decision, as_array(candidates), *parts
                )
                / self.n
            )
        scores = self.score(parts, candidates)
        return (len(parts.rows) - scores[SETTLED] if self.by_region else scores[LOSS]) / self.n

    def dropping(self) -> np.ndarray | None:
        return (
            np.array(self._without_each(self.whole, self.all))
            if self._formula and len(self.all) > 1
            else None
        )

    def keeps(self, columns: Columns, slack: float, dropped: int | None = None) -> bool | None:
        if not self._spares_no_row(slack):
            return None
        if not columns and self.by_region:  # there is one class, or no positive row
            rows = self.whole.rows
            return bool(self.decision[rows[0]] == self.decision[rows[-1]]) or self.is_final(
                self.whole
            )
        if dropped is not None and len(likely := self._likely_to_clash(dropped)) < self.n:
            return not (self._clashes(columns, likely, 1) or self._clashes(columns, self._rows, 1))
        return not self._clashes(columns, self._rows, 1)

    def missed(self, columns: Columns, slack: float) -> np.ndarray | None:
        if not self._spares_no_row(slack):
            return None
        pairs = self._clashes(columns, self._rows, 256)
        return smallest_sets(search.compare(self.codes, *pairs)[0]) if pairs else np.empty(0)

    def all_missed(self, slack: float) -> np.ndarray | None:
        if not self._spares_no_row(slack) or self.n**2 * (len(self.all) // 64 + 1) > LISTED_PAIRS:
            return None
        xs, ys = np.array(np.nonzero(self._labels[:, None] < self._labels), np.uint32)
        sets = smallest_sets(search.compare(self.codes, xs, ys)[0], LISTED_SETS)
        return sets if len(sets) < LISTED_SETS else None

    def outcome(self, columns: Columns, slack: float) -> tuple[float, float] | None:
        if not (self._formula and columns):
            return None
        if self._spares_no_row(slack) and not self.full:
            return 0.0, 1.0
        parts = self.sub_tables(columns)
        return self._left_in(parts), (self.n - len(parts.rows)) / self.n

    def refuter(self, slack: float) -> Refuter:
        return Tolerances(self.table, self.relation, self.measure).refuter(slack)

    def _spares_no_row(self, slack: float) -> bool:
        """Whether a set must distinguish every positive row from its enemies. So it must if no mixed block is
        affordable: under each named measure, one costs at least a whole row."""
        if self.by_region:
            return 0 <= slack * self.n < 0.5
        return (
            self.monotone and self._formula is not None and 0 <= (self.full + slack) * self.n < 0.5
        )

    def _likely_to_clash(self, dropped: int) -> np.ndarray:
        """A pair that one attribute alone distinguishes was unsettled when that was chosen. If those rows were many,
        a sample of all is quicker."""
        rows = (
            self._trail[self._path.index(dropped) - 1].rows
            if dropped in self._path[1:]
            else self._rows
        )
        return rows if 3 * len(rows) < self.n else self._sample

    def _without_each(self, parts: Blocks, columns: Columns) -> list[float]:
        """The loss with the blocks split on all these columns but each one. Halves share their splits."""
        if len(columns) <= 1 or not len(parts.rows):
            return [self._left_in(parts)] * len(columns)
        left, right = columns[: len(columns) // 2], columns[len(columns) // 2 :]
        return self._without_each(self.split(parts, right), left) + self._without_each(
            self.split(parts, left), right
        )

    def _left_in(self, parts: Blocks) -> float:
        """The loss, when these are the unsettled blocks."""
        return (
            len(parts.rows)
            if self.by_region
            else blocks.left_in(self._formula, self.decision, *parts)
        ) / self.n

    @cached_property
    def _sample(self) -> np.ndarray:
        return self._rows[:: self.n // 256 + 1].copy()

    @cached_property
    def _labels(self) -> np.ndarray:
        """Decisions, with one more for all rows outside the positive region: a set must distinguish just these."""
        if not self.full:
            return self.decision
        labels = np.where(self.positive, self.decision, np.int32(-1))
        labels.flags.writeable = False
        return labels

    def _split(
        self, columns: np.ndarray, keep_settled: bool, rows: np.ndarray, starts: np.ndarray
    ) -> Blocks:
        kept = np.empty(starts[-1] - starts[0], np.uint32)
        starts = blocks.split(self._packed, columns, (rows, starts), keep_settled, kept)
        return Blocks(kept[: starts[-1]], starts)

    def _match(
        self, columns: Columns, labels: np.ndarray, rows: np.ndarray, most: int
    ) -> tuple[np.ndarray, ...]:
        """Each row's earliest equal on the columns, and the places of up to `most` rows with another label than it."""
        answer = blocks.match(self.words, self.layout, as_array(columns), labels, rows, most)
        return answer[: len(rows)], answer[len(rows) :]

    def _clashes(
        self, columns: Columns, rows: np.ndarray, most: int
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """Pairs of these rows that the columns fail to distinguish. Of very many rows, a sample usually holds some."""
        for some in [rows[:: len(rows) // 8192].copy(), rows] if len(rows) > 32768 else [rows]:
            first, clashes = self._match(columns, self._labels, some, most)
            if len(clashes):
                return some.take(clashes), first.take(clashes)
        return None


def _formula(measure: Loss) -> Formula | None:
    """The kernels' form of a measure; None for a user's own."""
    if type(measure.function) is Ziarko:
        return Formula(ZIARKO, float(measure.function.beta))
    return Formula(COMPILED[measure.name], 0.0) if measure in MEASURES.values() else None


def _by_shares(parts: Blocks, work: Callable[[np.ndarray], Any]) -> list[Any]:
    """Work on even shares of the blocks, in threads. There are always four, so that sums round alike on any machine."""
    edges = sorted(
        set(
            parts.starts.searchsorted(np.arange(5, dtype=np.uint32) * len(parts.rows) // 4).tolist()
        )
    )
    return spread(
        work, [parts.starts[low : high + 1] for low, high in pairwise(edges)], len(edges) > 2
    )
