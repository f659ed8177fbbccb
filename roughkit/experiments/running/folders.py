"""A run's folder: its record, and replacing its files without risking the previous ones or the user's."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

FORMAT = 1
SWAP = ".publishing"  # within the folder: `new` holds the files yet to come, and `old` those that have left


def read_record(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / "run.json").read_text(encoding="utf-8"))
        if record["format"] <= FORMAT:
            return record
    except (OSError, ValueError, KeyError, TypeError):
        raise ValueError(f"{folder} holds no readable run.json, so it is no finished run") from None
    raise ValueError(
        f"{folder} has format {record['format']}, from a newer roughkit; upgrade to read it"
    )


def records_in(results: Path) -> dict[Path, dict[str, Any]]:
    records = {}
    for file in results.glob("*/run.json"):
        with suppress(ValueError):
            records[file.parent] = read_record(file.parent)
    return records


def write_record(folder: Path, record: dict[str, Any]) -> None:
    (folder / "run.json").write_text(
        json.dumps(record, indent=2, ensure_ascii=False) + "\n", encoding="utf-8"
    )


def check_writable(folder: Path, names: Iterable[str] = ()) -> None:
    """Refuse to replace a file unless the previous run wrote it, and nobody has changed it or holds it open."""
    _restore(folder)
    previous = _files_of(folder)
    try:
        tempfile.TemporaryFile(
            dir=next(path for path in (folder, *folder.parents) if path.exists())
        ).close()
        for path in filter(
            os.path.lexists, (folder / name for name in ["run.json", *names, *previous])
        ):
            if path.name not in previous or previous[path.name] not in (None, _checksum(path)):
                why = (
                    "has been changed since roughkit wrote it"
                    if path.name in previous
                    else "is not roughkit's"
                )
                raise ValueError(
                    f"{path} {why}, and this run would replace it; move it, or choose another folder"
                )
            path.replace(path)  # fails on Windows if a program has it open
    except (PermissionError, NotADirectoryError) as error:
        raise ValueError(
            f"cannot write to {folder} ({error}); close that file, or choose another folder"
        ) from None


def publish(stage: Path, folder: Path) -> None:
    """Replace the previous run's files by the staged ones. Anything else in the folder stays.

    All old files leave before a new one comes, and run.json leaves first and comes last. So even after a kill, the
    folder never mixes two runs, and holds a run.json only if it is whole.
    """
    checksums = {
        path.name: _checksum(path) for path in sorted(stage.iterdir()) if path.name != "run.json"
    }
    write_record(
        stage,
        read_record(stage) | {"files": sorted([*checksums, "run.json"]), "checksums": checksums},
    )
    check_writable(folder, checksums)
    new, old = folder / SWAP / "new", folder / SWAP / "old"
    try:
        old.mkdir(parents=True)
        shutil.copytree(stage, new)
        for name in ["run.json", *_files_of(folder)]:
            with suppress(FileNotFoundError):
                (folder / name).replace(old / name)
        for name in [*checksums, "run.json"]:
            (new / name).replace(folder / name)
    finally:
        _restore(folder)


def _restore(folder: Path) -> None:
    """Put the previous run back, if publishing stopped halfway."""
    new, old = folder / SWAP / "new", folder / SWAP / "old"
    if (new / "run.json").exists():
        for name, checksum in _files_of(new).items():
            if (
                not (new / name).exists()
                and (folder / name).is_file()
                and _checksum(folder / name) == checksum
            ):
                (folder / name).replace(new / name)
        for path in sorted(old.iterdir(), key=lambda path: path.name == "run.json"):
            if not (folder / path.name).exists():
                path.replace(folder / path.name)
        (new / "run.json").unlink()
    shutil.rmtree(folder / SWAP, ignore_errors=True)


def _files_of(folder: Path) -> dict[str, str | None]:
    """The files of the run that is in the folder, with their checksums where it recorded them."""
    with suppress(ValueError):
        record = read_record(folder)
        return {
            Path(name).name: record.get("checksums", {}).get(name)
            for name in record.get("files", [])
        }
    return {}


def _checksum(path: Path) -> str:
    """Blind to the line ends that git may change."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
