"""Claims D1 to D10 of Liu and Qin, each with the rule that gives its verdict.

"It" is their method, the decomposition. The claims read three frames, from experiment.py:

- `sizes` has a row for each table, and the number of attributes that each method chose.
- `times` has a row for each timing: `dataset`, `method`, the round in `repeat`, and `seconds`.
- `grown` has timings on synthetic tables. In place of `dataset` it has their numbers of `rows` and
  of `redundant` attributes, and in `varied` the name of the one that this series varies.

The *speed-up* is the baseline's median time over the decomposition's. A *resampled* frame or
series has the measured value first, at `.iloc[0]`, and then one for each resample of the rounds.
`resample` gives the median seconds in that form, and `interval` prints such a value with its 95%
interval. A timed claim applies its rule to them all, and `Finding` asks that 95% agree.
"""

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Claim, Finding, NotRun, claim, interval, need, resample

from studies.decomposition.experiment import BASELINE, DECOMPOSITION, Tables, resampled_speed_ups
from studies.synthetic import DECIDING
from studies.wording import how_many

PAPER_TABLES = ("mushroom", "kr-vs-kp")  # our copy names only these two of its eight
LEAST_LINEAR_POWER = 0.8  # below it, fixed costs hide how the time grows
GREATEST_LINEAR_POWER = 1.2
LEAST_RANGE = 10  # the largest table must have so many times the rows of the smallest
LEAST_GROWING_POWER = 0.05  # a speed-up with a lower power counts as steady


def claims(
    tables: Tables, sizes: pd.DataFrame, times: pd.DataFrame, grown: pd.DataFrame
) -> list[Claim]:
    """The verdicts, from the frames of `reduct_sizes`, `timing_round` and `growth_round`."""
    sizes = sizes.set_index("dataset")
    return [
        worked_example(),
        mushroom_trace(tables),
        chess_iterations(sizes),
        as_small_as_baseline(sizes),
        faster_than_baseline(times),
        mushroom_before_chess(times),
        gain_breaks_ties_better(sizes),
        output_is_a_reduct(sizes),
        linear_in_rows(grown),
        speed_up_grows(grown),
    ]


@claim(
    "D1",
    "The worked example comes out as in the paper",
    basis="reading",
    published="It chooses d, then b, then c. At step 2, b and c tie with gain 0.2516.",
)
def worked_example() -> Finding:
    table = rk.datasets.load("decomposition-example")
    found = rk.decomposition_reduct(table, prune=False)
    winner = found.steps.iloc[1]
    # Without b, the second step shows which attribute came next, and with what score.
    without_b = rk.decomposition_reduct(table.drop("b"), prune=False)
    runner_up = without_b.steps.iloc[1]
    tied_with_c = (
        runner_up["attribute"] == "c"
        and winner["settled"] == runner_up["settled"]
        and round(winner["gain"], 4) == round(runner_up["gain"], 4)
    )
    same_order = found.attributes == ("d", "b", "c")
    return Finding(
        f"It chooses {', then '.join(found.attributes)}. "
        f"At step 2, the gains are {winner['gain']:.4f} and {runner_up['gain']:.4f}.",
        holds=same_order and tied_with_c and round(winner["gain"], 4) == 0.2516,
        note="The order and the tie are evidence. "
        "The gain's value is not: we reconstructed its formula to give it.",
    )


@claim(
    "D2",
    "On mushroom it takes the steps that the paper lists",
    published="It chooses a5, a20 and a3. "
    "Two steps decide 2868 and 2664 rows, and leave 2776 and 112.",
)
def mushroom_trace(tables: Tables) -> Finding:
    need(["mushroom"], tables)
    mushroom = tables["mushroom"]
    steps = rk.decomposition_reduct(mushroom, prune=False).steps
    # The paper names the columns a1, a2, and so on.
    chosen = [f"a{column + 1}" for column in mushroom.columns(steps["attribute"])]
    decided = steps["settled"].tolist()[:2]
    left = steps["remaining"].tolist()[:2]
    return Finding(
        f"It chooses {', '.join(chosen[:-1])} and {chosen[-1]}. "
        f"Two steps decide {decided[0]} and {decided[1]} rows, and leave {left[0]} and {left[1]}.",
        holds=chosen == ["a5", "a20", "a3"] and decided == [2868, 2664] and left == [2776, 112],
    )


