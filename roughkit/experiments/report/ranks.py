"""Tests of several methods over several tables, which are the blocks of every test (Demšar, 2006)."""

from itertools import combinations, permutations, product
from math import factorial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from ..._checks import listed, number, one_of

TESTS = {"wilcoxon": "Wilcoxon's test with Holm's correction", "nemenyi": "Nemenyi's test"}
LEAST_DATASETS = 5
SHUFFLES = 19_999


class Win(NamedTuple):
    """Two methods that differ significantly."""

    winner: str
    loser: str


class RankTest(NamedTuple):
    """What `rank_methods` found. With too little to test, all but `text` and `advice` are empty."""

    text: str  # the answer to "are the differences real?", fit for a paper
    advice: str  # for the author alone
    ranks: dict[str, float] = {}  # mean ranks, best first
    pairs: pd.DataFrame = (
        pd.DataFrame()
    )  # both tests of each pair; `differ` is the chosen one's answer
    alike: list[list[str]] = []  # the largest groups in which no pair differs
    critical_difference: float | None = None  # if Nemenyi's test decides
    overall: dict[
        str, float
    ] = {}  # Friedman's χ² and p, and Iman and Davenport's F with its critical value
    against_first: pd.DataFrame = (
        pd.DataFrame()
    )  # Holm's and Bonferroni-Dunn's tests, for more than two methods

    @property
    def wins(self) -> list[Win]:
        """The winner and loser of each pair that differs, in the order of `pairs`."""
        wins = []
        for pair in self.pairs.to_dict("records"):
            if not pair["differ"]:
                continue
            # Wilcoxon's test may favour the method with the worse mean rank.
            if self.critical_difference is None and pair["R+"] < pair["R−"]:
                wins.append(Win(pair["against"], pair["method"]))
            else:
                wins.append(Win(pair["method"], pair["against"]))
        return wins


def rank_methods(
    scores: pd.DataFrame,
    *,
    highest_first: bool = False,
    level: float = 0.05,
    test: str = "wilcoxon",
) -> RankTest:
    """Test whether methods differ over several tables. With more than two, Friedman's test must first say so.

    Parameters
    ----------
    scores : DataFrame
        A column for each method and a row for each table. Empty columns are left out, and then rows with a gap.
    highest_first : bool
        Whether a higher score is better.
    level : float
        The level of significance: among equal methods, at most this share of experiments finds a difference.
    test : {"wilcoxon", "nemenyi"}
        The test that decides which pairs differ. Two methods always get Wilcoxon's, since it is exact.
    """
    level, test = number("level", level, 1e-3, 0.5), one_of("test", test, TESTS)
    blocks = scores.dropna(axis=1, how="all").dropna().astype(float).round(9) * (
        1 if highest_first else -1
    )
    left = [*scores.columns.difference(blocks.columns), *scores.index.difference(blocks.index)]
    left_out, (n, k) = (
        f" Left out for failed runs: {listed(left, 99, str)}." if left else "",
        blocks.shape,
    )
    if n < LEAST_DATASETS or k < 2:
        advice = (
            f"A test needs {LEAST_DATASETS} data sets and 2 methods, and this run has {n} and {k}."
        )
        return RankTest(f"No test of significance was made.{left_out}", advice)
    ranks = blocks.rank(axis=1, ascending=False)
    mean, error = ranks.mean().sort_values(kind="stable"), np.sqrt(k * (k + 1) / (6 * n))
    overall, test = friedman(ranks.to_numpy(), level), test if k > 2 else "wilcoxon"
    critical = float(stats.studentized_range.ppf(1 - level, k, np.inf) * error / np.sqrt(2))
    rows = [
        (a, b, mean[b] - mean[a], *wilcoxon(blocks[a] - blocks[b]))
        for a, b in combinations(mean.index, 2)
    ]
    pairs = pd.DataFrame(rows, columns=["method", "against", "rank gap", "R+", "R−", "p"])
    pairs = pairs.sort_values("p", kind="stable", ignore_index=True).assign(
        **{"Holm p": lambda own: holm(own["p"])}
    )
    gate = k == 2 or overall["p"] < level
    pairs["differ"] = (
        pairs["Holm p"] < level if test == "wilcoxon" else pairs["rank gap"] > critical
    ) & gate
    found = pairs[pairs["differ"]]
    text, advice = _answer(found, test, level, k, gate) + left_out, ""
    if test == "wilcoxon" and n < (needed := int(np.log2(len(pairs) / level)) + 2):
        advice = f"With {k} methods, Wilcoxon's test needs {needed} data sets to find any difference, and has {n}."
    alike, scale = _alike(list(mean.index), found), critical if test == "nemenyi" else None
    first = _against_first(ranks.mean(), error) if k > 2 else pd.DataFrame()
    return RankTest(text, advice, mean.to_dict(), pairs, alike, scale, overall, first)


