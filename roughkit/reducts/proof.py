"""Proving which reduct is cheapest, by passes of a search within a rising budget.

A *pass* searches all subsets that cost at most its budget. If it finds none that keeps the
objective, the budget was too low, and that is a lower bound. docs/exact-search.md has an example.
"""

import math
from collections.abc import Callable

from ..kernels import EXHAUSTED, FOUND
from ..objectives import Objective
from .branch_and_bound import CHEAPER, BranchingSearch, HittingSearch, Search
from .team import Team, suits_team
from .time_limit import quick_reducts

# Steps of search, some tens of milliseconds, after which the heuristics are worth their time.
HEURISTICS_AFTER = 20_000_000
TEAM_AFTER = 50_000_000  # and after which the local search and more threads are

# A pass's budget is the lower bound times 1 + growth.
DOUBLING = 1.0  # the growth while passes are small
FIRST_SLOW_GROWTH = 0.12
MOST_SLOW_GROWTH = 0.25
SMALL_PASS = 2_000  # nodes
MOST_NODES_WHEN_DOUBLING = 50_000  # doubling can overshoot badly, so such a pass is given up here


class Proof:
    """Two bounds on the cost of the cheapest reduct, which `tighten` brings together.

    `best` is the best set so far, and `upper` its cost. No set that costs less than `lower` keeps
    the objective. Both bounds leave out the cost of the included attributes, which are assumed not
    to keep the objective by themselves. A caller may give an `upper` beyond which it has no
    interest; until a cheaper set is found, `best` is all attributes.
    """

    def __init__(
        self, objective: Objective, upper: float = math.inf, heuristics_tried: bool = False
    ) -> None:
        self.objective = objective
        self.heuristics_tried = heuristics_tried
        self.search: Search | Team
        if objective.monotone:
            self.search = HittingSearch(objective)
        else:
            self.search = BranchingSearch(objective)
        self.best = objective.all
        self.upper = upper
        # At least one attribute must be added.
        self.lower = float(objective.table.costs[self.search.optional].min(initial=math.inf))

    @property
    def is_open(self) -> bool:
        """Whether a cheaper set may still exist."""
        return self.lower < self.upper * CHEAPER

    def tighten(self, check_time: Callable[[], None]) -> None:
        """Run passes until the bounds meet, or until `check_time`, called between steps, raises."""
        growth = DOUBLING
        previous_nodes = 0
        while self.is_open:
            if self._call_team_if_due():
                growth = min(growth, FIRST_SLOW_GROWTH)
            most_nodes = MOST_NODES_WHEN_DOUBLING if growth == DOUBLING else math.inf
            nodes = self._run_pass(self.lower * (1 + growth), most_nodes, check_time)
            growth = _next_growth(growth, nodes, previous_nodes)
            previous_nodes = nodes

    def offer(self, columns: list[int]) -> None:
        """Take a set that keeps the objective as the best, if it is cheaper."""
        if self._cost(columns) < self.upper:
            self.set_best(columns)

    def set_best(self, columns: list[int]) -> None:
        """From now on, search only for sets that are cheaper than this one."""
        self.best = sorted(columns)
        self.upper = self._cost(columns)
        self.search.lower_budget_to(self.upper * CHEAPER)

    def _cost(self, columns: list[int]) -> float:
        return self.objective.cost([a for a in columns if a not in self.objective.include])

    def _run_pass(self, budget: float, most_nodes: float, check_time: Callable[[], None]) -> int:
        """Search within the budget, giving up after `most_nodes`. Returns the nodes visited."""
        search = self.search
        nodes_before = search.nodes
        search.restart(min(budget, self.upper * CHEAPER))
        while self.is_open:
            check_time()
            status = search.advance()
            if status == FOUND:
                proposal = search.proposal()
                if search.judge(proposal):
                    self.offer(proposal)
            self._try_heuristics_if_due()
            if status == EXHAUSTED:
                # Any better set lies in a branch that was cut for its cost.
                self.lower = max(self.lower, min(search.cheapest_cut, self.upper))
                break
            if search.nodes - nodes_before > most_nodes or self._is_team_due():
                break
        return search.nodes - nodes_before

    def _try_heuristics_if_due(self) -> None:
        """Once the search proves hard, lower `upper` by the greedy methods.

        Work decides when, and not the clock, so that a proven answer never depends on timing.
        """
        if self.heuristics_tried or isinstance(self.search, Team):
            return
        if self.search.work <= HEURISTICS_AFTER and not self._is_team_due():
            return
        self.heuristics_tried = True
        for columns in quick_reducts(self.objective):
            self.offer(columns)

    def _is_team_due(self) -> bool:
        """Whether one search has worked alone for long enough. Here too no clock decides."""
        if isinstance(self.search, Team):
            return False
        return self.search.effort > TEAM_AFTER and suits_team(self.objective)

    def _call_team_if_due(self) -> bool:
        if not (isinstance(self.search, HittingSearch) and self._is_team_due()):
            return False
        self.search = Team(self.search)
        self.search.lower_budget_to(self.upper * CHEAPER)
        return True


def _next_growth(growth: float, nodes: int, previous_nodes: int) -> float:
    """By what share the next budget exceeds the lower bound, given the last two passes' nodes.

    The budget doubles while passes are small. After that we aim at passes that grow two to four
    times: each repeats the work of the one before, and then little is wasted.
    """
    if growth == DOUBLING:
        return DOUBLING if nodes < SMALL_PASS else FIRST_SLOW_GROWTH
    if nodes > 4 * previous_nodes:
        growth *= 0.5
    elif nodes < 2 * previous_nodes:
        growth *= 1.5
    return min(growth, MOST_SLOW_GROWTH)
