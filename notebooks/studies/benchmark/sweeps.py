"""Runs a unit on its cases, and records the rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from roughkit.experiments import Rows, Run

# Beside `seconds`, the columns of runs.csv that differ from run to run. `verify` skips them.
VARYING = [
    "coding seconds",
    "rival seconds",
    "megabytes",
    "rival megabytes",
    "extra megabytes",
    "process megabytes",
]


def time_cases(
    run: Run,
    unit: Callable[..., Rows],
    cases: Sequence[Mapping[str, Any]],
    *,
    name: str | None = None,
    **shared: Any,
) -> pd.DataFrame:
    """Call `unit(**case, **shared)` for one case at a time, with no cache, and stack the rows.

    They also go into runs.csv, under `name` or else under the unit's own name.
    """
    rows = run.sweep(unit, cases, timed=True, record=False, **shared)
    run.record(name or unit.__name__, rows, timings=VARYING)
    return rows
