"""The libraries that parse workbooks and MATLAB files, in a process of their own.

One damaged byte can crash them, and a notebook's kernel with them. One far cell makes calamine fill
the memory, since it lays a sheet out in full. So `parse` runs this file as a program, and watches
it. The program imports nothing of the kit, so that it starts fast. Its request and its answer are
pickled, through standard input and output, and so hold no class of the kit.
"""

import io
import math
import pickle
import re
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from subprocess import PIPE, Popen
from typing import Any
from zipfile import ZipFile

import psutil

SECONDS_BETWEEN_CHECKS = 0.02
OUT_OF_MEMORY = re.compile(b"memory allocation|MemoryError|Cell limit")  # Rust, Python, calamine


def parse(parser: str, raw: bytes, option: str | int | None, most_memory: int) -> Any:
    """What the function PARSERS[parser] returns for the file's bytes and the option.

    Raises MemoryError if it needs over `most_memory` bytes, and ChildProcessError if it fails.
    """
    request = pickle.dumps((parser, raw, option))
    # With -P, this folder's numbers.py does not hide Python's.
    child = Popen([sys.executable, "-P", __file__], stdin=PIPE, stdout=PIPE, stderr=PIPE)
    with ThreadPoolExecutor(1) as pool:  # its thread talks to the child, while this one watches
        answer = pool.submit(child.communicate, request)
        try:
            _watch_memory(child.pid, most_memory, until=answer)
        except (MemoryError, KeyboardInterrupt):
            child.kill()
            raise
    output, errors = answer.result()
    if OUT_OF_MEMORY.search(errors):
        raise MemoryError
    if child.returncode:
        lines = errors.decode(errors="replace").splitlines()
        raise ChildProcessError(lines[-1] if lines else "it is damaged")
    return pickle.loads(output)


def _watch_memory(pid: int, most_memory: int, until: Future[tuple[bytes, bytes]]) -> None:
    """Wait for the answer, and raise MemoryError as soon as the process uses too much."""
    with suppress(psutil.Error):  # the process can end at any moment
        process = psutil.Process(pid)
        while not wait([until], SECONDS_BETWEEN_CHECKS).done:
            family = [process]
            if sys.platform == "win32":  # there, an environment's Python only launches the real one
                family += process.children()
            if any(member.memory_info().rss > most_memory for member in family):
                raise MemoryError


def _parse_workbook(
    file: io.BytesIO, sheet: str | int | None
) -> tuple[list[str], dict[str, dict[str, object]]]:
    """The names of all worksheets; and the "rows" and "merges" of the wanted ones, by name."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

    book = load_workbook(file)
    worksheets = [info for info in book.sheets_metadata if info.typ == SheetTypeEnum.WorkSheet]
    names = [info.name for info in worksheets]
    visible = [info.name for info in worksheets if info.visible == SheetVisibleEnum.Visible]
    with_merges = not _is_ods(file)  # calamine refuses to be asked for those of ods
    contents: dict[str, dict[str, object]] = {}
    for name in _wanted_sheets(sheet, names, visible):
        worksheet = book.get_sheet_by_name(name)
        rows = worksheet.to_python(skip_empty_area=False)
        merges = worksheet.merged_cell_ranges if with_merges else []
        contents[name] = {"rows": rows, "merges": merges}
    return names, contents


def _is_ods(file: io.BytesIO) -> bool:
    return file.getvalue().startswith(b"PK") and "content.xml" in ZipFile(file).namelist()


def _wanted_sheets(sheet: str | int | None, names: list[str], visible: list[str]) -> list[str]:
    """The sheet of this name or at this place. With no choice given, all visible ones.

    A text such as "2" is a name if a sheet has it, and else a place. A number is first a place.
    """
    if sheet is None:
        return visible if visible else names[:1]
    by_name = [name for name in names if name == str(sheet)]
    by_place = [name for place, name in enumerate(names) if str(place) == str(sheet)]
    if isinstance(sheet, str):
        return (by_name + by_place)[:1]
    return (by_place + by_name)[:1]


def _parse_matlab(file: io.BytesIO, most_bytes: int) -> dict[str, object]:
    """The file's variables by name, unless its dense arrays would take over `most_bytes`."""
    import scipy.io

    dense_shapes = [shape for _, shape, kind in scipy.io.whosmat(file) if kind != "sparse"]
    numbers = sum(math.prod(shape) for shape in dense_shapes)
    if 8 * numbers > most_bytes:  # a float takes 8 bytes
        sys.exit(f"it has more than {most_bytes:,} bytes once unpacked")
    variables = scipy.io.loadmat(file, simplify_cells=True)
    for value in variables.values():
        if hasattr(value, "check_format"):  # a damaged sparse matrix would crash the caller
            value.check_format()
    return variables


PARSERS: dict[str, Callable[..., object]] = {"workbook": _parse_workbook, "matlab": _parse_matlab}

if __name__ == "__main__":
    parser, raw, option = pickle.load(sys.stdin.buffer)
    result = PARSERS[parser](io.BytesIO(raw), option)
    pickle.dump(result, sys.stdout.buffer)
