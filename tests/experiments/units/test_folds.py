"""Cross-validation: its splits, its noise, and what a classifier sees."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import roughkit as rk
from roughkit.experiments import cross_validate


def folds_of(table, folds=3, **how):
    return [
        row["it"]
        for row in cross_validate(lambda fold: [{"it": fold}], table, "t", folds=folds, **how)
    ]


def test_noise_changes_that_share_of_training_labels_alone():
    wine = rk.datasets.load("wine")
    for clean, some, more in zip(
        *(folds_of(wine, label_noise=share) for share in (0, 0.1, 0.3)), strict=True
    ):
        wrong = some.train.decision_codes != clean.train.decision_codes
        assert wrong.sum() == round(0.1 * len(clean.train))
        assert not set(clean.train.index) & set(clean.test.index)
        assert (more.raw_train.decision_codes == some.train.decision_codes)[wrong].all()
        assert np.array_equal(more.test.decision_codes, clean.test.decision_codes)


def test_attribute_noise_changes_known_training_cells_alone_within_their_range():
    table = rk.datasets.load("credit-approval")
    clean, noisy = (
        folds_of(table, attribute_noise=share, binning="quantile")[0] for share in (0, 0.2)
    )
    before, after = (fold.raw_train.to_frame().astype(object) for fold in (clean, noisy))
    changed, numbers = (before != after) & before.notna(), list(table.numeric)
    assert changed.iloc[:, :-1].mean().between(0.14, 0.26).all()
    assert not changed[table.decision].any()
    assert after.isna().equals(before.isna())
    assert (after[numbers].min() >= before[numbers].min()).all()
    assert (after[numbers].max() <= before[numbers].max()).all()
    assert noisy.raw_test.to_frame().astype(object).equals(clean.raw_test.to_frame().astype(object))


def test_no_attribute_predicts_the_largest_class():
    fold = folds_of(rk.datasets.load("hepatitis"))[0]
    largest = 100 * np.bincount(fold.test.decision_codes).max() / len(fold.test)
    assert np.allclose(
        [fold.accuracy(fold.predict([], name)) for name in ("knn", "rules")], largest
    )
    assert np.array_equal(
        fold.predict(None, "rules"), rk.short_rules(fold.train).predict(fold.test)
    )


@pytest.mark.parametrize("binning", ["none", "quantile"])
def test_a_table_may_come_binned_wholly_or_in_part(binning):
    iris = rk.datasets.load("iris")
    for table in (rk.discretize(iris), rk.discretize(iris, cuts={iris.attributes[0]: [5.5]})):
        fold = folds_of(table, binning=binning)[0]
        assert fold.test.cuts == fold.train.cuts
        assert fold.accuracy(fold.predict(None)) > 80


def test_a_classifier_takes_grades_as_numbers_unless_they_are_nominal():
    frame = pd.DataFrame({"grade": [1, 1, 2, 2, 8, 8, 9], "y": list("aaaabbb")})
    for kind, right in [(int, 100), ("category", 0)]:  # an unseen category is like none
        [fold] = folds_of(
            rk.DecisionTable.from_frame(frame.astype({"grade": kind})), [(range(6), [6])]
        )
        assert fold.accuracy(fold.predict(None, "svm")) == right


def test_leave_one_out_and_given_splits():
    weather = rk.datasets.load("weather")
    assert [fold.test.index.item() for fold in folds_of(weather, "loo")] == list(weather.index)
    [fold] = folds_of(weather, [(range(10), range(10, 14))])
    assert (len(fold.train), list(fold.test.index)) == (10, list(weather.index[10:]))


NEAREST = """
import roughkit as rk
from roughkit.experiments import cross_validate

table = rk.datasets.load("tic-tac-toe")  # coded one-hot, many rows are equally near
print(cross_validate(lambda fold: [{"classes": fold.predict(None).tolist()}], table, "t", folds=3))
"""


@pytest.mark.slow
def test_knn_settles_ties_alike_on_any_number_of_threads():
    one, four = (
        subprocess.check_output(
            [sys.executable, "-c", NEAREST], env=os.environ | {"OMP_NUM_THREADS": threads}
        )
        for threads in ("1", "4")
    )
    assert b"classes" in one
    assert one == four
