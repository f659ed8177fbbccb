"""Resumable searches over subsets, which learn about the table only from the subsets that fail on it.

So neither lists all pairs of rows. `advance` proposes a subset that nothing learnt so far rules out; `judge` asks the
objective, and learns why if it fails. Every subset holds the included attributes, which no budget pays for.
"""

import math

import numpy as np

from ..kernels import search
from ..kernels.search import BEYOND, BUDGET, DEPTH, FRESH, NODES, STEPS, Branches, Walk
from ..objectives import Objective
from ..objectives.sets import as_array, as_bits, by_size


class Search:
    def __init__(self, objective: Objective) -> None:
        self.objective, self.costs, self.m = objective, objective.table.costs, len(objective.all)
        self.free = sorted(set(objective.all).difference(objective.include))
        self.limits, self.cursor, self.judged = np.zeros(2), np.zeros(4, np.int64), 0
        self.walk = Walk(
            self.costs,
            self.limits,
            self.cursor,
            np.zeros(self.m + 1),
            np.zeros(self.m + 1, np.int64),
        )

    @property
    def nodes(self) -> int:
        return int(self.cursor[NODES])

    @property
    def work(self) -> int:
        """Steps so far, at 20 a row for each subset judged."""
        return int(self.cursor[STEPS]) + 20 * self.objective.n * self.judged

    def restart(self, budget: float) -> None:
        self.limits[BUDGET], self.limits[BEYOND] = budget, math.inf
        self.cursor[DEPTH], self.cursor[FRESH] = 0, 1

    def restrict(self, budget: float) -> None:
        self.limits[BUDGET] = min(self.limits[BUDGET], budget)


class HittingSearch(Search):
    """For a monotone objective, where a reduct is a minimal set that hits every set that some failing one missed."""

    def __init__(self, objective: Objective, minimal: bool = False) -> None:
        super().__init__(objective)
        allowed, pending = np.zeros((2, self.m + 1, (self.m + 63) // 64), np.uint64)
        scratch = np.zeros(self.m, np.int64), np.zeros(self.m), allowed[0].copy()
        self.branches = Branches(
            np.zeros(self.m), np.zeros(self.m, np.int64), allowed, pending, scratch
        )
        self.minimal, self.sets = minimal, allowed[:0]

    def restart(self, budget: float) -> None:
        super().restart(budget)
        self.branches.allowed[0] = as_bits(self.free, self.m)
        # Small sets first tighten the bound, and attributes that hit many of them cheaply lead to good answers early.
        self.sets = self.sets[by_size(self.sets)]
        members = np.unpackbits(self.sets[:256].view(np.uint8), axis=1, bitorder="little")[
            :, : self.m
        ]
        self.branches.rank[:] = self.costs / (members.sum(axis=0) + 1.0)

    def advance(self) -> int:
        return search.hit(self.sets, self.minimal, self.walk, self.branches)

    def subset(self) -> list[int]:
        return sorted(self.objective.include + self.branches.path[: self.cursor[DEPTH]].tolist())

    def judge(self, subset: list[int]) -> bool:
        self.judged += 1
        missed = self.objective.missed(subset)
        if missed is None:
            self.cursor[FRESH] = 0  # move on
        else:
            self.sets = np.concatenate([self.sets, missed])
        return missed is None


class BranchingSearch(Search):
    """For any objective. It learns conflicting pairs where the objective gives them; otherwise only cost bounds it."""

    def __init__(self, objective: Objective) -> None:
        super().__init__(objective)
        self.order = as_array(self.free)[np.argsort(-self.costs[self.free], kind="stable")]
        self.conflicts = objective.scorer.conflicts(None, objective.slack)
        self.live, self.stamp = np.empty(0, np.uint32), np.zeros(objective.n, np.int64)
        self.failed: set[tuple[int, ...]] = set()

    def restart(self, budget: float) -> None:
        super().restart(budget)
        self.chosen, self.possible = (
            as_bits(self.objective.include, self.m),
            as_bits(self.objective.all, self.m),
        )

    def advance(self) -> int:
        return search.branch(
            self.conflicts,
            self.order,
            self.walk,
            (self.chosen, self.possible, self.live, self.stamp),
        )

    def subset(self) -> list[int]:
        return np.unpackbits(self.chosen.view(np.uint8), bitorder="little").nonzero()[0].tolist()

    def judge(self, subset: list[int]) -> bool:
        if tuple(subset) in self.failed:
            return False
        self.judged += 1
        lost = self._learn(subset)
        if self.objective.accepts(
            lost / self.objective.n if lost else self.objective.uncounted_loss(subset)
        ):
            return True
        self.failed.add(tuple(subset))
        return False

    def _learn(self, subset: list[int]) -> int:
        """Keep the subset's closest conflicts, which rule out most other subsets. Returns the rows that have any."""
        found = self.objective.scorer.conflicts(subset, self.objective.slack).pairs
        if not len(owners := found[:, -1].astype(np.int64)):
            return 0
        news = found.compress(
            self.stamp.take(owners) != self.nodes, axis=0
        )  # the kernel stamped the rows it knew of
        closest = news.take(
            by_size(news[:, : len(self.chosen)])[: 4 * self.conflicts.spare + 128], axis=0
        )
        self.conflicts = self.conflicts._replace(
            pairs=np.concatenate([self.conflicts.pairs, closest])
        )
        self.live = np.append(
            self.live, np.arange(len(self.live), len(self.conflicts.pairs), dtype=np.uint32)
        )
        return 1 + int(np.count_nonzero(owners[1:] != owners[:-1]))
