"""Finished units on disk, under a key made of the call and of all the code that it can reach.

Users' code may read any file, so its units are reused only if the run asks to resume.
"""

import io
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import joblib

from ..._bundle import NOTEBOOKS, PACKAGE
from .source_files import Sources, file_of, is_kits, read_files, with_imports

Rows = list[dict[str, Any]]
Call = Callable[[], Rows]

# Code that reads no file of a user's. The key holds the versions of those that compute.
TRUSTED = {
    *sys.stdlib_module_names,
    "roughkit",
    "cloudpickle",
    "numpy",
    "pandas",
    "sklearn",
    "scipy",
}
LIBRARIES = ("numpy", "pandas", "scikit-learn", "scipy")


class Outcome(NamedTuple):
    rows: Rows
    cached: bool


def is_users(module: str) -> bool:
    """Whether the module of this name is neither the kit's nor a trusted library's."""
    if module.partition(".")[0] in TRUSTED:
        return False
    return not is_kits(file_of(sys.modules.get(module)))


def package_digest() -> str:
    """A checksum of the package's code as it is on disk, and of its libraries' versions."""
    files = [path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(NOTEBOOKS)]
    texts = sorted(file.read_text("utf-8") for file in files)  # blind to line ends
    return joblib.hash([texts, [version(name) for name in LIBRARIES]])


class _KeyPickler(cloudpickle.Pickler):
    """Pickles a call alike in every process, and notes whether it holds users' code."""

    has_users_code = False

    def persistent_id(self, value: Any) -> list[str] | None:
        module = getattr(value, "__module__", None)
        if isinstance(module, str) and is_users(module):
            self.has_users_code = True
        if isinstance(value, frozenset):  # its order differs between processes
            return sorted(map(repr, value))
        return None


class Cache:
    """The finished units of one sweep's code.

    `sources` are the files that a unit can import. With `fresh`, nothing is read. With `resume`,
    users' units are kept too, and `resumed` counts those that were read.
    """

    def __init__(
        self, folder: Path, sources: Sources, *, fresh: bool = False, resume: bool = False
    ) -> None:
        self.folder = folder
        self.sources = sources
        self.fresh = fresh
        self.resume = resume
        self.resumed = 0
        package = package_digest()
        beside_the_kits = [file for file in sources if file.is_relative_to(NOTEBOOKS)]
        self.kits_code = _digest(package, with_imports(beside_the_kits, sources))
        self.users_code = _digest(package, sources)

    def file(self, call: Call) -> Path | None:
        """Where this call's rows are kept, if they may be."""
        pickled = io.BytesIO()
        pickler = _KeyPickler(pickled)
        try:
            pickler.dump(call)
        except (TypeError, pickle.PicklingError):
            return None
        if not pickler.has_users_code:
            return self.folder / joblib.hash([self.kits_code, pickled.getvalue()])
        if self.resume:
            return self.folder / f"{joblib.hash([self.users_code, pickled.getvalue()])}.users"
        return None

    def recall(self, call: Call, execute: Callable[[Call], Rows]) -> Outcome:
        """The call's stored rows; or else those of `execute(call)`, which are then stored."""
        file = self.file(call)
        if file and not self.fresh:
            with suppress(Exception):  # absent or damaged; the cache is disposable
                rows = pickle.loads(file.read_bytes())
                if file.suffix == ".users":
                    self.resumed += 1
                return Outcome(rows, cached=True)
        rows = list(execute(call))
        if file and all(map(_is_settled, rows)) and not self._was_edited():
            with suppress(OSError):
                self.folder.mkdir(parents=True, exist_ok=True)
                file.write_bytes(cloudpickle.dumps(rows))
        return Outcome(rows, cached=False)

    def _was_edited(self) -> bool:
        """After an edit in the middle of a sweep, a unit may have run other code than its key's."""
        return read_files(self.sources) != self.sources


def _digest(package: str, sources: Sources) -> str:
    return joblib.hash([package, sorted((file.name, text) for file, text in sources.items())])


def _is_settled(row: dict[str, Any]) -> bool:
    """Whether another try would give the same row."""
    if "cacheable" in row:
        return bool(row["cacheable"])
    return row.get("status") not in ("error", "timed out")
