"""Executing one notebook with papermill, in a kernel that never outlives us."""

import logging
import re
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

from ..units.modules import without_folders
from ..units.sweeps import every_second
from ..units.workers import guard
from .parameters import public
from .settings import Settings

LONGEST_SOCKET = 90  # a socket's whole path may have about 100 bytes


class _Console:
    """Passes on the kernel's progress bars and warnings, and shows the time whenever it has been silent for a while."""

    def __init__(self) -> None:
        self.began = self.heard = time.monotonic()

    def write(self, text: str) -> None:
        self.heard = time.monotonic()
        print(text, end="", file=sys.stderr, flush=True)

    def flush(self) -> None:
        if time.monotonic() - self.heard > 4:
            self.write(f"working: {time.monotonic() - self.began:.0f} s\r")


def execute(settings: Settings, target: Path, parameters: dict[str, Any]) -> Any:
    """Return the executed notebook, tidied. If a cell fails, `target` has the notebook so far.

    The kernel is of this very Python, whatever kernels the user has registered.
    """
    for name in ("papermill", "traitlets"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if sys.platform != "win32" and len(bytes(target.with_name("ipc"))) < LONGEST_SOCKET:
        manager.transport, manager.ip = (
            "ipc",
            str(target.with_name("ipc")),
        )  # ports collide when many runs start
    else:
        warnings.filterwarnings(
            "ignore", "Proactor event loop"
        )  # on Windows; it works all the same
        with suppress(Exception):  # ZeroMQ may have been built without
            manager.transport_encryption = "auto"
    environment = settings.environment() | {"MPLBACKEND": "agg"}
    run_sync(manager.start_kernel)(
        extra_arguments=["--HistoryManager.enabled=False"], env=environment
    )
    # papermill takes its paths for format strings.
    paths = [
        str(path).replace("{", "{{").replace("}", "}}") for path in (settings.notebook, target)
    ]
    options = {
        "kernel_name": "python3",
        "progress_bar": False,
        "request_save_on_cell_execute": False,
    }
    try:
        with guard(manager.provisioner.pid), every_second((console := _Console()).flush):  # type: ignore[union-attr]
            notebook = papermill.execute_notebook(
                *paths, parameters, km=manager, stderr_file=console, **options
            )
            run_sync(manager.shutdown_kernel)()  # gently, so that it closes its files
    finally:
        run_sync(manager.cleanup_resources)()
    return _tidy(notebook)


def _tidy(notebook: Any) -> Any:
    """Remove progress bars, the user's folders, and the clock times that papermill records."""
    given = public(notebook.metadata.pop("papermill")["parameters"])
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.id = "injected-parameters"
            cell.source = "\n".join(
                ["# Parameters", *(f"{name} = {value!r}" for name, value in given.items())]
            )
        for output in [
            output for output in cell.get("outputs", []) if output.get("name") == "stderr"
        ]:
            output.text = without_folders(
                re.sub(r".*\r(?!\n)", "", output.text).rpartition("\n")[0]
            )
            if not output.text.strip():
                cell.outputs.remove(output)
    return notebook
