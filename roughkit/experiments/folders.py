"""A run's folder: where it is, its record, and replacing its files without risking the previous ones."""

import hashlib
import json
import os
import platform
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from .. import __version__
from .._bundle import ROOT
from .parameters import PLACEMENT, home, locate

FORMAT = 1
LIBRARIES = ["numpy", "pandas", "numba", "scipy", "scikit-learn", "matplotlib", "seaborn", "papermill", "joblib"]


def folder_for(notebook: str, parameters: Mapping[str, Any]) -> Path:
    if parameters.get("output_dir"):
        return locate(parameters["output_dir"])
    named = json.dumps({k: v for k, v in parameters.items() if k not in PLACEMENT}, sort_keys=True, default=str)
    return home() / "runs" / notebook / hashlib.sha256(named.encode()).hexdigest()[:10]


def check_writable(folder: Path) -> None:
    """Fail before the work rather than after it, and leave nothing behind."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise ValueError(f"cannot write to {folder} ({error.strerror}); choose another output folder") from None


def read_record(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / "run.json").read_text(encoding="utf-8"))
        newer = record["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        raise ValueError(f"{folder} holds no readable run.json, so it is no finished run") from None
    if newer:
        raise ValueError(f"{folder} has format {record['format']}, from a newer roughkit; upgrade to read it")
    return record


def write_record(folder: Path, record: Mapping[str, Any]) -> None:
    text = json.dumps(record, indent=2, ensure_ascii=False, default=str)
    (folder / "run.json").write_text(text + "\n", encoding="utf-8")


def publish(stage: Path, folder: Path) -> None:
    """Replace the previous run's files by the staged ones. Anything else in the folder stays."""
    names = sorted((path.name for path in stage.iterdir()), key=lambda name: name == "run.json")
    if "run.json" in names:  # a user's notebook need not use Run
        write_record(stage, read_record(stage) | {"files": sorted(names)})
    folder.mkdir(parents=True, exist_ok=True)
    previous = []
    with suppress(ValueError):
        previous = read_record(folder)["files"]
    # Copying can fail halfway, so it goes to a hidden folder; what follows is only renaming.
    with tempfile.TemporaryDirectory(prefix=".incoming-", dir=folder) as incoming:
        for name in names:
            shutil.copyfile(stage / name, Path(incoming, name))
        try:
            _rename_all(Path(incoming), folder, names)
        except KeyboardInterrupt:
            _rename_all(Path(incoming), folder, names)
    for name in set(previous) - set(names):
        (folder / Path(name).name).unlink(missing_ok=True)


def _rename_all(source: Path, folder: Path, names: list[str]) -> None:
    for name in names:
        if (source / name).exists():
            (source / name).replace(folder / name)


def environment() -> dict[str, Any]:
    processor = platform.processor()
    with suppress(OSError, IndexError):
        processor = Path("/proc/cpuinfo").read_text().split("model name")[1].splitlines()[0].strip("\t: ")
    return {
        "commit": _commit(),
        "versions": {
            "roughkit": __version__,
            "python": platform.python_version(),
            **{n: version(n) for n in LIBRARIES},
        },
        "hardware": {
            "processor": processor,
            "cores": os.cpu_count(),
            "system": f"{platform.system()} {platform.machine()}",
        },
    }


def _commit() -> str | None:
    """The checkout's commit, marked if its code has been changed since; None for an installed kit."""
    if not (ROOT / ".git").exists():
        return None
    try:
        head, changes = (
            subprocess.run(["git", *words], cwd=ROOT, capture_output=True, text=True, check=True).stdout.strip()
            for words in (["rev-parse", "HEAD"], ["status", "--porcelain", "roughkit", "notebooks", "data"])
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return head + "+changes" * bool(changes)
