"""Checking a file that a command is to write, before the work starts."""

from collections.abc import Iterable
from pathlib import Path

from .inputs import AddArgument


def add_overwrite(add: AddArgument) -> None:
    add("--overwrite", action="store_true", help="replace the output file, if it exists")


def checked_output(path: Path, inputs: Iterable[str | Path | None], overwrite: bool) -> Path:
    """The path, unless writing there would fail or lose a file. An input is never replaced."""
    path = path.expanduser()
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {path.parent}; make it first")
    if not path.exists():
        return path
    if path.is_dir():
        raise ValueError(f"{path} is a folder; name a file")
    for name in filter(None, inputs):
        source = Path(name).expanduser()
        if source.exists() and source.samefile(path):
            raise ValueError(f"{path} is an input of this command; choose another name")
    if not overwrite:
        raise ValueError(f"{path} exists; choose another name, or add --overwrite")
    return path
