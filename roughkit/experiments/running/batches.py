"""`roughkit collect`: the runs of a batch as one table."""

import io
import json
import os
from pathlib import Path
from typing import Any

import pandas as pd

from ..report.export import csv_bytes
from .folders import read_record
from .parameters import PLACEMENT


def collect(*folders: str | os.PathLike[str]) -> pd.DataFrame:
    """Every runs.csv in or under the folders, led by its run's folder and each parameter that differs among them.

    Parameters
    ----------
    *folders : str or Path
        A run's folder, or one that holds several.
    """
    return pd.read_csv(
        io.BytesIO(collected_csv([*map(Path, folders)])), keep_default_na=False, na_values=""
    )


def collected_csv(folders: list[Path]) -> bytes:
    found = [path for folder in folders for path in sorted(folder.rglob("runs.csv"))]
    runs = {
        path.resolve(): path.parent for path in found if path.with_name("run.json").exists()
    }.values()
    if empty := [
        folder for folder in folders if not any(path.is_relative_to(folder) for path in found)
    ]:
        raise ValueError(f"there is no finished run with a runs.csv in {empty[0]}")
    rows = pd.concat([as_text(run / "runs.csv") for run in runs], keys=range(len(runs))).droplevel(
        1
    )
    settings = pd.DataFrame([_settings(run) for run in runs], dtype=object)
    differing = [
        name for name in settings if name == "run" or settings[name].nunique(dropna=False) > 1
    ]
    settings = settings[differing].rename(
        columns=lambda name: f"{name} (parameter)" if name in rows else name
    )
    return csv_bytes(settings.join(rows))


def _settings(run: Path) -> dict[str, Any]:
    record = read_record(run)
    parameters = {
        name: _cell(value) for name, value in record["parameters"].items() if name not in PLACEMENT
    }
    return {"run": run.as_posix(), "notebook": record["notebook"], **parameters}


def _cell(value: Any) -> Any:
    """A batch often varies a list of one value, which is then more useful bare."""
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def as_text(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)
