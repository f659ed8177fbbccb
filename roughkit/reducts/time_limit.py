"""The time limit of an exact search, and the quick answer that it falls back on."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from .._checks import number, warn
from ..kernels import clock
from ..objectives import Objective, OutOfTime, Partitions
from ..relations import wants_numbers
from .cost_sensitive import THETAS, fused_runs
from .decomposition import decompose
from .forward import by_least_loss

GRACE = 1.0  # seconds past the time limit for which the heuristics may go on


class TimeLimit:
    """A search calls `check` between its steps, and takes the `quick` answer if it is cut short with a worse one."""

    def __init__(self, objective: Objective, began: float, seconds: float | None) -> None:
        self.objective, self.seconds, _ = objective, seconds, objective.full
        self.deadline = (
            math.inf if seconds in (None, math.inf) else began + number("time_limit", seconds, 0)
        )
        # By now one set has been scored, and a greedy search scores at most |C|². So much time is kept for it,
        # but the proof gets the first twentieth: an easy one then ends before the heuristics are even compiled.
        self.hurry = self.deadline - min(
            (clock() - began) * len(objective.all) ** 2, 0.95 * (self.deadline - began)
        )

    def check(self) -> None:
        if clock() > self.hurry:
            _ = self.quick
        self.objective.scorer.check_time()

    @contextmanager
    def running(self, share: float = 1, grace: float = 0) -> Iterator[None]:
        """The block ends quietly once it has used this share of the time that is left, and `grace` seconds more."""
        scorer = self.objective.scorer
        before, scorer.deadline = (
            scorer.deadline,
            clock() + share * (self.deadline - clock()) + grace,
        )
        with suppress(OutOfTime):
            yield
        scorer.deadline = before

    @cached_property
    def quick(self) -> list[int]:
        """The cheapest answer of the heuristics. The clock decides when they run, so their work is not counted."""
        objective, evaluated = self.objective, self.objective.evaluated
        found: list[list[int]] = []
        with self.running(grace=GRACE):
            found += quick_reducts(objective, thorough=True)
        objective.evaluated = evaluated
        if not found:
            warn(
                f"time_limit={self.seconds:g} is too short for even a greedy search to finish, so the answer may have "
                "many attributes to spare; raise the limit"
            )
        return min(found, key=objective.cost, default=objective.all)


def quick_reducts(objective: Objective, thorough: bool = False) -> Iterator[list[int]]:
    """The answers of the greedy searches that suit the objective, or of all. The fastest come first."""
    if thorough or not objective.strict or wants_numbers(objective.relation):
        yield objective.prune(by_least_loss(objective)[0])
    # Pairs show progress before any row is settled.
    if thorough and objective.keeps(chosen := by_least_loss(objective.measuring("pairs"))[0]):
        yield objective.prune(chosen)
    if objective.strict and isinstance(objective.scorer, Partitions):
        yield objective.prune(decompose(objective)[0])
    for columns, _ in fused_runs(
        objective, THETAS if len(set(objective.table.costs)) > 1 else [0.0]
    ):
        yield columns