def _answer(found: pd.DataFrame, test: str, level: float, methods: int, gate: bool) -> str:
    start = f"At the {100 * level:g}% level,"
    if not gate:
        return (
            f"{start} Friedman's test finds no significant difference among the {methods} methods."
        )
    name = TESTS[test] if methods > 2 else "Wilcoxon's test"
    overall = "Friedman's test finds that the methods differ as a group. Pair by pair, "
    start += f" {overall if methods > 2 else ''}{name}"
    beaten: dict[str, list[str]] = {}
    for a, b, lead in zip(
        found["method"], found["against"], found["R+"] - found["R−"], strict=True
    ):
        winner, loser = (b, a) if test == "wilcoxon" and lead < 0 else (a, b)
        beaten.setdefault(winner, []).append(str(loser))
    lists = {
        name: f"{', '.join(others)} and {last}" if others else last
        for name, (*others, last) in beaten.items()
    }
    wins = "; ".join(f"{winner} is better than {losers}" for winner, losers in lists.items())
    return (
        f"{start} finds that {wins}."
        if wins
        else f"{start} has too little evidence to name a winner."
    )


def _alike(order: list[str], differing: pd.DataFrame) -> list[list[str]]:
    """Split each group that holds a differing pair. Under Wilcoxon's test, a group may skip a rank."""
    groups = {frozenset(order)}
    for pair in zip(differing["method"], differing["against"], strict=True):
        groups = {
            group - {name} if group.issuperset(pair) else group for group in groups for name in pair
        }
        groups = {group for group in groups if not any(group < other for other in groups)}
    places = sorted(sorted(map(order.index, group)) for group in groups if len(group) > 1)
    return [[order[place] for place in group] for group in places]


def _against_first(mean: pd.Series, error: float) -> pd.DataFrame:
    """z is positive where the first method ranks better."""
    z = (mean.iloc[1:] - mean.iloc[0]) / error
    p = pd.Series(2 * stats.norm.sf(z.abs()), z.index)
    tests = {"z": z, "p": p, "Holm p": holm(p), "Bonferroni–Dunn p": (p * len(p)).clip(upper=1)}
    return pd.DataFrame(tests, z.index).rename_axis("against")


def holm(p: pd.Series) -> pd.Series:
    """Holm's (1979) adjusted p-values."""
    return (p.sort_values() * np.arange(len(p), 0, -1)).cummax().clip(upper=1)


def wilcoxon(differences: pd.Series) -> tuple[float, float, float]:
    """R+, R− and the exact two-sided p of the signed-rank test (Wilcoxon, 1945). Zeros are dropped; ties share a rank.

    SciPy's exact method assumes that there are no ties, and its permutations are exact only for a few tables.
    """
    differences = differences.round(9)[lambda d: d != 0]
    doubled = (2 * differences.abs().rank()).astype(int)  # mean ranks end in .0 or .5
    chances = np.ones(1)  # of each sum of the positive ranks, when signs are coin tosses
    for rank in doubled:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    plus, minus = doubled[differences > 0].sum(), doubled[differences < 0].sum()
    return plus / 2, minus / 2, min(1.0, 2 * float(chances[: min(plus, minus) + 1].sum()))


def friedman(ranks: np.ndarray, level: float) -> dict[str, float]:
    """Friedman's χ² and Iman and Davenport's F as Demšar gives them, so that a reader can check them from the ranks.

    p comes from permuting the ranks within each table, since the χ² approximation is too small for few tables. Where
    permutations are too many to list, it is the upper 99.9% confidence limit from a fixed sample of them.
    """
    n, k = ranks.shape
    centred, rng, exact = (
        ranks - (k + 1) / 2,
        np.random.default_rng(0),
        factorial(k) ** n <= SHUFFLES,
    )
    if exact:
        sums = np.sum(list(product(*map(permutations, centred))), axis=1)
    else:
        sums = sum(rng.permuted(np.tile(row, (SHUFFLES, 1)), axis=1) for row in centred)
    spread = (centred.sum(axis=0) ** 2).sum()
    hits, chi = int(((sums**2).sum(axis=1) >= spread).sum()), 12 * spread / (n * k * (k + 1))
    p = (
        hits / len(sums)
        if exact or hits == SHUFFLES
        else stats.beta.ppf(0.999, hits + 1, SHUFFLES - hits)
    )
    f = (n - 1) * chi / (n * (k - 1) - chi) if chi < n * (k - 1) else np.inf
    return {
        "χ²": chi,
        "p": p,
        "F": f,
        "critical F": stats.f.ppf(1 - level, k - 1, (k - 1) * (n - 1)),
    }
