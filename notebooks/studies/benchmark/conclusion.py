"""What all races together say. `races` holds the rows of every one."""

import pandas as pd

from roughkit.experiments import say

from studies.benchmark.races import ratio_span, ratios
from studies.benchmark.works import label_of


def say_tally(races: pd.DataFrame) -> None:
    """Count the comparisons that the kit wins, and name each one that it loses."""
    comparisons = ratios(races)
    lost = comparisons[comparisons["ratio"] < 1]
    won = len(comparisons) - len(lost)
    losses = [
        f"It is slower at {label_of(row.work)} on {row.dataset}." for row in lost.itertuples()
    ]
    say(
        f"The kit is faster than its rival in {won} of these {len(comparisons)} comparisons.",
        *losses,
        "Times depend on the machine and on what else it is doing,",
        "so trust the ratios more than the seconds.",
    )


def summary(races: pd.DataFrame, largest_rows: int) -> str:
    """The sentences that open the page."""
    decomposition = races[races["work"] == "decomposition"]
    fuzzy = races[races["work"] == "fuzzy"]
    keys = races[races["work"] == "keys"]
    on_largest = decomposition[decomposition["dataset"] == f"synthetic-{largest_rows}"]
    return (
        f"The kit finds a reduct {ratio_span(decomposition)} times as fast as scikit-rough, "
        f"and a fuzzy reduct {ratio_span(fuzzy)} times as fast as fuzzy-rough-learn. "
        f"It lists all reducts {ratio_span(keys)} times as fast as Desbordante. "
        f"A reduct of {largest_rows:,} rows takes {on_largest['seconds'].median():.2f} s."
    )
