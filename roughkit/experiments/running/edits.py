"""Keeps a kernel's modules equal to their files, so that no unit runs old code.

A worker imports a module from its file, and the cache's key is made from the files. So after an
edit the kernel must reload too, and the workers that hold the old code must end.
"""

import importlib.util
import site
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import psutil

from ..._bundle import NOTEBOOKS, PACKAGE
from ..units.cache import package_digest
from ..units.modules import own_modules, run_sources
from ..units.source_files import Sources, loaded_modules, read_files, with_importers
from ..units.workers import end_workers
from . import replacements

IMPORTED_PACKAGE = package_digest()
LIBRARY_FOLDERS = [
    Path(folder).resolve()
    for folder in (
        sysconfig.get_path("stdlib"),
        site.getusersitepackages(),
        *site.getsitepackages(),
    )
]

_last_seen: Sources = {}
_old_objects: dict[Any, Any] = {}  # for IPython: the functions and classes that cells may hold


def reload_edited() -> Sources:
    """Reload each edited module, and those that import it. Returns the files' contents."""
    own = run_sources()
    modules = loaded_modules()
    sources = own | read_files(filter(_is_editable, modules))
    edited = {file for file in sources if _is_edited(file, sources[file], is_own=file in own)}
    if edited:
        end_workers()
        importlib.invalidate_caches()
    for file in edited:
        # Python trusts its compiled copy if the size and the second of the edit are the same.
        with suppress(OSError):
            Path(importlib.util.cache_from_source(str(file))).unlink()
    stale = with_importers(edited & set(modules), sources)
    for file, module in modules.items():
        if file in stale:
            _reload(module, file)
    _last_seen.update(sources)
    replacements.watch(own_modules().values())
    return sources


def refuse_edited_package() -> None:
    """The package cannot be reloaded, since all that a notebook holds is made of it."""
    if package_digest() != IMPORTED_PACKAGE:
        raise ValueError("roughkit has changed since it was imported; restart the kernel")


@cache
def _is_editable(file: Path) -> bool:
    """Whether it is a user's source file, perhaps from a folder that a cell put on the path."""
    is_installed = any(file.is_relative_to(folder) for folder in [PACKAGE, *LIBRARY_FOLDERS])
    return file.suffix == ".py" and (file.is_relative_to(NOTEBOOKS) or not is_installed)


def _is_edited(file: Path, source: bytes, is_own: bool) -> bool:
    if file in _last_seen:
        return source != _last_seen[file]
    # We see it for the first time, so a cell may have imported an earlier version.
    return is_own and file.stat().st_mtime > psutil.Process().create_time()


def _reload(module: ModuleType, file: Path) -> None:
    """In place, so that the functions and objects which cells hold get the new code too."""
    # Colab has IPython 7, which takes `reload` from a module that Python 3.12 no longer has.
    if not importlib.util.find_spec("imp"):
        sys.modules.setdefault("imp", importlib)
    from IPython.extensions.autoreload import superreload

    spec = module.__spec__
    assert spec
    # IPython empties the module first. What the import system had put there must come back.
    names = ["__spec__", "__file__", "__package__", "__path__"]
    names += [name for name in vars(module) if f"{spec.name}.{name}" in sys.modules]
    kept = {name: vars(module)[name] for name in names if name in vars(module)}

    def run_file(module: ModuleType) -> ModuleType:
        assert spec.loader
        vars(module).update(kept)
        spec.loader.exec_module(module)
        return module

    try:
        with replacements.kept_through_reload(module):
            superreload(module, run_file, _old_objects)
    except Exception as error:
        raise ValueError(f"cannot load {file.name}: {type(error).__name__}: {error}") from error
