"""The rows that a run gathers for its runs.csv."""

from collections.abc import Iterable

import pandas as pd


class RecordedRows:
    """Tables of rows, each under the name of its experiment."""

    def __init__(self) -> None:
        self.experiments: dict[str, pd.DataFrame] = {}
        self._sweeps: dict[str, list[str]] = {}  # for each function, its sweeps' fingerprints
        self._timings = {"seconds", "cached"}

    def add(self, experiment: str, rows: pd.DataFrame, timings: Iterable[str] = ()) -> None:
        self.experiments[experiment] = rows.copy()
        self._timings.update(timings)

    def add_sweep(self, function: str, fingerprint: str, rows: pd.DataFrame) -> None:
        """The same sweep replaces its rows. Another of that function is "NAME 2", and so on."""
        sweeps = self._sweeps.setdefault(function, [])
        if fingerprint not in sweeps:
            sweeps.append(fingerprint)
        number = sweeps.index(fingerprint) + 1
        self.add(function if number == 1 else f"{function} {number}", rows)

    def to_frame(self) -> pd.DataFrame:
        return pd.concat(self.experiments, names=["experiment"]).reset_index("experiment")

    def timings(self, frame: pd.DataFrame) -> list[str]:
        """The columns that differ from run to run, which `verify` skips."""
        return [name for name in frame if name in self._timings or str(name).endswith("_seconds")]
