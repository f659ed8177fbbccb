"""From the file of a wide table to its bins, beside the time that pandas takes only to read it."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, Run, rng_for, say, timed

from studies.benchmark.timing import require, rounds

ROWS = 100
MOST_GENES = 19_000
TELLING_GENES = 50  # which differ between the two classes
SHIFT = 2  # by this many standard deviations
DECIMALS = 6

PANDAS = "pandas reads the CSV"
CSV = "we read the CSV"
BINNED = "we read and bin the CSV"
MATLAB = "we read the .mat file"


def cases(largest_rows: int) -> list[dict[str, int]]:
    """One table. `largest_rows` is the size of the whole benchmark, so a small run is quick."""
    return [{"genes": min(MOST_GENES, max(largest_rows // 10, TELLING_GENES))}]


def gene_frame(genes: int, seed: int) -> pd.DataFrame:
    """Made-up measurements, of which nearly all are distinct, and two classes."""
    classes = np.arange(ROWS) % 2
    values = rng_for(seed, "genes", genes).normal(size=(ROWS, genes))
    values[:, :TELLING_GENES] += SHIFT * classes[:, None]
    return pd.DataFrame(values.round(DECIMALS)).add_prefix("g").assign(d=classes)


def reading(genes: int, repeats: int, seed: int) -> Rows:
    """The times to read one table as CSV and as .mat, taken in turns."""
    # Imported here, so that it adds nothing to the memory of the other sections' processes.
    from scipy.io import savemat

    frame = gene_frame(genes, seed)
    values = frame.drop(columns="d").to_numpy()
    times = []
    with TemporaryDirectory() as folder:
        csv = Path(folder, "genes.csv")
        matlab = Path(folder, "genes.mat")
        frame.to_csv(csv, index=False)
        savemat(matlab, {"X": values, "Y": frame["d"].to_numpy()})
        rk.discretize(rk.read_table(csv), method="mdl")  # compiles the kernels
        for repeat in rounds(repeats):
            seconds = {}
            seconds[PANDAS], _ = timed(partial(pd.read_csv, csv))
            seconds[CSV], from_csv = timed(partial(rk.read_table, csv))
            binning, binned = timed(partial(rk.discretize, from_csv, method="mdl"))
            seconds[BINNED] = seconds[CSV] + binning
            seconds[MATLAB], from_matlab = timed(partial(rk.read_table, matlab))
            for work, spent in seconds.items():
                times.append({"repeat": repeat, "work": work, "seconds": spent})

    for table in (from_csv, from_matlab):
        read = table.to_frame()
        require(np.array_equal(read.to_numpy(float), frame), "the table differs from its file")
    require(binned.cuts["g0"], "a gene that tells the classes apart got no cut")
    return times


def show(run: Run, times: pd.DataFrame) -> None:
    """Each ratio is the median, over the rounds, of our time divided by that of pandas."""
    seconds = times.pivot(index="repeat", columns="work", values="seconds")
    seconds = seconds[[PANDAS, CSV, BINNED, MATLAB]]
    ratios = seconds.div(seconds[PANDAS], axis=0).median()
    table = pd.DataFrame({"time (s)": seconds.median(), "times as long as pandas": ratios})
    run.table("wide_files", table, timings=table.columns)
    say(
        f"Reading and binning {ROWS} rows of {times['genes'].iloc[0]:,} measurements takes",
        f"{ratios[BINNED]:.1f} times as long as pandas takes only to read them.",
        f"Reading the .mat file takes {ratios[MATLAB] / ratios[CSV]:.1f} times as long as the CSV.",
    )
