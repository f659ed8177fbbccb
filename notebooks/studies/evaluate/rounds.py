"""One round of cross-validation.

A *round* splits a table's rows into folds, and tests each fold once. A *hold-out* is a round that
tests only one fold, a given share of the rows. *Noise* spoils training rows only.

A test row has a *twin* when some training row has the same value for every attribute.
"""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import LeaveOneGroupOut, StratifiedGroupKFold

import roughkit as rk
from roughkit.experiments import Fold, Rows, cross_validate, rng_for


class Noise(NamedTuple):
    """The shares of wrong training labels and cells. Columns of the runs have the same names."""

    label_noise: float = 0
    attribute_noise: float = 0

    def __str__(self) -> str:
        if not self.kinds():
            return "no noise"
        return f"{self.kinds()} noise"

    def kinds(self) -> str:
        """Such as "10% label and 5% attribute". It is empty if there is no noise."""
        shares = {"label": self.label_noise, "attribute": self.attribute_noise}
        return " and ".join(f"{100 * share:g}% {kind}" for kind, share in shares.items() if share)

    def select(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows that were measured under this noise."""
        same_labels = rows["label_noise"] == self.label_noise
        same_attributes = rows["attribute_noise"] == self.attribute_noise
        return rows[same_labels & same_attributes]


class Split(NamedTuple):
    """The positions of one fold's rows in the table."""

    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Round:
    """One round on one table. Its name, `repeat` and `seed` fix the folds and the noise."""

    dataset: str
    table: rk.DecisionTable
    repeat: int  # the round's number, from 0
    folds: int | str  # how many, or "loo" to leave one row out
    seed: int
    group_duplicates: bool  # whether rows with equal attributes stay in one fold
    test_rows: int = 0  # if not 0, so many rows at the table's end are the only test fold
    test_share: float | None = None  # if given, the round is a hold-out, and `folds` is unused
    noise: Noise = Noise()

    def key(self) -> dict[str, Any]:
        """The columns that tell this round's rows from those of other rounds."""
        return {"dataset": self.dataset, **self.noise._asdict(), "repeat": self.repeat}

    def for_each_fold(self, score: Callable[[Fold], Iterable[dict[str, Any]]]) -> Rows:
        """The rows that `score` gives for the folds, each led by its `fold` number."""
        return self._cross_validate(score, self._folds())

    def all_rows(self) -> Fold:
        """A fold in which every row is a training row, and gets the noise of one."""
        positions = np.arange(len(self.table))
        [row] = self._cross_validate(lambda fold: [{"whole": fold}], [Split(positions, positions)])
        return row["whole"]

    def _cross_validate(
        self, score: Callable[[Fold], Iterable[dict[str, Any]]], folds: int | str | list[Split]
    ) -> Rows:
        return cross_validate(
            score,
            self.table,
            self.dataset,
            folds=folds,
            repeat=self.repeat,
            seed=self.seed,
            label_noise=self.noise.label_noise,
            attribute_noise=self.noise.attribute_noise,
        )

    def _folds(self) -> int | str | list[Split]:
        """The splits themselves, where `cross_validate` cannot make them from `folds`."""
        if self.test_rows:
            positions = np.arange(len(self.table))
            return [Split(positions[: -self.test_rows], positions[-self.test_rows :])]
        if self.test_share is not None:
            return [self._hold_out(self.test_share)]
        if self.group_duplicates:
            return self._splits_by_group()
        return self.folds

    def _hold_out(self, share: float) -> Split:
        """A stratified split. Rows that must stay together count as one, of their first's class.

        scikit-learn's splitters refuse a class of one row, or else do not stratify groups.
        """
        groups = np.arange(len(self.table))
        if self.group_duplicates:
            groups = equal_row_groups(self.table.codes)
        _, first_rows = np.unique(groups, return_index=True)
        labels = self.table.decision_codes[first_rows]

        # Line the groups up class by class, in random order, and take them at even steps.
        rng = rng_for(self.seed, "hold-out", self.dataset, self.repeat)
        class_places = rng.permutation(len(self.table.classes))
        line = np.lexsort([rng.random(len(labels)), class_places[labels]])
        taken_so_far = np.floor(share * np.arange(len(line) + 1) + 0.5)
        is_test = np.isin(groups, line[np.diff(taken_so_far) > 0])
        if is_test.all() or not is_test.any():
            raise ValueError(
                f"{self.dataset} has too few rows for test_share {share:g}: "
                "no test row or no training row would be left"
            )
        return Split(np.flatnonzero(~is_test), np.flatnonzero(is_test))

    def _splits_by_group(self) -> list[Split]:
        """Folds that never part rows with equal attributes, so that no test row has a twin."""
        groups = equal_row_groups(self.table.codes)
        labels = self.table.decision_codes
        # scikit-learn cannot fill more folds than there are groups, or rows in the largest class.
        most_folds = min(groups.max() + 1, np.bincount(labels).max())
        if most_folds < 2:
            raise ValueError(
                f"{self.dataset} has too few distinct rows for folds that keep equal rows together"
            )
        if self.folds == "loo":
            splitter = LeaveOneGroupOut()
        else:
            state = int(rng_for(self.seed, "folds", self.dataset, self.repeat).integers(2**31))
            count = min(self.folds, most_folds)
            splitter = StratifiedGroupKFold(count, shuffle=True, random_state=state)
        with warnings.catch_warnings(action="ignore"):  # a rare class is absent from some folds
            splits = list(splitter.split(self.table.codes, labels, groups))
        return [Split(train, test) for train, test in splits if len(test)]


def equal_row_groups(codes: np.ndarray) -> np.ndarray:
    """A number for each row of codes, from 0. Equal rows get the same number."""
    rows_as_bytes = np.array([row.tobytes() for row in codes], object)
    groups, _ = pd.factorize(rows_as_bytes)
    return groups


def count_twins(fold: Fold) -> Rows:
    """How many rows the fold tests, and how many of them have a twin."""
    groups = equal_row_groups(np.vstack([fold.raw_train.codes, fold.raw_test.codes]))
    train_groups = groups[: len(fold.train)]
    test_groups = groups[len(fold.train) :]
    return [{"tested": len(test_groups), "twins": np.isin(test_groups, train_groups).sum()}]
