"""Noise for training rows: wrong classes, and wrong values of attributes.

A table holds each cell as a *code*: the place of its value among its column's `categories`, or -1
if it is missing. A numeric column's categories are its distinct numbers, in rising order.

The random draws do not depend on the share of noise. So a larger share changes the same cells in
the same way, and more, and the points of a curve over shares are paired.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..._checks import number
from ...table import DecisionTable


def with_label_noise(table: DecisionTable, share: float, rng: np.random.Generator) -> DecisionTable:
    """The table with this share of its rows moved to another of its classes, drawn uniformly."""
    number("label_noise", share, 0, 1)
    classes, places = np.unique(table.decision_codes, return_inverse=True)
    if share == 0 or len(classes) < 2:
        return table
    # With the classes in a circle, a step of less than the whole circle ends at another class.
    steps = rng.integers(1, len(classes), len(table))
    is_changed = rng.permutation(len(table)) < round(share * len(table))
    places = np.where(is_changed, (places + steps) % len(classes), places)
    return replace(table, decision_codes=classes[places])


def with_attribute_noise(
    table: DecisionTable, rows: np.ndarray, share: float, rng: np.random.Generator
) -> DecisionTable:
    """The table in which each known cell of `rows` has another value, with the chance `share`.

    A number is drawn uniformly from the range of those rows, and a category from the others that
    they have. All rows are returned, so that training and test rows still share their codes.
    """
    number("attribute_noise", share, 0, 1)
    if share == 0:
        return table
    codes = table.codes.copy()
    categories = list(table.categories)
    numeric = set(table.columns(table.numeric))
    for column in table.columns():
        known_rows = rows[codes[rows, column] >= 0]
        if len(known_rows) == 0:
            continue
        known_codes = codes[known_rows, column]
        draws = rng.random(len(known_rows))  # each picks a cell's new value, should it get one
        is_changed = rng.random(len(known_rows)) < share

        if column in numeric:
            old_numbers = categories[column].to_numpy(float)
            low = old_numbers[known_codes.min()]
            high = old_numbers[known_codes.max()]
            new_numbers = low + draws[is_changed] * (high - low)
            # The new numbers join the categories, which moves the old ones to other codes.
            all_numbers = np.union1d(old_numbers, new_numbers)
            categories[column] = pd.Index(all_numbers)
            is_known = codes[:, column] >= 0
            codes[is_known, column] = all_numbers.searchsorted(old_numbers)[codes[is_known, column]]
            new_codes = all_numbers.searchsorted(new_numbers)
        else:
            new_codes = _other_codes(known_codes, draws)[is_changed]
        codes[known_rows[is_changed], column] = new_codes
    return replace(table, codes=codes, categories=tuple(categories))


def _other_codes(codes: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """For each code, another of those that occur, picked by its draw from [0, 1).

    If only one code occurs, it stays.
    """
    distinct, places = np.unique(codes, return_inverse=True)
    steps = 1 + (draws * (len(distinct) - 1)).astype(int)  # round the circle of distinct codes
    return distinct[(places + steps) % len(distinct)]
