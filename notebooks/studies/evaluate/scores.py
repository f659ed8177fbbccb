"""Scores from counts, which add up over the folds of a round.

A *confusion* counts test rows. It has a list for each true class, and in that list a count for
each predicted class. The right predictions thus lie on its diagonal.

The AUC of a class is about *pairs* of a test row of that class and a test row of another. A pair
is *won* when the classifier finds the class likelier for the first row, and a tie counts half.
Pairs stay within one fold, since the scores of two trainings are not on one scale.

A *macro* score is the mean over the classes, each taken against all the others.
"""

import warnings
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd

from roughkit.experiments import Fold

from studies.evaluate.entries import Classifier

METRIC_TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision": "macro precision",
    "recall": "macro recall",
    "f1": "macro F1",
    "auc": "macro AUC",
    "kappa": "Cohen's kappa",
}

Confusion = list[list[int]]
Pairs = list[tuple[float, int]]  # for each class, how many pairs were won, and of how many


def counts_of(
    fold: Fold, attributes: Sequence[Hashable], classifier: Classifier, metrics: Sequence[str]
) -> dict[str, Confusion | Pairs]:
    """A fold's "confusion" and "pairs". The pairs cost a second training, so only AUC gets any."""
    counts: dict[str, Confusion | Pairs] = {
        "confusion": confusion(fold, attributes, classifier),
        "pairs": [],
    }
    if "auc" in metrics:
        with warnings.catch_warnings(action="ignore"):
            scores = fold.class_scores(attributes, classifier)
        counts["pairs"] = pairs_won(scores, fold.test.decision_codes)
    return counts


def round_scores(folds: pd.DataFrame) -> dict[str, float]:
    """Every metric in per cent, from a row of `counts_of` for each fold."""
    return pooled(folds["confusion"]) | {"auc": macro_auc(folds["pairs"])}


def confusion(fold: Fold, attributes: Sequence[Hashable], classifier: Classifier) -> Confusion:
    """Train the classifier on these attributes, and count its predictions for the test rows."""
    with warnings.catch_warnings(action="ignore"):  # scikit-learn would repeat them in every fold
        predicted = fold.predict(attributes, classifier)
    classes = len(fold.test.classes)
    counts = np.zeros((classes, classes), int)
    np.add.at(counts, (fold.test.decision_codes, predicted), 1)
    return counts.tolist()


def pooled(confusions: Iterable[Confusion]) -> dict[str, float]:
    """Every metric but AUC in per cent, from the counts of a round's folds added up.

    A mean of the folds' own scores would be wrong, because one fold may lack a class.
    """
    counts = np.sum(list(confusions), axis=0)
    # Each of these three has a number of rows for each class.
    right = np.diag(counts)
    actual = counts.sum(axis=1)
    predicted = counts.sum(axis=0)

    accuracy = right.sum() / actual.sum()
    occurs = actual > 0
    recalls = right[occurs] / actual[occurs]
    occurs_or_predicted = actual + predicted > 0
    # A class that is never predicted has the precision 0.
    precisions = (right / predicted.clip(min=1))[occurs_or_predicted]
    f1_scores = 2 * right[occurs_or_predicted] / (actual + predicted)[occurs_or_predicted]

    chance = actual @ predicted / actual.sum() ** 2  # the accuracy of shuffled predictions
    kappa = 0.0
    if chance < 1:
        kappa = 100 * (accuracy - chance) / (1 - chance)

    return {
        "accuracy": 100 * accuracy,
        "balanced_accuracy": 100 * np.mean(recalls),
        "precision": 100 * np.mean(precisions),
        "recall": 100 * np.mean(recalls),
        "f1": 100 * np.mean(f1_scores),
        "kappa": kappa,
    }


def pairs_won(scores: np.ndarray, labels: np.ndarray) -> Pairs:
    """The pairs of one fold. `scores` has a row for each test row, and a column for each class."""
    pairs = []
    for label, column in enumerate(scores.T):
        own = column[labels == label]
        others = np.sort(column[labels != label])
        below = others.searchsorted(own, side="left").sum()
        below_or_equal = others.searchsorted(own, side="right").sum()
        won = float(below + below_or_equal) / 2
        pairs.append((won, len(own) * len(others)))
    return pairs


def macro_auc(pairs_by_fold: Iterable[Pairs]) -> float:
    """The per cent of pairs won, averaged over the classes that have any. With none, it is NaN."""
    counts = np.sum(list(pairs_by_fold), axis=0)
    shares = [won / total for won, total in counts if total]
    if not shares:
        return np.nan
    return 100 * float(np.mean(shares))
