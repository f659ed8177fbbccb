"""`roughkit verify`: rerun stored results, and name every difference that is no timing."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from . import runner
from .batches import read_as_text
from .folders import Record, read_record
from .notebook import find_notebook, papers, read_notebook
from .parameters import PLACEMENT
from .records import recorded_parameters

MEASURED_PARTS_OF_A_CLAIM = ("measured", "verdict", "note")


def verify(results: Path, names: Sequence[str] = ()) -> int:
    """Print the differences, and return the exit code."""
    if not names:
        names = papers()
    records = {name: read_record(results / Path(name).stem) for name in names}
    found: list[str] = []
    with tempfile.TemporaryDirectory(prefix="roughkit-verify-") as scratch:
        for name, record in records.items():
            _rerun(name, record, Path(scratch))
            found += differences(results / Path(name).stem, Path(scratch, Path(name).stem))
    for difference in found:
        print(difference)
    print(f"{len(found)} differences from {results}, timings aside, in {', '.join(records)}")
    return 1 if found else 0


def _rerun(name: str, record: Record, out: Path) -> None:
    settable = set(read_notebook(find_notebook(name)).defaults) - set(PLACEMENT)
    recorded = recorded_parameters(record)
    given = {key: value for key, value in recorded.items() if key in settable}
    for _report in runner.run([name], out, given, fresh=True):
        pass


def differences(stored: Path, rerun: Path) -> Iterator[str]:
    """Compare every table and verdict, but for what both runs mark as resting on timings."""
    old = read_record(stored)
    new = read_record(rerun)
    for name, checksum in new["data"].items():
        if old["data"].get(name) != checksum:
            yield f"{stored.name}/run.json: the data of {name} has changed"
    names = {path.name for folder in (stored, rerun) for path in folder.glob("*.csv")}
    for name in sorted(names):
        timed_columns = _timed_columns(old, name) & _timed_columns(new, name)
        timed_claims = old["timings"]["claims"] if name == "claims.csv" else []
        for difference in _in_table(stored / name, rerun / name, timed_columns, timed_claims):
            yield f"{stored.name}/{name}{difference}"


def _timed_columns(record: Record, file: str) -> set[str]:
    return set(record["timings"]["columns"].get(file, []))


def _in_table(
    stored: Path, rerun: Path, timed_columns: Collection[str], timed_claims: Collection[str]
) -> Iterator[str]:
    """The differences between two files, each worded to follow the file's name."""
    before = _read_if_there(stored)
    after = _read_if_there(rerun)
    if list(before) != list(after) or len(before) != len(after):
        yield (
            f": stored {len(before)} rows of {list(before)}, "
            f"rerun {len(after)} rows of {list(after)}"
        )
        return
    for column in before:
        if column in timed_columns:
            continue
        for row in before.index[_differ(before[column], after[column])]:
            label = before.iloc[row, 0]
            if label in timed_claims and column in MEASURED_PARTS_OF_A_CLAIM:
                continue
            yield (
                f", line {row + 2} ({label}), column {column}: "
                f"stored {before.loc[row, column]!r}, rerun {after.loc[row, column]!r}"
            )


def _read_if_there(path: Path) -> pd.DataFrame:
    return read_as_text(path) if path.exists() else pd.DataFrame()


def _differ(before: pd.Series, after: pd.Series) -> pd.Series:
    """Which cells differ by more than sums do when another processor rounds them."""
    old_numbers = pd.to_numeric(before, errors="coerce").to_numpy(float)
    new_numbers = pd.to_numeric(after, errors="coerce").to_numpy(float)
    close = np.isclose(old_numbers, new_numbers, rtol=1e-9, atol=1e-13)
    return (before != after) & ~close
