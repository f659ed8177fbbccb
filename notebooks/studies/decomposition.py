"""Units of work and claims D1 to D10, for Liu and Qin's reduction by table decomposition."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import (
    Claim,
    Finding,
    NotRun,
    Rows,
    claim,
    counted,
    interval,
    need,
    resample,
    rng_for,
    timed,
)

Tables = Mapping[str, rk.DecisionTable]

METHODS: dict[str, Callable[[rk.DecisionTable], rk.Reduct]] = {
    "baseline": partial(rk.whole_table_reduct, prune=False, measure="entropy"),
    "control": partial(rk.whole_table_reduct, prune=False, measure="region"),
    # One candidate a call, as the whole-table methods must score them, so that the bars compare algorithms.
    "decomposition": partial(rk.decomposition_reduct, prune=False, batched=False),
    "decomposition, batched": partial(rk.decomposition_reduct, prune=False),
}
LABELS = {
    "decomposition": "Decomposition: the paper's method",
    "baseline": "Baseline: whole table, by entropy",
    "control": "Control: whole table, by rows decided",
    "decomposition, batched": "Decomposition, all candidates in one pass",
}
DECIDING = 6  # attributes of a synthetic table that decide its class


def complete_rows(tables: Tables, binning: str) -> dict[str, rk.DecisionTable]:
    """Each table as the paper takes it: complete rows, binned, every value a category and every attribute costing 1."""
    taken = {}
    for name, table in tables.items():
        if (table.codes < 0).any(axis=1).all():
            raise ValueError(
                f"{name} has no complete row, and this paper needs them; drop its emptiest columns"
            )
        taken[name] = replace(
            rk.prepare(table, binning, "drop"), numeric=(), costs=np.ones(len(table.attributes))
        )
    return taken


def sub_tables(table: rk.DecisionTable, chosen: Sequence[Any]) -> pd.DataFrame:
    """The rows that the chosen attributes leave undecided, by sub-table."""
    frame = table.drop(chosen).to_frame().rename_axis("object").reset_index()
    names = [", ".join(f"{a} = {row[a]}" for a in chosen) for _, row in table.to_frame().iterrows()]
    frame.insert(0, "sub-table", names)
    order = np.argsort(rk.partition(table, chosen), kind="stable")
    return frame.iloc[order[~rk.positive_region(table, chosen)[order]]]


def reduct_sizes(dataset: str, table: rk.DecisionTable, time_limit: float) -> Rows:
    """Every method's size on one table, unpruned as in the paper, beside the pruned size and the least possible."""
    found, least = (
        rk.decomposition_reduct(table, prune=False),
        rk.optimal_reduct(table, time_limit=time_limit),
    )
    sizes = {
        "baseline": len(METHODS["baseline"](table)),
        "decomposition": len(found),
        "ties to first": len(rk.decomposition_reduct(table, prune=False, tie_break="first")),
        "is a reduct": rk.is_reduct(table, found.attributes),
        "pruned": len(rk.decomposition_reduct(table)),
        "optimum": len(least),
        "proven": least.optimal,
        "cacheable": least.optimal,
    }
    return [sizes]


def traces(dataset: str, table: rk.DecisionTable) -> Rows:
    """The rows remaining after each iteration."""
    steps = rk.decomposition_reduct(table, prune=False).steps.to_dict("records")
    start = {"attribute": None, "settled": 0, "remaining": len(table)}
    return [{"iteration": k, **step} for k, step in enumerate([start, *steps])]


def timing_round(
    dataset: str, table: rk.DecisionTable, repeat: int, methods: Iterable[str] = METHODS
) -> Rows:
    """One timing of each method. The first round begins with an untimed call of each."""
    calls = {name: partial(METHODS[name], table) for name in methods}
    if repeat == 0:
        for call in calls.values():
            call()
    with rk.one_thread():
        return [
            {"repeat": repeat, "method": name, "seconds": timed(call, 0.01)[0]}
            for name, call in calls.items()
        ]


