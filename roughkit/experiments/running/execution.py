"""Executing one notebook with papermill, in a kernel that never outlives us."""

import logging
import os
import re
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbformat import NotebookNode
from papermill.iorw import load_notebook_node

from ...kernels import QUIET
from ..units.modules import without_folders
from ..units.progress import Console, every_second
from ..units.workers import guard
from .notebook import is_parameters_cell
from .records import as_literal, public
from .settings import Settings

LONGEST_SOCKET = 90  # a socket's whole path may have about 100 bytes
LONGEST_SILENCE = 4  # seconds
INJECTED = "injected-parameters"  # papermill's tag for the cell of given values


class _Relay(Console):
    """Passes on the kernel's progress and warnings, and shows the time while it is silent."""

    def __init__(self) -> None:
        super().__init__()
        self.began = time.monotonic()
        self.last_written = self.began

    def write(self, text: str) -> None:
        self.last_written = time.monotonic()
        super().write(text)

    def flush(self) -> None:
        now = time.monotonic()
        if now - self.last_written > LONGEST_SILENCE:
            self.write(f"working: {now - self.began:.0f} s\r")


def execute(settings: Settings, target: Path, parameters: dict[str, Any]) -> NotebookNode:
    """Return the executed notebook, tidied. If a cell fails, `target` has the notebook so far."""
    for name in ("papermill", "traitlets"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    notebook = load_notebook_node(str(settings.notebook))
    _inject(notebook, parameters)
    console = _Relay()
    manager = _start_kernel(settings, socket=target.with_name("ipc"))
    try:
        with guard(manager.provisioner.pid), every_second(console.flush):  # type: ignore[union-attr]
            executed = papermill.execute_notebook(
                notebook,
                str(target).replace("{", "{{").replace("}", "}}"),  # it takes a format string
                km=manager,
                kernel_name="python3",
                stderr_file=console,
                progress_bar=False,
                request_save_on_cell_execute=False,
            )
            run_sync(manager.shutdown_kernel)()  # gently, so that it closes its files
    finally:
        run_sync(manager.cleanup_resources)()
    _tidy(executed, parameters)
    return executed


def _inject(notebook: NotebookNode, parameters: dict[str, Any]) -> None:
    """Put the values in a cell after the defaults. papermill's own would turn keys into text."""
    if not parameters:
        return
    cell = nbformat.v4.new_code_cell(_assignments(parameters), id=INJECTED)
    cell.metadata = {"tags": [INJECTED], "papermill": {}}
    cells = [other for other in notebook.cells if INJECTED not in other.metadata.tags]
    place = next(place for place, other in enumerate(cells) if is_parameters_cell(other))
    cells.insert(place + 1, cell)
    notebook.cells = cells


def _assignments(parameters: dict[str, Any]) -> str:
    lines = [f"{name} = {as_literal(value)}" for name, value in parameters.items()]
    return "\n".join(["# Parameters", *lines])


def _start_kernel(settings: Settings, socket: Path) -> AsyncKernelManager:
    """A kernel of this very Python, whatever kernels the user has registered."""
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if sys.platform != "win32" and len(bytes(socket)) < LONGEST_SOCKET:
        manager.transport = "ipc"  # TCP ports collide when many runs start at once
        manager.ip = str(socket)
    else:
        warnings.filterwarnings("ignore", "Proactor event loop")  # Windows; it works all the same
        with suppress(Exception):  # ZeroMQ may have been built without
            manager.transport_encryption = "auto"
    # The kernel works in our folder, but must import from the notebook's, as in JupyterLab.
    beside = str(settings.notebook.parent.resolve())
    arguments = [
        "--HistoryManager.enabled=False",
        "--log-level=CRITICAL",  # or it reports the interrupt that begins its own shutdown
        f"--IPKernelApp.code_to_run=__import__('sys').path.append({beside!r})",
    ]
    environment = {**os.environ, **settings.as_environment(), "MPLBACKEND": "agg", QUIET: "1"}
    run_sync(manager.start_kernel)(extra_arguments=arguments, env=environment)
    return manager


def _tidy(notebook: NotebookNode, parameters: dict[str, Any]) -> None:
    """Remove progress bars, the user's folders, and the clock times that papermill records."""
    del notebook.metadata["papermill"]
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        cell.metadata = {"tags": tags} if tags else {}
        if parameters and INJECTED in tags:
            cell.source = _assignments(public(parameters))
        for output in cell.get("outputs", []).copy():
            if output.get("name") != "stderr":
                continue
            output.text = without_folders(_finished_lines(output.text))
            if not output.text.strip():
                cell.outputs.remove(output)


def _finished_lines(text: str) -> str:
    """The text without what a carriage return has overwritten, or has left unfinished."""
    visible = re.sub(r".*\r(?!\n)", "", text)
    return visible.rpartition("\n")[0]
