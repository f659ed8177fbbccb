"""`roughkit init` and `roughkit new`: notebooks for the user to edit."""

import importlib.util
from pathlib import Path

from ..._bundle import NOTEBOOKS
from ..._checks import listed


def copy_notebooks(folder: Path) -> list[Path]:
    """The kit's notebooks, the modules beside them, and the studies."""
    paths = [*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("*.py"), *NOTEBOOKS.glob("studies/**/*")]
    files = {}
    for path in sorted(paths):
        name = path.relative_to(NOTEBOOKS)
        is_by_product = any(part.startswith((".", "__pycache__")) for part in name.parts)
        if path.is_file() and not is_by_product:
            files[name.as_posix()] = path.read_bytes()
    return _write_new_files(folder, files)


def new_paper(path: Path) -> list[Path]:
    """A small working paper: NAME.ipynb and NAME.py."""
    name = path.name.removesuffix(".ipynb")
    if not name.isidentifier():
        raise ValueError(
            f"{name!r} cannot name a Python module; use letters, digits and _, as in my_paper"
        )
    if (NOTEBOOKS / f"{name}.ipynb").exists() or importlib.util.find_spec(name):
        raise ValueError(f"the name {name!r} is taken by a module or a notebook; choose another")
    files = {}
    for suffix in (".ipynb", ".py"):
        template = (NOTEBOOKS / "template" / f"NAME{suffix}").read_bytes()
        files[name + suffix] = template.replace(b"NAME", name.encode())
    return _write_new_files(path.parent, files)


def _write_new_files(folder: Path, files: dict[str, bytes]) -> list[Path]:
    taken = [name for name in files if (folder / name).exists()]
    if taken:
        raise ValueError(
            f"{folder.resolve()} already holds {listed(taken)}; choose another, "
            "so that no edit is lost"
        )
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [folder / name for name in files]
