"""Exact answers: the cheapest reduct, all reducts and the core. These are known art, and in none of the papers."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .._checks import number
from ..kernels import EXHAUSTED, FOUND, clock
from ..kernels.search import BEYOND, BUDGET, NODES, STEPS
from ..regions import CompleteRegions, Regions, regions_of
from ..relations import Relation
from ..table import DecisionTable
from .cost_sensitive import THETAS, deadline_after, fused_runs
from .decomposition import decompose
from .result import Reduct, cost_of, result
from .searches import BranchingSearch, HittingSearch

CHEAPER = 1 - 1e-12  # sums that differ by less than this share are equal but for rounding
EASY = 20_000_000  # steps of search, some tens of milliseconds, after which the heuristics are worth their time
SMALL_PASS = 2000  # nodes
GRACE = 1.0  # seconds past the time limit for which the heuristics may go on to further values of θ


def optimal_reduct(
    table: DecisionTable, *, relation: Relation | None = None, time_limit: float | None = None
) -> Reduct:
    """The cheapest reduct, which is the smallest under unit costs. Among equals it is the same one on every run.

    It searches within a rising budget, so each finished pass proves a `lower_bound`. When `time_limit` seconds are up
    it returns that bound and the best reduct so far. That is never dearer than `greedy_reduct`'s, whose run always
    finishes, nor than `cost_sensitive_reduct`'s unless that needs over a second more than the limit. The problem is
    NP-hard, so set a limit on wide tables.

    >>> import roughkit as rk
    >>> found = rk.optimal_reduct(rk.datasets.load("zoo"))
    >>> found.cost, found.optimal
    (5.0, True)
    """
    deadline = deadline_after(time_limit)
    regions = regions_of(table, relation)
    if regions.keeps([]):
        return result(regions, [], "optimal")
    search = HittingSearch(regions) if regions.monotone else BranchingSearch(regions)
    best, least, lower = regions.all, math.inf, float(table.costs.min())
    stride, previous, guessed = 1.0, 0, False
    while lower < least * CHEAPER and clock() < deadline:
        search.restart(min(lower * (1 + stride), least * CHEAPER))
        before, status = search.cursor[NODES], FOUND
        while status != EXHAUSTED and lower < least * CHEAPER and clock() < deadline:
            status = search.advance()
            offers = [subset] if status == FOUND and search.judge(subset := search.subset()) else []
            # Work, not the clock, calls in the heuristics, so that a proven answer never depends on timing.
            if not guessed and search.cursor[STEPS] + 20 * regions.n * search.judged > EASY:
                offers, guessed = [*offers, *_guesses(regions, deadline)], True
            for offer in offers:
                if (cost := cost_of(regions, offer)) < least:
                    best, least = offer, cost
                    search.limits[BUDGET] = min(search.limits[BUDGET], least * CHEAPER)
            if stride == 1 and search.cursor[NODES] - before > 25 * SMALL_PASS:
                break
        if status == EXHAUSTED:
            lower = max(lower, min(search.limits[BEYOND], least))
        nodes = search.cursor[NODES] - before
        stride, previous = _next_stride(stride, nodes, previous), nodes
    if lower < least * CHEAPER and not guessed:
        best = min([best, *_guesses(regions, deadline)], key=lambda offer: cost_of(regions, offer))
    regions.evaluated += int(search.cursor[NODES])
    # Only a free attribute can be spare in a cheapest set.
    proven = lower >= cost_of(regions, best) * CHEAPER
    kept = sorted(best) if proven and table.costs[best].all() else regions.prune(sorted(best))
    return result(regions, kept, "optimal", lower_bound=math.inf if proven else lower)


def _next_stride(stride: float, nodes: int, previous: int) -> float:
    """By what share the next budget exceeds the bound. It doubles while passes are small, abandoning one that
    overshoots; then it aims at passes that grow two to four times, so that repeating their work wastes little."""
    if stride == 1:
        return 1 if nodes < SMALL_PASS else 0.12
    return min(0.25, stride * (0.5 if nodes > 4 * previous else 1.5 if nodes < 2 * previous else 1))


def _guesses(regions: Regions, deadline: float) -> Iterator[list[int]]:
    if isinstance(regions, CompleteRegions):
        yield regions.prune(decompose(regions)[0])
    for columns, _ in fused_runs(regions, THETAS if len(set(regions.table.costs)) > 1 else [0.0]):
        yield columns
        if clock() > deadline + GRACE:
            return


def all_reducts(
    table: DecisionTable, *, relation: Relation | None = None, limit: int | None = None
) -> Iterator[tuple[Any, ...]]:
    """Every reduct once, as names in column order, found as it is asked for. There can be exponentially many.

    >>> import roughkit as rk
    >>> sorted(rk.all_reducts(rk.datasets.load("weather")))
    [('outlook', 'humidity', 'wind'), ('outlook', 'temperature', 'wind')]
    """
    regions = _monotone(table, relation, "all_reducts")
    names = (tuple(table.attributes[a] for a in columns) for columns in _minimal_hitting_sets(regions))
    return islice(names, None if limit is None else number("limit", limit, 0, whole=True))


def _minimal_hitting_sets(regions: Regions) -> Iterator[tuple[int, ...]]:
    """A pass that learns a set may have cut off a reduct before it knew, so passes repeat until one learns nothing."""
    if regions.keeps([]):
        yield ()
        return
    search, known = HittingSearch(regions, minimal=True), -1
    seen: set[tuple[int, ...]] = set()
    while known < len(search.sets):
        known = len(search.sets)
        search.restart(math.inf)
        while (status := search.advance()) != EXHAUSTED:
            if status == FOUND:
                subset = search.subset()
                if tuple(subset) in seen:
                    search.skip()
                elif search.judge(subset):
                    seen.add(tuple(subset))
                    yield tuple(subset)


def core(table: DecisionTable, *, relation: Relation | None = None) -> tuple[Any, ...]:
    """The attributes whose removal changes dependency, which are those in every reduct.

    >>> import roughkit as rk
    >>> rk.core(rk.datasets.load("weather"))
    ('outlook', 'wind')
    """
    regions = _monotone(table, relation, "core")
    return tuple(a for a, count in zip(table.attributes, regions.dropping(), strict=True) if count != regions.target)


def _monotone(table: DecisionTable, relation: Relation | None, caller: str) -> Regions:
    regions = regions_of(table, relation)
    if not regions.relation.monotone:
        raise ValueError(
            f"{caller} needs a monotone relation, and under {relation!r} adding an attribute can lower dependency, so "
            "discernibility does not describe its reducts; use alpha 0 or 1, or optimal_reduct"
        )
    return regions