@claim(
    "D3", "On chess (kr-vs-kp) it takes 31 steps", basis="reading", published="It takes 31 steps."
)
def chess_iterations(sizes: pd.DataFrame) -> Finding:
    need(["kr-vs-kp"], sizes.index)
    steps = sizes.loc["kr-vs-kp", DECOMPOSITION]  # each step adds one attribute
    return Finding(f"It takes {steps} steps.", holds=steps == 31)


@claim(
    "D4",
    "It chooses as many attributes as the baseline",
    basis="reading",
    published="This holds on all eight tables.",
)
def as_small_as_baseline(sizes: pd.DataFrame) -> Finding:
    extra = sizes[DECOMPOSITION] - sizes[BASELINE]
    return Finding(
        sizes_against(sizes, BASELINE),
        holds=(extra == 0).all(),
        weaker_holds=(extra.abs() <= 1).all(),
        note=note_on_tables(sizes.index),
    )


@claim(
    "D5",
    "It is faster than the baseline on every table, and most of all on mushroom",
    basis="reading",
    published="On mushroom it takes 0.578 s, and the baseline 25.469 s.",
    timed=True,
)
def faster_than_baseline(times: pd.DataFrame) -> Finding:
    resampled = resampled_speed_ups(times, "dataset")
    measured = resampled.iloc[0]
    faster_everywhere = (resampled > 1).all(axis=1)
    most_on_mushroom = resampled.idxmax(axis=1) == "mushroom"

    details = []
    for name in dict.fromkeys([measured.idxmax(), "mushroom", measured.idxmin()]):  # each once
        if name in resampled:
            details.append(f"{interval(resampled[name], '{:.1f}×')} on {name}")
    note = f"The speed-up is {'; '.join(details)}. {note_on_tables(resampled.columns)}"
    if "mushroom" not in resampled:
        note += " Without mushroom, only the weaker rule can hold."
    return Finding(
        f"It is faster on {how_many(measured > 1, 'table')}. "
        f"It gains most on {measured.idxmax()}, where it is {measured.max():.1f} times as fast.",
        holds=faster_everywhere & most_on_mushroom,
        weaker_holds=faster_everywhere,
        note=note,
    )


@claim(
    "D6",
    "Mushroom takes less time than chess, which has fewer rows",
    published="It says so in words.",
    timed=True,
)
def mushroom_before_chess(times: pd.DataFrame) -> Finding:
    need(["mushroom", "kr-vs-kp"], times["dataset"])
    milliseconds = 1000 * resample(times[times["method"] == DECOMPOSITION], "dataset")
    mushroom = milliseconds["mushroom"]
    chess = milliseconds["kr-vs-kp"]
    return Finding(
        f"Mushroom takes {mushroom.iloc[0]:.2f} ms, and chess (kr-vs-kp) {chess.iloc[0]:.2f} ms.",
        holds=mushroom < chess,
        note=f"Chess takes {interval(chess / mushroom, '{:.1f}×')} as long.",
    )


@claim(
    "D7",
    "Breaking ties by gain gives smaller results",
    basis="reading",
    published="It says so in words.",
)
def gain_breaks_ties_better(sizes: pd.DataFrame) -> Finding:
    extra = sizes[DECOMPOSITION] - sizes["ties to first"]
    return Finding(
        sizes_against(sizes, "ties to first"),
        holds=(extra <= 0).all() and (extra < 0).any(),
        note=f"Against giving each tie to the earliest column. {note_on_tables(sizes.index)}",
    )


@claim("D8", "The output is a reduct", published="Its definition 4 allows no spare attribute.")
def output_is_a_reduct(sizes: pd.DataFrame) -> Finding:
    is_reduct = sizes["is a reduct"]
    measured = f"It is a reduct on {how_many(is_reduct, 'table')}."
    if not is_reduct.all():
        measured += f" It keeps a spare attribute on {', '.join(sizes.index[~is_reduct])}."
    return Finding(
        measured,
        holds=is_reduct.all(),
        note="The method never drops an attribute, though later choices can replace it. "
        + note_on_tables(sizes.index),
    )


