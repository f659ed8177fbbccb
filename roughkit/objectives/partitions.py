"""The scorer for a complete table, where tolerance and variable precision are one equivalence.

A set of columns divides the rows into blocks, whose rows agree on all those columns. A block is
settled if its rows have one decision. Settled blocks make up the positive region, lose nothing by
any measure, and stay settled when they are split further. So we keep only the unsettled blocks,
which the decomposition paper calls sub-tables.

A row is positive if all attributes together settle it. Two rows clash if they agree on the columns,
although all attributes tell them apart, and one is positive, and the other is not a positive row of
the same decision. A set without a clash has the whole positive region. The discernibility set of
two rows is the set of attributes on which they differ.

`slack` is how much more than all attributes a set may lose.
A method returns None where it has no quick answer, and the objective then takes the plain way.
"""

import math
from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from ..kernels import blocks, packing, search, splitting, spread
from ..kernels.arrays import Codes, Flags, Floats, Ints, Places, Rows, Words
from ..kernels.blocks import ENTROPY, GINI, LOSS, MAJORITY, PAIRS, SETTLED, ZIARKO, Formula
from ..kernels.packing import PackedTable
from ..kernels.splitting import Blocks
from ..kernels.tolerance import Refuter
from ..measures import MEASURES, TIE, Loss, Ziarko
from ..relations import Relation
from ..table import DecisionTable
from .scorer import Outcome, RowPairs, Scorer, pairs_across
from .sets import Columns, as_array, no_sets, smallest_sets
from .tolerance import Tolerances

THREADED_ROWS = 80_000  # below this, starting threads costs more than they save
SHARES = 4  # of the blocks, for threads; a fixed number, so that sums round alike on any machine

SHORT_RUN = 16  # a block is small if it has fewer rows than this for each class
MOST_ENTROPIES_ROWS = 2**16  # `blocks.entropies` takes fewer rows than this

# Beyond these, the discernibility sets are not all listed.
LISTED_PAIRS = 10**6
LISTED_SETS = 4096

CLASHES_TO_LEARN = 256  # that `missed` looks for
SMALL_SAMPLE = 256  # rows in which pruning first looks for a clash
LARGE_SAMPLE = 8192  # rows that are tried first, where there are over four times as many

# The kernels' number for each built-in measure. Dependency needs only the count of settled rows,
# which comes with any of them.
FORMULA_KINDS = {
    "dependency": ENTROPY,
    "entropy": ENTROPY,
    "gini": GINI,
    "pairs": PAIRS,
    "majority": MAJORITY,
}

Result = TypeVar("Result")


class Matches(NamedTuple):
    """Which of some rows agree on some columns."""

    rows: Rows
    first: Rows  # for each of the rows, the earliest one that agrees with it
    mismatched: Places  # of the rows whose label differs from that earliest row's


