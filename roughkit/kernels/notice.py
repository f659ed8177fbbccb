"""Saying that kernels are being compiled, so that a first call does not seem to hang."""

import os
import sys

from numba.core import event

# Set this environment variable for a process that nobody watches, or whose output is published.
QUIET = "ROUGHKIT_COMPILE_QUIETLY"
NOTICE = "roughkit is compiling its inner loops. This takes some seconds, on first use only."


class CompileNotice(event.Listener):
    """Prints the notice once in a process. Numba does not call it for code from the disk cache."""

    def __init__(self) -> None:
        self.is_due = True

    def on_start(self, compiling: event.Event) -> None:
        module = str(compiling.data["dispatcher"].py_func.__module__)
        if self.is_due and module.startswith(f"{__package__}.") and not os.environ.get(QUIET):
            self.is_due = False
            print(NOTICE, file=sys.stderr, flush=True)

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", CompileNotice())
