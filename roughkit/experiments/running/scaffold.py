"""`roughkit init` and `roughkit new`: notebooks for the user to edit."""

import importlib.util
from pathlib import Path

from ..._bundle import NOTEBOOKS
from ..._checks import listed


def copy_notebooks(folder: Path) -> list[Path]:
    sources = sorted(path for path in NOTEBOOKS.iterdir() if path.suffix in (".ipynb", ".py"))
    sources += sorted((NOTEBOOKS / "studies").rglob("*.py"))
    return _write(folder, {str(path.relative_to(NOTEBOOKS)): path.read_bytes() for path in sources})


def new_paper(path: Path) -> list[Path]:
    """A small working paper: NAME.ipynb and NAME.py."""
    name = path.name.removesuffix(".ipynb")
    if not name.isidentifier():
        raise ValueError(
            f"{name!r} cannot name a Python module; use letters, digits and _, as in my_paper"
        )
    if (NOTEBOOKS / f"{name}.ipynb").exists() or importlib.util.find_spec(name):
        raise ValueError(f"the name {name!r} is taken by a module or a notebook; choose another")
    files = {
        name + kind: (NOTEBOOKS / f"template/NAME{kind}").read_bytes() for kind in (".ipynb", ".py")
    }
    return _write(
        path.parent,
        {file: content.replace(b"NAME", name.encode()) for file, content in files.items()},
    )


def _write(folder: Path, files: dict[str, bytes]) -> list[Path]:
    if taken := [name for name in files if (folder / name).exists()]:
        raise ValueError(
            f"{folder.resolve()} already holds {listed(taken)}; choose another, so that no edit is lost"
        )
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [folder / name for name in files]
