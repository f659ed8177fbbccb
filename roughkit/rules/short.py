"""A short ordered list of rules for noisy tables, chosen by the length of its description.

The list is built by *covering*: find the best rule for a class, set aside the rows that it matches,
and go on with the rest. `beam.py` finds each rule. The last rule, the *default*, has no conditions
and takes the rows that are left.
"""

from typing import NamedTuple

import numpy as np

from .._checks import number
from ..binning import discretize, quantile_cuts
from ..measures import entropy_bits
from ..table import DecisionTable, Names, require_decision
from .beam import BeamSearch, Candidates
from .conditions import Conditions, rows_meeting
from .model import RuleList, Rules

DEFAULT_MAX_LENGTH = 6
SMALL_TABLE = 30  # rows, among which a true rule saves too few bits to be told from chance
DECILES = 10


class Covering(NamedTuple):
    """An ordered list of rules. `counts[rule, label]` training rows of that class fall to it."""

    rules: list[Conditions]
    counts: np.ndarray

    def errors(self) -> int:
        """How many training rows are not in the largest class of their rule."""
        return int(self.counts.sum() - self.counts.max(axis=1).sum())

    def bits(self, price: float) -> float:
        """The bits that describe the rules, at this price a condition, and then the labels."""
        n_conditions = sum(len(rule) for rule in self.rules)
        return price * n_conditions + entropy_bits(self.counts).sum()


def short_rules(
    table: DecisionTable, attributes: Names | None = None, *, max_length: int | None = None
) -> Rules:
    """An ordered list with a default, in the manner of Clark and Niblett's CN2 (1989).

    The first rule that a row meets decides it. Conditions are `=` and `≠` on categories, and `≤`
    and `>` at a numeric column's deciles or a binned one's cuts.

    For each class in order of size, a beam search adds the rule that saves most bits in saying
    which of the remaining rows have that class, less the bits that name its conditions, until none
    saves any. A rule is mostly right, on at least 3 rows. Of the lists for rising and for falling
    class size, the one with the shorter description is kept. A table of at most 30 rows is too
    small for that test, and gets the list that fits it best.

    Parameters
    ----------
    table : DecisionTable
        Its measurements need no binning.
    attributes : list of names, optional
        The attributes that rules may test; a `Reduct` will do. By default all.
    max_length : int, optional
        The most conditions in one rule. By default 6.

    Examples
    --------
    >>> import roughkit as rk
    >>> rules = short_rules(rk.datasets.load("house-votes-84"), max_length=1)
    >>> rules.to_frame()["conditions"].iloc[-1]
    'otherwise'
    """
    require_decision(table)
    if max_length is None:
        max_length = DEFAULT_MAX_LENGTH
    longest = number("max_length", max_length, 1, whole=True)
    table = table.select(table.attributes[j] for j in sorted(table.columns(attributes)))
    is_small = len(table) <= SMALL_TABLE
    # In a small table, that many bins allow a cut between any two values.
    table = _binned_by_quantiles(table, SMALL_TABLE if is_small else DECILES)

    candidates = Candidates(table)
    class_sizes = np.bincount(table.decision_codes, minlength=len(table.classes))
    rising = np.argsort(class_sizes, kind="stable")
    orders = [rising, rising[::-1]]
    lists = [_cover(table, candidates, order, longest, exact=False) for order in orders]
    if is_small:
        lists += [_cover(table, candidates, order, longest, exact=True) for order in orders]
        fewest_errors = min(found.errors() for found in lists)
        lists = [found for found in lists if found.errors() == fewest_errors]
    best = min(lists, key=lambda found: found.bits(candidates.price))
    return RuleList(table, best.rules, best.counts, class_sizes)


def _binned_by_quantiles(table: DecisionTable, bins: int) -> DecisionTable:
    """The table with each measurement cut into at most so many bins of about equal size."""
    cuts = {
        table.attributes[column]: quantile_cuts(table, column, bins)
        for column in table.columns(table.numeric)
    }
    return discretize(table, cuts=cuts)


def _cover(
    table: DecisionTable, candidates: Candidates, classes: np.ndarray, max_length: int, exact: bool
) -> Covering:
    """The list that takes the classes in this order. If `exact`, only its default makes errors."""
    labels = table.decision_codes
    rows_left = np.arange(len(table))
    rules = []
    counts = []
    for label in classes:
        in_class = labels == label
        while True:
            search = BeamSearch(table.codes, candidates, rows_left, in_class, exact)
            rule = search.best_rule(max_length)
            if not rule:
                break
            taken = rows_meeting(table.codes, rule, rows_left)
            rules.append(rule)
            counts.append(np.bincount(labels[taken], minlength=len(classes)))
            rows_left = np.setdiff1d(rows_left, taken, assume_unique=True)

    # A last rule that agrees with the default changes no prediction, so it joins the default.
    default_counts = np.bincount(labels[rows_left], minlength=len(classes))
    while rules and counts[-1].argmax() == default_counts.argmax():
        rules.pop()
        default_counts += counts.pop()
    return Covering([*rules, ()], np.array([*counts, default_counts]))
