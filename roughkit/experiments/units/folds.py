"""Cross-validation: a table split into training rows and test rows, several times over.

The splits and their noise depend only on the seed and the table, so every method meets the same.
A table holds each cell and each class as a *code*, a whole number that stands for its value. A
fold's training and test rows share their codes.
"""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ... import rules
from ...binning import discretize
from ...preparation import prepare
from ...rules.new_rows import cells_of_table
from ...table import DecisionTable, Names
from .cache import Rows
from .classifiers import class_scores, new_classifier, scaled_numbers
from .noise import with_attribute_noise, with_label_noise
from .randomness import rng_for

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

Positions: TypeAlias = Sequence[int] | np.ndarray  # of rows in a table, from 0
Split: TypeAlias = tuple[Positions, Positions]  # the training rows, and the test rows


class Inputs(NamedTuple):
    """Some attributes of a fold, as classifiers take them."""

    train: DecisionTable  # for the kit's rules
    train_features: np.ndarray  # for scikit-learn
    test_features: np.ndarray

    def are_uninformative(self) -> bool:
        """Whether the training rows are all equal, or all of one class."""
        rows_differ = np.ptp(self.train_features, axis=0).any()
        classes_differ = np.ptp(self.train.decision_codes) > 0
        return not (rows_differ and classes_differ)


