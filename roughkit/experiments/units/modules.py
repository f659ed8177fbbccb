"""Users' files: where a run looks for them, and the one loader of their Python modules."""

import importlib.util
import os
import pkgutil
import re
import sys
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from ..._bundle import NOTEBOOKS
from ..._checks import one_of, warn

# The folders of an absolute path, on any system: all but its last name.
_FOLDERS = re.compile(
    r"""(?<![^\s'"(=\[])(?:[A-Za-z]:[\\/]+|\\\\|/)(?:(?! )[^\\/\n'":]+(?<! )[\\/]+)+"""
)
_searched = {"in this folder": Path()}
sources: dict[Path, bytes] = {}  # the Python files that this run may import, as it found them
_own: set[Path] = set()  # those that no cell had imported, and that the next run will read anew


def start_afresh(searched: dict[str, Path]) -> None:
    """Look for files in these folders, each under a phrase that names it, and read every module anew."""
    for file in filter(_is_loaded, _own):
        del sys.modules[file.stem]
    for state in (_searched, sources, _own):
        state.clear()
    _searched.update(searched)
    importlib.invalidate_caches()
    for folder in searched.values():
        enter(folder.resolve())


def locate(name: str | os.PathLike[str]) -> Path:
    """The file that a parameter names. If there are two of that name, a warning says which one is read."""
    places = {where: folder / Path(name).expanduser() for where, folder in _searched.items()}
    found = [where for where in places if places[where].exists()]
    if len(found) > 1 and not places[found[0]].samefile(places[found[1]]):
        warn(f"there are two files {name}: read the one {found[0]}, not the one {found[1]}")
    return places[found[0]] if found else Path(name).expanduser()


def without_folders(text: str) -> str:
    """A text for others to read. Its paths are relative to the working folder, or else only a file's name."""
    return _FOLDERS.sub("", re.sub(r"(?<![\w.:])" + re.escape(f"{Path.cwd()}{os.sep}"), "", text))


def enter(folder: Path) -> None:
    """Let this run import from the folder. Libraries come before it, and the kit's own modules last."""
    sys.path[:] = sorted(
        dict.fromkeys([*sys.path, str(folder)]), key=lambda entry: entry == str(NOTEBOOKS)
    )
    found = [
        file
        for file in set(folder.glob("*.py")) - set(sources)
        if file.is_file() and os.access(file, os.R_OK)
    ]
    sources.update({file: file.read_bytes() for file in found})
    _own.update(file for file in found if not _is_loaded(file))


def load_module(path: Path) -> ModuleType:
    """The module in this file, read once in each run. It may import the modules beside it."""
    path = path.parent.resolve() / path.name
    enter(path.parent)
    if path in _own and _is_loaded(path):
        return sys.modules[path.stem]
    holder = path.stem.isidentifier() and importlib.util.find_spec(path.stem)
    # If its name is another module's, it gets one that no worker can import, and so travels there by value.
    name = (
        path.stem if holder and holder.origin and Path(holder.origin) == path else f"<{path.stem}>"
    )
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    exec(compile(sources[path], path, "exec", dont_inherit=True), vars(module))
    _own.add(path)
    if name != path.stem:
        cloudpickle.register_pickle_by_value(module)
    beside = {
        file.name for file in sources if file.parent == path.parent != NOTEBOOKS and file != path
    }
    for file in sources:
        if file.name in beside and file.parent not in (path.parent, NOTEBOOKS) and _is_loaded(file):
            raise ValueError(
                f"two of your folders have a module {file.name}, and Python imports only one; rename it"
            )
    return module


def load_object(target: str) -> Any:
    """The function, class or other object that a parameter names.

    Parameters
    ----------
    target : str
        "file.py:name" or "package.module:name". The file is sought as `Run.locate` does, and then among the kit's.
    """
    file, _, name = target.rpartition(":")
    if not file:
        raise ValueError(f"{target!r} names nothing in a file; write it like mine.py:name")
    path = next((place for place in (locate(file), NOTEBOOKS / file) if place.is_file()), None)
    if not path and file.endswith(".py"):
        raise ValueError(f"{target!r}: no such file {file}")
    try:
        holder = load_module(path) if path else pkgutil.resolve_name(file)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load {target}: {type(error).__name__}: {error}") from error
    return getattr(holder, one_of(f"name in {file}", name, dir(holder)))


def send_by_value(context: ExitStack) -> None:
    """Until the context ends, this run's modules travel with each call, for machines that lack their files."""
    for file in filter(_is_loaded, sources):
        cloudpickle.register_pickle_by_value(sys.modules[file.stem])
        context.callback(cloudpickle.unregister_pickle_by_value, sys.modules[file.stem])


def _is_loaded(file: Path) -> bool:
    return getattr(sys.modules.get(file.stem), "__file__", None) == str(file)
