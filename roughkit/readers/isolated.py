"""The libraries that parse workbooks and MATLAB files, in a process of their own.

One damaged byte can crash them, and a notebook's kernel with them. One far cell makes calamine fill the memory, since
it lays a sheet out in full. So `parse` runs this file as a program, which imports nothing of the kit, and watches it.
"""

import io
import math
import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from subprocess import PIPE, Popen
from typing import Any

import psutil


def parse(parser: str, raw: bytes, option: Any, most_memory: int) -> Any:
    """What the function `parser` below returns for the file and its own option.

    Raises MemoryError, or ChildProcessError for any other failure.
    """
    # With -P, this folder's numbers.py does not hide Python's.
    child = Popen([sys.executable, "-P", __file__], stdin=PIPE, stdout=PIPE, stderr=PIPE)
    with ThreadPoolExecutor(1) as pool, suppress(psutil.Error):
        answer, process = (
            pool.submit(child.communicate, pickle.dumps((parser, raw, option))),
            psutil.Process(child.pid),
        )
        try:
            while not wait([answer], 0.02).done:
                # On Windows, an environment's Python is only a launcher of the real one.
                if any(
                    each.memory_info().rss > most_memory for each in [process, *process.children()]
                ):
                    raise MemoryError
        except (MemoryError, KeyboardInterrupt):
            child.kill()
            raise
    output, errors = answer.result()
    if re.search(
        b"memory allocation|MemoryError|Cell limit", errors
    ):  # from Rust, Python and calamine
        raise MemoryError
    if child.returncode:
        raise ChildProcessError(
            (errors.decode(errors="replace").splitlines() or ["it is damaged"])[-1]
        )
    return pickle.loads(output)


def workbook(file: io.BytesIO, sheet: str | int | None) -> tuple[list[str], dict[str, Any]]:
    """The worksheets' names; and the rows and merged cells of the one asked for, by its place or its name;
    or else of each visible one."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

    book = load_workbook(file)
    about = [page for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
    names = [page.name for page in about]
    if sheet is None:
        wanted = [page.name for page in about if page.visible == SheetVisibleEnum.Visible] or names[
            :1
        ]
    else:
        wanted = [name for k, name in enumerate(names) if k == sheet] or [
            name for name in names if name == str(sheet)
        ]
    pages = map(book.get_sheet_by_name, wanted)
    return names, {
        page.name: (page.to_python(skip_empty_area=False), page.merged_cell_ranges or [])
        for page in pages
    }


def matlab(file: io.BytesIO, most_bytes: int) -> dict[str, Any]:
    import scipy.io

    if (
        8 * sum(math.prod(shape) for _, shape, kind in scipy.io.whosmat(file) if kind != "sparse")
        > most_bytes
    ):
        sys.exit(f"it has more than {most_bytes:,} bytes once unpacked")
    content = scipy.io.loadmat(file, simplify_cells=True)
    for sparse in (array for array in content.values() if hasattr(array, "check_format")):
        sparse.check_format()
    return content


if __name__ == "__main__":
    name, content, argument = pickle.load(sys.stdin.buffer)
    pickle.dump(globals()[name](io.BytesIO(content), argument), sys.stdout.buffer)
