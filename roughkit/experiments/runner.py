"""`roughkit run`: check the parameters, execute each notebook with papermill, and publish its folder."""

import ast
import logging
import os
import shutil
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

# jsonschema would spend three seconds building this optional grammar, which no notebook's schema uses.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]

import nbformat
import papermill
import yaml
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from .._bundle import NOTEBOOKS
from .._checks import listed, one_of
from . import folders, pages
from .parameters import assigned, check_parameters, home, load_tables
from .sweeps import connect

PAPERS = ["decomposition", "compatibility_tree", "cost_sensitive"]


def gather(file: Path | None, pairs: Sequence[Sequence[str]]) -> dict[str, Any]:
    """The parameters of a YAML file, overruled by those of -p."""
    try:
        given = (yaml.safe_load(file.read_bytes()) if file else None) or {}
    except yaml.YAMLError as error:
        raise ValueError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(given, dict):
        raise ValueError(f"{file} must hold lines of the form `name: value`")
    if given.pop("format", 1) != 1:
        raise ValueError(f"{file} is not in format 1, the one that this roughkit reads; upgrade it")
    return given | {pair[0]: pair[1] for pair in pairs}


def run(
    names: Sequence[str], out: Path | None, given: Mapping[str, Any], fresh: bool = False, quiet: bool = False
) -> int:
    paths = [find_notebook(name) for name in names or PAPERS]
    declared = {path: _defaults(path) for path in paths}
    for name in given:
        one_of("parameter", name, dict.fromkeys(known for defaults in declared.values() for known in defaults))
    if given.get("output_dir") and (out or len(paths) > 1):
        raise ValueError("output_dir is the folder of one notebook's run; use --out alone instead")
    plans = []
    for path, defaults in declared.items():  # every check comes before any work
        values = check_parameters(path.stem, defaults | {k: v for k, v in given.items() if k in defaults})
        with warnings.catch_warnings(action="ignore"):  # the notebook will give them
            load_tables(values)
        folder = out / path.stem if out else folders.folder_for(path.stem, values)
        folders.check_writable(folder)
        plans.append((path, {name: values[name] for name in given if name in values}, folder))
    if scheduler := values.get("scheduler"):
        connect(scheduler).close()
    for path, injected, folder in plans:
        began = time.monotonic()
        print(f"{path.stem}: running", file=sys.stderr)
        if not _execute(path, injected, folder, fresh):
            return 1
        if out:
            pages.write_index(out)
        if not quiet:
            with suppress(ValueError):
                if summary := folders.read_record(folder)["summary"]:
                    print(f"{path.stem}: {summary}")
            print(f"{path.stem}: wrote {folder} in {time.monotonic() - began:.0f} s; open {folder / path.stem}.html")
    return 0


def find_notebook(name: str) -> Path:
    if not name.endswith(".ipynb"):
        return NOTEBOOKS / f"{one_of('notebook', name, sorted(p.stem for p in NOTEBOOKS.glob('*.ipynb')))}.ipynb"
    if not Path(name).is_file():
        raise ValueError(f"no such notebook file {name}")
    return Path(name)


def copy_notebooks(folder: Path) -> list[Path]:
    sources = sorted(path for path in NOTEBOOKS.iterdir() if path.suffix in (".ipynb", ".py"))
    if taken := [path.name for path in sources if (folder / path.name).exists()]:
        raise ValueError(f"{folder} already holds {listed(taken)}; choose another folder, so that no edit is lost")
    folder.mkdir(parents=True, exist_ok=True)
    return [Path(shutil.copyfile(path, folder / path.name)) for path in sources]


def _defaults(path: Path) -> dict[str, Any]:
    try:
        notebook = nbformat.read(path, 4)
    except (ValueError, nbformat.ValidationError):
        raise ValueError(f"{path} is not a Jupyter notebook") from None
    cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    try:
        return {name: ast.literal_eval(value) for cell in cells for name, value in assigned(cell.source).items()}
    except (ValueError, SyntaxError):
        raise ValueError(f"{path.name}: the parameters cell may hold only plain values; derive others later") from None


def _execute(path: Path, parameters: dict[str, Any], folder: Path, fresh: bool) -> bool:
    with tempfile.TemporaryDirectory(prefix="roughkit-") as scratch:
        stage, executed = Path(scratch, "stage"), Path(scratch, path.name)
        stage.mkdir()
        try:
            notebook = _papermill(path, executed, parameters, stage, fresh)
        except (papermill.PapermillExecutionError, RuntimeError) as error:
            kind, message = getattr(error, "ename", type(error).__name__), getattr(error, "evalue", str(error))
            kept = home() / "runs" / "failed" / f"{path.stem}-{os.getpid()}.ipynb"
            with suppress(OSError):
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(executed, kept)
            if kind == "ValueError":
                raise ValueError(f"{path.stem}: {message}; see {kept}") from None
            print(f"roughkit: {path.stem} failed with {kind}: {message}; see {kept}", file=sys.stderr)
            return False
        _tidy(notebook)
        nbformat.write(notebook, stage / path.name)
        (stage / f"{path.stem}.html").write_text(pages.notebook_page(notebook), encoding="utf-8")
        folders.publish(stage, folder)
    return True


def _papermill(path: Path, executed: Path, parameters: dict[str, Any], stage: Path, fresh: bool) -> Any:
    managers: list[Any] = []
    interrupted = False

    class Manager(AsyncKernelManager):
        """Starts this very Python, whatever kernels the user has registered; over IPC, so that no ports collide."""

        def __init__(self, **options: Any) -> None:
            where = {"transport": "ipc", "ip": str(stage.parent / "ipc")} if os.name == "posix" else {}
            super().__init__(**options | where, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
            managers.append(self)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            told = {"ROUGHKIT_STAGE": str(stage), "ROUGHKIT_FRESH": "1" * fresh, "MPLBACKEND": "agg"}
            await super().start_kernel(**options | {"env": os.environ | told})

    def stop(*_: Any) -> None:
        nonlocal interrupted
        interrupted = True
        if not managers or not managers[0].has_kernel:
            raise KeyboardInterrupt
        provisioner = managers[0].provisioner
        with suppress(OSError):
            os.killpg(provisioner.pgid, signal.SIGKILL) if provisioner.pgid else provisioner.process.kill()

    def listen(*_: Any, **__: Any) -> None:
        """Take the signals back from nbclient, which would wait for the running cell to end."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)

    for name in ("papermill", "traitlets"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        return papermill.execute_notebook(
            path, executed, parameters, kernel_name="python3", progress_bar=False, request_save_on_cell_execute=False,
            log_output=True, stderr_file=sys.stderr, kernel_manager_class=Manager, on_notebook_start=listen,
        )  # fmt: skip
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if interrupted:
            raise KeyboardInterrupt


def _tidy(notebook: Any) -> None:
    """Remove progress bars, and the clock times and paths that papermill records."""
    notebook.metadata.pop("papermill", None)
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.id = "injected-parameters"
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                output.text = "".join(line.rpartition("\r")[2] + "\n" for line in output.text.split("\n")[:-1])
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("text", "kept").strip()]
