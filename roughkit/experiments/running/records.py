"""What run.json says of a run: its parameters, its code and its machine."""

import ast
import hashlib
import os
import platform
import re
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from ..._bundle import ROOT
from ..._version import __version__
from ...sources import digest
from ...table import DecisionTable
from ..units.modules import python_file, run_sources, without_folders
from ..units.source_files import Sources, file_of, is_kits, with_imports
from .fingerprints import fingerprint
from .folders import Record
from .parameters import is_plain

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


def public(value: Any) -> Any:
    """The value as others may read it: without the user's folders, and an object by its name."""
    if isinstance(value, Mapping | pd.Series):
        return {_public_key(key): public(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [public(item) for item in value]
    if isinstance(value, pd.DataFrame | DecisionTable):
        return f"<table {digest(value)[:10]}>"
    if isinstance(value, int | float | None):
        return value
    without_address = re.sub(r" at 0x\w+", "", str(value))
    return without_folders(without_address)


def _public_key(key: Any) -> str | int | float | None:
    return key if isinstance(key, int | float | None) else str(key)


def as_literal(value: Any) -> str:
    """Python's source for a plain value."""
    if isinstance(value, dict):
        items = [f"{as_literal(key)}: {as_literal(item)}" for key, item in value.items()]
        return "{" + ", ".join(items) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_literal, value)) + "]"
    return ast.unparse(ast.Constant(value))  # unlike repr, it can write infinity


def describe_parameters(parameters: Mapping[str, Any]) -> Record:
    """The part of the record from which `recorded_parameters` gets them back."""
    shown = public(parameters)
    described = {
        "parameters": shown,
        "objects": [name for name, value in parameters.items() if not is_plain(value)],
    }
    # JSON turns the key 1 into "1", so such a value is also kept as Python writes it.
    literals = {name: as_literal(value) for name, value in shown.items() if _has_other_keys(value)}
    if literals:
        described["literals"] = literals
    return described


def _has_other_keys(value: Any) -> bool:
    """Whether any mapping in it has a key that is not text."""
    if isinstance(value, list):
        return any(map(_has_other_keys, value))
    if isinstance(value, dict):
        return any(not isinstance(key, str) or _has_other_keys(value[key]) for key in value)
    return False


def recorded_parameters(record: Record) -> dict[str, Any]:
    """A stored run's parameters, but for the tables and functions that its cells made."""
    parameters = dict(record["parameters"])
    for name, literal in record.get("literals", {}).items():
        parameters[name] = ast.literal_eval(literal)
    objects = record.get("objects", [])
    return {name: value for name, value in parameters.items() if name not in objects}


def code_in(parameters: Mapping[str, Any]) -> dict[str, str]:
    """Checksums of the user's code in the parameters: objects by parameter, and files by name."""
    checksums = {}
    files: list[Path] = []
    for name, value in parameters.items():
        leaves = list(_leaves(value))
        objects = [leaf for leaf in leaves if _may_hold_code(leaf)]
        if objects:
            checksums[name] = fingerprint(objects)
        files += filter(None, map(_file_behind, leaves))
    if files:
        checksums |= file_checksums(with_imports(files, run_sources()))
    return checksums


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _may_hold_code(leaf: Any) -> bool:
    is_data = isinstance(leaf, pd.DataFrame | pd.Series | DecisionTable | os.PathLike)
    return not is_data and not is_plain(leaf)


def _file_behind(leaf: Any) -> Path | None:
    """The file that "mine.py:name" names, or that defines an imported function or class."""
    if not isinstance(leaf, str):
        return file_of(sys.modules.get(getattr(leaf, "__module__", "")))
    file = leaf.rpartition(":")[0]
    if not file.endswith(".py"):
        return None
    with warnings.catch_warnings(action="ignore"):  # loading the file gives them
        return python_file(file)


def file_checksums(sources: Sources) -> dict[str, str]:
    """Of the files that are not the kit's, which the commit covers."""
    checksums: dict[str, str] = {}
    for file in sorted(sources):
        if is_kits(file):
            continue
        name = without_folders(str(file)).replace(os.sep, "/")
        earlier = checksums.get(name, "")  # of a file that has this name in another folder
        content = earlier.encode() + sources[file].replace(b"\r\n", b"\n")
        checksums[name] = hashlib.sha256(content).hexdigest()[:16]
    return checksums


def describe_machine() -> Record:
    versions = {"roughkit": __version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in LIBRARIES}
    hardware = {
        "processor": _processor(),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
    }
    return {"commit": _commit(), "versions": versions, "hardware": hardware}


def _processor() -> str:
    with suppress(OSError):  # Linux names it only here
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        if model:
            return model[1].strip()
    return platform.processor()


def _commit() -> str | None:
    """A checkout's commit, marked if its code or data have been changed since."""
    if not (ROOT / ".git").exists():
        return None
    try:
        commit = _git("rev-parse", "HEAD")
        changes = _git("status", "--porcelain", "roughkit", "notebooks", "data")
    except (OSError, subprocess.CalledProcessError):
        return None
    return f"{commit}+changes" if changes else commit


def _git(*arguments: str) -> str:
    output = subprocess.check_output(["git", *arguments], cwd=ROOT)
    return output.decode(errors="replace").strip()
