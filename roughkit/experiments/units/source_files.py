"""The Python files that a run can import: its notebook's module, the kit's studies, users' helpers.

The cache's keys and the check for edits both rest on their contents.
"""

import os
import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import ModuleType

from ..._bundle import NOTEBOOKS, PACKAGE

Sources = dict[Path, bytes]  # the contents of files, by their full path

# An import statement, or a call of import_module, to the end of its line or of its brackets.
_IMPORT = re.compile(rb"\b(?:from\s+[\w.]+\s+)?import(?:_module)?\b\s*(?:\([^)]*\)|.*)")


def read_sources(folders: Iterable[Path]) -> Sources:
    """The modules in these folders, and those of the packages in them."""
    sources: Sources = {}
    subfolders = []
    for folder in folders:
        sources |= read_files(folder.glob("*.py"))
        subfolders += [path for path in folder.glob("*/") if _may_be_package(path)]
    # Python imports any folder, even without __init__.py. But a folder of data can be huge, so
    # we enter such a folder only if some code imports it.
    while packages := _packages_among(subfolders, sources):
        for package in packages:
            subfolders.remove(package)
            sources |= read_files(package.rglob("*.py"))
    return sources


def _may_be_package(path: Path) -> bool:
    return path.name.isidentifier() and path != PACKAGE and os.access(path, os.R_OK | os.X_OK)


def _packages_among(folders: list[Path], sources: Sources) -> list[Path]:
    imported = set(sys.modules).union(*map(imported_names, sources.values()))
    return [path for path in folders if path.name in imported or (path / "__init__.py").exists()]


def read_files(files: Iterable[Path]) -> Sources:
    readable = [file for file in files if file.is_file() and os.access(file, os.R_OK)]
    return {file: file.read_bytes() for file in readable}


@cache
def imported_names(source: bytes) -> frozenset[str]:
    """Every word of the source's imports. A few too many do no harm."""
    statements = b" ".join(_IMPORT.findall(source)).decode(errors="replace")
    return frozenset(re.findall(r"\w+", statements))


def import_name(file: Path) -> str:
    """The word that an import of this file contains."""
    if file.name == "__init__.py":
        return file.parent.name
    return file.stem


def with_imports(files: Iterable[Path], sources: Sources) -> Sources:
    """These files of the sources, and all that they import from them, directly or not."""
    found: Sources = {}
    waiting = set(files) & set(sources)
    while waiting:
        file = waiting.pop()
        found[file] = sources[file]
        names = imported_names(sources[file])
        waiting |= {other for other in sources if import_name(other) in names} - set(found)
    return found


def with_importers(files: Iterable[Path], sources: Sources) -> set[Path]:
    """These files, and all of the sources that import them, directly or not."""
    found = set()
    waiting = set(files)
    while waiting:
        file = waiting.pop()
        found.add(file)
        name = import_name(file)
        waiting |= {other for other in sources if name in imported_names(sources[other])} - found
    return found


def is_kits(file: Path | None) -> bool:
    """Whether it is a study, or one of the kit's modules that users name in `methods`."""
    named = [NOTEBOOKS / name for name in ("baselines.py", "information_gain.py", "models.py")]
    return file is not None and (file in named or file.is_relative_to(NOTEBOOKS / "studies"))


def file_of(module: ModuleType | None) -> Path | None:
    # Asking a lazy module for an attribute would load it.
    name = getattr(module, "__dict__", {}).get("__file__")
    if not isinstance(name, str):
        return None
    return _full_path(name)


@cache
def _full_path(name: str) -> Path:
    """As `read_sources` names the file: links are followed only for its folder."""
    return Path(name).parent.resolve() / Path(name).name


def loaded_modules() -> dict[Path, ModuleType]:
    """The imported modules by file. Each comes after those that it imported as it loaded."""
    modules = {}
    for name, module in sys.modules.copy().items():
        file = file_of(module)
        if file and name not in ("__main__", "__mp_main__"):
            modules[file] = module
    return modules
