"""Scores from confusion counts.

A *confusion* counts test rows. It has a list for each true class, and in that list a count for
each predicted class. The right predictions thus lie on its diagonal.
"""

import warnings
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from roughkit.experiments import Fold

from studies.evaluate.entries import Classifier

METRIC_TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1": "macro F1",
    "kappa": "Cohen's kappa",
}

Confusion = list[list[int]]


def confusion(fold: Fold, attributes: Sequence[Hashable], classifier: Classifier) -> Confusion:
    """Train the classifier on these attributes, and count its predictions for the test rows."""
    with warnings.catch_warnings(action="ignore"):  # scikit-learn would repeat them in every fold
        predicted = fold.predict(attributes, classifier)
    classes = len(fold.test.classes)
    counts = np.zeros((classes, classes), int)
    np.add.at(counts, (fold.test.decision_codes, predicted), 1)
    return counts.tolist()


def pooled(confusions: Iterable[Confusion]) -> dict[str, float]:
    """Every metric in per cent, from the counts of a round's folds added up.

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
    f1_scores = 2 * right[occurs_or_predicted] / (actual + predicted)[occurs_or_predicted]

    chance = actual @ predicted / actual.sum() ** 2  # the accuracy of shuffled predictions
    kappa = 0.0
    if chance < 1:
        kappa = 100 * (accuracy - chance) / (1 - chance)

    return {
        "accuracy": 100 * accuracy,
        "balanced_accuracy": 100 * np.mean(recalls),
        "f1": 100 * np.mean(f1_scores),
        "kappa": kappa,
    }
