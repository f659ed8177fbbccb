"""The classifier whose model is a decision tree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._weights import ClassWeight, class_weights
from ..binning import discretize
from ..table import DecisionTable
from ..trees import grow_tree
from ..trees.criteria import Criterion
from .classifier import VotingClassifier

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(kw_only=True, eq=False, repr=False)
class RoughTreeClassifier(VotingClassifier):
    """A multiway decision tree with rough-set and entropy criteria.

    `print` shows a fitted one, and `plot` draws it. Missing is a branch of its own. A value without
    a branch gets the class shares of the node that it stops at.

    Parameters
    ----------
    criterion : str or function
        "gain_ratio", "information_gain", "compatibility" or "compatibility_peak" (our two
        reconstructions of Wang and Liu), "coordination", "roughness", "significance", or your own
        function of a split's counts. `rk.trees.grow_tree` explains each.
    prune : bool
        Whether to apply C4.5's error-based subtree replacement.
    max_depth : int, optional
        The most tests between the root and a leaf. By default no limit.
    class_weight : "balanced" or mapping, optional
        What a row of each class counts for. "balanced" gives every class the same total, which
        helps to find a rare one. MDL binning follows it too, and `predict_proba` then gives
        weighted shares.
    discretize : {"mdl", "quantile", "uniform", "discernibility"} or None
        How measurements are binned. None takes each distinct number as a category.
    numeric : list of names or positions, optional
        The measurements; all other columns are then categories. By default, as in
        `DecisionTable.from_frame`.
    keep : list of names or positions, optional
        Columns that stay, even if they look like identifiers. `left_out_` names those that did not.
    """

    criterion: Criterion = "gain_ratio"
    prune: bool = True
    max_depth: int | None = None
    class_weight: ClassWeight = None

    def _learn(self, table: DecisionTable) -> None:
        if self.class_weight is not None and self.discretize == "mdl":
            # By plain counts, a cut that sets a rare class apart seldom pays for itself.
            sample = _weighted_sample(table, self.class_weight)
            table = discretize(table, cuts=discretize(sample, method="mdl").cuts)
        self.tree_ = grow_tree(
            self._binned(table),
            self.criterion,
            self.prune,
            self.max_depth,
            class_weight=self.class_weight,
        )
        self._model = self.tree_

    def plot(self, *, ax: "Axes | None" = None, max_depth: int | None = None) -> "Figure":
        """Draw the tree, and return the figure.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default in a new figure.
        max_depth : int, optional
            How many levels to draw. By default as many as stay legible.
        """
        check_is_fitted(self)
        return self.tree_.plot(ax=ax, max_depth=max_depth)


def _weighted_sample(table: DecisionTable, class_weight: ClassWeight) -> DecisionTable:
    """As many rows as the table has, each taken as often as its weight says, by no chance.

    The rows are laid end to end, class by class, each as long as its weight. Those that lie at 0.5,
    1.5, 2.5 and so on are taken.
    """
    rows = np.argsort(table.decision_codes, kind="stable")
    lengths = class_weights(table, class_weight)[table.decision_codes[rows]]
    places = np.arange(len(table)) + 0.5
    return table.take(rows[np.cumsum(lengths).searchsorted(places)])
