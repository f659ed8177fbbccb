"""From the rows of races to ratios. In a race, the kit and a rival do one work on one data set.

A *ratio* is the rival's time divided by ours in the same round, so above 1 the kit is faster.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from roughkit.experiments import Run

from studies.benchmark.works import label_of

HEADINGS = {
    "dataset": "table",
    "ms": "our time (ms)",
    "rival ms": "rival's time (ms)",
    "ratio": "times as fast",
    "least": "least (times)",
    "most": "most (times)",
    "with coding": "with coding (times)",
    "size": "our size",
    "rival size": "rival's size",
}


class Side(NamedTuple):
    """What one side did in a round."""

    seconds: float
    size: int  # of its answer, such as the attributes of a reduct or the leaves of a tree


def race_row(work: str, repeat: int, ours: Side, rival: Side) -> dict[str, Any]:
    """One round of a race, as its unit returns it."""
    return {
        "work": work,
        "repeat": repeat,
        "seconds": ours.seconds,
        "size": ours.size,
        "rival seconds": rival.seconds,
        "rival size": rival.size,
    }


def ratios(races: pd.DataFrame) -> pd.DataFrame:
    """A row for each work and data set: median times and sizes, and the ratio with its range.

    "with coding" is the ratio once our time to build a table is added, where a race measured it.
    """
    seconds_with_coding = races["seconds"] + races.get("coding seconds", np.nan)
    races = races.assign(
        ratio=races["rival seconds"] / races["seconds"],
        ratio_with_coding=races["rival seconds"] / seconds_with_coding,
    )
    groups = races.groupby(["work", "dataset"], sort=False)
    columns = {
        "ms": 1000 * groups["seconds"].median(),
        "rival ms": 1000 * groups["rival seconds"].median(),
        "ratio": groups["ratio"].median(),
        "least": groups["ratio"].min(),
        "most": groups["ratio"].max(),
        "with coding": groups["ratio_with_coding"].median(),
        # The lower median is a size that some round really had.
        "size": groups["size"].quantile(interpolation="lower").astype(int),
        "rival size": groups["rival size"].quantile(interpolation="lower").astype(int),
    }
    return pd.DataFrame(columns).sort_index(level="work", sort_remaining=False).reset_index()


def span(factors: pd.Series) -> str:
    """The least and the greatest to two figures, as "3.1 to 1,200"; only one if they agree."""
    least = _two_figures(factors.min())
    greatest = _two_figures(factors.max())
    if least == greatest:
        return least
    return f"{least} to {greatest}"


def _two_figures(number: float) -> str:
    rounded = float(f"{number:.2g}")
    return f"{rounded:,g}"  # 1,200, where the first form gives 1.2e+03


def ratio_span(races: pd.DataFrame) -> str:
    """How many times as fast the kit is in these races, from its worst case to its best."""
    return span(ratios(races)["ratio"])


def show_ratios(run: Run, name: str, races: pd.DataFrame, folded: str = "") -> None:
    """Show and save the table of `ratios`, in a reader's words."""
    table = ratios(races).dropna(axis=1, how="all")
    table["work"] = table["work"].map(label_of)
    table = table.rename(columns=HEADINGS)
    timings = table.columns.difference(["work", "table", "our size", "rival's size"])
    run.table(name, table, timings=timings, folded=folded)
