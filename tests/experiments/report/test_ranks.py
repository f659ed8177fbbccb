"""The statistics, against SciPy, published values and simulation."""

from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from roughkit.experiments.report.ranks import Win, friedman, rank_methods, wilcoxon

# Ranks on 14 data sets, with the mean ranks of Demšar's (2006) example. His statistics depend on
# those means alone.
DEMSAR = pd.DataFrame(
    {
        "C4.5": [4, 1, 4, 4, 4, 1, 3, 2.5, 4, 2.5, 4, 3, 4, 3],
        "m": [3, 2, 1, 1, 2, 2.5, 2, 2.5, 3, 2.5, 2.5, 2, 1, 1],
        "cf": [2, 3, 2, 3, 3, 4, 4, 2.5, 2, 2.5, 2.5, 4, 2, 4],
        "m+cf": [1, 4, 3, 2, 1, 2.5, 1, 2.5, 1, 2.5, 1, 1, 3, 2],
    }
)


def test_demsars_example():
    test = rank_methods(DEMSAR, test="nemenyi")
    assert test.ranks == pytest.approx(
        {"C4.5": 3.143, "m": 2.000, "cf": 2.893, "m+cf": 1.964}, abs=5e-4
    )
    assert [test.overall[name] for name in ("χ²", "F", "critical F")] == pytest.approx(
        [9.28, 3.69, 2.85], abs=0.01
    )
    assert test.critical_difference == pytest.approx(1.25, abs=0.005)
    assert not test.pairs["differ"].any()
    loose = rank_methods(DEMSAR, test="nemenyi", level=0.1)
    assert loose.critical_difference == pytest.approx(1.12, abs=0.005)
    assert loose.alike == [["m+cf", "m", "cf"], ["cf", "C4.5"]]
    assert "m+cf is better than C4.5" in loose.text
    first = test.against_first.loc[["m+cf", "m", "cf"]]
    assert first["z"].tolist() == pytest.approx([-2.416, -2.342, -0.512], abs=0.002)
    assert first["p"].tolist() == pytest.approx([0.016, 0.019, 0.607], abs=0.002)
    assert (first["Holm p"] < 0.05).tolist() == [True, True, False]
    assert (first["Bonferroni–Dunn p"] < 0.05).tolist() == [True, False, False]


@pytest.mark.parametrize("seed", range(4))
def test_wilcoxon_is_exact(seed):
    rng = np.random.default_rng(seed)
    for gaps, method in [
        (rng.normal(0.3, 1, 25), "exact"),
        (rng.integers(-2, 4, 9), stats.PermutationMethod()),
    ]:
        plus, minus = (
            stats.wilcoxon(side, alternative="greater", method="approx").statistic
            for side in (gaps, -gaps)
        )
        assert wilcoxon(pd.Series(gaps)) == pytest.approx(
            (plus, minus, stats.wilcoxon(gaps, method=method).pvalue)
        )


def test_few_wins_prove_nothing():
    five = rank_methods(pd.DataFrame({"a": range(5), "b": range(1, 6)}), test="nemenyi")
    assert five.pairs["p"].item() == 0.0625
    assert "needs 6 data sets" in five.advice
    assert "needs" not in five.text
    assert five.alike == [["a", "b"]]
    assert not five.pairs["differ"].any()
    assert wilcoxon(pd.Series([1] * 7 + [-1]))[2] == pytest.approx(18 / 256)
    assert wilcoxon(pd.Series([0.1 + 0.2 - 0.3] * 9))[2] == 1
    assert rank_methods(pd.DataFrame({"a": range(6), "b": range(1, 7)})).pairs["differ"].item()
    assert rank_methods(pd.DataFrame(np.ones((9, 3)))).alike == [[0, 1, 2]]


def test_two_methods_need_no_gate_and_more_name_it():
    two = rank_methods(pd.DataFrame({"a": [-1, -2, -3, *range(4, 13)], "b": 0}), highest_first=True)
    assert two.overall["p"] > 0.05
    assert two.text == "At the 5% level, Wilcoxon's test finds that a is better than b."
    assert two.finding == "Wilcoxon's test finds that a is better than b."
    assert two.pairs[["R+", "R−"]].to_numpy().tolist() == [[72, 6]]
    assert two.alike == []
    assert (
        "Friedman's test finds no significant difference"
        in rank_methods(pd.DataFrame(np.ones((9, 3)))).text
    )


