"""Signs of life during slow work.

An *update* is a line that the next one overwrites, by a carriage return.
"""

import math
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from tqdm import tqdm

QUIET_SECONDS = 2  # work that ends sooner shows nothing
SECONDS_BETWEEN_LOGGED_UPDATES = 10

_is_watched = False


class Console:
    """Standard error. A log cannot overwrite, so there an update is a line, now and then."""

    def __init__(self) -> None:
        self.encoding = sys.stderr.encoding  # which tells tqdm what signs it may use
        self._last_update = -math.inf
        self._unfinished = ""

    def write(self, text: str) -> None:
        if sys.stderr.isatty():
            print(text, end="", file=sys.stderr, flush=True)
            return
        # An update starts with a carriage return, or ends with one. Other text ends a line.
        *lines, rest = re.split(r"\r?\n", self._unfinished + text)
        for line in lines:
            print(line.rpartition("\r")[2], file=sys.stderr, flush=True)
        self._unfinished = rest
        if "\r" in rest:
            self._unfinished = ""
            self._log_update(rest.rstrip().rpartition("\r")[2])

    def _log_update(self, update: str) -> None:
        now = time.monotonic()
        if update and now - self._last_update > SECONDS_BETWEEN_LOGGED_UPDATES:
            self._last_update = now
            print(update, file=sys.stderr, flush=True)

    def flush(self) -> None:
        """Nothing waits: `write` flushes."""


@contextmanager
def every_second(tick: Callable[[], object]) -> Iterator[None]:
    """A context in which a thread calls `tick`, to show that a slow step is alive.

    Parameters
    ----------
    tick : function of no arguments
        Called once a second, such as the `update` of a progress bar.
    """
    stop = threading.Event()

    def keep_ticking() -> None:
        while not stop.wait(1):
            tick()

    threading.Thread(target=keep_ticking, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


@contextmanager
def progress(name: str, total: int | None = None) -> Iterator[Callable[[], object]]:
    """A context that shows its time so far, if it is slow. It gives a function that counts a step.

    Parameters
    ----------
    name : str
        What is being done.
    total : int, optional
        The number of steps, for a bar.
    """
    bar = tqdm(
        desc=name,
        total=total,
        bar_format=None if total else "{desc}: {elapsed}",
        file=_stream(),
        delay=QUIET_SECONDS,
        leave=False,
        mininterval=1,
        miniters=0,
        smoothing=0,
    )
    with bar, every_second(lambda: bar.update(0)):
        yield bar.update


def _stream() -> TextIO | Console:
    is_in_kernel = hasattr(sys.stderr, "parent_header")
    if not is_in_kernel:
        return Console()
    if _is_watched:
        return sys.stdout  # JupyterLab would leave a red band where an error stream had been
    return sys.stderr  # which `roughkit run` passes on to its console


def show_in_cells(is_watched: bool) -> None:
    """Say whether a person is watching this kernel's cells."""
    global _is_watched
    _is_watched = is_watched
