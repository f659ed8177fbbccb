"""Resumable searches over subsets, which learn about the table only from subsets that fail on it.

So neither lists all pairs of rows. The caller runs this loop: `advance` goes on to a subset within
the budget that nothing learnt so far rules out; `proposal` gives that subset; and `judge` asks the
objective about it, and learns why if it fails. Every proposal holds the included attributes, which
no budget pays for.

These classes own the arrays on which the loops of `kernels/search.py` work. There a set of
attributes is a row of 64-bit words, with a bit for each column.
"""

import math
from abc import ABC, abstractmethod

import numpy as np

from ..kernels import FOUND, search
from ..kernels.arrays import Words
from ..kernels.search import (
    BUDGET,
    CHEAPEST_CUT,
    DEPTH,
    LOOK_AHEAD_AFTER,
    LOOKS_AHEAD_FROM,
    NODES,
    STEPS,
    UNEXAMINED,
)
from ..objectives import Objective
from ..objectives.sets import as_array, as_bits, as_columns, as_flags, by_size

# Costs are sums of floats. One counts as less than another only if it is below `other * CHEAPER`.
CHEAPER = 1 - 1e-12

STEPS_PER_ROW = 20  # judging a subset on the table is about this much work for each row
STEPS_PER_JUDGING = 50_000  # what it takes in Python, whatever the table
FIRST_DEPTHS = 256  # a hitting search has room for so many levels, until it needs more
SETS_FOR_RANKING = 256  # attributes are ranked by how many of the smallest sets they are in

# From one failing subset we keep so many conflicts, and so many more for each row that may be lost.
CONFLICTS_KEPT = 128
CONFLICTS_KEPT_PER_SPARE_ROW = 4


def effort_of_judging(objective: Objective) -> int:
    """What it takes to test a subset on a table of categories, in steps of a kernel."""
    return STEPS_PER_JUDGING + 2 * objective.n