class Partitions(Scorer):
    def __init__(self, table: DecisionTable, relation: Relation, measure: Loss) -> None:
        super().__init__(table, relation, measure)
        self.monotone = measure.monotone or measure.monotone_on_partitions
        sizes = [len(values) for values in table.categories]
        self.idle = {a for a, size in enumerate(sizes) if size == 1}
        self._most_values = max(sizes, default=0)
        self._packed = _pack(table, as_array(sizes))
        self._formula = _formula_for(measure)
        # The latest call of `sub_tables`: its columns, and the blocks that were left after each.
        self._latest_columns: list[int] = []
        self._latest_blocks: list[Blocks] = []

    # Sub-tables, which the decomposition paper's methods ask for.

    @cached_property
    def whole(self) -> Blocks:
        """The table as one block, sorted by decision as every block is."""
        rows = self._order_by_decision(self.decision)
        return Blocks(rows.astype(np.uint32), starts=np.array([0, self.n], np.uint32))

    def split(self, parts: Blocks, columns: Columns, keep_settled: bool = False) -> Blocks:
        """The blocks, split on one column or more. Settled ones are left out unless asked for."""
        if len(parts.rows) <= THREADED_ROWS:
            return self._split_on_one_thread(parts, columns, keep_settled)

        def split_share(share: Blocks) -> Blocks:
            own_rows = share.rows[share.starts[0] : share.starts[-1]]
            own_blocks = Blocks(own_rows, share.starts - share.starts[0])
            return self._split_on_one_thread(own_blocks, columns, keep_settled)

        return _concatenate(_on_shares(parts, split_share))

    def sub_tables(self, columns: Columns) -> Blocks:
        """The blocks that the columns leave unsettled.

        Where the columns begin as those of the latest call did, those splits are not made again.
        """
        shared = min(len(columns), len(self._latest_columns))
        while self._latest_columns[:shared] != list(columns[:shared]):
            shared -= 1
        parts = self._latest_blocks[shared - 1] if shared else self.whole
        for depth in range(shared, len(columns)):
            parts = self.split(parts, [columns[depth]])
            self._latest_columns[depth:] = [columns[depth]]
            self._latest_blocks[depth:] = [parts]
        return parts

    def score(self, parts: Blocks, candidates: Columns) -> Floats:
        """What splitting these blocks on each candidate would do, with a column for each.

        Row SETTLED has the number of rows that it settles, GAIN its information gain, and LOSS the
        loss that it leaves, summed over the rows.
        """
        columns = as_array(candidates)
        if len(parts.rows) <= THREADED_ROWS:
            return blocks.score(self._formula, self._packed, columns, parts.rows, parts.starts)

        def score_share(share: Blocks) -> Floats:
            return blocks.score(self._formula, self._packed, columns, share.rows, share.starts)

        return np.sum(_on_shares(parts, score_share), axis=0)

    def is_final(self, parts: Blocks) -> bool:
        """Whether no further split can settle any row of these unsettled blocks."""
        if not len(parts.rows):
            return True
        # A row can be settled unless it has a twin: an equal row with another decision. Trying one
        # row first spares a consistent table, the usual case, the work of computing `full`.
        first_block = parts.rows[: parts.starts[1]]
        if not packing.has_twin(self._packed.words, self.decision, first_block):
            return False
        return len(parts.rows) / self.n == self.full

    # The scorer.

    @cached_property
    def positive(self) -> Flags:
        """The positive region under all attributes."""
        if self._latest_blocks and not len(self._latest_blocks[-1].rows):
            return np.ones(self.n, bool)  # some columns have already settled every row
        return self.region(self.all)

    def region(self, columns: Columns) -> Flags:
        """Which rows the columns settle.

        Each block is known by its first row, and is settled unless another row's decision differs.
        """
        matches = self._match(columns, self.decision, self.all_rows, most=self.n)
        settled = np.ones(self.n, bool)
        if not len(matches.mismatched):
            return settled
        settled[matches.first[matches.mismatched]] = False
        return settled[matches.first]

    def measured(self, columns: Columns) -> float:
        """The loss by any measure but dependency."""
        if self._formula is None:
            return self._loss_from_counts(columns)
        if not columns:
            return self._loss_of(self.whole)
        return self._loss_of(self.split(self.whole, columns))

    def adding(self, columns: Columns, candidates: Columns) -> Floats | None:
        """The loss with each candidate added to the columns."""
        if self._formula is None:
            return None
        parts = self.sub_tables(columns)
        if self._suits_entropies(parts):
            losses = blocks.entropies(self._packed, self._most_values, as_array(candidates), *parts)
            return losses / self.n
        scores = self.score(parts, candidates)
        if self.by_region:
            return (len(parts.rows) - scores[SETTLED]) / self.n
        return scores[LOSS] / self.n

    def dropping(self) -> Floats | None:
        """For each attribute, the loss under all the others."""
        if self._formula is None or len(self.all) <= 1:
            return None
        return np.array(self._without_each(self.whole, self.all))

    def keeps(self, columns: Columns, slack: float, dropped: int | None = None) -> bool | None:
        """Whether the columns are within the slack. Where no row may be lost, one clash says no.

        `dropped` is a hint: with that column too, they were within it.
        """
        if not self._spares_no_row(slack):
            if dropped is not None and self._least_loss(columns, dropped) > self.full + slack + TIE:
                return False
            return None
        if not columns and self.by_region:
            # The empty set is enough if there is one class, or no positive row.
            rows = self.whole.rows
            one_class = bool(self.decision[rows[0]] == self.decision[rows[-1]])
            return one_class or self.is_final(self.whole)
        if dropped is not None:
            likely = self._likely_to_clash(dropped)
            if len(likely) < self.n and self._clashes(columns, likely, most=1) is not None:
                return False
        return self._clashes(columns, self.all_rows, most=1) is None

    def missed(self, columns: Columns, slack: float) -> Words | None:
        """Where no row may be lost: the discernibility sets of some pairs that clash."""
        if not self._spares_no_row(slack):
            return None
        clashes = self._clashes(columns, self.all_rows, CLASHES_TO_LEARN)
        if clashes is None:
            return no_sets()
        rows, first, mismatched = clashes
        pairs = RowPairs(rows.take(mismatched), first.take(mismatched))
        return smallest_sets(self._sets_of(pairs))

    def all_missed(self, slack: float) -> Words | None:
        """Where no row may be lost: the minimal discernibility sets of all possible clashes."""
        words_per_set = len(self.all) // 64 + 1
        if not self._spares_no_row(slack) or self.n**2 * words_per_set > LISTED_PAIRS:
            return None
        labels = self._clash_labels
        xs, ys = np.array(np.nonzero(labels[:, np.newaxis] < labels), np.uint32)
        sets = smallest_sets(self._sets_of(RowPairs(xs, ys)), LISTED_SETS)
        if len(sets) == LISTED_SETS:  # there may be more
            return None
        return sets

    def discernibility_sets(self, most: int) -> Words | None:
        """Those of all pairs that may clash, unless they are over `most`."""
        pairs = pairs_across(self._clash_labels, most)
        if pairs is None:
            return None
        return self.sets_of_many(pairs, self._sets_of)

    def outcome(self, columns: Columns, slack: float) -> Outcome | None:
        """The loss and the dependency of columns that are within the slack."""
        if self._formula is None or not columns:
            return None
        if self._spares_no_row(slack) and self.full == 0:
            return Outcome(loss=0.0, dependency=1.0)
        parts = self.sub_tables(columns)
        return Outcome(self._loss_of(parts), dependency=(self.n - len(parts.rows)) / self.n)

    def refuter(self, slack: float) -> Refuter:
        """The data for a cheap test that rules out sets. That of incomplete tables serves here."""
        return Tolerances(self.table, self.relation, self.measure).refuter(slack)

    # Losses from blocks.

    def _split_on_one_thread(self, parts: Blocks, columns: Columns, keep_settled: bool) -> Blocks:
        codes, sizes, _, _, decision = self._packed
        rows, starts = parts
        new_rows = np.empty(len(rows), np.uint32)
        new_starts = splitting.split(
            codes, sizes, decision, as_array(columns), keep_settled, rows, starts, new_rows
        )
        return Blocks(new_rows[: new_starts[-1]], new_starts)

    def _loss_of(self, parts: Blocks) -> float:
        """The loss, when these are the unsettled blocks."""
        if self.by_region:
            return len(parts.rows) / self.n
        return blocks.total_loss(self._formula, self.decision, parts.rows, parts.starts) / self.n

    def _least_loss(self, columns: Columns, dropped: int) -> float:
        """A quick lower bound on the loss of the columns, as forward selection prunes them.

        By a monotone built-in measure, some rows never lose more than all. Those that are unsettled
        even with the dropped column lose nearly all that is allowed, and without it usually more.
        """
        if self.n <= LARGE_SAMPLE or not self.monotone or self._formula is None or not columns:
            return -math.inf
        last_chosen = {*columns, dropped}.difference(self._latest_columns)
        if len(last_chosen) > 1:
            return -math.inf
        rows = self.sub_tables([*self._latest_columns, *last_chosen]).rows
        if not 0 < 3 * len(rows) < self.n:
            return -math.inf
        rows = rows.take(self._order_by_decision(self.decision.take(rows)))
        one_block = Blocks(rows, starts=np.array([0, len(rows)], np.uint32))
        return self._loss_of(self.split(one_block, columns))

    def _order_by_decision(self, decisions: Codes) -> Ints:
        narrow_type = np.min_scalar_type(len(self.table.classes))  # NumPy sorts these by counting
        return decisions.astype(narrow_type).argsort(kind="stable")

    def _loss_from_counts(self, columns: Columns) -> float:
        """The loss by a user's measure, which is given the class counts of each row's block."""
        matches = self._match(columns, self.decision, self.all_rows, most=self.n)
        block = matches.first.astype(np.int64)  # a block is known by its first row
        classes = len(self.table.classes)
        counts = np.bincount(block * classes + self.decision, minlength=self.n * classes)
        counts_by_row = counts.reshape(self.n, classes)[block].astype(float)
        return float(self.measure.of_counts(counts_by_row, self.decision).mean())

    def _suits_entropies(self, parts: Blocks) -> bool:
        """Whether to use the kernel for the entropy of small blocks, on columns with few values."""
        rows_if_small = SHORT_RUN * len(self.table.classes) * len(parts.starts)
        return (
            len(parts.rows) < min(rows_if_small, MOST_ENTROPIES_ROWS)
            and self.measure == MEASURES["entropy"]
            and self._most_values <= packing.MOST_ONE_HOT
        )

    def _without_each(self, parts: Blocks, columns: Columns) -> list[float]:
        """For each of the columns, the loss once the blocks are split on all the others.

        Every column of the left half needs the split on the whole right half, and the reverse. So
        each of those two splits is made once.
        """
        if len(columns) <= 1 or not len(parts.rows):
            return [self._loss_of(parts)] * len(columns)
        middle = len(columns) // 2
        left = columns[:middle]
        right = columns[middle:]
        without_left = self._without_each(self.split(parts, right), left)
        without_right = self._without_each(self.split(parts, left), right)
        return without_left + without_right

    # Clashes.

    def _spares_no_row(self, slack: float) -> bool:
        """Whether a set must settle every positive row, so that one clash makes it fail."""
        if self.by_region:
            return self.is_under_one_row(slack)
        # By each monotone built-in measure, an unsettled block costs at least one whole row.
        if self.monotone and self._formula is not None:
            return self.is_under_one_row(self.full + slack)
        return False

    @cached_property
    def _clash_labels(self) -> Codes:
        """The decisions, but -1 for all rows that are not positive. Rows clash if these differ."""
        if self.full == 0:
            return self.decision
        labels = np.where(self.positive, self.decision, np.int32(-1))
        labels.flags.writeable = False  # like `decision`, or Numba would compile a second version
        return labels

    def _likely_to_clash(self, dropped: int) -> Rows:
        """A few rows in which to look first for a clash, once a column has been dropped.

        Two rows that only this column tells apart were still unsettled when it was chosen. If the
        rows then unsettled are not known, or over a third of all, a sample of all rows is quicker.
        """
        if dropped in self._latest_columns[1:]:
            unsettled = self._latest_blocks[self._latest_columns.index(dropped) - 1].rows
            if 3 * len(unsettled) < self.n:
                return unsettled
        return self._small_sample

    @cached_property
    def _small_sample(self) -> Rows:
        """At most SMALL_SAMPLE rows, evenly spaced."""
        return self.all_rows[:: self.n // SMALL_SAMPLE + 1].copy()

    def _clashes(self, columns: Columns, rows: Rows, most: int) -> Matches | None:
        """Up to `most` clashes among these rows, as mismatched rows; None if there is no clash."""
        if len(rows) > 4 * LARGE_SAMPLE:  # a sample usually holds some
            sample = rows[:: len(rows) // LARGE_SAMPLE].copy()
            matches = self._match(columns, self._clash_labels, sample, most)
            if len(matches.mismatched):
                return matches
        matches = self._match(columns, self._clash_labels, rows, most)
        if len(matches.mismatched):
            return matches
        return None

    def _match(self, columns: Columns, labels: Codes, rows: Rows, most: int) -> Matches:
        """Find which of the rows agree on the columns. It stops once `most` are mismatched."""
        first = np.empty(len(rows), np.uint32)
        mismatched = packing.match(
            self._packed.words, self._packed.layout, as_array(columns), labels, rows, most, first
        )
        return Matches(rows, first, mismatched)

    def _sets_of(self, pairs: RowPairs) -> Words:
        """Each pair's discernibility set, as bits."""
        comparison = search.compare(self._packed.codes, pairs.xs, pairs.ys)
        return comparison[0]  # the other two parts are about missing values


def _pack(table: DecisionTable, sizes: Ints) -> PackedTable:
    """The table with each row packed into 64-bit words. `sizes` counts each attribute's values."""
    n = len(table)
    codes = table.codes.T
    layout = np.empty(len(sizes), packing.FIELD)
    words_per_row = packing.lay_out(sizes, layout)
    words = np.empty((words_per_row, n), np.uint64)
    pack_from = partial(packing.pack, codes, layout, words)
    spread(pack_from, range(0, n, packing.ROWS_PER_CALL), threaded=n > THREADED_ROWS)
    return PackedTable(codes, sizes, words, layout, table.decision_codes)


def _formula_for(measure: Loss) -> Formula | None:
    """The kernels' form of a measure; None for a user's own."""
    if type(measure.function) is Ziarko:
        return Formula(ZIARKO, float(measure.function.beta))
    if measure in MEASURES.values():
        return Formula(FORMULA_KINDS[measure.name], 0.0)
    return None


def _on_shares(parts: Blocks, work: Callable[[Blocks], Result]) -> list[Result]:
    """Divide the blocks into shares of about equally many rows, and work on them in threads.

    Each share has all the rows, but only the starts of its own blocks.
    """
    even_cuts = np.arange(SHARES + 1, dtype=np.uint32) * len(parts.rows) // SHARES
    first_blocks = sorted(set(parts.starts.searchsorted(even_cuts).tolist()))
    shares = [
        Blocks(parts.rows, parts.starts[low : high + 1]) for low, high in pairwise(first_blocks)
    ]
    return spread(work, shares, threaded=len(shares) > 1)


def _concatenate(pieces: list[Blocks]) -> Blocks:
    """The blocks of all the pieces, one after another."""
    starts = [np.zeros(1, np.uint32)]
    rows_before = 0
    for piece in pieces:
        starts.append(piece.starts[1:] + rows_before)
        rows_before += len(piece.rows)
    rows = np.concatenate([piece.rows for piece in pieces])
    return Blocks(rows, np.concatenate(starts))
