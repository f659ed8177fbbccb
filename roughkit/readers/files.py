"""From a path to a grid of cells, by the reader of the file's format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import grid
from .matlab import read_matlab
from .text import read_text
from .workbooks import read_workbook

XLS_START = b"\xd0\xcf\x11\xe0"
ZIP_START = b"PK\3\4"


def read_grid(
    path: Path, sep: str | None = None, sheet: str | int | None = None, encoding: str | None = None
) -> grid.Grid:
    """The file's cells. The options are those of `read_table`."""
    if path.is_dir():
        raise ValueError("is a folder, not a file")
    if not path.is_file():
        raise ValueError("no such file")
    grid.check_limit(path.stat().st_size, grid.MOST_BYTES, "bytes")
    raw = path.read_bytes()
    if not raw:
        raise ValueError("the file is empty")
    suffix = path.suffix.lower()
    if _is_workbook(raw, suffix):
        return read_workbook(raw, sheet)
    if _is_matlab(raw, suffix):
        return read_matlab(raw, sheet)
    if sheet is not None:
        raise ValueError("only a workbook or a MATLAB file has sheets; leave out sheet")
    return read_text(raw, suffix, sep, encoding)


def _is_workbook(raw: bytes, suffix: str) -> bool:
    if suffix == ".xls":  # plain text is also exported under this suffix
        return raw.startswith((XLS_START, ZIP_START))
    return suffix in (".xlsx", ".xlsm", ".ods")


def _is_matlab(raw: bytes, suffix: str) -> bool:
    """Plain text is also saved as .mat. MATLAB's version 4 has no signature, but has zero bytes."""
    return suffix == ".mat" and (raw.startswith(b"MATLAB") or b"\0" in raw)


@contextmanager
def advising(advice: str) -> Iterator[None]:
    """Add the advice, if there is any, to each refusal."""
    try:
        yield
    except ValueError as error:
        if not advice:
            raise
        raise ValueError(f"{error}. {advice}") from None


@contextmanager
def errors_naming(path: Path) -> Iterator[None]:
    """Turn each failure to read into a ValueError that starts with the file's path."""
    try:
        yield
    except (ValueError, OverflowError, OSError) as error:
        cause = str(error)
        if isinstance(error, OSError) and error.strerror:
            cause = error.strerror  # without the error's number, and the path again
        raise ValueError(f"{path}: {cause}") from None
