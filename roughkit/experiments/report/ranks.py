"""Tests of several methods over several data sets, after Demšar (2006).

The input is a frame of scores, with a row for each data set and a column for each method. Each
data set counts once. On each, the methods are ranked from 1 for the best, and tied methods share
the mean of their ranks.

1. Friedman's test asks whether the methods differ at all. Two methods skip this step.
2. If they do, each pair is decided: by Wilcoxon's signed-rank test on the scores, with Holm's
   correction for the number of pairs; or else by Nemenyi's critical difference of mean ranks.

As in Demšar's formulas, n is the number of data sets and k the number of methods.
"""

from itertools import combinations, permutations, product
from math import factorial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from ..._checks import listed, number, one_of

TESTS = {"wilcoxon": "Wilcoxon's test with Holm's correction", "nemenyi": "Nemenyi's test"}
LEAST_DATASETS = 5
DECIMALS = 9  # scores that agree to so many decimals tie, so that rounding errors win nothing
SHUFFLES = 19_999  # Friedman's test lists all permutations up to this many, and else samples them
CONFIDENCE = 0.999  # that a p-value from that sample is not too small


class Win(NamedTuple):
    """Two methods that differ significantly."""

    winner: str
    loser: str


class SignedRanks(NamedTuple):
    """The outcome of Wilcoxon's test."""

    plus: float  # R+, the sum of the ranks of the positive differences
    minus: float  # R−, that of the negative ones
    p: float


class RankTest(NamedTuple):
    """What `rank_methods` found. With too little to test, only the three texts are filled.

    Attributes
    ----------
    text : str
        The answer to "are the differences real?", fit for a paper.
    finding : str
        The same without the level, to follow a comma in a sentence of your own.
    advice : str
        What the author should know, if anything.
    ranks : dict
        Each method's mean rank, best first.
    pairs : DataFrame
        A row for each pair, by rising p. `method` has the better mean rank, by `rank gap`, and
        `against` the worse. `R+` (for `method`), `R−`, `p` and `Holm p` are from Wilcoxon's test.
        `differ` is the answer of the test that decides.
    alike : list of lists
        The largest groups in which no pair differs.
    critical_difference : float or None
        Nemenyi's, if his test decides.
    overall : dict
        Friedman's "χ²" and "p", and Iman and Davenport's "F" with its "critical F".
    against_first : DataFrame
        Holm's and Bonferroni–Dunn's tests of the first column's method against each other one.
        It is empty for two methods.
    """

    text: str
    finding: str
    advice: str
    ranks: dict[str, float] = {}
    pairs: pd.DataFrame = pd.DataFrame()
    alike: list[list[str]] = []
    critical_difference: float | None = None
    overall: dict[str, float] = {}
    against_first: pd.DataFrame = pd.DataFrame()

    @property
    def wins(self) -> list[Win]:
        """The winner and loser of each pair that differs, in the order of `pairs`."""
        test = "wilcoxon" if self.critical_difference is None else "nemenyi"
        return _wins(self.pairs, test)


def rank_methods(
    scores: pd.DataFrame,
    *,
    highest_first: bool = False,
    level: float = 0.05,
    test: str = "wilcoxon",
) -> RankTest:
    """Test whether methods differ over several tables.

    With more than two methods, no pair differs unless Friedman's test first finds a difference.

    Parameters
    ----------
    scores : DataFrame
        A column for each method and a row for each table. Empty columns are left out, and then
        rows with a gap.
    highest_first : bool
        Whether a higher score is better.
    level : float
        The level of significance: among equal methods, at most this share of experiments finds a
        difference.
    test : {"wilcoxon", "nemenyi"}
        The test that decides which pairs differ. Two methods always get Wilcoxon's, since it is
        exact.
    """
    check_rank_test(level, test)
    complete = scores.dropna(axis=1, how="all").dropna().astype(float).round(DECIMALS)
    if not highest_first:
        complete = -complete  # from here on, higher is better
    left_out = _left_out_text(scores, complete)

    n, k = complete.shape
    if n < LEAST_DATASETS or k < 2:
        advice = (
            f"A test needs {LEAST_DATASETS} data sets and 2 methods, and this run has {n} and {k}."
        )
        return RankTest(
            text=f"No test of significance was made.{left_out}",
            finding=f"no test of significance was made.{left_out}",
            advice=advice,
        )
    if k == 2:
        test = "wilcoxon"

    ranks = complete.rank(axis=1, ascending=False)
    mean_ranks = ranks.mean().sort_values(kind="stable")
    overall = friedman(ranks.to_numpy(), level)
    pairs = _test_pairs(complete, mean_ranks)

    critical_difference = None
    if test == "nemenyi":
        critical_difference = nemenyi(n, k, level)
        pairs["differ"] = pairs["rank gap"] > critical_difference
    else:
        pairs["differ"] = pairs["Holm p"] < level

    if k > 2 and overall["p"] >= level:
        pairs["differ"] = False
        finding = f"Friedman's test finds no significant difference among the {k} methods"
    else:
        finding = _pairs_text(_wins(pairs, test), test, k)

    return RankTest(
        text=f"At the {100 * level:g}% level, {finding}.{left_out}",
        finding=f"{finding}.{left_out}",
        advice=_power_advice(n, k, level) if test == "wilcoxon" else "",
        ranks=mean_ranks.to_dict(),
        pairs=pairs,
        alike=_alike_groups(list(mean_ranks.index), _wins(pairs, test)),
        critical_difference=critical_difference,
        overall=overall,
        against_first=_against_first(ranks) if k > 2 else pd.DataFrame(),
    )


