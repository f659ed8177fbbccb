"""A short ordered list of rules for noisy tables.

The list is built by *covering*: find a good rule, set aside the rows that it matches, and go on
with the rest. The last rule, the *default*, has no conditions and takes the rows that are left.
`beam.py` finds each rule, and `polish.py` improves the finished list.
"""

import math
from collections.abc import Callable, Iterable
from operator import attrgetter

import numpy as np

from .._checks import number
from .._weights import ClassWeight, class_weights
from ..kernels.arrays import Rows
from ..measures import entropy_bits
from ..table import DecisionTable, Names, require_decision
from .beam import FEWEST_RIGHT_ROWS, BeamSearch, Found
from .candidates import Candidates, Rule, without
from .model import RuleList, Rules
from .polish import Step, polished

Merit = Callable[[Found], float]

DEFAULT_MAX_LENGTH = 6
SMALL_TABLE = 30  # rows, among which a true rule saves too few bits to be told from chance
PRICE_SHARE = 0.6  # of the bits that name a condition; many candidates say nearly the same
CLASSES_PER_STEP = 3  # searched again for each rule, however many classes there are
DECIMALS = 6  # errors, bits and merits are rounded, so that equal ones tie
PURITY: Merit = attrgetter("purity")
SAVING: Merit = attrgetter("saving")


