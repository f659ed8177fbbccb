"""`roughkit collect`: the runs of a batch as one table."""

import io
import json
import os
from pathlib import Path
from typing import Any

import pandas as pd

from ..report.export import csv_bytes
from .folders import INCOMING, RECORD, read_record
from .parameters import PLACEMENT


def collect(*folders: str | os.PathLike[str]) -> pd.DataFrame:
    """Every runs.csv in or under the folders, led by its run and the parameters that differ.

    Parameters
    ----------
    *folders : str or Path
        A run's folder, or one that holds several.
    """
    content = collected_csv([Path(folder) for folder in folders])
    return pd.read_csv(io.BytesIO(content), keep_default_na=False, na_values="")


def collected_csv(folders: list[Path]) -> bytes:
    runs = _finished_runs(folders)
    # Both frames are indexed by the run's number.
    tables = {number: read_as_text(run / "runs.csv") for number, run in enumerate(runs)}
    rows = pd.concat(tables).droplevel(1)
    settings = pd.DataFrame([_settings_of(run) for run in runs], dtype=object)
    varied = [name for name in settings if name != "run" and _varies(settings[name])]
    renamed = {name: f"{name} (parameter)" for name in settings if name in rows}
    return csv_bytes(settings[["run", *varied]].rename(columns=renamed).join(rows))


def _varies(values: pd.Series) -> bool:
    return values.nunique(dropna=False) > 1


def _finished_runs(folders: list[Path]) -> list[Path]:
    """Each once, even if one of the folders lies in another."""
    runs: dict[Path, Path] = {}
    for folder in folders:
        found = [path.parent for path in sorted(folder.rglob("runs.csv"))]
        found = [run for run in found if (run / RECORD).exists() and run.name != INCOMING]
        if not found:
            raise ValueError(f"there is no finished run with a runs.csv in {folder}")
        runs |= {run.resolve(): run for run in found}
    return list(runs.values())


def _settings_of(run: Path) -> dict[str, Any]:
    record = read_record(run)
    settings = {"run": run.as_posix(), "notebook": record["notebook"]}
    for name, value in record["parameters"].items():
        if name not in PLACEMENT:
            settings[name] = _as_cell(value)
    return settings


def _as_cell(value: Any) -> Any:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]  # a batch often varies such a list, which is more useful bare
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return value


def read_as_text(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)