def check_rank_test(level: float, test: str) -> None:
    """Refuse arguments that `rank_methods` would refuse, so that a run can stop before its work.

    Parameters
    ----------
    level, test
        As for `rank_methods`.
    """
    number("level", level, 1e-3, 0.5)
    one_of("test", test, TESTS)


# The tests


def friedman(ranks: np.ndarray, level: float) -> dict[str, float]:
    """Friedman's test, on an array of ranks with a row for each data set.

    χ² and Iman and Davenport's F are as Demšar gives them, with no correction for ties, so that a
    reader can check them from the mean ranks. p comes from permutations, since the p of the χ²
    distribution is too small for few data sets.
    """
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2  # 0 is the rank that equal methods can expect
    chi_squared = 12 * _spread(centred.sum(axis=0)) / (n * k * (k + 1))
    greatest = n * (k - 1)  # χ² when all data sets rank the methods in one order
    f = np.inf
    if chi_squared < greatest:
        f = (n - 1) * chi_squared / (greatest - chi_squared)
    return {
        "χ²": chi_squared,
        "p": _permutation_p(centred),
        "F": f,
        "critical F": stats.f.ppf(1 - level, k - 1, (k - 1) * (n - 1)),
    }


def _spread(rank_sums: np.ndarray) -> np.ndarray:
    """The sum of squares of the methods' centred rank sums, which lie along the last axis."""
    return (rank_sums**2).sum(axis=-1)


def _permutation_p(centred: np.ndarray) -> float:
    """The chance of rank sums at least as spread out as these, if the methods are equal.

    Among equal methods, every order of the ranks within a data set (a row) is equally likely.
    Where those orders are too many to list, this is an upper confidence limit for the chance, from
    a fixed sample. Ranks are multiples of 0.5, so their sums compare without rounding.
    """
    n, k = centred.shape
    observed = _spread(centred.sum(axis=0))
    if factorial(k) ** n <= SHUFFLES:
        orders_of_rows = [permutations(row) for row in centred]
        all_tables = np.array(list(product(*orders_of_rows)))  # table, data set, method
        return float(np.mean(_spread(all_tables.sum(axis=1)) >= observed))

    rng = np.random.default_rng(0)
    rank_sums = np.zeros((SHUFFLES, k))
    for row in centred:
        rank_sums += rng.permuted(np.tile(row, (SHUFFLES, 1)), axis=1)
    as_extreme = int(np.sum(_spread(rank_sums) >= observed))
    if as_extreme == SHUFFLES:
        return 1.0
    # Clopper and Pearson's upper limit for a proportion.
    return stats.beta.ppf(CONFIDENCE, as_extreme + 1, SHUFFLES - as_extreme)


def wilcoxon(differences: pd.Series) -> SignedRanks:
    """The signed-rank test (Wilcoxon, 1945), with its exact two-sided p.

    Zeros are dropped. The other differences are ranked by size, and ties share their mean rank.
    SciPy cannot do this for us: its exact method assumes that there are no ties, and its
    permutations are exact only for a few data sets.
    """
    differences = differences.round(DECIMALS)
    differences = differences[differences != 0]
    # A mean rank ends in .0 or .5. Twice that is whole, and can index an array.
    doubled_ranks = (2 * differences.abs().rank()).astype(int)
    plus = doubled_ranks[differences > 0].sum()
    minus = doubled_ranks[differences < 0].sum()

    # chances[s] is the chance that `plus` is s, if each sign is a coin toss.
    chances = np.ones(1)
    for rank in doubled_ranks:
        if_negative = np.pad(chances, (0, rank))  # each sum stays
        if_positive = np.pad(chances, (rank, 0))  # each sum grows by this rank
        chances = (if_negative + if_positive) / 2
    one_tail = float(chances[: min(plus, minus) + 1].sum())
    return SignedRanks(plus / 2, minus / 2, min(1.0, 2 * one_tail))


def holm(p: pd.Series) -> pd.Series:
    """Holm's (1979) adjusted p-values, under the same labels, in rising order.

    Of m values, the smallest is multiplied by m, the next by m − 1, and so on. None may then be
    below an earlier one, or above 1.
    """
    factors = np.arange(len(p), 0, -1)
    return (p.sort_values() * factors).cummax().clip(upper=1)


def nemenyi(n: int, k: int, level: float) -> float:
    """Nemenyi's critical difference: two methods differ if their mean ranks are further apart."""
    studentized_range = stats.studentized_range.ppf(1 - level, k, np.inf)
    return float(studentized_range * _standard_error(n, k) / np.sqrt(2))


