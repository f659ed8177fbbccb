"""The search behind `frontier` and `budget_reduct`: the least loss that each cost buys.

A *point* is a set of columns, with its cost and its loss. The best points form a *staircase*: each
costs more and loses less than the one before. An objective is *monotone* if adding an attribute
never raises the loss, and `objective.full` is the loss of all attributes.

Floats are compared with a margin. A cost is lower than another only below `other * CHEAPER`, and a
loss only below `other - TIE`.
"""

import math
from bisect import bisect
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..measures import TIE, TIE_DIGITS, Ziarko
from ..objectives import Objective
from .branch_and_bound import CHEAPER
from .proof import Proof
from .time_limit import TimeLimit

SHARE_FOR_CHEAPEST_REDUCT = 1 / 4  # of the time that is left


class Point(NamedTuple):
    cost: float
    loss: float
    columns: list[int]


_COST = attrgetter("cost")


class _Node(NamedTuple):
    """A node of the branch and bound: the sets made of `chosen` and any of `candidates[first:]`."""

    chosen: list[int]
    candidates: list[int]  # siblings share this list, which saves memory on a wide table
    first: int
    least_loss: float  # none of those sets loses less


class Staircase:
    """The best `points` found so far, by rising cost.

    It starts from the included attributes, the greedy methods and the cheapest reduct. `search`
    then proves or improves the points. With a `budget`, only the last point within it matters.
    """

    def __init__(self, objective: Objective, limit: TimeLimit, budget: float | None = None) -> None:
        self.objective = objective
        self.costs = objective.table.costs.tolist()
        self.last_point_only = budget is not None
        self.ceiling = math.inf if budget is None else budget  # no point may cost more
        self.proven_up_to = -math.inf  # the points that cost at most this are known to be right

        # From here on, every set that any search scores through `objective.adding` is offered.
        objective.watcher = self._offer_each
        # A stand-in that the first offer replaces, so that the list is never empty.
        self.points = [Point(objective.cost(objective.include), math.inf, objective.include)]
        self._offer(objective.include, objective.loss(objective.include))
        self._offer_reduct(limit.quick_answer())

        # The proof leaves out the cost of the included attributes. It seeks only sets cheaper than
        # its `upper`, so that is put just above the ceiling.
        upper = self.ceiling / CHEAPER**2 - self.points[0].cost
        self.proof = Proof(objective, upper, heuristics_tried=True)
        if objective.monotone:
            with limit.running(share=SHARE_FOR_CHEAPEST_REDUCT):
                self.proof.tighten(limit.check)
            self._offer_reduct(self.proof.best)

    def is_proven(self, point: Point) -> bool:
        """Whether this point is known to be right: by `search`, or as the cheapest reduct."""
        if point.cost * CHEAPER <= self.proven_up_to:
            return True
        is_reduct = point == self.points[-1] and point.loss <= self.objective.full + TIE
        return is_reduct and self.objective.monotone and not self.proof.is_open

    def search(self, budget: float) -> None:
        """Branch and bound, depth first: score every set within the budget that may be a new point.

        Scoring a set is enough, since the objective then offers it to the staircase.
        """
        objective = self.objective
        optional = [a for a in objective.all if a not in objective.include]
        cheapest = min(self.costs, default=0)
        stack = [_Node(objective.include, optional, 0, self._least_possible_loss())]
        while stack:
            objective.scorer.check_time()
            children = self._expand(stack.pop(), budget, cheapest)
            stack.extend(reversed(children))  # so that the first is popped first
        self.proven_up_to = budget

    def _least_possible_loss(self) -> float:
        if self.objective.monotone:
            return self.objective.full
        if isinstance(self.objective.measure, str | Ziarko):
            return 0
        return -math.inf  # a user's measure may be negative

    def _expand(self, node: _Node, budget: float, cheapest: float) -> list[_Node]:
        """Score the chosen columns with each useful candidate added. Returns the node's children.

        `cheapest` is the least cost of any attribute.
        """
        objective = self.objective
        chosen, candidates, first, least_loss = node
        spent = objective.cost(chosen)

        def is_useful(extra_cost: float) -> bool:
            """Whether spending this much more would give a new point, at `least_loss`."""
            cost = spent + extra_cost
            return cost * CHEAPER <= budget and self._is_new_point(cost, least_loss)

        if not is_useful(cheapest):
            return []
        candidates = [a for a in candidates[first:] if is_useful(self.costs[a])]
        # Under a monotone objective no set here loses less than all the candidates together.
        # Scoring that set pays only where two more attributes may fit.
        if objective.monotone and len(candidates) > 1 and is_useful(2 * cheapest):
            # Unlike `loss`, `adding` reuses the work done on `chosen`.
            least_loss = objective.adding(chosen + candidates[:-1], candidates[-1:])[0]
        candidates = [a for a in candidates if is_useful(self.costs[a])]
        if not candidates:
            return []

        # The most helpful goes first. Its later siblings must do without it, which raises their
        # least loss. The last needs no node, since nothing is left to add to it.
        losses = objective.adding(chosen, candidates).round(TIE_DIGITS)
        ranked = [candidates[k] for k in losses.argsort(kind="stable")]
        return [_Node([*chosen, a], ranked, k + 1, least_loss) for k, a in enumerate(ranked[:-1])]

    def _is_new_point(self, cost: float, loss: float) -> bool:
        """Whether a set of this cost and loss would beat every point that costs no more."""
        if cost * CHEAPER > self.ceiling:
            return False
        if self.last_point_only and loss > self.points[-1].loss + TIE:
            return False
        affordable = bisect(self.points, cost / CHEAPER, key=_COST)
        return loss < self.points[affordable - 1].loss - TIE

    def _offer(self, columns: list[int], loss: float) -> None:
        """If the set is a new point, put it in, and remove the points that it beats."""
        objective = self.objective
        cost = objective.cost(columns)
        if not self._is_new_point(cost, loss):
            return
        columns = self._without_spare_free_attributes(columns, loss)
        # A frontier ends at the first set that is as good as all attributes. So does a budget's
        # search, unless the objective is not monotone, for then a costlier set may be better still.
        if loss <= objective.full + TIE and (objective.monotone or not self.last_point_only):
            self.ceiling = cost
        cheaper = [point for point in self.points if point.cost < cost * CHEAPER]
        better = [
            point
            for point in self.points
            if point.loss < loss - TIE and point.cost <= self.ceiling / CHEAPER
        ]
        self.points = [*cheaper, Point(cost, loss, sorted(columns)), *better]

    def _offer_each(self, chosen: list[int], candidates: list[int], losses: np.ndarray) -> None:
        """Offer the chosen columns with each candidate added, given the loss of each such set."""
        for a, loss in zip(candidates, losses.tolist(), strict=True):
            self._offer([*chosen, a], loss)

    def _offer_reduct(self, columns: list[int]) -> None:
        """Offer a set that is known to keep the objective."""
        loss, _dependency = self.objective.outcome(columns)
        self._offer(columns, loss)

    def _without_spare_free_attributes(self, columns: list[int], loss: float) -> list[int]:
        """Drop each attribute that costs nothing and changes no loss, unless it must be included.

        A spare attribute with a cost needs no such care: the cheaper set will replace this one.
        """
        free = [a for a in columns if not self.costs[a] and a not in self.objective.include]
        for dropped in free:
            rest = [a for a in columns if a != dropped]
            if abs(self.objective.loss(rest) - loss) <= TIE:
                columns = rest
        return columns
