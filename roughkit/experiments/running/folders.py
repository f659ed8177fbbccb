"""A run's folder: its record, and replacing its files without risking the user's.

Publishing first copies the new files into a hidden subfolder, so that a full disk harms nothing.
From there on it only renames and removes. If it is killed, the next run completes those steps.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

Record = dict[str, Any]  # the contents of a run.json

FORMAT = 1
RECORD = "run.json"
INCOMING = ".incoming"
LOCK = ".roughkit.lock"


def read_record(folder: Path) -> Record:
    try:
        record = json.loads((folder / RECORD).read_text(encoding="utf-8"))
        is_newer = record["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        raise ValueError(f"{folder} holds no readable run.json, so it is no finished run") from None
    if is_newer:
        raise ValueError(
            f"{folder} has format {record['format']}, from a newer roughkit; upgrade to read it"
        )
    return record


def records_in(results: Path) -> dict[Path, Record]:
    """The record of each finished run directly in this folder."""
    records = {}
    for file in results.glob(f"[!.]*/{RECORD}"):
        with suppress(ValueError):
            records[file.parent] = read_record(file.parent)
    return records


def write_record(folder: Path, record: Record) -> None:
    text = json.dumps(record, indent=2, ensure_ascii=False)
    (folder / RECORD).write_text(text + "\n", encoding="utf-8")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other run works in this folder, and keep the others out."""
    with FileLock(folder / LOCK):
        try:
            yield
        finally:
            # Whoever waits for a removed file makes a new one. On Windows, filelock removes it.
            with suppress(OSError):
                (folder / LOCK).unlink()


def check_writable(folder: Path, names: Iterable[str] = ()) -> None:
    """Refuse now, before any work, if files of these names could not be published there."""
    try:
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
        if nearest == folder:
            with locked(folder):
                _move_incoming_into_place(folder)
                _refuse_to_replace_users_files(folder, names)
    except (PermissionError, NotADirectoryError) as error:
        raise ValueError(
            f"cannot write to {folder} ({error}); close that file, or choose another folder"
        ) from None


def _refuse_to_replace_users_files(folder: Path, names: Iterable[str]) -> None:
    """A file may go only if the previous run wrote it, and nobody has changed or opened it."""
    previous = _files_of_run(folder)
    for name in [RECORD, *names, *previous]:
        path = folder / name
        if not os.path.lexists(path):
            continue
        remedy = "and this run would replace it; move it, or choose another folder"
        if name not in previous:
            raise ValueError(f"{path} is not roughkit's, {remedy}")
        if not _is_unchanged(path, previous[name]):
            raise ValueError(f"{path} has been changed since roughkit wrote it, {remedy}")
        path.replace(path)  # fails on Windows if a program has it open


def publish(stage: Path, folder: Path) -> None:
    """Replace the previous run's files by the staged ones. Anything else in the folder stays."""
    files = [path for path in sorted(stage.iterdir()) if path.name != RECORD]
    checksums = {path.name: _checksum(path) for path in files}
    listing = {"files": sorted([*checksums, RECORD]), "checksums": checksums}
    write_record(stage, read_record(stage) | listing)
    check_writable(folder, checksums)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        _refuse_to_replace_users_files(folder, checksums)
        try:
            (folder / INCOMING).mkdir()
            for path in files:
                shutil.copyfile(path, folder / INCOMING / path.name)
            # Its record comes last and all at once, as the sign that the copy is whole.
            shutil.copyfile(stage / RECORD, folder / INCOMING / f"{RECORD}.part")
            (folder / INCOMING / f"{RECORD}.part").rename(folder / INCOMING / RECORD)
        finally:
            _move_incoming_into_place(folder)


def _move_incoming_into_place(folder: Path) -> None:
    """Put a whole incoming run in the previous one's place, and discard one that is not whole.

    All old files leave before a new one comes, and run.json leaves first and comes last. So the
    folder never mixes two runs, and has a run.json only if it is whole. Any step can be repeated.
    """
    incoming = folder / INCOMING
    outgoing = incoming / ".outgoing"  # holds the previous record, until its files are gone
    if (incoming / RECORD).exists():
        if (folder / RECORD).exists():
            outgoing.mkdir(exist_ok=True)
            (folder / RECORD).replace(outgoing / RECORD)
        for name, checksum in _files_of_run(outgoing).items():
            if (folder / name).is_file() and _is_unchanged(folder / name, checksum):
                (folder / name).unlink()
        if outgoing.exists():
            shutil.rmtree(outgoing)
        for path in sorted(incoming.iterdir(), key=lambda path: path.name == RECORD):
            if os.path.lexists(folder / path.name):
                raise ValueError(f"{folder / path.name} is in the way of a stopped run; move it")
            path.replace(folder / path.name)
    shutil.rmtree(incoming, ignore_errors=True)


def _files_of_run(folder: Path) -> dict[str, str | None]:
    """The files that the folder's record lists, with their checksums where it has them."""
    try:
        record = read_record(folder)
    except ValueError:
        return {}
    checksums = record.get("checksums", {})
    return {Path(name).name: checksums.get(name) for name in record.get("files", [])}


def _is_unchanged(path: Path, checksum: str | None) -> bool:
    return checksum is None or checksum == _checksum(path)


def _checksum(path: Path) -> str:
    """Blind to the line ends that git may change."""
    content = path.read_bytes().replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()[:16]
