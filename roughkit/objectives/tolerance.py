"""The scorer for an incomplete table, under tolerance or variable precision.

Two rows are tolerant if they agree wherever both are known. Under tolerance, that puts row y in the
class of row x. Variable precision also asks that y lacks at most the share `allowance` of the
weight of the attributes that x has. Row y conflicts with x if it is in x's class and has another
decision. A row with a conflict is lost from the positive region.

The kernels find related pairs by a join, which never meets most of the other pairs. The queries of
a join are the rows x whose classes are wanted.

`slack` is how much more than all attributes a set may lose.
A method returns None where it has no quick answer, and the objective then takes the plain way.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from ..kernels import THREADS, search, spread, tolerance
from ..kernels.arrays import Flags, Floats, Ints, Rows, Words
from ..kernels.search import Conflicts
from ..kernels.tolerance import Counts, Join, Refuter, Rule
from ..measures import Loss
from ..relations import Relation, Tolerance, VariablePrecisionTolerance
from ..table import DecisionTable
from .scorer import RowPairs, Scorer, pairs_across
from .sets import Columns, as_array, as_bits, no_sets, smallest_sets

THREADED_ROWS = 20_000  # below this, starting threads costs more than they save

# How many conflicts are listed for each row.
LISTED_FOR_SCORING = 32  # almost no useless candidate survives so many
LISTED_FOR_MISSED = 4
LISTED_FOR_CONFLICTS = 2

MOST_COMPARED = 4096  # pairs of rows, in `missed`
DROPPING_GROUPS = 3  # so two thirds of the attributes remain to keep each group's lists short

ADD = 1
DROP = -1


class ConflictLists(NamedTuple):
    """The conflicts listed for row x are found[x, :counts[x]]. Unused places hold n, which is no
    row's number."""

    found: Rows
    counts: Counts


