"""Cross-validation. Folds and noise depend only on the seed and the table, so every method meets the same."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ... import rules
from ..._checks import number, one_of
from ...binning import discretize
from ...preparation import prepare
from ...table import DecisionTable, Names
from .sweeps import Rows, rng_for


@dataclass(frozen=True)
class Fold:
    """One split, made by `cross_validate`.

    `train` and `test` are binned by the training rows alone; `raw_train` and `raw_test` keep their numbers.
    """

    number: int
    train: DecisionTable
    test: DecisionTable
    raw_train: DecisionTable
    raw_test: DecisionTable
    _coded: dict[int, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    def accuracy(self, predicted: np.ndarray) -> float:
        """The per cent of test rows that are predicted rightly.

        Parameters
        ----------
        predicted : array of int
            A class code for each test row.
        """
        return 100 * float(np.mean(predicted == self.test.decision_codes))

    def predict(self, attributes: Names | None, classifier: Any = "knn") -> np.ndarray:
        """The test rows' class codes, by a classifier that is trained on these attributes' original values.

        It sees numbers scaled to [0, 1] with the median for missing, and categories one-hot with missing as one more.

        Parameters
        ----------
        attributes : names or None
            None means all of them. With none at all, the largest class is predicted.
        classifier : str or scikit-learn classifier
            A name is "knn" (3 nearest neighbours), "svm", "cart", "naive_bayes", or "rules" for `short_rules`.
        """
        train, test, labels = (
            self.raw_train.with_numbers(),
            self.raw_test,
            self.train.decision_codes,
        )
        numeric, columns = set(train.columns(train.numeric)), sorted(train.columns(attributes))
        for j in set(columns) - self._coded.keys():
            codes = np.concatenate([train.codes[:, j], test.codes[:, j]])[:, None]
            self._coded[j] = (
                _scaled(train, j, codes) if j in numeric else codes == np.unique(train.codes[:, j])
            )
        parts = [self._coded[j] for j in sorted(columns, key=lambda j: j not in numeric)]
        known, unknown = np.split(
            np.hstack([np.empty((len(train) + len(test), 0)), *parts]), [len(train)]
        )
        if not np.ptp(known, axis=0).any() or not np.ptp(labels):  # there is nothing to learn
            return np.full(len(test), np.bincount(labels).argmax())
        if classifier == "rules":
            return rules.short_rules(train.select(train.attributes[j] for j in columns)).predict(
                test
            )
        return _model(classifier, len(train)).fit(known, labels).predict(unknown)


def cross_validate(
    score: Callable[[Fold], Iterable[dict[str, Any]]],
    table: DecisionTable,
    dataset: str,
    *,
    folds: int | str | Sequence[tuple[Any, Any]],
    repeat: int = 0,
    seed: int = 0,
    binning: str | None = None,
    label_noise: float = 0,
    attribute_noise: float = 0,
) -> Rows:
    """The rows that `score` gives for each fold of one round, each led by its `fold` number.

    Parameters
    ----------
    score : callable
        Takes a `Fold`, and returns or yields dicts.
    table : DecisionTable
        The rows to split.
    dataset, repeat, seed
        The table's name, the round's number and the run's seed. Together they fix the folds and the noise.
    folds : int, "loo" or list
        So many stratified folds, or fewer if no class has that many rows; or leave one out; or for each fold, the
        positions of its training rows and of its test rows.
    binning : str, optional
        How `Fold.train` and `Fold.test` are binned, as in `prepare`. By default they are left as they are.
    label_noise : float
        The share of training rows that get another class, drawn uniformly. Test rows stay true.
    attribute_noise : float
        The chance that a known training cell gets another value: a number drawn uniformly from the column's training
        range, or another of its categories.
    """
    rows = []
    for fold, (train, test) in enumerate(_splits(table, dataset, folds, repeat, seed)):
        noisy = _disturbed(
            table, train, attribute_noise, rng_for(seed, "attribute noise", dataset, repeat, fold)
        )
        raw_train = _mislabelled(
            noisy.take(train), label_noise, rng_for(seed, "label noise", dataset, repeat, fold)
        )
        binned, raw_test = prepare(raw_train, binning) if binning else raw_train, noisy.take(test)
        cuts = {
            name: cuts for name, cuts in binned.cuts.items() if name not in table.cuts
        }  # it may have come binned
        scored = score(Fold(fold, binned, discretize(raw_test, cuts=cuts), raw_train, raw_test))
        rows += [{"fold": fold, **row} for row in scored]
    return rows


def _splits(
    table: DecisionTable, dataset: str, folds: Any, repeat: int, seed: int
) -> Iterable[tuple[Any, Any]]:
    from sklearn.model_selection import LeaveOneOut, StratifiedKFold

    if isinstance(folds, list | tuple):
        return folds
    if (largest := int(np.bincount(table.decision_codes).max())) < 2:
        raise ValueError(f"{dataset} cannot be cross-validated: no class has two rows")
    if folds == "loo":
        return LeaveOneOut().split(table.codes)
    state = int(rng_for(seed, "folds", dataset, repeat).integers(2**31))
    with warnings.catch_warnings(action="ignore"):  # a rare class is simply absent from some folds
        splitter = StratifiedKFold(min(folds, largest), shuffle=True, random_state=state)
        return list(splitter.split(table.codes, table.decision_codes))


def _mislabelled(table: DecisionTable, share: float, rng: np.random.Generator) -> DecisionTable:
    """A larger share changes the same rows in the same way, and more, so that a curve over shares is paired."""
    classes, labels = np.unique(table.decision_codes, return_inverse=True)
    if not number("label_noise", share, 0, 1) or len(classes) < 2:
        return table
    steps = rng.integers(1, len(classes), len(table))
    wrong = rng.permutation(len(table)) < round(share * len(table))
    return replace(
        table, decision_codes=classes[np.where(wrong, labels + steps, labels) % len(classes)]
    )


def _disturbed(
    table: DecisionTable, rows: np.ndarray, share: float, rng: np.random.Generator
) -> DecisionTable:
    """The whole table with noise in these rows, so that new numbers get codes which the test rows share."""
    if not number("attribute_noise", share, 0, 1):
        return table
    codes, categories, numeric = (
        table.codes.copy(),
        list(table.categories),
        set(table.columns(table.numeric)),
    )
    for j in table.columns():
        known = np.asarray(rows)[codes[rows, j] >= 0]
        seen, places = np.unique(codes[known, j], return_inverse=True)
        draws, hit = rng.random(len(known)), rng.random(len(known)) < share
        if j in numeric and len(seen):
            old = categories[j].to_numpy(float)
            new = old[seen[0]] + draws[hit] * (old[seen[-1]] - old[seen[0]])
            categories[j] = pd.Index(np.union1d(old, new))
            codes[:, j] = np.append(categories[j].searchsorted(old), -1)[codes[:, j]]
            codes[known[hit], j] = categories[j].searchsorted(new)
        elif len(seen):
            codes[known[hit], j] = seen[
                (places + 1 + (draws * (len(seen) - 1)).astype(int)) % len(seen)
            ][hit]
    return replace(table, codes=codes, categories=tuple(categories))


def _scaled(train: DecisionTable, column: int, codes: np.ndarray) -> np.ndarray:
    """These codes' numbers, by the median and range of the training rows."""
    values, seen = train.categories[column].to_numpy(float), train.codes[:, column]
    if not len(known := values[seen[seen >= 0]]):
        return np.zeros(codes.shape)
    numbers = np.append(values, np.median(known))[codes]  # missing is code -1
    if np.isinf(numbers).any():
        raise ValueError(
            f"column {train.attributes[column]!r} holds an infinite value, so it cannot be scaled"
        )
    return (numbers - known.min()) / (np.ptp(known) or 1)


def selector_features(table: DecisionTable) -> np.ndarray:
    """A column for each attribute: numbers as a classifier sees them, and categories as codes from 0 for missing."""
    features = table.codes + 1.0
    for j in table.columns(table.with_numbers().numeric):
        features[:, j] = _scaled(table, j, table.codes[:, j])
    return features


def seeded(estimator: Any, seed: int, **options: Any) -> Any:
    """A fresh copy of a scikit-learn estimator, with these options, and this seed wherever it has none."""
    from sklearn.base import clone

    estimator = clone(estimator).set_params(**options)
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unset, seed))


def _model(classifier: Any, rows: int) -> Any:
    from sklearn import naive_bayes, neighbors, svm, tree

    if not isinstance(classifier, str):
        return seeded(classifier, 0)
    models = {
        # By brute force, which of two equally near rows wins would depend on the processor and on the threads.
        "knn": neighbors.KNeighborsClassifier(min(3, rows), algorithm="kd_tree"),
        "svm": svm.SVC(),
        "cart": tree.DecisionTreeClassifier(random_state=0),
        "naive_bayes": naive_bayes.GaussianNB(),
    }
    return models[one_of("classifier", classifier, [*models, "rules"])]
