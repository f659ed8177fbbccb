"""Asks a rival library for an answer and its time.

The rivals need older libraries than the kit, so `peer_script.py` runs them in another Python.
It reads the data from a file, and we talk to it in lines of JSON.
"""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

SCRIPT = Path(__file__).with_name("peer_script.py")
WARM_UP_ROWS = 100  # at most; the rival imports and compiles on these, before it is timed


class Answer(NamedTuple):
    seconds: float
    columns: list[Any]  # the numbers of the chosen columns; for keys, a list of such lists


@contextmanager
def peer(
    python: str, library: str, frame: pd.DataFrame, **options: Any
) -> Iterator[Callable[[], Answer]]:
    """Start a rival, and give a function that times it once more on the frame.

    `library` is a name in the script's `PEERS`, and `options` are keywords of that function.
    """
    if not Path(python).exists():
        raise ValueError(f"peer_python: no {python}; `make benchmark` installs the peers there")
    # -I keeps our PYTHONPATH and the script's own folder out of the rival's imports.
    command = [str(Path(python).absolute()), "-I", str(SCRIPT)]
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as child,
    ):
        whole_file = Path(scratch, "whole.npz")
        sample_file = Path(scratch, "sample.npz")
        stride = len(frame) // WARM_UP_ROWS + 1
        _save(frame, whole_file)
        _save(frame[::stride], sample_file)
        _ask(child, library, sample_file, options)
        yield partial(_ask, child, library, whole_file, options)


def _save(frame: pd.DataFrame, file: Path) -> None:
    """Write the attributes as the array `x`, and the last column as `y`."""
    np.savez(file, x=np.ascontiguousarray(frame.iloc[:, :-1]), y=frame.iloc[:, -1].to_numpy())


def _ask(child: subprocess.Popen[str], library: str, file: Path, options: dict[str, Any]) -> Answer:
    """Send the script one request, and wait for its answer."""
    assert child.stdin is not None
    assert child.stdout is not None
    request = {"library": library, "file": str(file), "options": options}
    print(json.dumps(request), file=child.stdin, flush=True)
    return Answer(**json.loads(child.stdout.readline()))