def growth_round(table: rk.DecisionTable, repeat: int, **labels: Any) -> Rows:
    """`timing_round` for the two methods of the claims, on a copy, so that no lucky place in memory lasts a run."""
    copy = replace(
        table, codes=table.codes.copy(order="F"), decision_codes=table.decision_codes.copy()
    )
    return timing_round("synthetic", copy, repeat, ["baseline", "decomposition"])


def growth_designs(rows: Sequence[int], redundant: Sequence[int]) -> Rows:
    """Sizes of synthetic tables: one of the two varies, while the other stays at its middle value."""
    usual_rows, usual_redundant = (
        sorted(values)[(len(values) - 1) // 2] for values in (rows, redundant)
    )
    by_rows = [{"varied": "rows", "rows": n, "redundant": usual_redundant} for n in sorted(rows)]
    return by_rows + [
        {"varied": "redundant", "rows": usual_rows, "redundant": k} for k in sorted(redundant)
    ]


def with_table(design: Mapping[str, Any], seed: int) -> dict[str, Any]:
    frame = synthetic(design["rows"], DECIDING + design["redundant"], seed)
    return {**design, "table": rk.DecisionTable.from_frame(frame)}


def synthetic(rows: int, attributes: int, seed: int, missing: float = 0) -> pd.DataFrame:
    """Attributes of four uniform values, of which the first six decide: (a0 + a1·a2 + a3 + a4·a5) mod 3."""
    rng = rng_for(seed, "synthetic", rows, attributes)
    a = rng.integers(0, 4, (attributes, rows))
    frame = pd.DataFrame(a.T, columns=[f"a{j}" for j in range(attributes)], copy=False)
    frame = frame.mask(rng.random(frame.shape) < missing) if missing else frame
    frame["class"] = (a[0] + a[1] * a[2] + a[3] + a[4] * a[5]) % 3
    return frame


def speed_ups(times: pd.DataFrame, by: str) -> pd.DataFrame:
    """Median milliseconds by method, and the baseline's time over the decomposition's."""
    medians = 1000 * times.pivot_table("seconds", by, "method", "median", sort=False).rename_axis(
        columns=None
    )
    return medians.assign(**{"speed-up": medians["baseline"] / medians["decomposition"]})


def resampled_speed_ups(times: pd.DataFrame, by: str) -> pd.DataFrame:
    """The speed-up in each resample of the rounds, with a column for each value of `by`."""
    medians = resample(times, ["method", by])
    return medians["baseline"] / medians["decomposition"]


def runtime_table(times: pd.DataFrame) -> pd.DataFrame:
    """`speed_ups` by table with its 95% interval, under a reader's headings."""
    ms, ratios = speed_ups(times, "dataset"), resampled_speed_ups(times, "dataset")
    table = ms[list(METHODS)].rename(columns="{} (ms)".format).rename_axis("table")
    table["speed-up"] = ratios.apply(interval, form="{:.1f}×")
    return table


def answer(sizes: pd.DataFrame, times: pd.DataFrame) -> str:
    """The page's three opening sentences."""
    ratio, tables = speed_ups(times, "dataset")["speed-up"], counted(len(sizes), "table")
    return (
        f"The paper's method is {ratio.min():.1f} to {ratio.max():.1f} times as fast as a search on the whole table. "
        f"It chooses the same number of attributes on {(sizes['decomposition'] == sizes['baseline']).sum()} of "
        f"{tables}. On {(~sizes['is a reduct']).sum() or 'none'} of the {len(sizes)}, it keeps an attribute "
        "that is not needed."
    )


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
    b = found.steps.iloc[1]
    c = rk.decomposition_reduct(table.drop("b"), prune=False).steps.iloc[
        1
    ]  # the runner-up of the second step
    tie = (
        c["attribute"] == "c"
        and b["settled"] == c["settled"]
        and round(b["gain"], 4) == round(c["gain"], 4)
    )
    return Finding(
        f"It chooses {', then '.join(found.attributes)}. At step 2, the gains are {b['gain']:.4f} and {c['gain']:.4f}.",
        holds=found.attributes == ("d", "b", "c") and tie and round(b["gain"], 4) == 0.2516,
        note="The order and the tie are evidence. The gain's value is not: we reconstructed its formula to give it.",
    )


@claim(
    "D2",
    "On mushroom it takes the steps that the paper lists",
    published="It chooses a5, a20 and a3. Two steps decide 2868 and 2664 rows, and leave 2776 and 112.",
)
def mushroom_trace(tables: Tables) -> Finding:
    need(["mushroom"], tables)
    steps = rk.decomposition_reduct(tables["mushroom"], prune=False).steps
    chosen = [f"a{j + 1}" for j in tables["mushroom"].columns(steps["attribute"])]
    settled, left = steps["settled"].tolist(), steps["remaining"].tolist()
    return Finding(
        f"It chooses {', '.join(chosen[:-1])} and {chosen[-1]}. Two steps decide {settled[0]} and {settled[1]} rows, "
        f"and leave {left[0]} and {left[1]}.",
        holds=chosen == ["a5", "a20", "a3"]
        and settled[:2] == [2868, 2664]
        and left[:2] == [2776, 112],
    )


@claim(
    "D3", "On chess (kr-vs-kp) it takes 31 steps", basis="reading", published="It takes 31 steps."
)
def chess_iterations(sizes: pd.DataFrame) -> Finding:
    need(["kr-vs-kp"], sizes.index)
    iterations = sizes["decomposition"]["kr-vs-kp"]
    return Finding(f"It takes {iterations} steps.", holds=iterations == 31)


@claim(
    "D4",
    "It chooses as many attributes as the baseline",
    basis="reading",
    published="This holds on all eight tables.",
)
def as_small_as_baseline(sizes: pd.DataFrame) -> Finding:
    extra = sizes["decomposition"] - sizes["baseline"]
    return Finding(
        sizes_against(sizes, "baseline"),
        holds=(extra == 0).all(),
        weaker_holds=(extra.abs() <= 1).all(),
        note=whose_tables(sizes.index),
    )


@claim(
    "D5",
    "It is faster than the baseline on every table, and most of all on mushroom",
    basis="reading",
    published="On mushroom it takes 0.578 s, and the baseline 25.469 s.",
    timed=True,
)
def faster_than_baseline(times: pd.DataFrame) -> Finding:
    ratios = resampled_speed_ups(times, "dataset")
    faster = (ratios > 1).all(axis=1)
    measured = ratios.iloc[0]
    shown = dict.fromkeys(
        name for name in (measured.idxmax(), "mushroom", measured.idxmin()) if name in ratios
    )
    details = "; ".join(f"{interval(ratios[name], '{:.1f}×')} on {name}" for name in shown)
    half = "" if "mushroom" in ratios else "Without mushroom, only the weaker rule can hold."
    return Finding(
        f"It is faster on {(measured > 1).sum()} of {counted(len(measured), 'table')}. It gains most on "
        f"{measured.idxmax()}, where it is {measured.max():.1f} times as fast.",
        holds=faster & (ratios.idxmax(axis=1) == "mushroom"),
        weaker_holds=faster,
        note=f"The speed-up is {details}. {whose_tables(ratios.columns)} {half}",
    )


@claim(
    "D6",
    "Mushroom takes less time than chess, which has fewer rows",
    published="It says so in words.",
    timed=True,
)
def mushroom_before_chess(times: pd.DataFrame) -> Finding:
    need(["mushroom", "kr-vs-kp"], times["dataset"])
    ms = 1000 * resample(times[times["method"] == "decomposition"], "dataset")
    return Finding(
        f"Mushroom takes {ms['mushroom'].iloc[0]:.2f} ms, and chess (kr-vs-kp) {ms['kr-vs-kp'].iloc[0]:.2f} ms.",
        holds=ms["mushroom"] < ms["kr-vs-kp"],
        note=f"Chess takes {interval(ms['kr-vs-kp'] / ms['mushroom'], '{:.1f}×')} as long.",
    )


@claim(
    "D7",
    "Breaking ties by gain gives smaller results",
    basis="reading",
    published="It says so in words.",
)
def gain_breaks_ties_better(sizes: pd.DataFrame) -> Finding:
    extra = sizes["decomposition"] - sizes["ties to first"]
    return Finding(
        sizes_against(sizes, "ties to first"),
        holds=(extra <= 0).all() and (extra < 0).any(),
        note=f"Against giving each tie to the earliest column. {whose_tables(sizes.index)}",
    )


@claim("D8", "The output is a reduct", published="Its definition 4 allows no spare attribute.")
def output_is_a_reduct(sizes: pd.DataFrame) -> Finding:
    failed = sizes.index[~sizes["is a reduct"]]
    measured = f"It is a reduct on {len(sizes) - len(failed)} of {counted(len(sizes), 'table')}."
    return Finding(
        measured
        if failed.empty
        else f"{measured} It keeps a spare attribute on {', '.join(failed)}.",
        holds=failed.empty,
        note=f"The method never drops an attribute, though later choices can replace it. {whose_tables(sizes.index)}",
    )


@claim("D9", "Time grows linearly with the rows", published="Its bound is O(|C|²|U|).", timed=True)
def linear_in_rows(grown: pd.DataFrame) -> Finding:
    seconds = resample(varying(grown, "rows"), ["method", "rows"])["decomposition"]
    rows = seconds.columns.to_numpy()
    slope = log_log_slope(rows, seconds)
    return Finding(
        f"Time grows as the rows to the power {interval(slope)}.",
        holds=slope <= 1.2,
        undecided=(slope < 0.8) | (rows.max() < 10 * rows.min()),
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
    with_rows = log_log_slope(by_rows.columns.to_numpy(), by_rows)
    with_redundant = log_log_slope(DECIDING + by_redundant.columns.to_numpy(), by_redundant)
    return Finding(
        f"It changes as the rows to the power {with_rows.iloc[0]:z.2f}, and as the attributes to the power "
        f"{with_redundant.iloc[0]:z.2f}. A power of 0 is no change.",
        holds=(with_rows > 0.05) & (with_redundant > 0.05),
        weaker_holds=(with_rows > 0.05) | (with_redundant > 0.05),
        note=f"The powers are {interval(with_rows)} and {interval(with_redundant)}. The speed-up is "
        f"{every_point(by_rows)} rows; and {every_point(by_redundant)} redundant attributes.",
    )


def sizes_against(sizes: pd.DataFrame, rival: str) -> str:
    unequal = sizes[sizes["decomposition"] != sizes[rival]]
    details = [
        f"On {name} it has {row['decomposition']} against {row[rival]}."
        for name, row in unequal.iterrows()
    ]
    return " ".join(
        [
            f"The sizes are equal on {len(sizes) - len(unequal)} of {counted(len(sizes), 'table')}.",
            *details,
        ]
    )


def whose_tables(names: pd.Index) -> str:
    known = [name for name in names if name in ("mushroom", "kr-vs-kp")]
    return f"Of this run's tables, the paper is known to use {' and '.join(known) or 'none'}."


def varying(grown: pd.DataFrame, size: str) -> pd.DataFrame:
    """The timings in which this size varies."""
    part = grown[grown["varied"] == size]
    if part[size].nunique() < 2:
        raise NotRun(f"two values or more in {size}")
    return part


def log_log_slope(sizes: np.ndarray, values: pd.DataFrame) -> pd.Series:
    """For each row of values, the least-squares slope over all the sizes."""
    return pd.Series(np.polyfit(np.log(sizes), np.log(values.to_numpy().T), 1)[0], values.index)


def every_point(ratios: pd.DataFrame) -> str:
    return ", ".join(f"{ratio:.1f}× at {size:,}" for size, ratio in ratios.iloc[0].items())
