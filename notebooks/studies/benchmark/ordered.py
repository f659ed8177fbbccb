"""Ordered data: races with the definitions of dominance, written in plain NumPy.

The rival compares each row with all rows at once, and grows each rule from arrays of counts. Its
tables are whole numbers, in which more is better, with no cell missing.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, rng_for, timed

from studies.benchmark.races import Side, race_row
from studies.benchmark.timing import LEAST_SECONDS, require, rounds

COLUMNS = 10
GRADES = 10
CLASSES = 4
NOISE = 1.0  # in the score that decides the class, in standard deviations of the score
REGION = "dominance: rows in no clash"
RULES = "dominance: certain rules"

Rule = dict[int, int]  # for each column that it tests, the least value that it admits


def cases(largest_rows: int) -> list[dict[str, str | int]]:
    """`largest_rows` is the size of the whole benchmark, so a small run is quick."""
    rows = min(5_000, max(largest_rows // 20, 200))
    names = ["car", f"grades, {rows:,} × {COLUMNS}"]
    return [{"dataset": name, "rows": rows} for name in names]


def grades(rows: int, seed: int) -> rk.DecisionTable:
    """Made-up grades, and classes of equal size that follow their sum with some noise."""
    rng = rng_for(seed, "grades", rows)
    values = rng.integers(GRADES, size=(rows, COLUMNS))
    score = values.sum(axis=1)
    classes = pd.qcut(rng.normal(score, NOISE * score.std()), CLASSES, labels=False)
    return rk.DecisionTable.from_frame(pd.DataFrame(values).add_prefix("g").assign(d=classes))


def against_numpy(dataset: str, rows: int, repeats: int, seed: int) -> Rows:
    """We start from a table, and the rival from its ranks. Size counts rows or rules."""
    table = rk.datasets.load("car") if dataset == "car" else grades(rows, seed)
    ranked = rk.Dominance().ranked(table)
    rk.dominance_rules(table)  # compiles the kernels
    races = []
    for repeat in rounds(repeats):
        races.append(_region_race(table, ranked.ranks.T, ranked.class_ranks, repeat))
        races.append(_rules_race(table, ranked.ranks.T, ranked.class_ranks, repeat))
    return races


def _region_race(
    table: rk.DecisionTable, points: np.ndarray, classes: np.ndarray, repeat: int
) -> dict[str, Any]:
    their_seconds, theirs = timed(partial(plain_region, points, classes), LEAST_SECONDS)
    our_region = partial(rk.positive_region, table, relation=rk.Dominance())
    seconds, ours = timed(our_region, LEAST_SECONDS)
    require(np.array_equal(ours, theirs), "the two regions differ")
    size = int(ours.sum())
    return race_row(REGION, repeat, Side(seconds, size), Side(their_seconds, size))


def _rules_race(
    table: rk.DecisionTable, points: np.ndarray, classes: np.ndarray, repeat: int
) -> dict[str, Any]:
    their_seconds, theirs = timed(partial(plain_rules, points, classes), LEAST_SECONDS)
    seconds, ours = timed(partial(rk.dominance_rules, table), LEAST_SECONDS)
    _check_rules(table, ours)
    return race_row(RULES, repeat, Side(seconds, len(ours)), Side(their_seconds, len(theirs)))


def _check_rules(table: rk.DecisionTable, rules: rk.Rules) -> None:
    require((rules.to_frame()["confidence"] == 1).all(), "a rule is not certain")
    is_right = rules.predict(table) == table.decision_codes
    in_no_clash = rk.positive_region(table, relation=rk.Dominance())
    require(is_right[in_no_clash].all(), "a row in no clash got another class")


def _worst_class_above(points: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each row, the worst class among the rows that dominate it."""
    columns = np.ascontiguousarray(points.T)
    return np.array([classes[(columns >= point[:, None]).all(axis=0)].min() for point in points])


def plain_region(points: np.ndarray, classes: np.ndarray) -> np.ndarray:
    none_worse_above = _worst_class_above(points, classes) == classes
    none_better_below = _worst_class_above(-points, -classes) == -classes
    return none_worse_above & none_better_below


def plain_rules(points: np.ndarray, classes: np.ndarray) -> list[Rule]:
    at_least = _plain_cover(points, classes)
    at_most = _plain_cover(points.max() - points, classes.max() - classes)
    return [*at_least, *at_most]


def _plain_cover(points: np.ndarray, classes: np.ndarray) -> Iterator[Rule]:
    """The rules for each union "at least", from the smallest union to the largest."""
    worst_above = _worst_class_above(points, classes)
    times_covered = np.zeros(len(points), int)
    for rank in range(classes.max(), 0, -1):
        lower = worst_above >= rank
        grown = []
        while not times_covered[lower].all():
            rule = _plain_rule(points[lower & (times_covered == 0)], points[classes < rank])
            times_covered += _meeting(points, rule)
            grown.append(rule)
        for rule in reversed(grown):
            covered = _meeting(points, rule)
            if (times_covered[covered & lower] > 1).all():
                times_covered -= covered
            else:
                yield rule


def _plain_rule(to_cover: np.ndarray, all_outside: np.ndarray) -> Rule:
    rule: Rule = {}
    outside = all_outside
    while len(outside):
        covered = _at_least_counts(to_cover)
        admitted = _at_least_counts(outside)
        # Of the values that leave the same rows to cover, only the highest is a candidate.
        is_candidate = (np.diff(covered, append=0) < 0) & (admitted < len(outside))
        ratios = np.where(is_candidate, admitted / np.maximum(covered, 1), np.inf)
        best = np.lexsort([-covered.ravel(), ratios.ravel()])[0]
        column, value = divmod(int(best), GRADES)
        rule[column] = value
        to_cover = to_cover[to_cover[:, column] >= value]
        outside = outside[outside[:, column] >= value]
    for dropped in list(rule):
        shorter = {column: value for column, value in rule.items() if column != dropped}
        if not _meeting(all_outside, shorter).any():
            rule = shorter
    return rule


def _at_least_counts(points: np.ndarray) -> np.ndarray:
    """[column, value]: how many rows have at least that value."""
    counts = np.array([np.bincount(column, minlength=GRADES) for column in points.T])
    return counts[:, ::-1].cumsum(axis=1)[:, ::-1]


def _meeting(points: np.ndarray, rule: Rule) -> np.ndarray:
    return np.all(points[:, list(rule)] >= list(rule.values()), axis=1)