class Tolerances(Scorer):
    def __init__(self, table: DecisionTable, relation: Relation, measure: Loss) -> None:
        super().__init__(table, relation, measure)
        relation = cast("Tolerance | VariablePrecisionTolerance", relation)  # no other comes here
        weights, allowance = relation.missing_rule(table)
        self._rule = Rule(weights, allowance)
        self._codes = table.codes.T  # [attribute, row]
        self._cells = table.codes.copy(order="C")  # [row, attribute]
        self._sizes = [len(values) for values in table.categories]
        self._most_values = max([*self._sizes, len(table.classes)])
        if allowance == 1:  # otherwise even a constant column matters, by its weight and its gaps
            self.idle = {a for a, size in enumerate(self._sizes) if size <= 1}
        # What the refuter remembers: all rows, the latest lost first, and each row's last conflict.
        self._suspects = self.all_rows.copy()
        self._witness = self.all_rows.copy()

    def pairs(self, columns: Columns, most: int, queries: Rows | None = None) -> RowPairs:
        """Each query, by default each row, paired with up to `most` of its conflicts."""
        found, counts = self._list_conflicts(self._join(columns), most, queries)
        places = found.ravel()
        return RowPairs(xs=self.all_rows.repeat(counts), ys=places.compress(places < self.n))

    def region(self, columns: Columns) -> Flags:
        """The rows without a conflict. The refuter is told of the others, to try them first."""
        found, counts = self._list_conflicts(self._join(columns), most=1)
        lost = counts > 0
        self._witness[lost] = found[lost, 0]
        self._suspects[:] = np.concatenate([self.all_rows[lost], self.all_rows[~lost]])
        return ~lost

    def measured(self, columns: Columns) -> float:
        """The loss by any measure but dependency, from the class counts around each row."""
        return float(self.measure.of_counts(self.class_counts(columns), self.decision).mean())

    def class_counts(self, columns: Columns) -> Floats:
        """[row, class]: how many rows of that class are related to the row."""
        join = self._join(columns)
        counts = np.zeros((self.n, len(self.table.classes)))

        def count_for(queries: Rows) -> None:
            tolerance.class_counts(join, queries.copy(), self.all_rows.copy(), counts)

        self._on_shares(self.all_rows, count_for)
        return counts

    def missed(self, columns: Columns, slack: float) -> Words | None:
        """Where no row may be lost: for some conflicts, the attributes that would end each."""
        if not (self.by_region and self.is_under_one_row(slack)):
            return None
        xs, ys = self.pairs(columns, LISTED_FOR_MISSED, self.all_rows[self.positive])
        if not len(xs):
            return no_sets()
        stride = len(xs) // MOST_COMPARED + 1
        return smallest_sets(self._sets_of(RowPairs(xs[::stride].copy(), ys[::stride].copy())))

    def discernibility_sets(self, most: int) -> Words | None:
        """For each positive row x and each y of another decision, what keeps y out of x's class."""
        is_symmetric = not self._rule.weights.any()
        pairs = pairs_across(self.decision, most if is_symmetric else most // 2)
        if pairs is None:
            return None
        forwards = self.positive[pairs.xs]
        backwards = self.positive[pairs.ys]
        if is_symmetric:  # both directions have the same set
            backwards &= ~forwards
        xs = np.concatenate([pairs.xs[forwards], pairs.ys[backwards]])
        ys = np.concatenate([pairs.ys[forwards], pairs.xs[backwards]])
        return self.sets_of_many(RowPairs(xs, ys), self._sets_of)

    def conflicts(self, columns: Columns | None, slack: float) -> Conflicts:
        """Each pair (x, y) is one line of words: the three sets of `search.compare`, and then x."""
        if not self.by_region:
            return super().conflicts(columns, slack)
        if columns is None:
            no_rows = self.all_rows[:0]
            xs, ys = RowPairs(no_rows, no_rows)
        else:
            xs, ys = self.pairs(columns, LISTED_FOR_CONFLICTS)
        lines = np.concatenate([*search.compare(self._codes, xs, ys), xs[:, np.newaxis]], axis=1)
        return Conflicts(lines, self._rule, self._spare_rows(slack))

    def refuter(self, slack: float) -> Refuter:
        """The data for `tolerance.refute`, which cheaply rules out most failing sets."""
        spare = self._spare_rows(slack)
        return Refuter(self._cells, self.decision, self._rule, spare, self._suspects, self._witness)

    def keeps(self, columns: Columns, slack: float, dropped: int | None = None) -> bool | None:
        """False if a cheap test shows that the columns lose too many rows; else we cannot say."""
        refuted, _ = tolerance.refute(self.refuter(slack), as_array(columns))
        if refuted:
            return False
        return None

    def adding(self, columns: Columns, candidates: Columns) -> Floats | None:
        """The loss with each candidate added to the columns."""
        if not self.by_region:
            return None
        return self._lost_with_each(columns, candidates, ADD) / self.n

    def dropping(self) -> Floats | None:
        """For each attribute, the loss under all the others. They are tried in a few groups."""
        if not self.by_region:
            return None
        lost = np.empty(len(self.all), np.int64)
        for first in range(min(DROPPING_GROUPS, len(self.all))):
            group = self.all[first::DROPPING_GROUPS]
            lost[group] = self._lost_with_each(self.all, group, DROP)
        return lost / self.n

    def _sets_of(self, pairs: RowPairs) -> Words:
        """For each pair, the attributes that take y out of x's class, as bits."""
        differ, _, only_x_has = search.compare(self._codes, pairs.xs, pairs.ys)
        # Only monotone relations come here: tolerance, whose weights are all 0, and alpha = 1.
        # There y also leaves x's class by lacking an attribute of x that has any weight.
        weighted = as_bits(np.flatnonzero(self._rule.weights), len(self.all))
        return differ | (only_x_has & weighted)

    def _spare_rows(self, slack: float) -> int:
        """How many rows may lie outside a set's positive region. Only dependency sets a limit."""
        if self.by_region:
            return int((self.full + slack) * self.n)
        return self.n

    def _lost_with_each(self, columns: Columns, toggled: Columns, sign: int) -> Ints:
        """For each toggled attribute, how many rows the columns lose when we ADD or DROP it.

        A conflict under any of those sets is a tolerant pair on the attributes that they all share.
        So such pairs are listed once, and tried under every set. That decides nearly every row.
        Only a row that survives a full list may have more conflicts, and needs a search of its own.
        """
        shared = sorted(set(columns) - set(toggled))
        plain_tolerance = Rule(self._rule.weights, allowance=1.0)
        tolerant_on_shared = self._join(shared, plain_tolerance)
        found, counts = self._list_conflicts(tolerant_on_shared, LISTED_FOR_SCORING)

        survives = np.zeros((len(toggled), self.n), bool)
        join = self._join(columns)
        toggled_array = as_array(toggled)

        def mark(queries: Rows) -> None:
            tolerance.mark_survivors(join, toggled_array, sign, found, counts, queries, survives)

        self._on_shares(self.all_rows, mark)
        lost = self.n - survives.sum(axis=1)

        unsure = survives & (counts == LISTED_FOR_SCORING)
        for t in np.flatnonzero(unsure.any(axis=1)).tolist():
            subset = sorted(set(columns).symmetric_difference([toggled[t]]))
            searched = self._list_conflicts(self._join(subset), 1, self.all_rows[unsure[t]])
            lost[t] += np.count_nonzero(searched.counts)
        return lost

    def _join(self, columns: Columns, rule: Rule | None = None) -> Join:
        """What the kernels need to find related pairs on these columns, by our rule or another."""
        if rule is None:
            rule = self._rule
        # Columns with many values go first, since they part the most pairs.
        order = as_array(sorted(columns, key=self._sizes.__getitem__, reverse=True))
        return Join(self._codes, self._cells, self.decision, self._most_values, order, rule)

    def _list_conflicts(self, join: Join, most: int, queries: Rows | None = None) -> ConflictLists:
        """Up to `most` conflicts of each query. By default, all rows are queries."""
        if queries is None:
            queries = self.all_rows
        found = np.full((self.n, most), self.n, np.uint32)
        counts = np.zeros(self.n, np.int32)

        def list_for(some: Rows) -> None:
            tolerance.list_conflicts(join, some.copy(), self.all_rows.copy(), found, counts)

        self._on_shares(queries, list_for)
        return ConflictLists(found, counts)

    def _on_shares(self, queries: Rows, work: Callable[[Rows], None]) -> None:
        """Work on the queries: all at once or, if they are many, a share in each thread."""
        self.check_time()
        if len(queries) > THREADED_ROWS:
            spread(work, np.array_split(queries, THREADS), threaded=True)
        else:
            work(queries)
