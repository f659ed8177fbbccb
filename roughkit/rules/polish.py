"""A second look at each rule of a list, now that the rules below it are known.

A rule was found as if nothing came after it. But a row that it misses may be decided rightly
further down, and a row that it gets wrong may be lost there too. So here a rule is judged by the
errors that it spares the whole list, less a price for each condition.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.arrays import Rows
from ..kernels.conditions import ROUNDING, gains
from .candidates import ORDER_SIGNS, Candidates, Rule, without

BITS_PER_ERROR = 8  # conditions that take so many bits to name must spare one error


class Step(NamedTuple):
    """A rule of a list, with the training rows that fall to it."""

    rule: Rule
    rows: Rows


def polished(candidates: Candidates, steps: list[Step], max_length: int) -> list[Rule]:
    """The rules of a list, each improved or dropped. The last step, the default, is left out.

    Going from the last rule to the first, both the rows that reach a rule and what becomes of
    them below it are known without running the list again.
    """
    labels = candidates.labels
    default = steps[-1]
    reaches = np.zeros(len(labels), bool)
    reaches[default.rows] = True
    decided_below = np.full(len(labels), candidates.decision(candidates.counts(default.rows)))
    rules = []
    for rule, rows in reversed(steps[:-1]):
        reaches[rows] = True
        label = candidates.decision(candidates.counts(rows))
        # The rule matters to a row if either it or the rest of the list is right, and not both.
        matters = (labels == label) != (labels == decided_below)
        at_stake = candidates.all_rows[reaches & matters]
        rule = _improved(candidates, rule, label, at_stake, max_length)
        spared = _errors_spared(candidates, label, candidates.meeting(rule, at_stake))
        if spared > candidates.price(rule) / BITS_PER_ERROR + ROUNDING:
            rules.append(rule)
            decided_below[candidates.meeting(rule, candidates.all_rows)] = label
    return rules[::-1]


def _improved(
    candidates: Candidates, rule: Rule, label: int, at_stake: Rows, max_length: int
) -> Rule:
    """Put the best condition, or none, in the place of each in turn. Then try one more."""
    prices = candidates.bits / BITS_PER_ERROR
    for old in [*rule, None]:
        others = without(rule, old)
        if len(others) == max_length:
            break
        rows = candidates.meeting(others, at_stake)
        worth = gains(candidates.training, rows, label) - prices
        if others and _errors_spared(candidates, label, rows) > worth.max() - ROUNDING:
            rule = others
        else:
            tied = np.flatnonzero(worth > worth.max() - ROUNDING).tolist()
            rule = (*others, _one_of_the_best(candidates, tied, old))
    return rule


def _errors_spared(candidates: Candidates, label: int, rows: Rows) -> float:
    """What a rule for this class gains by taking these rows, which are all at stake."""
    weighed = candidates.counts(rows) * candidates.weights
    right = weighed[label]
    wrong = weighed.sum() - right
    return right - wrong


def _one_of_the_best(candidates: Candidates, tied: list[int], old: int | None) -> int:
    """The old condition if it is among them, or else the first.

    Of equally good cuts the middle one is taken, which leaves most room on both sides.
    """
    chosen = tied[0]
    if old is not None and old in tied:
        chosen = old
    conditions = candidates.conditions
    column, _, sign = conditions[chosen]
    if sign not in ORDER_SIGNS:
        return chosen
    cuts = [k for k in tied if conditions[k].column == column and conditions[k].sign == sign]
    return cuts[len(cuts) // 2]