@dataclass(frozen=True)
class Fold:
    """One split, made by `cross_validate`.

    `train` and `test` are binned by the training rows alone. `raw_train` and `raw_test` keep their
    numbers.
    """

    number: int
    train: DecisionTable
    test: DecisionTable
    raw_train: DecisionTable
    raw_test: DecisionTable
    # Each column's features are kept, since one fold is asked about many sets of attributes.
    _encoded: dict[int, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    def accuracy(self, predicted: np.ndarray) -> float:
        """The per cent of test rows that are predicted rightly.

        Parameters
        ----------
        predicted : array of int
            A class code for each test row.
        """
        return 100 * float(np.mean(predicted == self.test.decision_codes))

    def predict(
        self, attributes: Names | None, classifier: "str | BaseEstimator" = "knn"
    ) -> np.ndarray:
        """The test rows' class codes, by a classifier trained on these attributes' original values.

        It sees numbers scaled to [0, 1] with the median for missing, and categories one-hot with
        missing as one more.

        Parameters
        ----------
        attributes : names or None
            None means all of them. With none at all, the largest class is predicted.
        classifier : str or scikit-learn classifier
            A name is "knn" (3 nearest neighbours), "svm", "cart", "naive_bayes", or "rules" for
            `short_rules`.
        """
        inputs = self._inputs(attributes)
        labels = self.train.decision_codes
        if inputs.are_uninformative():
            largest_class = np.bincount(labels).argmax()
            return np.full(len(self.raw_test), largest_class)
        if classifier == "rules":
            return rules.short_rules(inputs.train).predict(self.raw_test)
        model = new_classifier(classifier, len(labels))
        return model.fit(inputs.train_features, labels).predict(inputs.test_features)

    def class_scores(
        self, attributes: Names | None, classifier: "str | BaseEstimator" = "knn"
    ) -> np.ndarray:
        """For each test row and class code, a number that is higher where the class is likelier.

        With nothing to learn from, and for a class that the training rows lack, all rows get 0.

        Parameters
        ----------
        attributes, classifier
            As for `predict`.
        """
        inputs = self._inputs(attributes)
        labels = self.train.decision_codes
        scores = np.zeros((len(self.raw_test), len(self.raw_test.classes)))
        if inputs.are_uninformative():
            return scores
        if classifier == "rules":
            learnt = rules.short_rules(inputs.train)
            cells = cells_of_table(self.raw_test, learnt.header, learnt.tested_columns)
            votes = learnt.votes(cells)
            return votes / votes.sum(axis=1, keepdims=True)
        model = new_classifier(classifier, len(labels)).fit(inputs.train_features, labels)
        scores[:, model.classes_] = class_scores(model, inputs.test_features)
        return scores

    def _inputs(self, attributes: Names | None) -> Inputs:
        train = self.raw_train.with_numbers()
        columns = sorted(train.columns(attributes))
        features = self._features(train, columns)
        chosen = train.select(train.attributes[column] for column in columns)
        return Inputs(chosen, features[: len(train)], features[len(train) :])

    def _features(self, train: DecisionTable, columns: list[int]) -> np.ndarray:
        """A line for each row of `train`, and then for each test row.

        A numeric column gives one feature. Any other gives one for each value in `train`. The
        numeric ones come first: the order must be fixed, since it settles a classifier's ties.
        """
        numeric = set(train.columns(train.numeric))
        for column in columns:
            if column in self._encoded:
                continue
            codes = np.concatenate([train.codes[:, [column]], self.raw_test.codes[:, [column]]])
            if column in numeric:
                self._encoded[column] = scaled_numbers(train, column, codes)
            else:
                self._encoded[column] = codes == np.unique(train.codes[:, column])
        numbers = [self._encoded[column] for column in columns if column in numeric]
        one_hot = [self._encoded[column] for column in columns if column not in numeric]
        # With this, the result has floats and all its lines, even if there is no column.
        no_features = np.empty((len(train) + len(self.raw_test), 0))
        return np.hstack([no_features, *numbers, *one_hot])


def cross_validate(
    score: Callable[[Fold], Iterable[dict[str, Any]]],
    table: DecisionTable,
    dataset: str,
    *,
    folds: int | str | Sequence[Split],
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
        The table's name, the round's number and the run's seed. Together they fix the folds and
        the noise.
    folds : int, "loo" or list
        So many stratified folds, or fewer if no class has that many rows; or leave one out; or for
        each fold, the positions of its training rows and of its test rows.
    binning : str, optional
        How `Fold.train` and `Fold.test` are binned, as in `prepare`. By default they are left as
        they are.
    label_noise : float
        The share of training rows that get another class, drawn uniformly. Test rows stay true.
    attribute_noise : float
        The chance that a known training cell gets another value: a number drawn uniformly from the
        column's training range, or another of its categories.
    """
    rows = []
    splits = _splits(table, dataset, folds, repeat, seed)
    for number, (train_rows, test_rows) in enumerate(splits):
        attribute_rng = rng_for(seed, "attribute noise", dataset, repeat, number)
        label_rng = rng_for(seed, "label noise", dataset, repeat, number)
        noisy = with_attribute_noise(table, np.asarray(train_rows), attribute_noise, attribute_rng)
        raw_train = with_label_noise(noisy.take(train_rows), label_noise, label_rng)
        fold = _binned_fold(number, raw_train, noisy.take(test_rows), binning)
        rows += [{"fold": number, **row} for row in score(fold)]
    return rows


def _binned_fold(
    number: int, raw_train: DecisionTable, raw_test: DecisionTable, binning: str | None
) -> Fold:
    """Find the cuts on the training rows alone, and apply them to the test rows too."""
    train = prepare(raw_train, binning) if binning else raw_train
    # A column that came binned has its cuts already, and must not be cut again.
    new_cuts = {name: cuts for name, cuts in train.cuts.items() if name not in raw_test.cuts}
    return Fold(number, train, discretize(raw_test, cuts=new_cuts), raw_train, raw_test)


def _splits(
    table: DecisionTable, dataset: str, folds: Any, repeat: int, seed: int
) -> Iterable[Split]:
    """Each fold's training rows and test rows. The arguments are those of `cross_validate`."""
    from sklearn.model_selection import LeaveOneOut, StratifiedKFold

    if isinstance(folds, list | tuple):
        return folds
    largest_class_size = int(np.bincount(table.decision_codes).max())
    if largest_class_size < 2:
        raise ValueError(f"{dataset} cannot be cross-validated: no class has two rows")
    if folds == "loo":
        return LeaveOneOut().split(table.codes)
    state = int(rng_for(seed, "folds", dataset, repeat).integers(2**31))
    splitter = StratifiedKFold(min(folds, largest_class_size), shuffle=True, random_state=state)
    with warnings.catch_warnings(action="ignore"):  # a rare class is simply absent from some folds
        return list(splitter.split(table.codes, table.decision_codes))
