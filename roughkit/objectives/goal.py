"""The one objective that every search talks to.

Attributes are column numbers here. The loss of a set of them says what it fails to know of the
decision, and a `Scorer` computes it. The objective adds ε and `include`, checks what it is asked,
and counts the questions. Where a scorer has no shortcut for a question, it returns None, and the
objective works the answer out from single losses.
"""

import math
import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import overload

import numpy as np

from .._checks import number
from ..kernels.arrays import Flags, Floats, Words
from ..measures import MEASURES, TIE, TIE_DIGITS, Loss, Measure, loss_of
from ..relations import (
    RELATIONS,
    Dominance,
    FuzzySimilarity,
    Neighbourhood,
    Pairwise,
    Relation,
    is_tolerance,
)
from ..table import DecisionTable, Names
from .distances import Distances
from .dominance import Cones
from .matrix import Matrix
from .monotone import MonotoneCheck
from .partitions import Partitions
from .scorer import Outcome, OutOfTime, Scorer
from .sets import Columns, as_bits
from .subsets import Subsets
from .tolerance import Tolerances

# A function that is told the columns, the new candidates and the losses of each call of `adding`.
Watcher = Callable[[list[int], list[int], Floats], None]


def scorer_for(table: DecisionTable, relation: Relation, measure: Loss) -> Scorer:
    """The fastest scorer for a model.

    A user's subclass of a relation may have its own `related`, so most types must match exactly.
    """
    if isinstance(relation, Dominance):
        return Cones(table, relation, measure)
    if measure.sees == "subset":
        return Subsets(table, relation, measure)
    if measure.sees == "counts":
        if is_tolerance(relation) and table.complete:
            return Partitions(table, relation, measure)
        if is_tolerance(relation):
            return Tolerances(table, relation, measure)
        if type(relation) is Neighbourhood or type(relation) is FuzzySimilarity:
            return Distances(table, relation, measure)
    return Matrix(table, relation, measure)


