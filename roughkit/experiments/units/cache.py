"""Finished units on disk. Users' code may read any file, so its units are reused only if the run asks to resume."""

import io
import pickle
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cloudpickle
import joblib

from ..._bundle import NOTEBOOKS, PACKAGE
from .modules import sources

KNOWN = {*sys.stdlib_module_names, "roughkit", "cloudpickle", "numpy", "pandas", "sklearn", "scipy"}
NAMED_BY_FILE = [NOTEBOOKS / name for name in ("baselines.py", "information_gain.py", "models.py")]
PLUG_INS = [*NAMED_BY_FILE, *(NOTEBOOKS / "studies").rglob("*.py")]


def is_users(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    return module.partition(".")[0] not in KNOWN and Path(file or "") not in PLUG_INS


def kit_digest(*plug_ins: Path) -> str:
    files = [
        *(path for path in PACKAGE.rglob("*.py") if NOTEBOOKS not in path.parents),
        *filter(Path.exists, plug_ins),
    ]
    libraries = [version(name) for name in ("numpy", "pandas", "scikit-learn", "scipy")]
    return joblib.hash([sorted(file.read_text("utf-8") for file in files), libraries])


class _Pickler(cloudpickle.Pickler):
    users = False  # whether it has met users' code

    def persistent_id(self, value: Any) -> Any:
        module = getattr(value, "__module__", None)
        self.users |= isinstance(module, str) and is_users(module)
        return (
            sorted(map(repr, value)) if isinstance(value, frozenset) else None
        )  # its order differs between sessions


class Cache:
    """With `fresh`, nothing is read. With `resume`, users' units are kept too, and `resumed` counts those read."""

    def __init__(self, folder: Path, fresh: bool = False, resume: bool = False) -> None:
        self.folder, self.fresh, self.resume, self.resumed = folder, fresh, resume, 0
        self.kit = kit_digest(*PLUG_INS)

    def file(self, call: Any) -> Path | None:
        """Where this call's rows are kept, if they may be. A user's also depend on the run's Python files."""
        with suppress(TypeError, pickle.PicklingError):
            (pickler := _Pickler(stream := io.BytesIO())).dump(call)
            if not pickler.users:
                return self.folder / joblib.hash([self.kit, stream.getvalue()])
            if self.resume:
                return (
                    self.folder
                    / f"{joblib.hash([self.kit, stream.getvalue(), sorted(sources.values())])}.users"
                )
        return None

    def recall(self, call: Any, execute: Any) -> tuple[Any, bool]:
        """The call's rows, and whether they were stored. New ones are, unless one has the `status` "error" or
        "timed out", or `cacheable` false."""
        if (file := self.file(call)) and not self.fresh:
            with suppress(Exception):  # absent or damaged; the cache is disposable
                rows = pickle.loads(file.read_bytes())
                self.resumed += file.suffix == ".users"
                return rows, True
        rows = list(execute(call))
        if file and all(
            row.get("cacheable", row.get("status") not in ("error", "timed out")) for row in rows
        ):
            with suppress(OSError):
                self.folder.mkdir(parents=True, exist_ok=True)
                file.write_bytes(cloudpickle.dumps(rows))
        return rows, False
