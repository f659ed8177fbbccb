"""Signs of life during slow work."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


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
def progress(name: str, total: int) -> Iterator[Callable[[], object]]:
    """Show a bar if the work is slow. Gives the function to call after each unit."""
    bar = tqdm(desc=name, total=total, leave=False, delay=2, mininterval=1, miniters=0, smoothing=0)
    with bar, every_second(lambda: bar.update(0)):
        yield bar.update
