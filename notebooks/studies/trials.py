"""What `compare` and `evaluate` share: running trials, and gathering their rows.

A *trial* is one method on one case, such as a table with one draw of costs, or with one round of
folds. It gives one or more rows. Each row names its `dataset` and `method`, and has a `status`,
which is "ok" or else the kind of failure, and a `note` with the cause.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from roughkit.experiments import Method, Rows

if TYPE_CHECKING:  # workers import this file, and start faster without `Run`
    from roughkit.experiments import Run


def run_trials(
    run: Run,
    trial: Callable[..., Rows],
    cases: Sequence[Mapping[str, Any]],
    methods: Sequence[Method],
    **shared: Any,
) -> pd.DataFrame:
    """Try every method on every case, and stack the rows, case by case.

    `trial` gets these arguments by name: the case's items, the method's label as `method`, the
    method itself as `code`, the run's `binning` and `time_limit`, and all of `shared`.
    """
    units = []
    for case in cases:
        for method in methods:
            units.append({**case, "method": method.label, "code": method})
    return run.sweep(
        trial,
        units,
        record=False,  # each study adds columns of its own before it records the rows
        binning=run.parameters.binning,
        time_limit=run.parameters.time_limit,
        **shared,
    )


def count_failures(failed: pd.DataFrame, count_heading: str, names_heading: str) -> pd.DataFrame:
    """For each method and cause: how many of these rows it has, and on which data sets."""
    failed = failed.fillna({"note": ""})  # groupby would drop a row without a note
    datasets = failed.groupby(["method", "status", "note"], sort=False)["dataset"]
    columns = {
        count_heading: datasets.size(),
        names_heading: datasets.agg(lambda names: ", ".join(names.unique())),
    }
    return pd.DataFrame(columns).reset_index()


def by_dataset(rows: pd.DataFrame, column: str, statistic: str = "mean") -> pd.DataFrame:
    """A statistic of one column, with a row for each data set and a column for each method.

    A cell is empty if any of its values is, so that all methods are judged on the same cases.
    """
    groups = rows[column].astype(float).groupby([rows["dataset"], rows["method"]])
    complete = groups.count() == groups.size()  # `count` leaves out empty values
    return methods_as_columns(groups.agg(statistic).where(complete), rows)


def methods_as_columns(values: pd.Series, rows: pd.DataFrame) -> pd.DataFrame:
    """Values indexed by data set and method, as a table in the order in which `rows` has them."""
    table = values.unstack()
    table = table.reindex(index=rows["dataset"].unique(), columns=rows["method"].unique())
    return table.rename_axis(index="dataset", columns=None)
