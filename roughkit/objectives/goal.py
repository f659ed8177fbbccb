"""The one objective that every search talks to."""

import math
import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from .._checks import number
from ..measures import MEASURES, TIE, Loss, Measure, loss_of
from ..relations import RELATIONS, FuzzySimilarity, Neighbourhood, Pairwise, Relation, is_tolerance
from ..table import DecisionTable, Names
from .distances import Distances
from .matrix import Matrix
from .monotone import MonotoneCheck
from .partitions import Partitions
from .scorer import OutOfTime, Scorer
from .sets import Columns, as_bits
from .subsets import Subsets
from .tolerance import Tolerances


def scorer_for(table: DecisionTable, relation: Relation, measure: Loss) -> Scorer:
    """The fastest scorer for a model. Types must match exactly, since a user's subclass may have its own `related`."""
    if measure.sees == "subset":
        return Subsets(table, relation, measure)
    if measure.sees == "counts" and is_tolerance(relation):
        return (Partitions if table.complete else Tolerances)(table, relation, measure)
    if measure.sees == "counts" and type(relation) in (Neighbourhood, FuzzySimilarity):
        return Distances(table, relation, measure)
    return Matrix(table, relation, measure)


class Objective:
    """A set keeps the objective when L(A) ≤ L(C) + ε · max(0, L(∅) − L(C)), for the loss L and all attributes C.

    Dependency at ε = 0 under a crisp relation is `strict`: the set must have exactly as many positive rows as C.
    `monotone` says that adding an attribute never raises the loss, and `evaluated` counts the subsets asked about.
    """

    def __init__(self, scorer: Scorer, epsilon: float = 0, include: Names | None = ()) -> None:
        self.scorer, self.epsilon = scorer, number("epsilon", epsilon, 0, 1)
        self.table, self.relation, self.n, self.all = (
            scorer.table,
            scorer.relation,
            scorer.n,
            scorer.all,
        )
        built_in = scorer.measure in MEASURES.values()
        self.measure: Measure = scorer.measure.name if built_in else scorer.measure.function
        self.include = [] if include is None else self.table.columns(include)
        self.strict = scorer.by_region and not self.epsilon and not scorer.fuzzy
        self.monotone, self.evaluated = scorer.monotone, 0
        self.watcher: Callable[[list[int], list[int], np.ndarray], None] | None = (
            None  # hears each answer of `adding`
        )
        trusted = built_in and type(self.relation) in (*RELATIONS.values(), Pairwise)
        self._check = MonotoneCheck(scorer) if self.monotone and not trusted else None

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
        """The loss with each candidate added to the columns. It is much faster than asking for each.

        Parameters
        ----------
        columns : list of int
            The column numbers chosen so far.
        candidates : list of int
            The column numbers to try, one at a time.
        """
        self.scorer.check_time()
        columns, candidates = self._checked(columns), list(candidates)
        self.evaluated += len(candidates)
        new = sorted(set(self._checked(candidates)).difference(columns))
        losses = self._adding(columns, new) if new else np.empty(0)
        if self.watcher:
            self.watcher(columns, new, losses)
        if new == candidates:
            return losses
        known = dict(zip(new, losses, strict=True))
        return np.array(
            [known[a] if a in known else self.uncounted_loss(columns) for a in candidates]
        )

    def prune(self, columns: Iterable[int], *, needed: Iterable[int] = ()) -> list[int]:
        """Sweep in column order, dropping what is neither needed nor included, until a sweep drops nothing.

        Parameters
        ----------
        columns : list of int
            Column numbers that keep the objective. Those that are left stay in this order.
        needed : list of int, optional
            Columns that you know must stay. They are not tried.
        """
        given, fixed = self._checked(columns), {*self.include, *needed}
        kept = [a for a in given if a not in self.scorer.idle or a in fixed]
        self.evaluated += len(given) - len(kept)
        with suppress(OutOfTime):  # what is left then keeps the objective too
            while True:
                before = len(kept)
                for a in sorted(set(kept) - fixed):
                    self.evaluated += 1
                    if self.uncounted_keeps(rest := [b for b in kept if b != a], dropped=a):
                        kept = rest
                if (
                    self.monotone or len(kept) == before
                ):  # under a monotone objective, what was needed stays needed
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
        """How much more than all attributes a set may lose. At ε = 0 that is known without any work."""
        return self.epsilon * max(0, self.initial - self.full) + TIE if self.epsilon else TIE

    def accepts(self, loss: Any) -> Any:
        """Whether a set with this loss, or with each of these, keeps the objective."""
        return loss == self.full if self.strict else loss <= self.full + self.slack

    def uncounted_loss(self, columns: Columns) -> float:
        self.scorer.check_time()
        loss = self.scorer.loss(columns)
        if self._check:
            self._check.note(columns, loss)
        return loss

    def dropping(self) -> np.ndarray:
        """The loss under all attributes but each one."""
        self.evaluated += len(self.all)
        if not self._check and (losses := self.scorer.dropping()) is not None:
            return losses
        return np.array([self.uncounted_loss([b for b in self.all if b != a]) for a in self.all])

    def missed(self, columns: Columns) -> np.ndarray | None:
        """Some sets that every answer hits and these columns miss; None if they keep the objective. Monotone only.

        Plainly, the columns grow, least helpful attribute first, while they fail. What is left out is such a set.
        """
        self.scorer.check_time()
        self.try_chains()
        if (sets := self.scorer.missed(columns, self.slack)) is not None:
            return sets if len(sets) else None
        if self.uncounted_keeps(columns):
            return None
        failing = [*columns, *(a for a in self.scorer.idle if a not in columns)]
        candidates = sorted(set(self.all).difference(failing))
        while candidates:
            losses = self.adding(failing, candidates)
            fails = ~self.accepts(losses)
            if not fails.any():
                break
            failing.append(candidates[losses.argmax()])
            candidates = [
                a for a, still in zip(candidates, fails, strict=True) if still and a != failing[-1]
            ]
        return as_bits(set(self.all).difference(failing), len(self.all))[None]

    def try_chains(self) -> None:
        """Before a proof rests on a user's claim of monotonicity, try it on a few seeded chains of sets."""
        for subset in self._check.untried if self._check else ():
            self.uncounted_loss(subset)

    def measuring(self, measure: str) -> "Objective":
        """The same table and relation, and the same deadline, by another measure."""
        other = Objective(scorer_for(self.table, self.relation, loss_of(measure)))
        other.scorer.deadline, other.include = self.scorer.deadline, self.include
        if isinstance(self.scorer, Matrix) and isinstance(other.scorer, Matrix):
            other.scorer.degrees = self.scorer.degrees
        return other

    def cost(self, columns: Columns) -> float:
        return math.fsum(self.table.costs[list(columns)])

    def is_minimal(self, columns: Columns) -> bool:
        return not any(
            self.keeps([b for b in columns if b != a]) for a in columns if a not in self.include
        )

    def outcome(self, columns: Columns) -> tuple[float, float]:
        """The loss and the dependency of columns that keep the objective."""
        scorer, like_all = self.scorer, self.strict or len(columns) == len(self.all)
        if not like_all and (known := scorer.outcome(columns, self.slack)):
            return known
        regions = self.measuring("dependency").scorer if isinstance(scorer, Subsets) else scorer
        region = regions.positive if like_all else regions.region(columns)
        loss = (
            self.full
            if like_all
            else scorer.outside(region)
            if scorer.by_region
            else self.uncounted_loss(columns)
        )
        return loss, float(region.sum()) / self.n

    def uncounted_keeps(self, columns: Columns, dropped: int | None = None) -> bool:
        self.scorer.check_time()
        known = self.scorer.keeps(columns, self.slack, dropped)
        return bool(self.accepts(self.uncounted_loss(columns))) if known is None else known

    def _adding(self, columns: Columns, candidates: Columns) -> np.ndarray:
        if (losses := self.scorer.adding(columns, candidates)) is None:
            return np.array([self.uncounted_loss([*columns, a]) for a in candidates])
        if self._check:
            for a, loss in zip(candidates, losses, strict=True):
                self._check.note([*columns, a], loss)
        return losses

    def _checked(self, columns: Iterable[int]) -> list[int]:
        """Kernels check no bounds, so we must."""
        try:
            numbers = list(dict.fromkeys(map(operator.index, columns)))
        except TypeError:
            raise ValueError(
                "an objective takes a list of column numbers; table.columns(names) gives them"
            ) from None
        if numbers and not 0 <= min(numbers) <= max(numbers) < len(self.all):
            raise ValueError(
                f"column numbers run from 0 to {len(self.all) - 1}, not {min(numbers)} to {max(numbers)}"
            )
        return numbers
