"""What all the estimators share: checking X and y, and making a decision table of them.

The estimators are dataclasses, so that each option is declared once and the subclasses inherit it.
scikit-learn finds the options in the generated `__init__`. By its custom, what `fit` learns has a
name that ends in an underscore, and an estimator with any such attribute counts as fitted.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self
from warnings import catch_warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_list_like
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    column_or_1d,
    validate_data,
)

from .. import _coding
from .._checks import warn
from .._columns import as_pandas, declared_order
from ..preparation import prepare
from ..table import DecisionTable, Names


@dataclass(kw_only=True, eq=False, repr=False)
class TableEstimator(BaseEstimator):
    """The base of the estimators. A subclass gives `_learn`, which takes the training table.

    By then `_names` holds the names of all columns of X, also of those that the table left out as
    identifiers. `_numeric_names` holds the columns of numbers. A classifier keeps what it has
    learnt in `_model`.
    """

    discretize: str | None = "mdl"
    numeric: Names | None = None
    keep: Names | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.target_tags.required = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from these rows alone. If that fails, the estimator is left unfitted.

        Parameters
        ----------
        X : DataFrame or array
            A row for each object: text, numbers and missing values, as they are.
        y : Series or array
            Each row's class.
        """
        try:
            self._learn(self._training_table(X, y))
        except BaseException:  # Ctrl-C too must not leave half of one fit beside half of another
            self._forget()
            raise
        return self

    def _learn(self, table: DecisionTable) -> None:
        raise NotImplementedError

    def _forget(self) -> None:
        """Delete whatever makes the estimator count as fitted."""
        for name in list(vars(self)):
            if name.endswith("_") or name == "_model":
                delattr(self, name)

    def _training_table(self, X: ArrayLike, y: ArrayLike) -> DecisionTable:
        """X and y as a table that is not yet binned. Notes the columns and the classes."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        X = _frame_or_array(X)
        validate_data(self, X, reset=True, skip_check_array=True)  # notes the number and names
        frame = _as_frame(X)
        self._names = frame.columns

        y = _series_or_array(y)
        labels = y.to_numpy() if isinstance(y, pd.Series) else y
        check_consistent_length(frame, labels)
        decision = _as_decision(labels)
        if labels.dtype == object:
            self.classes_ = decision.categories.to_numpy()
        else:
            self.classes_ = decision.categories.to_numpy(dtype=labels.dtype)

        table = DecisionTable.from_frame(
            _with_last_column(frame, _decision_name(y, self._names), decision),
            numeric=self._as_names(self.numeric),
            keep=self._as_names(self.keep),
        )
        order = declared_order(y) if isinstance(y, pd.Series) else None
        if order is not None:  # the classes stay sorted, as scikit-learn expects
            table = replace(table, orders={**table.orders, table.decision: order})
        self._numeric_names = set(table.with_numbers().numeric)
        self.left_out_ = table.left_out
        self.cuts_: dict[Hashable, tuple[float, ...]] = {}
        return _without_empty_rows(table)

    def _new_frame(self, X: ArrayLike) -> pd.DataFrame:
        """Rows that come after `fit`, as a DataFrame. They must have the same columns as then."""
        X = _frame_or_array(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        # scikit-learn checks the order only of names that are text.
        if isinstance(X, pd.DataFrame):
            same_names = set(X.columns) == set(self._names)
            if same_names and not X.columns.equals(self._names):
                raise ValueError("the columns of X must be in the same order as they were in fit")
        return _as_frame(X)

    def _binned(self, table: DecisionTable) -> DecisionTable:
        """The table binned as `discretize` says. Notes the cuts."""
        binning = self.discretize if self.discretize else "none"
        table = prepare(table, binning)
        self.cuts_ = dict(table.cuts)
        return table

    def _as_names(self, columns: Names | None) -> list[Hashable] | None:
        """The names of one column or several, given by name or by position.

        A number that names a column is a name. What is neither stays, for the table to refuse.
        """
        if columns is None:
            return None
        if not is_list_like(columns):
            columns = [columns]
        name_of: dict[Hashable, Hashable] = dict(enumerate(self._names))
        name_of.update({name: name for name in self._names})
        return [name_of.get(column, column) for column in columns]


def _frame_or_array(X: ArrayLike) -> pd.DataFrame | np.ndarray:
    """Any library's DataFrame as one of pandas. Anything else as an array of two dimensions."""
    X = as_pandas(X)
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
        # NumPy would turn the numbers in a list into text, since there is text beside them.
        X = np.array(X, dtype=object)
    return check_array(X, dtype=None, ensure_all_finite=False)


def _series_or_array(y: ArrayLike) -> pd.Series | np.ndarray:
    """Any library's column as a Series, with its name and order. Anything else as an array."""
    y = as_pandas(y)
    if isinstance(y, pd.Series | pd.Categorical):
        return _coding.with_plain_dtype(pd.Series(y))
    return column_or_1d(y, warn=True)


def _as_frame(X: pd.DataFrame | np.ndarray) -> pd.DataFrame:
    """An array's columns get scikit-learn's usual names: x0, x1 and so on."""
    if isinstance(X, pd.DataFrame):
        return X
    return pd.DataFrame(X, columns=[f"x{j}" for j in range(X.shape[1])])


def _without_empty_rows(table: DecisionTable) -> DecisionTable:
    """A row with no known value matches every other row, and so would make them all uncertain.

    In a table of one column, such a row is only a missing cell, which a model may learn from.
    """
    if table.complete or len(table.attributes) < 2:
        return table
    empty = (table.codes < 0).all(axis=1)
    if empty.all() or not empty.any():
        return table
    warn(f"left out {empty.sum()} of {len(table)} training rows, in which no value is known")
    return table.take(~empty)


def _as_decision(labels: np.ndarray) -> pd.Categorical:
    """The labels as categories. Missing labels are refused, and so are measurements."""
    codes, classes = _coding.encode(pd.Series(labels, dtype=labels.dtype))
    n_missing = (codes < 0).sum()
    if n_missing:
        raise ValueError(f"y is missing (NaN) in {n_missing} rows; leave those rows out")
    if labels.dtype.kind == "f":
        check_classification_targets(labels)
    return pd.Categorical.from_codes(codes, classes)


def _decision_name(y: ArrayLike, taken: pd.Index) -> Hashable:
    """The name of y, or else "class"; with underscores added until no column of X has it."""
    name = getattr(y, "name", None)
    if not name:
        name = "class"
    while name in taken:
        name = f"{name}_"
    return name


def _with_last_column(frame: pd.DataFrame, name: Hashable, column: pd.Categorical) -> pd.DataFrame:
    """A frame with one more column. The caller's frame is not changed."""
    frame = frame.copy(deep=False)
    # pandas warns of a frame that was built column by column, but its remedy, concat, is slower.
    with catch_warnings(action="ignore", category=pd.errors.PerformanceWarning):
        frame[name] = column
    return frame
