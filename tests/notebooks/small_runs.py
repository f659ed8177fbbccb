"""Runs a notebook from the command line with small parameters, and reads what it wrote."""

import json
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import yaml
from conftest import roughkit

SMALL = {"format": 1, "n_jobs": 1, "repeats": 1, "folds": 2}


class Results(NamedTuple):
    folder: Path

    @property
    def page(self):
        return (self.folder / f"{self.folder.name}.html").read_text(encoding="utf-8")

    @property
    def summary(self):
        return json.loads((self.folder / "run.json").read_text(encoding="utf-8"))["summary"]

    def table(self, name, index=0):
        return pd.read_csv(self.folder / f"{name}.csv", index_col=index)


def attempt(notebook, folder, **parameters):
    """The finished process, whether or not it failed."""
    (folder / "p.yml").write_text(yaml.safe_dump(SMALL | parameters))
    return roughkit("run", notebook, "-f", "p.yml", "--out", "out", cwd=folder)


def run(notebook, folder, **parameters):
    done = attempt(notebook, folder, **parameters)
    assert done.returncode == 0, done.stderr
    return Results(folder / "out" / notebook)