def _standard_error(n: int, k: int) -> float:
    """Of the difference between two mean ranks, if all methods are equal."""
    return np.sqrt(k * (k + 1) / (6 * n))


def _test_pairs(scores: pd.DataFrame, mean_ranks: pd.Series) -> pd.DataFrame:
    """`RankTest.pairs`, without `differ`. Higher scores are better, and `mean_ranks` is sorted."""
    rows = []
    for method, against in combinations(mean_ranks.index, 2):
        signed_ranks = wilcoxon(scores[method] - scores[against])
        rows.append(
            {
                "method": method,
                "against": against,
                "rank gap": mean_ranks[against] - mean_ranks[method],
                "R+": signed_ranks.plus,
                "R−": signed_ranks.minus,
                "p": signed_ranks.p,
            }
        )
    pairs = pd.DataFrame(rows).sort_values("p", kind="stable", ignore_index=True)
    pairs["Holm p"] = holm(pairs["p"])
    return pairs


def _against_first(ranks: pd.DataFrame) -> pd.DataFrame:
    """Test the first column's mean rank against each other one. z > 0 where the first is better."""
    n, k = ranks.shape
    mean_ranks = ranks.mean()
    z = (mean_ranks.iloc[1:] - mean_ranks.iloc[0]) / _standard_error(n, k)
    p = pd.Series(2 * stats.norm.sf(z.abs()), index=z.index)  # two-sided
    bonferroni_dunn = (p * (k - 1)).clip(upper=1)
    tests = {"z": z, "p": p, "Holm p": holm(p), "Bonferroni–Dunn p": bonferroni_dunn}
    return pd.DataFrame(tests, index=z.index).rename_axis("against")


# What follows from the pairs


def _wins(pairs: pd.DataFrame, test: str) -> list[Win]:
    """Who won each pair that differs, by the test that decided it."""
    wins = []
    for pair in pairs.to_dict("records"):
        if not pair["differ"]:
            continue
        # `method` has the better mean rank, but Wilcoxon's test may favour the other.
        if test == "wilcoxon" and pair["R+"] < pair["R−"]:
            wins.append(Win(winner=pair["against"], loser=pair["method"]))
        else:
            wins.append(Win(winner=pair["method"], loser=pair["against"]))
    return wins


def _alike_groups(order: list[str], wins: list[Win]) -> list[list[str]]:
    """The largest groups of two or more methods in which none beats another, sorted as `order` is.

    Begin with one group of all. For each win, replace a group that holds both methods by two: one
    without the winner, and one without the loser. Under Wilcoxon's test a group may skip a rank.
    """
    groups = {frozenset(order)}
    for winner, loser in wins:
        split = set()
        for group in groups:
            if winner in group and loser in group:
                split.add(group - {winner})
                split.add(group - {loser})
            else:
                split.add(group)
        # Drop each group that lies within another.
        groups = {group for group in split if not any(group < other for other in split)}
    in_order = [sorted(group, key=order.index) for group in groups if len(group) > 1]
    return sorted(in_order, key=lambda group: [order.index(method) for method in group])


# The sentences


def _pairs_text(wins: list[Win], test: str, k: int) -> str:
    """What the test of pairs found, to follow "At the 5% level,"."""
    if k == 2:
        subject = "Wilcoxon's test"
    else:
        subject = (
            f"Friedman's test finds that the methods differ as a group. Pair by pair, {TESTS[test]}"
        )
    if not wins:
        return f"{subject} has too little evidence to name a winner"
    beaten_by: dict[str, list[str]] = {}
    for winner, loser in wins:
        beaten_by.setdefault(winner, []).append(str(loser))
    clauses = [f"{name} is better than {_with_and(losers)}" for name, losers in beaten_by.items()]
    return f"{subject} finds that {'; '.join(clauses)}"


def _with_and(names: list[str]) -> str:
    """The names as in "a, b and c"."""
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _left_out_text(scores: pd.DataFrame, complete: pd.DataFrame) -> str:
    """A sentence, after a space, on the methods and data sets that `complete` lacks; or nothing."""
    methods = scores.columns.difference(complete.columns)
    datasets = scores.index.difference(complete.index)
    names = [*methods, *datasets]
    if not names:
        return ""
    return f" Left out for failed runs: {listed(names, most=99, show=str)}."


def _power_advice(n: int, k: int, level: float) -> str:
    """A warning if the data sets are too few for Wilcoxon's test to find any difference.

    Winning on all n data sets gives the least p, which is 2 / 2ⁿ, and Holm's correction multiplies
    it by the number of pairs. That is below the level only if n > 1 + log₂(pairs / level).
    """
    pairs = k * (k - 1) // 2
    needed = int(np.log2(pairs / level)) + 2
    if n >= needed:
        return ""
    return (
        f"With {k} methods, Wilcoxon's test needs {needed} data sets to find any difference, "
        f"and has {n}."
    )