class Search(ABC):
    """What the two searches share: a budget, and counts of their work."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.costs = objective.table.costs
        self.n_attributes = len(objective.all)
        self.optional = sorted(set(objective.all).difference(objective.include))
        self.judged = 0
        self.progress = search.Progress(
            costs=self.costs,
            limits=np.zeros(2),
            cursor=np.zeros(5, np.int64),
            spent=np.zeros(self.n_attributes + 1),
            start=np.zeros(self.n_attributes + 1, np.int64),
        )
        self.progress.cursor[LOOKS_AHEAD_FROM] = LOOK_AHEAD_AFTER

    @property
    def nodes(self) -> int:
        """The nodes examined, over all restarts."""
        return int(self.progress.cursor[NODES])

    @property
    def work(self) -> int:
        """The steps taken by the kernel and in judging: a measure of time that needs no clock."""
        return int(self.progress.cursor[STEPS]) + STEPS_PER_ROW * self.objective.n * self.judged

    @property
    def effort(self) -> int:
        """As `work`, but closer to the time taken on categories, where a test is quick per row."""
        return int(self.progress.cursor[STEPS]) + self.judged * effort_of_judging(self.objective)

    @property
    def cheapest_cut(self) -> float:
        """No branch that was cut for its cost since the last restart costs less than this."""
        return float(self.progress.limits[CHEAPEST_CUT])

    def restart(self, budget: float) -> None:
        """Go back to the root with a new budget, keeping all that was learnt."""
        self.progress.limits[BUDGET] = budget
        self.progress.limits[CHEAPEST_CUT] = math.inf
        self.progress.cursor[DEPTH] = 0
        self.progress.cursor[UNEXAMINED] = 1

    def lower_budget_to(self, budget: float) -> None:
        self.progress.limits[BUDGET] = min(self.progress.limits[BUDGET], budget)

    @abstractmethod
    def advance(self) -> int:
        """Search on. Returns FOUND at a proposal, PAUSED after a while, or EXHAUSTED at the end."""

    @abstractmethod
    def proposal(self) -> list[int]:
        """The columns at which `advance` returned FOUND, in rising order."""

    @abstractmethod
    def judge(self, proposal: list[int]) -> bool:
        """Whether the proposal keeps the objective. If not, learn from it."""


class HittingSearch(Search):
    """For a monotone objective.

    From a failing subset the objective gives sets that the subset misses, and that every answer
    must *hit*: share an attribute with. Each proposal hits all the `sets` learnt so far. With
    `minimal`, it also has no attribute to spare.
    """

    def __init__(self, objective: Objective, minimal: bool = False) -> None:
        super().__init__(objective)
        n_attributes = self.n_attributes
        n_words = (n_attributes + 63) // 64
        self.minimal = minimal
        self.sets = np.zeros((0, n_words), np.uint64)
        self.branches = search.Branches(
            rank=np.zeros(n_attributes),
            path=np.zeros(n_attributes, np.int64),
            allowed=np.zeros((min(n_attributes, FIRST_DEPTHS) + 1, n_words), np.uint64),
            pending=np.zeros((min(n_attributes, FIRST_DEPTHS) + 1, n_words), np.uint64),
            scratch=search.Scratch(
                attributes=np.zeros(n_attributes, np.int64),
                costs=np.zeros(n_attributes),
                words=np.zeros(n_words, np.uint64),
            ),
        )

    @property
    def is_exhausted(self) -> bool:
        return bool(self.progress.cursor[DEPTH] < 0)

    def restart(self, budget: float) -> None:
        super().restart(budget)
        self._make_room()
        self.branches.allowed[0] = as_bits(self.optional, self.n_attributes)
        # With the small sets first, the kernel's lower bound is tighter.
        self.sets = self.sets[by_size(self.sets)]
        # Attributes that hit many of them cheaply are tried first, to meet good answers early.
        sets_hit = as_flags(self.sets[:SETS_FOR_RANKING]).sum(axis=0)
        self.branches.rank[:] = self.costs / (sets_hit[: self.n_attributes] + 1.0)

    def advance(self) -> int:
        return search.next_hitting_set(self.sets, self.minimal, self.progress, self.branches)

    def proposal(self) -> list[int]:
        taken = self.branches.path[: self.progress.cursor[DEPTH]]
        return sorted(self.objective.include + taken.tolist())

    def judge(self, proposal: list[int]) -> bool:
        self.judged += 1
        missed = self.objective.missed(proposal)
        if missed is None:
            self.progress.cursor[UNEXAMINED] = 0  # move on from this node
            return True
        # The kernel will examine the node again, and branch on these sets.
        self.learn(missed)
        return False

    def learn(self, new_sets: Words) -> None:
        """Add sets to hit. Unless a restart follows, the current path must miss them."""
        self.sets = np.concatenate([self.sets, new_sets])
        self._make_room()

    def _make_room(self) -> None:
        """Allow for the deepest path, on which each attribute is the first to hit some set."""
        branches = self.branches
        if len(branches.allowed) <= min(self.n_attributes, len(self.sets)):
            levels = min(self.n_attributes, 2 * len(self.sets)) + 1
            more = [(0, levels - len(branches.allowed)), (0, 0)]
            self.branches = branches._replace(
                allowed=np.pad(branches.allowed, more), pending=np.pad(branches.pending, more)
            )

    # For the members of a `Team`, which share one tree.

    def look_ahead(self) -> None:
        """From now on, cut a branch whose last attribute cannot be found."""
        self.progress.cursor[LOOKS_AHEAD_FROM] = 0

    def stop(self) -> None:
        self.progress.cursor[DEPTH] = -1
        self.progress.cursor[UNEXAMINED] = 0

    def search_on(self, effort: int) -> list[int] | None:
        """The next set within the budget that keeps the objective, if this effort finds one."""
        pause_at = self.effort + effort
        while self.effort < pause_at and not self.is_exhausted:
            if self.advance() == FOUND:
                proposal = self.proposal()
                if self.judge(proposal):
                    return proposal
        return None

    def first_open_depth(self) -> float:
        """That of the first node on the path with branches left, or else infinity."""
        cursor = self.progress.cursor
        examined_nodes = cursor[DEPTH] + 1 - cursor[UNEXAMINED]
        has_branches = self.branches.pending[:examined_nodes].any(axis=1)
        return min(np.flatnonzero(has_branches).tolist(), default=math.inf)

    def take_branches_from(self, other: "HittingSearch") -> None:
        """Move to the other's first open node, if any, and relieve it of half the branches there.

        We take the later half, and its sets in place of ours, since their order follows the path.
        """
        if other.first_open_depth() == math.inf:
            return
        d = int(other.first_open_depth())
        self.sets = other.sets.copy()
        self._make_room()
        self.progress.spent[: d + 1] = other.progress.spent[: d + 1]
        self.progress.start[: d + 1] = other.progress.start[: d + 1]
        self.progress.cursor[DEPTH] = d
        self.progress.cursor[UNEXAMINED] = 0

        ours = self.branches
        theirs = other.branches
        in_order = sorted(as_columns(theirs.pending[d]), key=theirs.rank.__getitem__)
        earlier = as_bits(in_order[: len(in_order) // 2], self.n_attributes)
        ours.rank[:] = theirs.rank
        ours.path[:d] = theirs.path[:d]
        ours.pending[:d] = 0
        ours.pending[d] = theirs.pending[d] & ~earlier
        ours.allowed[d] = theirs.allowed[d] & ~earlier  # as if we had tried those
        theirs.pending[d] = earlier


class BranchingSearch(Search):
    """For any objective: leave out or take each attribute in turn, the most expensive first.

    Where the objective gives them, it learns *conflicts*: pairs of rows (x, y) with different
    decisions that a subset fails to tell apart, so that x is lost from the positive region. It
    then cuts branches that must lose too many rows. Otherwise only cost bounds it.
    """

    def __init__(self, objective: Objective) -> None:
        super().__init__(objective)
        by_falling_cost = np.argsort(-self.costs[self.optional], kind="stable")
        self.order = as_array(self.optional)[by_falling_cost]
        self.conflicts = objective.scorer.conflicts(None, objective.slack)  # with no pairs yet
        self.failed: set[tuple[int, ...]] = set()  # a later pass may propose these again
        self.node = search.SubsetNode(
            chosen=as_bits([], self.n_attributes),
            possible=as_bits([], self.n_attributes),
            pair_order=np.empty(0, np.uint32),
            lost_at=np.zeros(objective.n, np.int64),
        )

    def restart(self, budget: float) -> None:
        super().restart(budget)
        self.node.chosen[:] = as_bits(self.objective.include, self.n_attributes)
        self.node.possible[:] = as_bits(self.objective.all, self.n_attributes)

    def advance(self) -> int:
        return search.next_subset(self.conflicts, self.order, self.progress, self.node)

    def proposal(self) -> list[int]:
        return as_columns(self.node.chosen)

    def judge(self, proposal: list[int]) -> bool:
        if tuple(proposal) in self.failed:
            return False
        self.judged += 1
        objective = self.objective
        pairs = objective.scorer.conflicts(proposal, objective.slack).pairs
        if len(pairs):
            # A pair ends with its x, and the pairs of one x stand together.
            xs = pairs[:, -1].astype(np.int64)
            self._learn(pairs, xs)
            rows_lost = 1 + int(np.count_nonzero(xs[1:] != xs[:-1]))
            loss = rows_lost / objective.n
        else:  # there are none, or this objective gives none
            loss = objective.uncounted_loss(proposal)
        if objective.accepts(loss):
            return True
        self.failed.add(tuple(proposal))
        return False

    def _learn(self, pairs: np.ndarray, xs: np.ndarray) -> None:
        """Keep the conflicts whose rows differ on fewest attributes: they rule out most subsets."""
        # The kernel has marked the rows that it already knew to be lost at this node.
        is_new = self.node.lost_at.take(xs) != self.nodes
        new = pairs.compress(is_new, axis=0)  # `compress` and `take` are faster than indexing
        differing = new[:, : len(self.node.chosen)]  # a pair begins with this set
        most = CONFLICTS_KEPT + CONFLICTS_KEPT_PER_SPARE_ROW * self.conflicts.spare
        closest = new.take(by_size(differing)[:most], axis=0)

        known = self.conflicts.pairs
        places = np.arange(len(known), len(known) + len(closest), dtype=np.uint32)
        self.conflicts = self.conflicts._replace(pairs=np.concatenate([known, closest]))
        self.node = self.node._replace(pair_order=np.append(self.node.pair_order, places))
