"""What the classifiers share: from the votes of a fitted model to predictions.

The model is a `Rules` or a `Tree`. Its `header` is the training table cut to one row. It takes new
rows as *cells*, an integer array in the header's columns and codes, and gives their *votes*: for
each row and class, how many training rows speak for that class.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .. import _coding
from ..rules import Rules
from ..rules.new_rows import NewColumn, cells_of_columns
from ..trees import Tree
from .inputs import TableEstimator


class VotingClassifier(ClassifierMixin, TableEstimator):
    """The base of the classifiers. A subclass's `_learn` sets `_model`."""

    _model: Rules | Tree

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The class shares among the training rows that decide each row, in `classes_` order.

        Parameters
        ----------
        X : DataFrame or array
            Rows with the same columns as in `fit`.
        """
        cells = self._cells(X)
        votes = self._model.votes(cells)
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class; on a tie, the first in `classes_`.

        Parameters
        ----------
        X : DataFrame or array
            Rows with the same columns as in `fit`.
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    @property
    def rules_(self) -> pd.DataFrame:
        """The rules, with conditions, decision, support, confidence, coverage and length."""
        check_is_fitted(self)
        if isinstance(self._model, Tree):
            return self._model.rules().to_frame()
        return self._model.to_frame()

    def __str__(self) -> str:
        if hasattr(self, "_model"):
            return str(self._model)
        return repr(self)

    def _cells(self, X: ArrayLike) -> np.ndarray:
        """X as cells, of which only the columns that the model tests are filled in.

        Call it before reading `_model`, since it gives the error for an unfitted estimator.
        """
        check_is_fitted(self)
        frame = self._new_frame(X)
        if len(frame) == 0:
            raise ValueError("X has no rows to predict")
        header = self._model.header
        # The header may lack some columns of X, such as identifiers.
        place_in_frame = self._names.get_indexer(list(header.attributes))
        columns = {}
        for column in self._model.tested_columns:
            codes, values = _coding.encode(frame.iloc[:, place_in_frame[column]])
            columns[column] = NewColumn(codes, values)
        return cells_of_columns(columns, len(frame), header, self._numeric_names)
