"""How a finding becomes a verdict, from one measurement or from resampled timings."""

import numpy as np
import pandas as pd
import pytest
from made_up_timings import timings

from roughkit.experiments import Finding, NotRun, claim, interval, resample
from roughkit.experiments.report.claims import VERDICTS

TWO_METHODS = [{"method": "a"}, {"method": "b"}]


@pytest.mark.parametrize(
    ("found", "plain", "fitted"),
    [
        (Finding("", True), "reproduced", "fitted"),
        (Finding("", False, True), "same trend", "same trend"),
        (Finding("", np.False_), "not reproduced", "not reproduced"),
        (Finding("", True, undecided=True), "inconclusive", "inconclusive"),
    ],
)
def test_a_finding_gives_its_verdict(found, plain, fitted):
    def finding():
        return found

    assert claim("M1", "It works")(finding)().verdict == plain
    assert claim("M1", "It works", fitted=True)(finding)().verdict == fitted
    assert {plain, fitted} <= set(VERDICTS)


def test_a_claim_says_what_it_needs_or_what_is_wrong_with_it():
    @claim("M1", "It works", published="always")
    def works():
        raise NotRun("zoo in datasets")

    assert works().verdict == "not run"
    assert works().note == "Needs zoo in datasets."
    assert works().published == "always"
    with pytest.raises(ValueError, match="M2 must return a Finding, not bool"):
        claim("M2", "It works")(lambda: True)()
    with pytest.raises(ValueError, match="basis"):
        claim("M3", "It works", basis="guess")


@pytest.mark.parametrize(
    ("agreeing", "verdict"),
    [(950, "reproduced"), (949, "inconclusive"), (51, "inconclusive"), (50, "not reproduced")],
)
def test_a_timed_verdict_needs_95_per_cent_of_the_resamples(agreeing, verdict):
    holds = pd.Series([True, *(np.arange(1000) < agreeing)]).rename_axis("resample")
    assert Finding("", holds).verdict == verdict


def race(ratio, **options):
    """The finding on "a is faster than b", when a truly takes `ratio` times as long."""
    seconds = {"a": ratio, "b": 1}
    times = timings(TWO_METHODS, lambda method: seconds[method], **options)
    medians = resample(times, "method")
    assert np.allclose(medians.iloc[0], times.groupby("method")["seconds"].median())
    return Finding(interval(medians["a"] / medians["b"], "{:.1f}"), medians["a"] < medians["b"])


def test_rounds_are_resampled_whole_so_that_drift_cancels():
    assert race(0.9, noise=0).measured == "0.9 (95% interval 0.9 to 0.9)"
    assert race(0.9).verdict == "reproduced"
    assert race(1.1).verdict == "not reproduced"


def test_noise_alone_seldom_gives_a_verdict():
    verdicts = [race(1, noise=0.3, seed=seed).verdict for seed in range(100)]
    assert verdicts.count("inconclusive") >= 90


def test_too_few_or_incomplete_rounds_decide_nothing():
    found = race(0.5, rounds=14, noise=0)
    assert found.verdict == "inconclusive"
    assert found.measured == "0.5 (no interval from under 15 rounds)"
    with pytest.raises(ValueError, match="every round must time every contender"):
        resample(timings(TWO_METHODS, lambda method: 1)[1:], "method")
