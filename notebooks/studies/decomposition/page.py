"""The figures, tables and sentences of decomposition.ipynb, in the page's order.

Each `show_` function puts its part on the page. Those that take the `run` also save it there. They
read the frames of experiment.py's units of work, and show every method that those hold:

- `times` and `grown` have a row for each timing of a `method`, in `seconds`: on a `dataset`, or on
  a synthetic table of so many `rows` and `redundant` attributes, of which one is `varied`.
- `sizes` has a row for each table, and the number of attributes that each method chose.
- `tries` has the answers and times of a reader's variants, from variants.py. It may be empty.

The *speed-up* is the baseline's median time over the decomposition's.
"""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Run, bars, counted, curves, interval, say, show

from studies.decomposition.experiment import (
    BASELINE,
    DECOMPOSITION,
    Methods,
    Tables,
    median_seconds,
    resampled_speed_ups,
    speed_ups,
    steps_of,
)
from studies.decomposition.variants import how_variants_fared, sizes_in_words, valid_answers
from studies.variants import ON_TIME, beside, show_failures, without_failures
from studies.wording import from_to, how_many


def show_runtime_bars(run: Run, tables: Tables, times: pd.DataFrame, tries: pd.DataFrame) -> None:
    times = beside(times, without_failures(tries, ["dataset", "method"]))
    in_milliseconds = times.assign(ms=1000 * times["seconds"])
    figure = bars(in_milliseconds, x="ms", y="dataset", hue="method", xlabel="time (ms)")
    speed_up = speed_ups(times, "dataset")
    factor = f"{speed_up.min():.1f} times"
    if f"{speed_up.max():.1f} times" != factor:
        factor = (
            f"from {factor} ({speed_up.idxmin()}) "
            f"to {speed_up.max():.1f} times ({speed_up.idxmax()})"
        )
    caption = (
        f"{what_is_timed(times)}; a shorter bar is faster. "
        f"The decomposition is {factor} as fast as the baseline."
    )
    if len(tries):
        caption += f" {ON_TIME}"
    run.figure("runtime_bars", figure, caption, main=True)
    for sentence in sizes_in_words(tables, tries):
        say(sentence)
    show_failures(run, "variant_failures", tries)


def what_is_timed(times: pd.DataFrame) -> str:
    """A caption's first words. One round has no range."""
    rounds = times["repeat"].nunique()
    if rounds == 1:
        return "Time in one round"
    return f"Median time and range over {rounds} rounds"


def show_runtime_table(run: Run, times: pd.DataFrame, tries: pd.DataFrame) -> None:
    """Each method's median time on each table, and the speed-up with its 95% interval."""
    with_variants = beside(times, without_failures(tries, ["dataset", "method"]))
    milliseconds = 1000 * median_seconds(with_variants, "dataset")
    table = milliseconds.add_suffix(" (ms)").rename_axis("table")
    speed_up = resampled_speed_ups(times, "dataset").apply(interval, form="{:.1f}×")
    before_variants = times["method"].nunique()
    table.insert(before_variants, "speed-up (baseline ÷ decomposition)", speed_up)
    run.table("runtimes", table, timings=table.columns)


def show_steps(table: rk.DecisionTable, order: Sequence[Hashable]) -> None:
    """The table, and then each choice of an attribute with the sub-tables that it leaves."""
    show(table.to_frame().rename_axis("object").reset_index())
    for step in steps_of(table, order)[1:]:
        say(
            f"Choice {step['iteration']}: {step['attribute']} decides",
            f"{counted(step['settled'], 'row')} and leaves {step['remaining']}.",
            f"Its gain is {step['gain']:z.4f} bits.",
        )
        if step["remaining"]:
            show(sub_tables(table, order[: step["iteration"]]))


def sub_tables(table: rk.DecisionTable, chosen: Sequence[Hashable]) -> pd.DataFrame:
    """The rows that the chosen attributes leave undecided, grouped by their values on them.

    Each group is a sub-table, with a name such as "d = 1, b = 0".
    """
    names = []
    for _, row in table.to_frame().iterrows():
        names.append(", ".join(f"{attribute} = {row[attribute]}" for attribute in chosen))
    frame = table.drop(chosen).to_frame().rename_axis("object").reset_index()
    frame.insert(0, "sub-table", names)

    undecided = np.flatnonzero(~rk.positive_region(table, chosen))
    blocks = rk.partition(table, chosen)[undecided]
    return frame.iloc[undecided[np.argsort(blocks, kind="stable")]]


