"""Resumable searches over subsets, which learn about the table only from the subsets that fail on it.

So neither lists all pairs of rows. `advance` proposes a subset that nothing learnt so far rules out; `judge` tries it
on the table, and learns why if it fails.
"""

import math

import numpy as np

from ..kernels import search
from ..kernels.search import BEYOND, BUDGET, DEPTH, FRESH, NODES
from ..regions import IncompleteRegions, Regions
from ..regions.base import as_bits
from ..regions.complete import by_size


class Search:
    def __init__(self, regions: Regions) -> None:
        self.regions, self.costs, self.m = regions, regions.table.costs, len(regions.all)
        self.limits, self.cursor, self.spent = np.zeros(2), np.zeros(4, np.int64), np.zeros(self.m + 1)
        self.start, self.width, self.judged = np.zeros(self.m + 1, np.int64), (self.m + 63) // 64, 0

    def restart(self, budget: float) -> None:
        self.limits[BUDGET], self.limits[BEYOND] = budget, math.inf
        self.cursor[DEPTH], self.cursor[FRESH] = 0, 1

    def skip(self) -> None:
        """Move on from the proposed subset."""
        self.cursor[FRESH] = 0


class HittingSearch(Search):
    """For monotone relations, where a reduct is a minimal set that hits every discernibility set."""

    def __init__(self, regions: Regions, minimal: bool = False) -> None:
        super().__init__(regions)
        self.minimal, self.sets = minimal, np.empty((0, self.width), np.uint64)
        self.path = np.zeros(self.m, np.int64)
        self.allowed, self.pending = np.zeros((2, self.m + 1, self.width), np.uint64)

    def restart(self, budget: float) -> None:
        super().restart(budget)
        self.allowed[0] = as_bits(self.regions.all, self.m)
        # Small sets first tighten the bound, and attributes that hit many of them cheaply lead to good answers early.
        self.sets = self.sets[by_size(self.sets)]
        members = np.unpackbits(self.sets[:256].view(np.uint8), axis=1, bitorder="little")[:, : self.m]
        self.rank = self.costs / (members.sum(axis=0) + 1.0)

    def advance(self) -> int:
        state = (self.limits, self.cursor, self.path, self.spent, self.start, self.allowed, self.pending)
        return search.hit(self.sets, self.costs, self.rank, self.minimal, *state)

    def subset(self) -> list[int]:
        return sorted(self.path[: self.cursor[DEPTH]].tolist())

    def judge(self, subset: list[int]) -> bool:
        self.judged += 1
        missed = self.regions.missed(subset)
        if missed is None:
            self.skip()
        else:
            self.sets = np.concatenate([self.sets, missed])
        return missed is None


class BranchingSearch(Search):
    """For any relation. It learns conflicting pairs where the relation is ours; otherwise only cost bounds it."""

    def __init__(self, regions: Regions) -> None:
        super().__init__(regions)
        self.order = np.argsort(-self.costs, kind="stable")
        self.stamp = np.zeros(regions.n, np.int64)
        self.spare = regions.n - regions.target
        self.live = np.empty(0, np.uint32)
        self.pairs = [np.empty(0, np.uint32), *np.empty((3, 0, self.width), np.uint64)]
        self.rule = (
            (regions.weights, regions.allowance) if isinstance(regions, IncompleteRegions) else (np.zeros(0), 1.0)
        )
        self.failed: set[tuple[int, ...]] = set()

    def restart(self, budget: float) -> None:
        super().restart(budget)
        self.chosen, self.possible = as_bits([], self.m), as_bits(self.regions.all, self.m)

    def advance(self) -> int:
        state = (self.limits, self.cursor, self.chosen, self.possible, self.spent, self.stamp, self.live, self.start)
        return search.branch(*self.pairs, *self.rule, self.spare, self.costs, self.order, *state)

    def subset(self) -> list[int]:
        return np.flatnonzero(np.unpackbits(self.chosen.view(np.uint8), bitorder="little")).tolist()

    def judge(self, subset: list[int]) -> bool:
        if tuple(subset) in self.failed:
            return False
        self.judged += 1
        lost = self._learn(self.regions, subset) if isinstance(self.regions, IncompleteRegions) else None
        if self.spare == (self.regions.n - self.regions.count(subset) if lost is None else lost):
            return True
        self.failed.add(tuple(subset))
        return False

    def _learn(self, regions: IncompleteRegions, subset: list[int]) -> int:
        """Keep the subset's closest conflicts, which rule out most other subsets. Returns the rows that it loses."""
        xs, ys = regions.pairs(subset, 2)
        news = self.stamp[xs] != self.cursor[NODES]  # the search has just stamped the rows that it knows to be lost
        found = (xs[news], *search.compare(regions.codes, xs[news], ys[news]))
        closest = by_size(found[1])[: 4 * self.spare + 128]
        self.pairs = [
            np.concatenate([old, new.take(closest, axis=0)]) for old, new in zip(self.pairs, found, strict=True)
        ]
        self.live = np.concatenate([self.live, np.arange(len(self.live), len(self.pairs[0]), dtype=np.uint32)])
        return 1 + int(np.count_nonzero(xs[1:] != xs[:-1])) if len(xs) else 0
