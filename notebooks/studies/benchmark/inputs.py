"""The data that the benchmark times. In every frame, the last column is the decision."""

import numpy as np
import pandas as pd

import roughkit as rk

from studies.synthetic import synthetic

SYNTHETIC_COLUMNS = 40
MEASURED_COLUMNS = 20
COST_RANGE = (10, 100)  # of random costs


def measurements(rows: int, columns: int, seed: int) -> pd.DataFrame:
    """Real numbers in two classes."""
    # Imported here, so that it adds nothing to the memory of a process that works on categories.
    from sklearn.datasets import make_classification

    values, classes = make_classification(rows, columns, random_state=seed)
    return pd.DataFrame(values).assign(d=classes)


def frame_named(dataset: str, seed: int) -> pd.DataFrame:
    """A table as plain numbers, which every rival takes: codes of categories, or measurements.

    "synthetic-N" and "measurements-N" are made with N rows. Any other name is a bundled table,
    without its incomplete rows.
    """
    kind, _, rows = dataset.partition("-")
    if kind == "synthetic":
        return synthetic(int(rows), SYNTHETIC_COLUMNS, seed)
    if kind == "measurements":
        return measurements(int(rows), MEASURED_COLUMNS, seed)
    table = rk.datasets.load(dataset).dropna()
    if table.numeric == table.attributes:
        return table.to_frame().assign(**{table.decision: table.decision_codes})
    codes = np.column_stack([table.codes, table.decision_codes])
    return pd.DataFrame(codes.astype(np.int64))


def measurements_name(smallest_rows: int) -> str:
    """The name of the measurements to race on. They are few, since the rivals hold all pairs."""
    return f"measurements-{max(smallest_rows // 50, 100)}"


def with_fixed_costs(table: rk.DecisionTable) -> rk.DecisionTable:
    """Costs from 10 to 100 that need no seed. Steps of 37 scatter them over the columns."""
    costs = [10 + (37 * column) % 91 for column in range(len(table.attributes))]
    return table.with_costs(costs)


def first_columns(table: rk.DecisionTable) -> rk.DecisionTable:
    """A narrow copy. A quick search on it compiles the kernels before the clock starts."""
    return table.select(table.attributes[:6])
