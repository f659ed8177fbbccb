"""Feature selection by a reduct."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from .._columns import is_frame, take_columns
from ..table import DecisionTable
from .reduct_search import ReductEstimator


class ReductSelector(SelectorMixin, ReductEstimator):
    """Keep the columns of a reduct, with their values as given. `reduct_` is the `Reduct` found.

    Bins serve the search alone. Under a numeric relation or a `subset_loss`, nothing is binned.

    Parameters
    ----------
    method : str or function
        A name in `rk.METHODS`, or your own function that returns attribute names.
    costs : dict or list of numbers, optional
        Test costs, by column name or in column order. By default 1 each.
    relation : Relation, optional
        When two rows are alike. By default `Tolerance()`.
    time_limit : float or None
        Seconds, for the methods that support a limit.
    measure : str or measure
        The loss: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your own.
    epsilon : float, from 0 to 1
        The share of what all attributes know that may be lost.
    include : list of names or positions
        Columns that are in every answer.
    discretize : {"mdl", "quantile", "uniform", "discernibility"} or None
        How measurements are binned. None takes each distinct number as a category.
    numeric : list of names or positions, or "all", optional
        The measurements; all other columns are then categories. By default, as in
        `DecisionTable.from_frame`.
    keep : list of names or positions, optional
        Columns that stay, even if they look like identifiers. `left_out_` names those that did not.
    """

    def _learn(self, table: DecisionTable) -> None:
        self._find_reduct(table)

    def transform(self, X: ArrayLike) -> pd.DataFrame | np.ndarray:
        """The selected columns. A DataFrame stays one, so the next step sees its names and types.

        Parameters
        ----------
        X : DataFrame or array
            Rows with the same columns as in `fit`.
        """
        if not is_frame(X):
            return super().transform(X)
        selected = self.get_support(indices=True)
        self._new_frame(X)  # checks the columns
        return take_columns(X, selected.tolist())

    def _get_support_mask(self) -> np.ndarray:
        """For each column of X, whether it is in the reduct. `SelectorMixin` builds on this."""
        check_is_fitted(self)
        return np.array([name in self.reduct_.attributes for name in self._names], dtype=bool)