def short_rules(
    table: DecisionTable,
    attributes: Names | None = None,
    *,
    max_length: int | None = None,
    class_weight: ClassWeight = None,
) -> Rules:
    """An ordered list with a default, in the manner of Clark and Niblett's CN2 (1989).

    The first rule that a row meets decides it. Conditions are `=` and `≠` on categories, and `≤`
    and `>` on a numeric column, or at a binned one's cuts.

    A beam search finds each class's rule that saves most bits in saying which of the remaining rows
    have that class, less a price for its conditions. The best of these rules joins the list, until
    none saves any. Then each rule is changed or dropped where that spares the list errors. Last
    come rules that find where a rare class lives, even if it stays a minority there. A table of at
    most 30 rows is too small for such tests, and gets the list that fits it best.

    Parameters
    ----------
    table : DecisionTable
        Its measurements need no binning.
    attributes : list of names, optional
        The attributes that rules may test; a `Reduct` will do. By default all.
    max_length : int, optional
        The most conditions in one rule. By default 6.
    class_weight : "balanced" or dict of numbers, optional
        What a row of each class counts for. "balanced" gives every class the same total, so that a
        rare one is predicted more often. Support, confidence and coverage stay plain counts.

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
    weights = class_weights(table, class_weight)
    candidates = Candidates(table, weights)

    # The purest rule first is mostly more accurate, and the greatest saving first is shorter.
    lists = [_priced_list(candidates, longest, merit) for merit in (SAVING, PURITY)]
    if len(table) <= SMALL_TABLE:
        lists += _exact_lists(candidates, longest)
        fewest_errors = min(_errors(candidates, steps) for steps in lists)
        lists = [steps for steps in lists if _errors(candidates, steps) == fewest_errors]
    best = _tidied(candidates, min(lists, key=lambda steps: _bits(candidates, steps)))

    header, premises = candidates.in_table_terms([step.rule for step in best])
    counts = np.array([candidates.counts(step.rows) for step in best])
    return RuleList(header, premises, counts, counts.sum(axis=0), weights=weights)


def _priced_list(candidates: Candidates, max_length: int, merit: Merit) -> list[Step]:
    """A list of rules that pay for their conditions, polished, with rules for rare classes."""
    search = BeamSearch(candidates, max_length, PRICE_SHARE)
    steps = _cover(search, candidates.all_rows, range(len(candidates.weights)), merit)
    steps = _as_list(candidates, polished(candidates, steps, max_length), FEWEST_RIGHT_ROWS)
    return _with_rare_classes(candidates, steps, max_length)


def _exact_lists(candidates: Candidates, max_length: int) -> list[list[Step]]:
    """Two lists in which only the default errs: with the classes by rising and by falling size."""
    search = BeamSearch(candidates, max_length, price_share=0)
    rising = np.argsort(candidates.counts(candidates.all_rows), kind="stable").tolist()
    lists = []
    for labels in (rising, rising[::-1]):
        rules = []
        rows_left = candidates.all_rows
        for label in labels:
            *steps, default = _cover(search, rows_left, [label], SAVING)
            rules += [step.rule for step in steps]
            rows_left = default.rows
        lists.append(_tidied(candidates, _as_list(candidates, rules, fewest_right=1)))
    return lists


def _cover(search: BeamSearch, rows: Rows, labels: Iterable[int], merit: Merit) -> list[Step]:
    """Rules for these classes among these rows, until none saves any bits, and then the default.

    Each step takes the rule of most merit. It searches only the classes whose last rules had most,
    and others if these have no rule left.
    """
    candidates = search.candidates
    last_merit = dict.fromkeys(labels, math.inf)  # so that the first step searches every class
    steps: list[Step] = []
    while True:
        counts = candidates.counts(rows)
        found: dict[int, Found] = {}
        for place, label in enumerate(sorted(last_merit, key=lambda label: -last_merit[label])):
            if found and place >= CLASSES_PER_STEP and last_merit[label] < math.inf:
                break
            last_merit[label] = 0
            if rule := search.best_rule(rows, counts, label):
                found[label] = rule
                last_merit[label] = round(merit(rule), DECIMALS)
        if not found:
            return [*steps, Step((), rows)]
        best = found[max(found, key=lambda label: last_merit[label])]
        steps.append(Step(best.rule, best.rows))
        rows = candidates.rest(rows, best.rows)


def _as_list(candidates: Candidates, rules: list[Rule], fewest_right: int) -> list[Step]:
    """The rules with their rows, and a default. A rule goes if it is left too few right rows."""
    steps = []
    rows_left = candidates.all_rows
    for rule in rules:
        taken = candidates.meeting(rule, rows_left)
        if _support(candidates, taken) >= fewest_right and len(taken) < len(rows_left):
            steps.append(Step(rule, taken))
            rows_left = candidates.rest(rows_left, taken)

    # The default also decides new rows with gaps, so a few stray rows may not choose its class.
    if steps and _support(candidates, rows_left) < fewest_right:
        rows_left = np.append(rows_left, steps.pop().rows)
    # A last rule that agrees with the default changes no prediction, so it joins the default.
    while steps and _decision(candidates, steps[-1].rows) == _decision(candidates, rows_left):
        rows_left = np.append(rows_left, steps.pop().rows)
    return [*steps, Step((), rows_left)]


def _with_rare_classes(candidates: Candidates, steps: list[Step], max_length: int) -> list[Step]:
    """The list with rules that say where a class lives, even if it stays a minority there.

    They are sought among the default's rows, and for a class that no rule predicts, among every
    rule's. Such a rule stands before the one whose rows it takes, and repeats its conditions. As it
    need not spare any error, it pays in full for its new conditions, and for the class's share.
    """
    labels = set(range(len(candidates.weights)))
    unpredicted = labels - {_decision(candidates, step.rows) for step in steps}
    longer_list = []
    for rule, rows in steps:
        sought = unpredicted if rule else labels - {_decision(candidates, rows)}
        bits_of_share = math.log2(len(rows)) / 2  # a share of n rows is known to within 1 / √n
        search = BeamSearch(
            candidates, max_length - len(rule), price_share=1, least_saving=bits_of_share
        )
        for part in _cover(search, rows, sorted(sought), PURITY):
            longer_list.append(Step(rule + part.rule, part.rows))
    return longer_list


def _tidied(candidates: Candidates, steps: list[Step]) -> list[Step]:
    """The list without the conditions that a rule's others imply on the rows that reach it."""
    tidied = []
    rows_left = candidates.all_rows
    for rule, rows in steps:
        kept = rule
        for candidate in rule:
            shorter = without(kept, candidate)
            if shorter and len(candidates.meeting(shorter, rows_left)) == len(rows):
                kept = shorter
        tidied.append(Step(kept, rows))
        rows_left = candidates.rest(rows_left, rows)
    return tidied


def _decision(candidates: Candidates, rows: Rows) -> int:
    return candidates.decision(candidates.counts(rows))


def _support(candidates: Candidates, rows: Rows) -> int:
    """How many of a rule's rows have its decision."""
    counts = candidates.counts(rows)
    return int(counts[candidates.decision(counts)])


def _weighed_counts(candidates: Candidates, steps: list[Step]) -> np.ndarray:
    """For each rule and class, the weight of the training rows."""
    return np.array([candidates.counts(step.rows) for step in steps]) * candidates.weights


def _errors(candidates: Candidates, steps: list[Step]) -> float:
    """The weight of the training rows that the list decides wrongly."""
    counts = _weighed_counts(candidates, steps)
    return round(counts.sum() - counts.max(axis=1).sum(), DECIMALS)


def _bits(candidates: Candidates, steps: list[Step]) -> float:
    """The bits that describe the rules, with one to end each, and then the rows' classes."""
    rule_bits = sum(PRICE_SHARE * candidates.price(step.rule) + 1 for step in steps)
    return round(rule_bits + entropy_bits(_weighed_counts(candidates, steps)).sum(), DECIMALS)