@pytest.mark.parametrize("tables", [5, 6])  # all permutations, and a sample of them
def test_friedman_is_never_below_its_exact_p(tables):
    scores = np.random.default_rng(tables).integers(0, 3, (tables, 3)) + [0, 1, 1]
    ranks = stats.rankdata(scores, axis=1)
    spreads = (np.array(list(product(*map(permutations, ranks)))).sum(axis=1) ** 2).sum(axis=1)
    exact = np.mean(spreads >= (ranks.sum(axis=0) ** 2).sum())
    assert exact - 1e-12 <= friedman(ranks, 0.05)["p"] <= exact + (0.025 if tables == 6 else 1e-12)
    smooth = np.random.default_rng(tables).random((tables, 4))
    assert rank_methods(pd.DataFrame(smooth)).overall["χ²"] == pytest.approx(
        stats.friedmanchisquare(*smooth.T)[0]
    )


def test_holm():
    test = rank_methods(pd.DataFrame([[3, 2, 1]] * 8, columns=list("abc")), highest_first=True)
    assert test.ranks == {"a": 1, "b": 2, "c": 3}
    assert test.alike == []
    assert test.overall["F"] == np.inf
    assert test.pairs["Holm p"].tolist() == [3 / 128] * 3
    assert test.pairs["differ"].all()


@pytest.mark.parametrize("name", ["wilcoxon", "nemenyi"])
@pytest.mark.parametrize("seed", range(3))
def test_a_bar_joins_exactly_the_pairs_that_do_not_differ(name, seed):
    scores = np.random.default_rng(seed).normal(np.arange(6) / 2, [0.1, 2, 0.1, 1, 0.1, 2], (14, 6))
    test = rank_methods(pd.DataFrame(scores), test=name)
    joined = [
        any({a, b} <= set(group) for group in test.alike)
        for a, b in test.pairs[["method", "against"]].values
    ]
    assert test.pairs["differ"].any()
    assert joined == (~test.pairs["differ"]).tolist()


def test_gaps_are_left_out_and_named():
    test = rank_methods(
        pd.DataFrame({"a": [1, 2, np.nan], "b": 1, "broken": np.nan}, index=list("xyz"))
    )
    assert test.text.endswith("Left out for failed runs: broken, z.")
    assert test.advice.endswith("has 2 and 2.")


@pytest.mark.slow
@pytest.mark.parametrize(
    "tables, methods, levels", [(5, 2, 1000), (8, 2, 3), (8, 3, 3), (10, 4, 1000)]
)
def test_equal_methods_differ_in_at_most_a_twentieth_of_runs(tables, methods, levels):
    rng, runs = np.random.default_rng(0), 300
    tests = [
        rank_methods(pd.DataFrame(rng.integers(0, levels, (tables, methods)))) for _ in range(runs)
    ]
    found = sum(test.pairs["differ"].any() or test.alike != [list(test.ranks)] for test in tests)
    print(found)
    assert found <= 0.05 * runs


def test_wilcoxons_winner_may_have_the_worse_mean_rank():
    # "often" wins on 21 tables of 40, but always narrowly.
    scores = pd.DataFrame({"often": [0.1] * 21 + [-1] * 19, "widely": 0})
    test = rank_methods(scores, highest_first=True)
    assert list(test.ranks) == ["often", "widely"]
    assert test.wins == [Win(winner="widely", loser="often")]
    assert test.text.endswith("widely is better than often.")


def test_wins_are_those_of_the_deciding_test():
    wins = rank_methods(DEMSAR, test="nemenyi", level=0.1).wins
    assert set(wins) == {Win(winner="m", loser="C4.5"), Win(winner="m+cf", loser="C4.5")}
    assert rank_methods(DEMSAR, test="nemenyi").wins == []
    assert rank_methods(DEMSAR[:2]).wins == []
