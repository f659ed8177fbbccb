"""What scikit-learn's estimators need: a table's columns as numbers, and a fixed seed.

A table holds each cell as a *code*: the place of its value among its column's `categories`, or -1
if it is missing. scikit-learn is imported only when it is used, since that takes a second.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..._checks import one_of
from ...table import DecisionTable

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

NEIGHBOURS = 3


def scaled_numbers(train: DecisionTable, column: int, codes: np.ndarray) -> np.ndarray:
    """The numbers that `codes` stand for in a column, scaled so that `train` spans 0 to 1.

    A missing number becomes the median of `train`. If `train` has no number at all, each is 0.
    """
    values = train.categories[column].to_numpy(float)
    train_codes = train.codes[:, column]
    known = values[train_codes[train_codes >= 0]]
    if len(known) == 0:
        return np.zeros(codes.shape)
    numbers = np.where(codes >= 0, values[codes], np.median(known))
    if np.isinf(numbers).any():
        name = train.attributes[column]
        raise ValueError(f"column {name!r} holds an infinite value, so it cannot be scaled")
    width = np.ptp(known)
    if width == 0:  # a constant column
        width = 1
    return (numbers - known.min()) / width


def selector_features(table: DecisionTable) -> np.ndarray:
    """A column for each attribute: its scaled numbers, or its categories as 1, 2, 3 and so on.

    A missing category is 0, since some selectors refuse negative input.
    """
    features = table.codes + 1.0
    for column in table.columns(table.with_numbers().numeric):
        features[:, column] = scaled_numbers(table, column, table.codes[:, column])
    return features


def seeded(estimator: "BaseEstimator", seed: int, **options: Any) -> "BaseEstimator":
    """A fresh copy of an estimator, with these options, and this seed wherever it has none."""
    from sklearn.base import clone

    estimator = clone(estimator).set_params(**options)
    seeds = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None  # also those of a pipeline's steps
    }
    return estimator.set_params(**seeds)


def new_classifier(classifier: "str | BaseEstimator", train_rows: int) -> "BaseEstimator":
    """An untrained classifier: one of ours by its name, or a seeded copy of the user's."""
    from sklearn import naive_bayes, neighbors, svm, tree

    if not isinstance(classifier, str):
        return seeded(classifier, 0)
    built_in = {
        # By brute force, the processor and the threads would pick between two equally near rows.
        "knn": neighbors.KNeighborsClassifier(min(NEIGHBOURS, train_rows), algorithm="kd_tree"),
        "svm": svm.SVC(),
        "cart": tree.DecisionTreeClassifier(random_state=0),
        "naive_bayes": naive_bayes.GaussianNB(),
    }
    # "rules" is no estimator and never comes here, but the message must offer it.
    return built_in[one_of("classifier", classifier, [*built_in, "rules"])]


def class_scores(model: "BaseEstimator", features: np.ndarray) -> np.ndarray:
    """A trained classifier's score for each row and each of its `classes_`. Higher is likelier."""
    if hasattr(model, "predict_proba"):
        return model.predict_proba(features)
    if not hasattr(model, "decision_function"):
        return model.predict(features)[:, None] == model.classes_
    margins = model.decision_function(features)
    if margins.ndim == 1:  # with two classes, it is the second one's
        return np.column_stack([-margins, margins])
    return margins