@claim("D9", "Time grows linearly with the rows", published="Its bound is O(|C|²|U|).", timed=True)
def linear_in_rows(grown: pd.DataFrame) -> Finding:
    seconds = resample(varying(grown, "rows"), ["method", "rows"])[DECOMPOSITION]
    rows = seconds.columns.to_numpy()
    power = log_log_slope(rows, seconds)
    range_is_narrow = rows.max() < LEAST_RANGE * rows.min()
    return Finding(
        f"Time grows as the rows to the power {interval(power)}.",
        holds=power <= GREATEST_LINEAR_POWER,
        undecided=(power < LEAST_LINEAR_POWER) | range_is_narrow,
        note=f"A power of 1 is linear. The tables have {rows.min():,} to {rows.max():,} rows.",
    )


@claim(
    "D10",
    "The speed-up grows with rows and with redundant attributes",
    basis="reading",
    published="It says so in words.",
    timed=True,
)
def speed_up_grows(grown: pd.DataFrame) -> Finding:
    by_rows = resampled_speed_ups(varying(grown, "rows"), "rows")
    by_redundant = resampled_speed_ups(varying(grown, "redundant"), "redundant")
    all_attributes = DECIDING + by_redundant.columns.to_numpy()
    power_of_rows = log_log_slope(by_rows.columns.to_numpy(), by_rows)
    power_of_attributes = log_log_slope(all_attributes, by_redundant)
    grows_with_rows = power_of_rows > LEAST_GROWING_POWER
    grows_with_attributes = power_of_attributes > LEAST_GROWING_POWER
    return Finding(
        f"It changes as the rows to the power {power_of_rows.iloc[0]:z.2f}, and as the attributes "
        f"to the power {power_of_attributes.iloc[0]:z.2f}. A power of 0 is no change.",
        holds=grows_with_rows & grows_with_attributes,
        weaker_holds=grows_with_rows | grows_with_attributes,
        note=f"The powers are {interval(power_of_rows)} and {interval(power_of_attributes)}. "
        f"The speed-up is {at_each_size(by_rows)} rows; "
        f"and {at_each_size(by_redundant)} redundant attributes.",
    )


def sizes_against(sizes: pd.DataFrame, rival: str) -> str:
    """In words: on how many tables its size equals the rival's, and both sizes on the others."""
    is_equal = sizes[DECOMPOSITION] == sizes[rival]
    sentences = [f"The sizes are equal on {how_many(is_equal, 'table')}."]
    for name, row in sizes[~is_equal].iterrows():
        sentences.append(f"On {name} it has {row[DECOMPOSITION]} against {row[rival]}.")
    return " ".join(sentences)


def note_on_tables(names: pd.Index) -> str:
    known = [name for name in names if name in PAPER_TABLES]
    if not known:
        known = ["none"]
    return f"Of this run's tables, the paper is known to use {' and '.join(known)}."


def varying(grown: pd.DataFrame, size: str) -> pd.DataFrame:
    """The timings in which this size, "rows" or "redundant", varies."""
    timings = grown[grown["varied"] == size]
    if timings[size].nunique() < 2:
        raise NotRun(f"two values or more in {size}")
    return timings


def log_log_slope(sizes: np.ndarray, values: pd.DataFrame) -> pd.Series:
    """For each row of `values`, the power k in value ≈ constant × size^k, by least squares.

    `values` has a column for each of the sizes.
    """
    slopes, _intercepts = np.polyfit(np.log(sizes), np.log(values.to_numpy().T), deg=1)
    return pd.Series(slopes, index=values.index)


def at_each_size(resampled: pd.DataFrame) -> str:
    """The measured speed-ups in words, such as "3.1× at 5,000, 3.4× at 10,000"."""
    measured = resampled.iloc[0]
    return ", ".join(f"{speed_up:.1f}× at {size:,}" for size, speed_up in measured.items())
