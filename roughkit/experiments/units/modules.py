"""Users' files: where a run looks for them, and importing those that a parameter names."""

import importlib.util
import os
import pkgutil
import re
import sys
from contextlib import ExitStack
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from ..._bundle import NOTEBOOKS
from ..._checks import one_of, warn
from .source_files import Sources, is_kits, loaded_modules, read_sources

_FOLDERS_OF_A_PATH = re.compile(
    r"""(?<![^\s'"(=\[])                       # at the start of a word:
        (?:[A-Za-z]:[\\/]+ | \\\\ | /)         # the root, on any system,
        (?:(?![ ])[^\\/\n'":]+(?<![ ])[\\/]+)+ # and each name that a slash follows
    """,
    re.VERBOSE,
)

# Where files are sought, in order. Each folder stands under a phrase that names it in messages.
_searched: dict[str, Path] = {}
# The folders from which this run imports: those, and the folders of files named in parameters.
_imported_from: list[Path] = []


def search_in(folders: dict[str, Path]) -> None:
    """Begin a run that seeks its files in these folders, and can import from them."""
    wanted = [folder.resolve() for folder in folders.values()]
    for folder in _imported_from.copy():
        if folder not in wanted:
            _forget(folder)
    _searched.clear()
    _searched.update(folders)
    for folder in wanted:
        _import_from(folder)


def _import_from(folder: Path) -> None:
    """Libraries come before this folder on the path, and the kit's own modules after it."""
    if folder == NOTEBOOKS or folder in _imported_from:
        return
    _imported_from.append(folder)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    sys.path.sort(key=lambda entry: entry == str(NOTEBOOKS))
    importlib.invalidate_caches()


def _forget(folder: Path) -> None:
    """An earlier run's modules must not hide those of the same name in this run's folders."""
    _imported_from.remove(folder)
    sys.path[:] = [entry for entry in sys.path if entry != str(folder)]
    for file, module in loaded_modules().items():
        if file.parent == folder:
            sys.modules.pop(module.__name__, None)


def run_sources() -> Sources:
    """The Python files that this run can import, as they are on disk now."""
    return read_sources([*_imported_from, NOTEBOOKS])


def own_modules() -> dict[Path, ModuleType]:
    """The modules that have been imported from those files."""
    sources = run_sources()
    return {file: module for file, module in loaded_modules().items() if file in sources}


def locate(name: str | os.PathLike[str]) -> Path:
    """The file that a parameter names. If there are two, a warning says which one is read.

    If it is in none of the run's folders, the name is taken as it stands.
    """
    path = Path(name).expanduser()
    places = {where: folder / path for where, folder in _searched.items()}
    found = {where: file for where, file in places.items() if file.exists()}
    if not found:
        return path
    first, *others = found
    for other in others:
        if not found[first].samefile(found[other]):
            warn(f"there are two files {name}: read the one {first}, not the one {other}")
    return found[first]


def without_folders(text: str) -> str:
    """A text for others to read: its paths start at the working folder, or are a bare name."""
    working_folder = re.escape(f"{Path.cwd()}{os.sep}")
    relative = re.sub(rf"(?<![\w.:]){working_folder}", "", text)
    return _FOLDERS_OF_A_PATH.sub("", relative)


def python_file(name: str) -> Path | None:
    """The file in "file.py:name", from whose folder the run can then import.

    It is sought as by `locate`, and then among the kit's.
    """
    for path in (locate(name), NOTEBOOKS / name):
        if path.is_file():
            _import_from(path.parent.resolve())
            return path.parent.resolve() / path.name
    return None


def load_object(target: str) -> Any:
    """The function, class or other object that a parameter names.

    Parameters
    ----------
    target : str
        "file.py:name" or "package.module:name". The file is sought as `Run.locate` does, and then
        among the kit's.
    """
    file, _, name = target.rpartition(":")
    if not file:
        raise ValueError(f"{target!r} names nothing in a file; write it like mine.py:name")
    path = python_file(file)
    if not path and file.endswith(".py"):
        raise ValueError(f"{target!r}: no such file {file}")
    try:
        module = load_module(path) if path else pkgutil.resolve_name(file)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load {target}: {type(error).__name__}: {error}") from error
    return getattr(module, one_of(f"name in {file}", name, dir(module)))


def load_module(path: Path) -> ModuleType:
    """Import the module in this file. It may import the modules beside it."""
    path = path.parent.resolve() / path.name
    _import_from(path.parent)
    if path in loaded_modules():
        return loaded_modules()[path]
    importlib.invalidate_caches()  # the file may be newer than Python's list of its folder
    if _is_found_by_name(path):
        module = importlib.import_module(path.stem)
    else:
        module = _import_under_another_name(path)
    _refuse_hidden_helpers(path)
    return module


def _is_found_by_name(path: Path) -> bool:
    if not path.stem.isidentifier():
        return False
    spec = importlib.util.find_spec(path.stem)
    return bool(spec and spec.origin and Path(spec.origin).resolve() == path.resolve())


def _import_under_another_name(path: Path) -> ModuleType:
    """For a file such as json.py or my-method.py, which `import` does not find."""
    name = f"<{path.stem}>"
    while name in sys.modules:
        name += "'"
    loader = SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    try:
        loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    cloudpickle.register_pickle_by_value(module)  # since no worker can import it either
    return module


def _refuse_hidden_helpers(path: Path) -> None:
    """A module beside this one cannot be imported if another folder's has taken its name."""
    if path.parent == NOTEBOOKS:
        return
    for file, module in loaded_modules().items():
        is_elsewhere = file.parent in _imported_from and file.parent != path.parent
        has_twin = file.name != path.name and path.with_name(file.name).exists()
        if is_elsewhere and module.__name__ == file.stem and has_twin:
            raise ValueError(
                f"two of your folders have a module {file.name}, and Python imports only one; "
                "rename it"
            )


def send_by_value(context: ExitStack) -> None:
    """Until the context ends, this run's modules travel with each call that needs them.

    So the machines of a cluster need none of its files.
    """
    sources = run_sources()
    for file, module in loaded_modules().items():
        is_this_runs = file in sources or file.parent in _imported_from or is_kits(file)
        if is_this_runs and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            context.callback(cloudpickle.unregister_pickle_by_value, module)
