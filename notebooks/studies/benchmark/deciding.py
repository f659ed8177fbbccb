"""`roughkit predict` on a long file, beside the time that pandas takes to read and write it."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, Run, rng_for, say, timed

from studies.benchmark.timing import require, rounds

MOST_ROWS = 1_000_000
MOST_ROUNDS = 2  # each takes several seconds
TRAINING_ROWS = 5000
MISSING_SHARE = 0.02

PANDAS = "pandas reads and writes the file"
PREDICT = "roughkit predict"
PREDICT_COMMAND = "-m roughkit predict rules.json new.csv --out out.csv --overwrite"
COPY_SCRIPT = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"


def cases(largest_rows: int) -> list[dict[str, int]]:
    """One file. `largest_rows` is the size of the whole benchmark, so a small run is quick."""
    return [{"rows": min(MOST_ROWS, largest_rows)}]


def patients(rows: int, seed: int) -> pd.DataFrame:
    """Made-up records: an identifier, measurements with gaps, words, and a rare illness."""
    rng = rng_for(seed, "patients", rows)
    frame = pd.DataFrame(
        {
            "patient_id": [f"P{row:07}" for row in range(rows)],
            "age": rng.integers(18, 90, rows),
            "glucose": rng.normal(100, 20, rows).round(1),
            "pressure": rng.normal(120, 15, rows).round(1),
            "marker": rng.normal(0, 1, rows).round(4),
            "smoker": rng.choice(["yes", "no"], rows),
            "region": rng.choice(["north", "south", "east", "west"], rows),
        }
    )
    at_risk = (frame["glucose"] > 125) & (frame["age"] > 55) & (frame["smoker"] == "yes")
    frame["glucose"] = frame["glucose"].mask(rng.random(rows) < MISSING_SHARE)
    return frame.assign(status=np.where(at_risk & (rng.random(rows) < 0.8), "ill", "well"))


def deciding(rows: int, repeats: int, seed: int) -> Rows:
    """The times of two whole programs, with their start, taken in turns."""
    new = patients(rows, seed).drop(columns="status")
    times = []
    with TemporaryDirectory() as folder:
        patients(TRAINING_ROWS, seed).to_csv(Path(folder, "old.csv"), index=False)
        new.to_csv(Path(folder, "new.csv"), index=False)
        table = rk.read_table(Path(folder, "old.csv"), drop=["patient_id"])
        rules = rk.short_rules(table, class_weight="balanced")
        rules.save(Path(folder, "rules.json"))
        commands = {
            PANDAS: ["-c", COPY_SCRIPT, "new.csv", "copy.csv"],
            PREDICT: PREDICT_COMMAND.split(),
        }
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        for repeat in rounds(min(repeats, MOST_ROUNDS)):
            for work, arguments in commands.items():
                seconds, _ = timed(partial(run, [sys.executable, *arguments]))
                times.append({"repeat": repeat, "work": work, "seconds": seconds})
        written = pd.read_csv(Path(folder, "out.csv"), usecols=["patient_id", "predicted"])

    require(written["patient_id"].tolist() == new["patient_id"].tolist(), "predict lost a row")
    expected = rules.apply(new)["predicted"].tolist()
    require(written["predicted"].tolist() == expected, "predict and apply disagree")
    return times


def show(run: Run, times: pd.DataFrame) -> None:
    """The ratio is the median, over the rounds, of our time divided by that of pandas."""
    seconds = times.pivot(index="repeat", columns="work", values="seconds")[[PANDAS, PREDICT]]
    ratios = seconds.div(seconds[PANDAS], axis=0).median()
    table = pd.DataFrame({"time (s)": seconds.median(), "times as long as pandas": ratios})
    run.table("deciding", table, timings=table.columns)
    say(
        f"Deciding a file of {times['rows'].iloc[0]:,} rows takes {ratios[PREDICT]:.1f} times",
        "as long as pandas takes only to read and write it.",
    )
