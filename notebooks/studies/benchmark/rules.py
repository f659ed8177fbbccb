"""How the time of rules grows at worst: with random labels, nearly each row needs its own."""

from functools import partial
from typing import Any

import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, Run, rng_for, timed

from studies.benchmark.timing import LEAST_SECONDS, require, rounds

ATTRIBUTES = 20
VALUES = 4  # of each attribute
WARM_UP_ROWS = 100
LEAST_FIT = 0.99  # not 1, since two equal rows may have drawn different labels


def cases(largest_rows: int) -> list[dict[str, Any]]:
    """Three tables, each ten times as long as the last, from at least ten rows.

    `largest_rows` is the size of the whole benchmark's largest table. Random labels give a rule
    for nearly every row, so we stop at a tenth of it.
    """
    return [{"rows": max(largest_rows, 10_000) // divisor} for divisor in (1000, 100, 10)]


def rule_growth(rows: int, repeats: int, seed: int) -> Rows:
    """The time to find the rules of so many rows, and to predict as many new rows."""
    rng = rng_for(seed, "rules", rows)
    frame = pd.DataFrame(rng.integers(VALUES, size=(2 * rows, ATTRIBUTES)))
    frame["d"] = rng.integers(2, size=2 * rows)
    table = rk.DecisionTable.from_frame(frame)
    train = table.take(slice(rows))
    test = table.take(slice(rows, None))

    few_rules = rk.reduct_rules(train.take(slice(WARM_UP_ROWS)), table.attributes)
    few_rules.predict(test.take(slice(WARM_UP_ROWS)))
    times = []
    for repeat in rounds(repeats):
        seconds, rules = timed(partial(rk.reduct_rules, train, table.attributes), LEAST_SECONDS)
        times.append({"repeat": repeat, "work": "finding the rules", "seconds": seconds})
        # Only the first call indexes the rules, so it is never repeated.
        seconds, _ = timed(partial(rules.predict, test))
        times.append({"repeat": repeat, "work": "predicting", "seconds": seconds})

    fit = (rules.predict(train) == train.decision_codes).mean()
    require(fit > LEAST_FIT, "the rules do not fit their own rows")
    return times


def show(run: Run, times: pd.DataFrame) -> None:
    medians = times.pivot_table(values="seconds", index="rows", columns="work", aggfunc="median")
    milliseconds = (1000 * medians).add_suffix(" (ms)")
    factors = (medians / medians.shift()).add_suffix(": times as long as the row above")
    table = milliseconds.join(factors).rename_axis(columns=None)
    run.table("rule_growth", table, timings=table.columns)