class Objective:
    """A set A keeps the objective when L(A) ≤ L(C) + ε · max(0, L(∅) − L(C)).

    L is the loss, and C is the set of all attributes. Dependency at ε = 0 under a crisp relation is
    `strict`: the set must have exactly as many positive rows as C. `monotone` says that adding an
    attribute never raises the loss, and `evaluated` counts the subsets asked about.
    """

    def __init__(self, scorer: Scorer, epsilon: float = 0, include: Names | None = ()) -> None:
        self.scorer = scorer
        self.epsilon = number("epsilon", epsilon, 0, 1)
        self.table = scorer.table
        self.relation = scorer.relation
        self.n = scorer.n
        self.all = scorer.all
        self.include = [] if include is None else self.table.columns(include)
        self.strict = scorer.by_region and not self.epsilon and not scorer.fuzzy
        self.monotone = scorer.monotone
        self.evaluated = 0
        self.watcher: Watcher | None = None

        # The measure as a user gives it: by name if it is built in, and else as a function.
        built_in_measure = scorer.measure in MEASURES.values()
        self.measure: Measure = scorer.measure.function
        if built_in_measure:
            self.measure = scorer.measure.name

        # Our own models are known to be monotone where they say so. A user's claim is checked.
        built_in_relation = type(self.relation) in (*RELATIONS.values(), Pairwise)
        self._monotone_check: MonotoneCheck | None = None
        if self.monotone and not (built_in_measure and built_in_relation):
            self._monotone_check = MonotoneCheck(scorer)

    # What any search may ask.

    def loss(self, columns: Iterable[int]) -> float:
        """The loss of a set of attributes.

        Parameters
        ----------
        columns : list of int
            Column numbers, as `table.columns(names)` gives them.
        """
        self.evaluated += 1
        return self.uncounted_loss(self._checked(columns))

    def keeps(self, columns: Iterable[int]) -> bool:
        """Whether a set of attributes keeps the objective.

        Parameters
        ----------
        columns : list of int
            Column numbers.
        """
        self.evaluated += 1
        return self.uncounted_keeps(self._checked(columns))

    def adding(self, columns: Iterable[int], candidates: Iterable[int]) -> np.ndarray:
        """The loss with each candidate added to the columns. Much faster than asking for each.

        Parameters
        ----------
        columns : list of int
            The column numbers chosen so far.
        candidates : list of int
            The column numbers to try, one at a time.
        """
        self.scorer.check_time()
        columns = self._checked(columns)
        candidates = list(candidates)
        self.evaluated += len(candidates)
        new = sorted(set(self._checked(candidates)).difference(columns))
        losses = self._adding_new(columns, new)
        if self.watcher:
            self.watcher(columns, new, losses)
        if new == candidates:
            return losses
        # The candidates were in another order, or repeated, or some were among the columns.
        loss_with = dict(zip(new, losses, strict=True))
        answers = []
        for a in candidates:
            if a in loss_with:
                answers.append(loss_with[a])
            else:
                answers.append(self.uncounted_loss(columns))
        return np.array(answers)

    def prune(self, columns: Iterable[int], *, needed: Iterable[int] = ()) -> list[int]:
        """Drop, in column order, what is neither needed nor included, until nothing more can go.

        Parameters
        ----------
        columns : list of int
            Column numbers that keep the objective. Those that are left stay in this order.
        needed : list of int, optional
            Columns that you know must stay. They are not tried.
        """
        given = self._checked(columns)
        fixed = {*self.include, *needed}
        # A column that distinguishes no rows goes without a test.
        kept = [a for a in given if a not in self.scorer.idle or a in fixed]
        self.evaluated += len(given) - len(kept)
        with suppress(OutOfTime):  # what is left then keeps the objective too
            while True:
                size_before = len(kept)
                for a in sorted(set(kept) - fixed):
                    self.evaluated += 1
                    rest = _without(kept, a)
                    if self.uncounted_keeps(rest, dropped=a):
                        kept = rest
                # Under a monotone objective, what was needed stays needed: one sweep is enough.
                if self.monotone or len(kept) == size_before:
                    break
        return kept

    # What the kit's own searches also ask.

    @property
    def full(self) -> float:
        """The loss under all attributes."""
        return self.scorer.full

    @cached_property
    def initial(self) -> float:
        """The loss under no attribute."""
        return self.uncounted_loss([])

    @cached_property
    def slack(self) -> float:
        """How much more than all attributes a set may lose. TIE allows for rounding."""
        if not self.epsilon:
            return TIE  # without computing any loss
        return self.epsilon * max(0, self.initial - self.full) + TIE

    @overload
    def accepts(self, loss: float) -> bool: ...

    @overload
    def accepts(self, loss: Floats) -> Flags: ...

    def accepts(self, loss: float | Floats) -> bool | Flags:
        """Whether a set with this loss, or with each of these, keeps the objective."""
        if self.strict:
            return loss == self.full
        return loss <= self.full + self.slack

    def uncounted_loss(self, columns: Columns) -> float:
        """`loss`, for columns known to be valid. It does not count towards `evaluated`."""
        self.scorer.check_time()
        loss = self.scorer.loss(columns)
        if self._monotone_check:
            self._monotone_check.note(columns, loss)
        return loss

    def uncounted_keeps(self, columns: Columns, dropped: int | None = None) -> bool:
        """`keeps`, for columns known to be valid. It does not count towards `evaluated`.

        `dropped` is a hint: with that column too, the set kept the objective.
        """
        self.scorer.check_time()
        verdict = self.scorer.keeps(columns, self.slack, dropped)
        if verdict is not None:
            return verdict
        return bool(self.accepts(self.uncounted_loss(columns)))

    def dropping(self) -> Floats:
        """For each attribute, the loss under all the others."""
        self.evaluated += len(self.all)
        if not self._monotone_check:  # a shortcut may rest on the very claim that is being checked
            losses = self.scorer.dropping()
            if losses is not None:
                return losses
        return np.array([self.uncounted_loss(_without(self.all, a)) for a in self.all])

    def missed(self, columns: Columns) -> Words | None:
        """Why the columns fail a monotone objective; None if they keep it.

        The reason is some sets of attributes, as rows of bits. Whatever keeps the objective shares
        an attribute with each of them, and these columns share none.
        """
        self.scorer.check_time()
        self.try_chains()
        sets = self.scorer.missed(columns, self.slack)
        if sets is not None:
            return sets if len(sets) else None
        if self.uncounted_keeps(columns):
            return None
        # Every subset of a failing set fails too, so an answer needs an attribute outside it.
        left_out = set(self.all).difference(self._grown_while_failing(columns))
        return as_bits(left_out, len(self.all))[np.newaxis]

    def try_chains(self) -> None:
        """Before a proof rests on a user's claim of monotonicity, try it on some nested sets."""
        if self._monotone_check:
            for subset in self._monotone_check.untried:
                self.uncounted_loss(subset)  # which checks it

    def measuring(self, measure: str) -> "Objective":
        """The same table, relation, deadline and `include`, by another measure."""
        scorer = scorer_for(self.table, self.relation, loss_of(measure))
        scorer.deadline = self.scorer.deadline
        if isinstance(self.scorer, Matrix) and isinstance(scorer, Matrix):
            scorer.degrees = self.scorer.degrees  # so that they are computed and kept only once
        other = Objective(scorer)
        other.include = self.include
        return other

    def cost(self, columns: Columns) -> float:
        """The sum of the columns' costs, rounded alike in any order."""
        return math.fsum(self.table.costs[list(columns)])

    def is_minimal(self, columns: Columns) -> bool:
        """Whether the set fails without any one of its columns, but for those of `include`."""
        optional = [a for a in columns if a not in self.include]
        return not any(self.keeps(_without(columns, a)) for a in optional)

    def outcome(self, columns: Columns) -> Outcome:
        """The loss and the dependency of columns that keep the objective."""
        as_good_as_all = self.strict or len(columns) == len(self.all)
        if as_good_as_all:
            region = self._region_scorer().positive
            loss = self.full
        else:
            known = self.scorer.outcome(columns, self.slack)
            if known is not None:
                return known
            region = self._region_scorer().region(columns)
            if self.scorer.by_region:
                loss = self.scorer.outside(region)
            else:
                loss = self.uncounted_loss(columns)
        return Outcome(loss, dependency=float(region.sum()) / self.n)

    def _region_scorer(self) -> Scorer:
        """A scorer that can find positive regions. That of a user's `subset_loss` cannot."""
        if isinstance(self.scorer, Subsets):
            return self.measuring("dependency").scorer
        return self.scorer

    def _adding_new(self, columns: Columns, candidates: Columns) -> Floats:
        """`adding`, for candidates that are in column order, and not among the columns."""
        if not candidates:
            return np.empty(0)
        losses = self.scorer.adding(columns, candidates)
        if losses is None:
            return np.array([self.uncounted_loss([*columns, a]) for a in candidates])
        if self._monotone_check:
            for a, loss in zip(candidates, losses, strict=True):
                self._monotone_check.note([*columns, a], loss)
        return losses

    def _grown_while_failing(self, columns: Columns) -> list[int]:
        """Keep adding to failing columns the least helpful attribute, while the set still fails."""
        failing = list(columns)
        failing += [a for a in self.scorer.idle if a not in columns]
        candidates = sorted(set(self.all).difference(failing))
        while candidates:
            losses = self.adding(failing, candidates)
            fails = ~self.accepts(losses)
            if not fails.any():
                break
            least_helpful = candidates[losses.round(TIE_DIGITS).argmax()]
            failing.append(least_helpful)
            # A candidate that would make the set pass now would do so later too.
            candidates = [a for a, still in zip(candidates, fails, strict=True) if still]
            candidates = _without(candidates, least_helpful)
        return failing

    def _checked(self, columns: Iterable[int]) -> list[int]:
        """The column numbers without repeats, if they are valid. Kernels check no bounds."""
        try:
            numbers = list(dict.fromkeys(map(operator.index, columns)))
        except TypeError:
            raise ValueError(
                "an objective takes a list of column numbers; table.columns(names) gives them"
            ) from None
        if numbers and (min(numbers) < 0 or max(numbers) >= len(self.all)):
            raise ValueError(
                f"column numbers run from 0 to {len(self.all) - 1}, "
                f"not {min(numbers)} to {max(numbers)}"
            )
        return numbers


def _without(columns: Columns, dropped: int) -> list[int]:
    return [a for a in columns if a != dropped]
