"""Local search for a cheap reduct, as a method of its own and as a part of the exact search.

A reduct must *hit* every discernibility set: share an attribute with it. The search swaps
attributes until it hits all the sets that it holds, more cheaply than ever before, and then tests
that choice on the table. The steps are in `kernels/local_search.py`.
"""

import math

import numpy as np

from .._checks import number
from ..kernels import EXHAUSTED, FOUND, SLICE, local_search
from ..kernels.arrays import Words
from ..kernels.local_search import BARRED_STEPS, SIZE, STEP, WORK
from ..objectives import Objective
from ..objectives.sets import as_array, as_bits, as_columns, by_size, words_for
from ..relations import Relation
from ..table import DecisionTable, Names
from .branch_and_bound import CHEAPER, effort_of_judging
from .result import Reduct, begin, result

MOST_STEPS = 10**12

# The memory budget. The sets are held twice, so they take at most 128 MB.
MOST_WORDS = 2**23
MOST_SETS = 2**17  # each step reads a bit of every set, for each chosen attribute

ATTRIBUTES_PER_CALL = 256  # of `drop_dominated`, so that time limits and Ctrl-C are heard


def local_search_reduct(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    include: Names = (),
    steps: int = 10_000,
    seed: int = 0,
) -> Reduct:
    """A cheap reduct by local search with weights, after Gao, Yao, Weise and Li (2015).

    It keeps dependency at ε = 0, and suits tables with thousands of attributes. Each pair of rows
    that must be told apart has a weight. A step drops the attributes that lose least weight per
    cost, adds those that gain most while the set stays cheaper than the best so far, and raises the
    weights of the pairs that are left. Every 1,000 steps it drops all attributes, and keeps the
    weights; that rule is ours. It proves nothing, but `optimal_reduct` runs it beside a proof.

    Parameters
    ----------
    table : DecisionTable
        The data, with the cost of each attribute. Bin its measurements first, unless the relation
        takes numbers.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, or another that is crisp and monotone.
    include : list of names, optional
        Attributes that must be in the answer.
    steps : int, default 10000
        How many steps to take. With 0 the answer is the greedy one, by gain per cost. More steps
        never give a costlier answer.
    seed : int, default 0
        Breaks ties. The same seed gives the same answer.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.local_search_reduct(rk.datasets.load("weather").with_costs([10, 20, 90, 10])).cost
    40.0
    """
    steps = number("steps", steps, 0, MOST_STEPS, whole=True)
    seed = number("seed", seed, 0, whole=True)
    objective = begin(table, relation, include=include)
    if not (objective.strict and objective.monotone):
        raise ValueError(
            "local_search needs a relation that is crisp and monotone, and "
            f"{objective.relation!r} is not; use genetic, ant_colony or optimal"
        )
    if objective.keeps(objective.include):
        return result(objective, sorted(objective.include), "local_search")

    search = LocalSearch(objective, seed, last_step=steps)
    best = objective.all
    while not search.is_exhausted:
        found = search.search_on(SLICE)
        if found is not None:
            best = objective.prune(found)
            search.lower_budget_to(search.cost_of(best) * CHEAPER)
    objective.evaluated += search.steps
    return result(objective, best, "local_search")


