"""`roughkit verify`: rerun stored results, and name every difference that does not rest on a clock."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from . import runner
from .batches import as_text
from .folders import read_record
from .notebook import find_notebook, papers, read_notebook
from .parameters import PLACEMENT


def verify(results: Path, names: Sequence[str] = ()) -> int:
    stored = {name: read_record(results / Path(name).stem) for name in names or papers()}
    found: list[str] = []
    with tempfile.TemporaryDirectory(prefix="roughkit-verify-") as scratch:
        for name, record in stored.items():
            # What a cell computes, such as a table or a function, it will compute again.
            settable = set(read_notebook(find_notebook(name))[0]) - {
                *PLACEMENT,
                *record.get("objects", []),
            }
            parameters = {
                key: value for key, value in record["parameters"].items() if key in settable
            }
            list(runner.run([name], Path(scratch), parameters, fresh=True))
            found += differences(results / Path(name).stem, Path(scratch, Path(name).stem))
    print(
        *found,
        f"{len(found)} differences from {results}, timings aside, in {', '.join(stored)}",
        sep="\n",
    )
    return 1 if found else 0


def differences(stored: Path, rerun: Path) -> Iterator[str]:
    """Compare every table and verdict, but for the columns and claims that the stored run.json marks as timings."""
    record = read_record(stored)
    for name, checksum in read_record(rerun)["data"].items():
        if record["data"].get(name) != checksum:
            yield f"{stored.name}/run.json: the data of {name} has changed"
    for name in sorted({path.name for folder in (stored, rerun) for path in folder.glob("*.csv")}):
        before, after = (
            as_text(path) if path.exists() else pd.DataFrame()
            for path in (stored / name, rerun / name)
        )
        file, timed_claims = (
            f"{stored.name}/{name}",
            record["timings"]["claims"] if name == "claims.csv" else [],
        )
        if list(before) != list(after) or len(before) != len(after):
            yield f"{file}: stored {len(before)} rows of {list(before)}, rerun {len(after)} rows of {list(after)}"
            continue
        for column in before.columns.difference(
            record["timings"]["columns"].get(name, []), sort=False
        ):
            was, now = (
                pd.to_numeric(frame[column], errors="coerce").to_numpy(float)
                for frame in (before, after)
            )
            close = np.isclose(
                was, now, rtol=1e-9, atol=1e-13
            )  # sums may round differently on another processor
            for row in before.index[(before[column] != after[column]) & ~close]:
                key, was, now = before.iloc[row, 0], before.loc[row, column], after.loc[row, column]
                if not (key in timed_claims and column in ("measured", "verdict", "note")):
                    yield f"{file}, line {row + 2} ({key}), column {column}: stored {was!r}, rerun {now!r}"
