"""More rows, and more columns: how the time and memory of a search grow with its table."""

from typing import Any, NamedTuple

import pandas as pd

from roughkit.experiments import Rows, Run, curves, say

from studies.benchmark.footprint import footprint
from studies.benchmark.inputs import MEASURED_COLUMNS, SYNTHETIC_COLUMNS
from studies.benchmark.races import span
from studies.benchmark.timing import rounds
from studies.benchmark.works import frame_for, label_of, search, table_for, time_work

Sizes = dict[str, list[int]]  # for each work, its numbers of rows in rising order

NUMERIC_WORKS = ["fuzzy", "neighbourhood"]
FEW_ROWS = 100  # of the wide tables
WARM_UP_ROWS = 2000


class Shape(NamedTuple):
    rows: int
    columns: int
    varied: str  # which of the two grows in this shape's series: "rows" or "columns"


def sizes_on_categories(smallest_rows: int, largest_rows: int) -> Sizes:
    """The greedy searches compare rows in pairs, so they get a tenth of the rows."""
    tenth = _ends_and_middle(smallest_rows // 10, largest_rows // 10)
    return {
        "decomposition": _ends_and_middle(smallest_rows, largest_rows),
        "greedy, tolerance": tenth,
        "greedy, alpha 0.5": tenth,
    }


def _ends_and_middle(low: int, high: int) -> list[int]:
    middle = round((low * high) ** 0.5)  # halfway on a log scale
    return sorted({low, middle, high})


def growth_cases(sizes: Sizes) -> list[dict[str, Any]]:
    return [{"work": work, "rows": rows} for work in sizes for rows in sizes[work]]


def memory_cases(sizes: Sizes) -> list[dict[str, Any]]:
    return [{"work": work, "rows": max(sizes[work])} for work in sizes]


def growth(work: str, rows: int, repeats: int, seed: int) -> Rows:
    """The time of one work on a synthetic table, in each round."""
    frame = frame_for(work, rows, SYNTHETIC_COLUMNS, seed)
    search(work, table_for(work, frame.head(WARM_UP_ROWS)))
    return [{"repeat": repeat, **time_work(work, frame)} for repeat in rounds(repeats)]


def memory(work: str, rows: int, seed: int) -> Rows:
    """The memory of one work on a synthetic table. Its time is left to `growth`."""
    [row] = footprint(work, rows, SYNTHETIC_COLUMNS, seed)
    del row["seconds"]
    return [row]


def show_categories(run: Run, sizes: Sizes, times: pd.DataFrame, peaks: pd.DataFrame) -> None:
    """Show the rows of `growth` as curves, and beside those of `memory` as a table."""
    medians = times.groupby(["work", "rows"])["seconds"].median()
    factors = pd.Series(
        [medians[work, max(rows)] / medians[work, min(rows)] for work, rows in sizes.items()]
    )
    figure = curves(
        times,
        x="rows",
        y="seconds",
        hue="work",
        xlabel="rows",
        ylabel="time (s)",
        log="xy",
        timings=True,
    )
    more_rows = max(sizes["decomposition"]) / min(sizes["decomposition"])
    caption = f"On categories, {more_rows:g} times the rows take {span(factors)} times as long."
    run.figure("growth", figure, caption)

    cases = {
        "work": peaks["work"].map(label_of),
        "from rows": [min(rows) for rows in sizes.values()],
        "to rows": peaks["rows"],
    }
    measured = {
        "times as long": factors,
        "beyond the frame (MB)": peaks["extra megabytes"],
        "whole process (MB)": peaks["process megabytes"],
    }
    table = pd.DataFrame(cases | measured)
    run.table("growth", table, timings=list(measured), folded="Time and memory on categories")


def shapes_of_measurements(largest_rows: int) -> list[Shape]:
    """A series of longer and longer tables, and then one of wider and wider tables."""
    lengths = [max(largest_rows // divisor, 50) for divisor in (1000, 100, 30, 10)]
    widths = [max(largest_rows // divisor, 20) for divisor in (5000, 500, 50)]
    longer = [Shape(rows, MEASURED_COLUMNS, "rows") for rows in lengths]
    wider = [Shape(FEW_ROWS, columns, "columns") for columns in widths]
    return longer + wider


def measurement_cases(shapes: list[Shape]) -> list[dict[str, Any]]:
    """The tables on which to measure time and peak memory: every shape, for each work."""
    return [
        {"work": work, "rows": shape.rows, "columns": shape.columns}
        for work in NUMERIC_WORKS
        for shape in shapes
    ]


def show_measurements(run: Run, shapes: list[Shape], footprints: pd.DataFrame) -> None:
    """Show the rows of `measurement_cases`, in their order, with a panel for each series."""
    titles = {
        "rows": f"more rows, with {MEASURED_COLUMNS} columns",
        "columns": f"more columns, with {FEW_ROWS} rows",
    }
    varied = pd.Series([shape.varied for shape in shapes] * len(NUMERIC_WORKS))
    points = footprints.assign(
        count=footprints["rows"].where(varied == "rows", footprints["columns"]),
        panel=varied.map(titles),
    )
    figure = curves(
        points,
        x="count",
        y="seconds",
        hue="work",
        panel="panel",
        xlabel="rows or columns",
        ylabel="time (s)",
        log="xy",
    )
    caption = (
        f"On measurements, the longest search takes {footprints['seconds'].max():.1f} s, "
        f"and the largest process {footprints['process megabytes'].max():.0f} MB."
    )
    run.figure("numeric_growth", figure, caption)

    headings = {"seconds": "time (s)", "process megabytes": "whole process (MB)"}
    table = footprints[["work", "rows", "columns", *headings]].rename(columns=headings)
    table["work"] = table["work"].map(label_of)
    run.table("numeric_growth", table, timings=headings.values(), folded="Each shape")


def gene_cases(largest_rows: int) -> list[dict[str, Any]]:
    """A table shaped like one of genes, on which to measure time and peak memory."""
    return [{"work": "genes", "rows": FEW_ROWS, "columns": max(largest_rows // 50, 20)}]


def say_genes(footprints: pd.DataFrame) -> None:
    [genes] = footprints.to_dict("records")
    say(
        f"On {genes['rows']} rows by {genes['columns']:,} columns",
        f"it returns after {genes['seconds']:.2f} s,",
        f"and the process takes {genes['process megabytes']:.0f} MB.",
    )
