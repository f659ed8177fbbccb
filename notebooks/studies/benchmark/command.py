"""Whole programs: `roughkit reduct` on a large file, and first calls after installing."""

import json
import tempfile
from pathlib import Path

import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, Run, say

from studies.benchmark.inputs import SYNTHETIC_COLUMNS
from studies.benchmark.processes import first_message, in_new_process
from studies.benchmark.timing import require, rounds
from studies.synthetic import DECIDING, synthetic

COLD_CASES = [{"dataset": "kr-vs-kp"}, {"dataset": "house-votes-84"}]
FIRST_EXAMPLE = """
import roughkit as rk
table = rk.datasets.load("wine")
rk.forward_reduct(table, relation=rk.Neighbourhood(0.15))
rk.optimal_reduct(table, relation=rk.Neighbourhood(0.15))
rk.short_rules(table)
"""
FILE_HEADINGS = {
    "seconds": "our time (s)",
    "megabytes": "our memory (MB)",
    "rival seconds": "pandas's time (s)",
    "rival megabytes": "pandas's memory (MB)",
}


def from_file(rows: int, repeats: int, seed: int) -> Rows:
    """The command on the synthetic table as a CSV, against `pandas.read_csv` alone."""
    deciding = [f"a{column}" for column in range(DECIDING)]
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        file = str(Path(scratch, "synthetic.csv"))
        synthetic(rows, SYNTHETIC_COLUMNS, seed).to_csv(file, index=False)
        for repeat in rounds(repeats):
            ours = in_new_process(_reduct_command(file, "--method", "decomposition"))
            reduct = json.loads(ours.output)["attributes"]
            require(sorted(reduct) == deciding, "not the six that decide")
            theirs = in_new_process(f"import pandas; pandas.read_csv({file!r}, dtype=str)")
            row = {
                "repeat": repeat,
                "seconds": ours.seconds,
                "megabytes": ours.megabytes,
                "rival seconds": theirs.seconds,
                "rival megabytes": theirs.megabytes,
            }
            results.append(row)
    return results


def cold_start(dataset: str) -> Rows:
    """The command twice: with an empty compile cache, and with the one that this has filled."""
    table = rk.datasets.load(dataset)
    rows = []
    with tempfile.TemporaryDirectory() as cache:
        for state in ("empty", "filled"):
            finished = in_new_process(_reduct_command(dataset), NUMBA_CACHE_DIR=cache)
            reduct = json.loads(finished.output)["attributes"]
            require(rk.is_reduct(table, reduct), "the command gave no reduct")
            rows.append({"compile cache": state, "seconds": finished.seconds})
    return rows


def first_example() -> Rows:
    """The README's first example, as `cold_start` times the command, and its notice."""
    with tempfile.TemporaryDirectory() as cache:
        notice = first_message(FIRST_EXAMPLE, NUMBA_CACHE_DIR=cache, ROUGHKIT_COMPILE_QUIETLY="")
    require("compiling" in notice.text, "the example did not say that it compiles")
    with tempfile.TemporaryDirectory() as cache:
        empty = in_new_process(FIRST_EXAMPLE, NUMBA_CACHE_DIR=cache)
        filled = in_new_process(FIRST_EXAMPLE, NUMBA_CACHE_DIR=cache)
    row = {
        "notice seconds": notice.seconds,
        "empty seconds": empty.seconds,
        "filled seconds": filled.seconds,
    }
    return [row]


def _reduct_command(*arguments: str) -> str:
    """Python code that does what `roughkit reduct ARGUMENTS --json` does."""
    words = ["reduct", *arguments, "--json"]
    return f"from roughkit.cli import main; main({words!r})"


def show_from_file(run: Run, reads: pd.DataFrame) -> None:
    time_ratio = (reads["seconds"] / reads["rival seconds"]).median()
    memory_ratio = (reads["megabytes"] / reads["rival megabytes"]).median()
    say(
        f"The command takes {time_ratio:.1f} times the time of pandas,",
        f"and {memory_ratio:.2f} times its memory.",
    )
    table = reads[["rows", *FILE_HEADINGS]].rename(columns=FILE_HEADINGS)
    run.table("from_file", table, timings=FILE_HEADINGS.values(), folded="Each round")


def show_cold_start(run: Run, starts: pd.DataFrame) -> None:
    table = starts.drop(columns="cached")
    table = table.rename(columns={"dataset": "table", "seconds": "time (s)"})
    run.table("cold_start", table, timings=["time (s)"])


def show_first_example(times: pd.DataFrame) -> None:
    [row] = times.to_dict("records")
    say(
        f"With an empty compile cache, the README's first example takes {row['empty seconds']:.1f}",
        f"s, and says after {row['notice seconds']:.1f} s that it is compiling.",
        f"The next time it takes {row['filled seconds']:.1f} s.",
    )
