"""The time limit of an exact search, and the quick answer that it falls back on.

A limit works through the deadline of the objective's scorer: once that has passed, any question to
the objective raises `OutOfTime`. The *quick answer* is the cheapest set that the greedy methods
find. They are run shortly before the deadline, in case the proof does not finish.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .._checks import number, warn
from ..kernels import clock
from ..objectives import Objective, OutOfTime, Partitions
from ..objectives.matrix import Matrix
from ..relations import wants_numbers
from .cost_sensitive import THETAS, fused_runs
from .decomposition import decompose
from .forward import by_least_loss
from .result import warn_of_a_score

GRACE = 1.0  # seconds past the time limit for which the heuristics may go on

# The proof always gets the rest of the time first. On a long table it can be quicker than the
# heuristics. So whichever of the two needs under half the limit will finish.
MOST_SHARE_FOR_HEURISTICS = 0.5


class TimeLimit:
    """A limit of `seconds`, or none, counted from the reading `began` of the clock.

    A search runs inside `running`, and calls `check` between its steps. If it is cut short, it
    takes the `quick_answer` where that is better than its own.
    """

    def __init__(self, objective: Objective, began: float, seconds: float | None) -> None:
        self.objective = objective
        self.seconds = seconds
        self.deadline = math.inf
        if seconds not in (None, math.inf):
            self.deadline = began + number("time_limit", seconds, 0)
        # A greedy search scores at most |C|² sets, where |C| is the number of attributes.
        greedy_seconds = _seconds_to_first_loss(objective, began) * len(objective.all) ** 2
        most_seconds = MOST_SHARE_FOR_HEURISTICS * (self.deadline - began)
        self._heuristics_due = self.deadline - min(greedy_seconds, most_seconds)
        self._quick_answer: list[int] | None = None

    def check(self) -> None:
        """Run the heuristics if they are due, and raise `OutOfTime` if the deadline has passed."""
        if clock() > self._heuristics_due:
            self.quick_answer()
        self.objective.scorer.check_time()

    @contextmanager
    def running(self, share: float = 1, grace: float = 0) -> Iterator[None]:
        """End the block quietly after this share of the time left, and `grace` seconds more."""
        scorer = self.objective.scorer
        outer_deadline = scorer.deadline
        now = clock()
        scorer.deadline = now + share * (self.deadline - now) + grace
        with suppress(OutOfTime):
            yield
        scorer.deadline = outer_deadline

    def quick_answer(self) -> list[int]:
        """The cheapest answer of the heuristics. They run only on the first call."""
        if self._quick_answer is None:
            self._quick_answer = self._run_heuristics()
        return self._quick_answer

    def _run_heuristics(self) -> list[int]:
        """The cheapest set that any heuristic finds in time, or else all attributes."""
        objective = self.objective
        evaluated_before = objective.evaluated
        found = []
        with self.running(grace=GRACE):
            for columns in quick_reducts(objective, thorough=True):
                found.append(columns)  # one by one, so that a time-out loses none of them
        # The clock decides whether they run, so their work must not show in a result.
        objective.evaluated = evaluated_before
        if not found:
            warn(
                f"time_limit={self.seconds:g} is too short for even a greedy search to finish, "
                "so the answer may have many attributes to spare; raise the limit"
            )
        return min(found, key=objective.cost, default=objective.all)


def start_limit(objective: Objective, began: float, seconds: float | None) -> TimeLimit | None:
    """The limit of a search that used `begin_unmeasured`; None if it is too short for one loss."""
    if not _finds_first_loss(objective, began, seconds):
        return None
    limit = TimeLimit(objective, began, seconds)
    warn_of_a_score(objective)
    return limit


def _finds_first_loss(objective: Objective, began: float, seconds: float | None) -> bool:
    """Whether the loss under all attributes is found within the limit and its grace.

    That takes minutes on a long table if the relation compares every pair of rows. Under any
    other, it is quick, and is always found.
    """
    if seconds in (None, math.inf) or not isinstance(objective.scorer, Matrix):
        return True
    objective.scorer.deadline = began + number("time_limit", seconds, 0) + GRACE
    try:
        _seconds_to_first_loss(objective, began)
    except OutOfTime:
        warn(
            f"time_limit={seconds:g} is too short to compare all pairs of {objective.n:,} rows "
            "even once, so nothing was searched, and the answer's loss is unknown; raise the "
            "limit, or search on a sample of the rows"
        )
        return False
    finally:
        objective.scorer.deadline = math.inf
    return True


def _seconds_to_first_loss(objective: Objective, began: float) -> float:
    """Score one set, that of all attributes, and return the time since the search began."""
    _ = objective.full  # computed on first use; every search needs it anyway
    return clock() - began


def quick_reducts(objective: Objective, thorough: bool = False) -> Iterator[list[int]]:
    """The answers of the greedy searches that suit the objective, or with `thorough` of them all.

    The fastest come first. A `strict` objective is dependency at ε = 0 under a crisp relation.
    """
    if thorough or not objective.strict or wants_numbers(objective.relation):
        yield objective.prune(by_least_loss(objective).columns)
    if thorough:
        # Counting pairs shows progress before any row is settled. But it is another objective.
        chosen = by_least_loss(objective.measuring("pairs")).columns
        if objective.keeps(chosen):
            yield objective.prune(chosen)
    if objective.strict and isinstance(objective.scorer, Partitions):
        yield objective.prune(decompose(objective).columns)
    # θ is the weight of cost in the cost-sensitive search. With equal costs, one value is enough.
    costs_differ = len(set(objective.table.costs)) > 1
    for run in fused_runs(objective, THETAS if costs_differ else [0.0]):
        yield run.columns
