"""The search for a hard proof on categories: the local search, and several searches of the tree.

They work in *rounds*. In a round each makes a fixed effort by itself, on whichever thread is free.
Only between rounds do they share answers and branches, in a fixed order. So neither the number of
threads nor their timing changes anything that is found.
"""

from ..kernels import EXHAUSTED, FOUND, PAUSED, SLICE, spread
from ..objectives import Objective, Partitions, Tolerances
from .branch_and_bound import HittingSearch
from .local_search import LocalSearch

TREE_SEARCHES = 3  # with the local search they are four, which keeps two or four cores busy
EFFORT_PER_ROUND = 2 * SLICE
EARLY_EFFORT = 500_000_000  # the local search gains most in this much, a few tenths of a second
SETS_TO_SHARE = 256  # of the smallest, which the local search hands to the tree

Member = LocalSearch | HittingSearch


def suits_team(objective: Objective) -> bool:
    """Whether it is dependency at ε = 0 on categories, whose scorers threads can share."""
    on_categories = isinstance(objective.scorer, Partitions | Tolerances)
    return on_categories and objective.strict and objective.monotone


class Team:
    """Takes the place of a `HittingSearch`, and goes on from what that has learnt.

    The tree is searched within the budget of `restart`. The local search heeds only
    `lower_budget_to`, so it seeks anything cheaper than the best set so far.
    """

    def __init__(self, first: HittingSearch) -> None:
        self.objective = first.objective
        self.local = LocalSearch(self.objective, seed=0)
        first.optional = sorted(set(first.optional).intersection(self.local.undominated()))
        if self.local.has_all_sets:
            first.learn(self.local.sets.members[: min(SETS_TO_SHARE, self.local.sets.used)])
        else:
            self.local.learn(first.sets)
        others = [HittingSearch(self.objective) for _ in range(TREE_SEARCHES - 1)]
        self.searches = [first, *others]
        for search in self.searches:
            search.look_ahead()
        self._found: list[int] = []

    @property
    def nodes(self) -> int:
        return sum(search.nodes for search in self.searches)

    @property
    def cheapest_cut(self) -> float:
        return min(search.cheapest_cut for search in self.searches)

    def restart(self, budget: float) -> None:
        """The first search starts at the root, and the others wait for branches."""
        for search in self.searches:
            search.restart(budget)
        for search in self.searches[1:]:
            search.stop()

    def lower_budget_to(self, budget: float) -> None:
        self.local.lower_budget_to(budget)
        for search in self.searches:
            search.lower_budget_to(budget)

    def advance(self) -> int:
        """Work for one round. Returns FOUND, PAUSED or EXHAUSTED, as `Search.advance` does."""
        self._share_branches()
        busy = [search for search in self.searches if not search.is_exhausted]
        if not busy:
            return EXHAUSTED
        members: list[Member] = [self.local, *busy]
        answers = spread(self._work_for_a_round, members, threaded=True)
        found = [columns for columns in answers if columns is not None]
        if not found:
            return PAUSED
        self._found = min(found, key=self.objective.cost)
        return FOUND

    def proposal(self) -> list[int]:
        return self._found

    def judge(self, proposal: list[int]) -> bool:
        """Always True, since whichever search found it has tested it on the table."""
        return True

    def _work_for_a_round(self, member: Member) -> list[int] | None:
        """At first the local search works as much as all the others together."""
        if member is self.local and member.effort < EARLY_EFFORT:
            return member.search_on(TREE_SEARCHES * EFFORT_PER_ROUND)
        return member.search_on(EFFORT_PER_ROUND)

    def _share_branches(self) -> None:
        """Each idle search takes branches from the one that has some nearest to the root."""
        for search in self.searches:
            if search.is_exhausted:
                giver = min(self.searches, key=HittingSearch.first_open_depth)
                search.take_branches_from(giver)