class LocalSearch:
    """A resumable search for sets that keep a monotone objective within a falling budget.

    Every answer has the `fixed` attributes: the included ones, which no budget pays for, and the
    free ones. If the memory budget allows, it holds the sets of all pairs of rows from the start,
    and `has_all_sets`. Otherwise it learns sets from the answers that fail on the table.
    """

    def __init__(self, objective: Objective, seed: int, last_step: int = MOST_STEPS) -> None:
        self.objective = objective
        self.last_step = last_step
        self.budget = math.inf
        self.is_exhausted = False
        self.judged = 0

        costs = objective.table.costs
        n_attributes = len(costs)
        self.fixed = sorted({*objective.include, *np.flatnonzero(costs == 0).tolist()})
        self._cheapest = float(np.delete(costs, self.fixed).min(initial=math.inf))

        n_words = words_for(n_attributes)
        room = min(MOST_SETS, MOST_WORDS // n_words)
        all_sets = objective.scorer.discernibility_sets(room)
        self.has_all_sets = all_sets is not None
        if all_sets is not None:
            room = len(all_sets)
        self.sets = local_search.Sets(
            members=np.zeros((room, n_words), np.uint64),
            hit_by=np.zeros((n_attributes, words_for(room)), np.uint64),
            weights=np.zeros(room, np.int64),
            used=0,
        )
        if all_sets is not None:
            self.learn(all_sets[by_size(all_sets)])

        # Ties go to the attribute longest untouched, so a random past is all that the seed gives.
        ages = np.random.default_rng(seed).permutation(n_attributes).astype(np.int64)
        self.walk = local_search.Walk(
            costs=costs,
            chosen=np.zeros(n_attributes, np.int64),
            touched=-BARRED_STEPS - ages,
            cursor=np.zeros(3, np.int64),
            unhit=np.zeros(words_for(room), np.uint64),
            hit_twice=np.zeros(words_for(room), np.uint64),
            gains=np.zeros((n_words, 64), np.int64),
        )

    @property
    def steps(self) -> int:
        return int(self.walk.cursor[STEP])

    @property
    def effort(self) -> int:
        """A measure of the time taken that needs no clock, in the units of `Search.effort`."""
        return int(self.walk.cursor[WORK]) + self.judged * effort_of_judging(self.objective)

    def cost_of(self, columns: list[int]) -> float:
        """What the columns take of the budget."""
        return self.objective.cost([a for a in columns if a not in self.objective.include])

    def lower_budget_to(self, budget: float) -> None:
        self.budget = min(self.budget, budget)
        if self.budget <= 0:  # nothing is cheaper than free
            self.is_exhausted = True

    def search_on(self, effort: int) -> list[int] | None:
        """The next set within the budget that keeps the objective, if this effort finds one.

        The caller must then lower the budget.
        """
        pause_at = self.effort + effort
        while self.effort < pause_at and not self.is_exhausted:
            last_work = self.walk.cursor[WORK] + pause_at - self.effort
            status = local_search.next_answer(
                self.sets, self.walk, self._cheapest, self.budget, self.last_step, last_work
            )
            self.is_exhausted = status == EXHAUSTED
            if status == FOUND:
                proposal = sorted(self.fixed + self.walk.chosen[: self.walk.cursor[SIZE]].tolist())
                self.judged += 1
                missed = self.objective.missed(proposal)
                if missed is None:
                    return proposal
                self.learn(missed)
        return None

    def learn(self, new_sets: Words) -> None:
        """Hold these sets too, unless a fixed attribute hits them."""
        fixed = as_bits(self.fixed, len(self.objective.all))
        new_sets = new_sets[~(new_sets & fixed).any(axis=1)]
        room = len(self.sets.members)
        if self.sets.used + len(new_sets) > room:
            self._forget_lighter_half()
        self._append(new_sets[: room - self.sets.used], weights=1)

    def undominated(self) -> list[int]:
        """The attributes among which a cheapest answer lies, as far as the sets can show.

        One can go if another that costs no more hits all its sets. Of equal ones the first stays.
        """
        objective = self.objective
        if not self.has_all_sets:
            return objective.all
        kept = as_bits(objective.all, len(objective.all))
        last_first = as_array(sorted(set(objective.all).difference(self.fixed), reverse=True))
        for low in range(0, len(last_first), ATTRIBUTES_PER_CALL):
            objective.scorer.check_time()
            some = last_first[low : low + ATTRIBUTES_PER_CALL]
            local_search.drop_dominated(self.sets, self.walk.costs, some, kept, np.empty_like(kept))
        return as_columns(kept)

    def _append(self, new_sets: Words, weights: int | np.ndarray) -> None:
        low = self.sets.used
        high = low + len(new_sets)
        self.sets.members[low:high] = new_sets
        self.sets.weights[low:high] = weights
        local_search.index_sets(self.sets.members, self.sets.hit_by, low, high)
        self.sets = self.sets._replace(used=high)

    def _forget_lighter_half(self) -> None:
        """Keep the sets that were most often unhit, and the newer on a tie."""
        members, hit_by, weights, used = self.sets
        kept = weights[:used].argsort(kind="stable")[used // 2 :]
        hit_by[:] = 0
        self.sets = self.sets._replace(used=0)
        self._append(members[kept], weights[kept])
