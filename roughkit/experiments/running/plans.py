"""All that is checked and loaded before a notebook's work begins, by `roughkit run` and again by its `Run`."""

import hashlib
import json
import os
import platform
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ... import __version__
from ..._bundle import NOTEBOOKS, ROOT
from ...sources import digest
from ..units.methods import resolve_methods
from ..units.modules import start_afresh
from . import folders
from .inputs import load_tables
from .notebook import read_notebook
from .parameters import PLACEMENT, SHAPED, check, is_plain, public
from .settings import Settings

LIBRARIES = [
    "numpy",
    "pandas",
    "numba",
    "scipy",
    "scikit-learn",
    "matplotlib",
    "seaborn",
    "papermill",
    "joblib",
]


class Plan:
    """A run's checked `parameters`, its tables, its `folder`, and the `record` that becomes its run.json."""

    def __init__(
        self, name: str, settings: Settings, given: Mapping[str, Any], defaults: Mapping[str, Any]
    ) -> None:
        start_afresh(settings.searched())
        kits = read_notebook(path)[0] if (path := NOTEBOOKS / f"{name}.ipynb").is_file() else {}
        models = {
            **defaults,
            **{key: kits[key] for key in kits if key in SHAPED},
        }  # a list there stays a list
        self.parameters = p = {
            key: check(key, value, models.get(key, ...)) for key, value in given.items()
        }
        self.tables, self.test_tables, self.priced = load_tables(p)
        resolve_methods(p.get("methods") or [])
        tests = {f"{key} (test rows)": table for key, table in self.test_tables.items()}
        data = {key: digest(table) for key, table in (self.tables | tests).items()}
        identity = json.dumps(
            [data, [(key, p[key]) for key in sorted(p) if key not in PLACEMENT]], default=public
        )
        usual = Path("runs", name, hashlib.sha256(identity.encode()).hexdigest()[:10])
        self.folder = (
            settings.folder or settings.home / Path(p.get("output_dir") or usual).expanduser()
        )
        folders.check_writable(self.folder)
        self.record = {
            "format": folders.FORMAT,
            "notebook": name,
            **(
                read_notebook(settings.notebook)[1]
                if settings.notebook.is_file()
                else {"title": name}
            ),
            "parameters": public(p),
            "objects": [key for key in p if not is_plain(p[key])],
            **_environment(),
            "data": data,
            "timings": {"columns": {}, "claims": []},
            "summary": "",
            "main_figures": {},
        }


def _environment() -> dict[str, Any]:
    """The machine, the libraries, and a checkout's commit, marked if its code has been changed since."""
    processor, commit = platform.processor(), None
    with suppress(OSError, IndexError):
        processor = (
            Path("/proc/cpuinfo").read_text().split("model name")[1].splitlines()[0].strip("\t: ")
        )
    with suppress(OSError, subprocess.CalledProcessError):
        if (ROOT / ".git").exists():
            commit = subprocess.check_output(
                ["git", "rev-parse", "HEAD"], cwd=ROOT, text=True
            ).strip()
            if subprocess.check_output(
                ["git", "status", "--porcelain", "roughkit", "notebooks", "data"], cwd=ROOT
            ):
                commit += "+changes"
    versions = {
        "roughkit": __version__,
        "python": platform.python_version(),
        **{n: version(n) for n in LIBRARIES},
    }
    hardware = {
        "processor": processor,
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
    }
    return {"commit": commit, "versions": versions, "hardware": hardware}
