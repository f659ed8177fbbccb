"""The beam search for one rule of a short list.

A rule is judged by the bits that it *saves*. To say which of some rows have a class takes their
number times the entropy of that yes-or-no question. A rule parts the rows into those inside it and
those outside, and asking in each part takes fewer bits. Against that stands the *price* of its
conditions. A row inside the rule is *right* if it has the class, and otherwise *wrong*.

An *exact* rule is for tables too small for that test. It has no wrong row, and pays no price.
"""

import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..kernels.arrays import Rows
from ..kernels.conditions import ROUNDING, Question, best_conditions
from .candidates import Candidates, Rule

BEAM_WIDTH = 5
FEWEST_RIGHT_ROWS = 3


class Found(NamedTuple):
    """A rule for a class, with the rows inside it."""

    rule: Rule
    rows: Rows
    saving: float
    purity: float  # the share of its rows that are right, with one right and one wrong row added


class Trial(NamedTuple):
    """A rule that may enter the beam."""

    rule: Rule
    saving: float
    right: float
    wrong: float
    ceiling: float  # no longer rule that starts so can save more
    parent_rows: Rows  # those that meet all its conditions but the last


class BeamSearch:
    """The search for rules of at most `max_length` conditions.

    A condition's price is `price_share` of the bits that name it. With 0, the rules are exact.
    A rule must save more than `least_saving` bits.
    """

    def __init__(
        self, candidates: Candidates, max_length: int, price_share: float, least_saving: float = 0
    ) -> None:
        self.candidates = candidates
        self.max_length = max_length
        self.prices = price_share * candidates.bits
        self.least_saving = least_saving
        self.exact = price_share == 0
        self.fewest_right = 1 if self.exact else FEWEST_RIGHT_ROWS

    def best_rule(self, rows: Rows, counts: np.ndarray, label: int) -> Found | None:
        """The rule for this class that saves most bits, if any does, among rows with these counts.

        The *beam* holds the most promising rules of one length, each with the rows inside it. Every
        round tries each of them with each candidate added, and keeps the best as the next beam.
        """
        candidates = self.candidates
        if not self.fewest_right <= counts[label] < len(rows) or not candidates.conditions:
            return None
        weight = float(candidates.weights[label])
        members = weight * counts[label]
        total = counts @ candidates.weights
        others = total - members
        # Heavy rows are no more evidence than light ones, so prices rise with the mean weight.
        prices = self.prices * (total / len(rows))
        least_right = weight * (self.fewest_right - 0.5)  # half a row allows for rounding
        question = Question(members, others, least_right, most_wrong=math.inf)

        best = None
        best_saving = self.least_saving
        beam: dict[Rule, Rows] = {(): rows}
        for _ in range(self.max_length):
            trials = self._longer_rules(beam, label, question, prices)
            answers = trials
            if self.exact:
                flawless = question._replace(most_wrong=ROUNDING)
                answers = self._longer_rules(beam, label, flawless, prices)
            if answers and answers[0].saving > best_saving + ROUNDING:
                best = answers[0]
                best_saving = best.saving
            beam = {
                trial.rule: candidates.meeting(trial.rule[-1:], trial.parent_rows)
                for trial in trials
                if trial.wrong > ROUNDING and trial.ceiling > best_saving
            }
            if not beam:
                break
        if best is None:
            return None

        inside = candidates.meeting(best.rule[-1:], best.parent_rows)
        purity = (best.right + 1) / (best.right + best.wrong + 2)
        return Found(best.rule, inside, best.saving, purity)

    def _longer_rules(
        self, beam: dict[Rule, Rows], label: int, question: Question, prices: np.ndarray
    ) -> list[Trial]:
        """The best rules that have one more condition, the best first; on a tie, the earlier."""
        training = self.candidates.training
        trials: dict[Hashable, Trial] = {}
        for rule, rows in beam.items():
            paid = float(sum(prices[candidate] for candidate in rule))
            found = best_conditions(training, rows, label, question, prices, BEAM_WIDTH)
            for candidate, saving, right, wrong, ceiling in found.tolist():
                longer = (*rule, int(candidate))
                trial = Trial(longer, saving - paid, right, wrong, ceiling - paid, rows)
                trials.setdefault(self._identity(trial), trial)
        # Rounded, so that equal savings tie.
        ranked = sorted(trials.values(), key=lambda trial: -round(trial.saving / ROUNDING))
        return ranked[:BEAM_WIDTH]

    def _identity(self, trial: Trial) -> Hashable:
        """What two trials share if the beam should hold only the first.

        Equal counts mostly mean the same rows, in other words. Not so in a small table.
        """
        if self.exact:
            return frozenset(trial.rule)
        return round(trial.right / ROUNDING), round(trial.wrong / ROUNDING)