def show_datasets(run: Run, complete: Tables) -> None:
    """The size of each table, and what of it this paper ignores."""
    rows = [
        {
            "table": name,
            "rows": len(run.tables[name]),
            "complete rows": len(table),
            "attributes": len(table.attributes),
            "classes": len(set(table.decision_codes)),
        }
        for name, table in complete.items()
    ]
    run.table("datasets", pd.DataFrame(rows))

    numeric = [name for name, table in run.tables.items() if table.numeric]
    if numeric and run.parameters.binning == "none":
        say(
            f"In {', '.join(numeric)}, each distinct number is treated as a category.",
            "Set binning to group the numbers.",
        )
    if run.priced:
        priced = ", ".join(sorted(run.priced))
        say(f"This paper counts attributes, so the costs given for {priced} play no part.")


def show_sizes(run: Run, sizes: pd.DataFrame, methods: Methods, tries: pd.DataFrame) -> None:
    headings = {
        "dataset": "table",
        **{name: f"{name} (attributes)" for name in methods},
        "ties to first": "without gain (attributes)",
        "pruned": "pruned (attributes)",
        "optimum": "smallest (attributes)",
        "proven": "smallest is proven",
        "is a reduct": "unpruned is a reduct",
    }
    table = sizes[list(headings)].rename(columns=headings)
    for name, answers in valid_answers(tries).groupby("method", sort=False):
        by_table = answers.set_index("dataset")
        table[f"{name} (attributes)"] = table["table"].map(by_table["size"]).astype("Int64")
        table[f"{name} is a reduct"] = table["table"].map(by_table["minimal"])
    run.table("reduct_sizes", table)
    for sentence in how_variants_fared(sizes, tries):
        say(sentence)


def show_rows_left(run: Run, steps: pd.DataFrame, variant_steps: pd.DataFrame) -> None:
    """The share of each table's rows that are `remaining` after each `iteration`."""
    steps = beside(steps.assign(method=DECOMPOSITION), variant_steps)
    at_start = steps.groupby("dataset")["remaining"].transform("first")
    steps = steps.assign(share=100 * steps["remaining"] / at_start)
    figure = curves(
        steps,
        x="iteration",
        y="share",
        hue="method",
        panel="dataset",
        xlabel="step",
        ylabel="rows left (%)",
    )
    # A step reads what the one before it left, so nothing reads what the last one leaves.
    papers = steps[steps["method"] == DECOMPOSITION]
    read = papers.groupby("dataset")["share"].agg(lambda shares: shares.iloc[:-1].mean())
    caption = "The share of rows that remain after each step."
    if read.notna().any():
        caption += f" On {read.idxmin()}, an average step reads only {read.min():.0f}% of them."
    run.figure("objects_remaining", figure, caption)


def show_growth(
    run: Run, grown: pd.DataFrame, tries: pd.DataFrame, varied: str, *, label: str, log: str
) -> None:
    """Time against the size that is `varied`, which readers know as `label`.

    `log` names the logarithmic axes.
    """
    grown = beside(grown, without_failures(tries, ["rows", "redundant", "method"]))
    timings = grown[grown["varied"] == varied]
    figure = curves(
        timings.assign(ms=1000 * timings["seconds"]),
        x=varied,
        y="ms",
        hue="method",
        xlabel=label,
        ylabel="time (ms)",
        log=log,
        timings=True,
    )
    speed_up = speed_ups(timings, varied)
    caption = what_is_timed(timings)
    if len(speed_up) == 1:
        caption += f". With one number of {label}, the speed-up is {speed_up.iloc[0]:.1f}."
    else:
        caption += (
            "; parallel lines mean a steady speed-up. "
            f"It is {speed_up.iloc[0]:.1f} with the fewest {label}, "
            f"and {speed_up.iloc[-1]:.1f} with the most."
        )
    run.figure(f"time_against_{varied}", figure, caption)


def summary(sizes: pd.DataFrame, times: pd.DataFrame, tries: pd.DataFrame) -> str:
    """The page's three opening sentences, and one for each variant."""
    speed_up = speed_ups(times, "dataset")
    same_size = how_many(sizes[DECOMPOSITION] == sizes[BASELINE], "table")
    has_spare = ~sizes["is a reduct"]
    on_spares = "Every attribute that it keeps is needed."
    if has_spare.any():
        on_spares = f"On {how_many(has_spare, 'table')}, it keeps an attribute that is not needed."
    findings = (
        f"The paper's method is {from_to(speed_up, '{:.1f}')} times as fast as a "
        "search on the whole table. "
        f"It chooses the same number of attributes on {same_size}. {on_spares}"
    )
    return " ".join([findings, *how_variants_fared(sizes, tries)])


def show_conclusion(sizes: pd.DataFrame, times: pd.DataFrame) -> None:
    faster = how_many(speed_ups(times, "dataset") > 1, "table")
    smallest = how_many(sizes[DECOMPOSITION] == sizes["optimum"], "table")
    smallest_if_pruned = how_many(sizes["pruned"] == sizes["optimum"], "table")
    say(
        f"Splitting the table saves time on {faster}.",
        f"Its answer is as small as the exact search's on {smallest}.",
        f"After pruning, that holds on {smallest_if_pruned}.",
    )
