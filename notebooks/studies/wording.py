"""Phrases that must also read well when a run has only one table or one value."""

import pandas as pd

from roughkit.experiments import counted


def from_to(values: pd.Series, form: str) -> str:
    """The range, such as "from 2.5 to 4.0", or one number if both ends print alike."""
    low = form.format(values.min())
    high = form.format(values.max())
    if low == high:
        return low
    return f"from {low} to {high}"


def how_many(holds: pd.Series, noun: str) -> str:
    """Truth values in words: "3 of 8 tables"; for a single one, "the only table" or "no table"."""
    if len(holds) != 1:
        return f"{holds.sum()} of {counted(len(holds), noun)}"
    if holds.all():
        return f"the only {noun}"
    return f"no {noun}"
