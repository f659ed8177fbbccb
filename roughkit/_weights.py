"""The option `class_weight`, which makes a learner count the rows of some classes for more."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from ._checks import number, unknown
from ._coding import find_values
from .table import DecisionTable

ClassWeight = str | Mapping[Hashable, float] | None


def class_weights(table: DecisionTable, class_weight: ClassWeight) -> np.ndarray:
    """What one row of each class counts for, in the order of `table.classes`.

    "balanced" gives every class the same total. A mapping gives a weight by class, and 1 to the
    classes that it does not name. The rows' weights always add up to the number of rows, so that
    weighting makes no evidence look stronger than it is.

    >>> frame = pd.DataFrame({"x": list("abab"), "y": ["ok", "ok", "ok", "fault"]})
    >>> class_weights(DecisionTable.from_frame(frame), "balanced").round(2).tolist()
    [2.0, 0.67]
    """
    if class_weight is None:
        return np.ones(len(table.classes))
    rows_per_class = np.bincount(table.decision_codes, minlength=len(table.classes))
    if isinstance(class_weight, Mapping):
        weights = _given_weights(table.classes, class_weight)
    elif isinstance(class_weight, str) and class_weight == "balanced":
        weights = 1 / rows_per_class.clip(min=1)  # a fold may lack a class
    else:
        raise ValueError(
            "class_weight must be None, 'balanced' or a mapping from class to weight, "
            f"not {class_weight!r}"
        )
    weights /= weights.max()  # so that their sum cannot overflow
    return weights * (len(table) / (weights @ rows_per_class))


def _given_weights(classes: pd.Index, given: Mapping[Hashable, float]) -> np.ndarray:
    """A key may be text where the class is a number, as it is after a parameter file."""
    weights = np.ones(len(classes))
    places = find_values(pd.Index(list(given), tupleize_cols=False), classes)
    for place, (label, weight) in zip(places, given.items(), strict=True):
        if place < 0:
            raise ValueError(f"class_weight names an {unknown('class', label, classes)}")
        weights[place] = number(f"the weight of the class {label!r}", weight, low=0)
        if weights[place] == 0:
            raise ValueError(
                f"the weight of the class {label!r} must be above 0; or leave its rows out"
            )
    return weights
