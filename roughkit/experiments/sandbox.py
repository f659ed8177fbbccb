"""A child process for methods under comparison, so that a hang or a crash costs one unit and never the run."""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache
from typing import Any

from .. import datasets
from .._bundle import PACKAGE
from ..reducts import METHODS, find_reduct, options_of
from ..relations import VariablePrecisionTolerance

_children = threading.local()


class Died(Exception):
    """The process ended without an answer."""


def call(key: Hashable, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in this thread's process for that key, which lives on between calls.

    Raises TimeoutError after so many seconds, and Died if it crashes.
    """
    children = vars(_children).setdefault("by_key", {})
    if key not in children:
        script = f"import sys; sys.path[0] = {str(PACKAGE.parent)!r}; from {__name__} import serve; serve()"
        children[key] = subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    child, began = children[key], float("inf")
    try:
        pickle.dump((seconds, function, arguments), child.stdin)
        child.stdin.flush()
        pickle.load(child.stdout)  # it is warm, and its clock starts
        began = time.monotonic()
        return pickle.load(child.stdout)
    except BaseException as error:
        children.pop(key).kill()
        with suppress(OSError):
            child.communicate()
        if not isinstance(error, EOFError | OSError | pickle.UnpicklingError):
            raise
        if time.monotonic() - began >= 0.95 * seconds:
            raise TimeoutError from None
        raise Died(f"its process died with exit code {child.wait()}") from None


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    void = os.open(os.devnull, os.O_RDWR)
    os.dup2(void, 0)
    os.dup2(2, 1)  # a method's prints must not mix with the answers
    warm_up()
    with suppress(EOFError, BrokenPipeError):
        while True:
            seconds, function, arguments = pickle.load(requests)
            pickle.dump(None, answers)
            answers.flush()
            # This watchdog is a C thread, so it also ends a loop that never lets Python run, or whose parent is gone.
            faulthandler.dump_traceback_later(seconds, exit=True, file=void)
            answer = function(*arguments)
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(answer, answers)
            answers.flush()


@cache
def warm_up() -> None:
    """Load or compile the reduct kernels, so that no timing includes that."""
    complete, gappy = datasets.load("weather"), datasets.load("bridges")
    for method in METHODS:
        find_reduct(complete, method)
        for alpha in (0, 0.5) if "relation" in options_of(method) else ():
            find_reduct(gappy, method, relation=VariablePrecisionTolerance(alpha))
