"""The time and memory of a new Python process, which no earlier work has warmed up or filled."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import roughkit as rk
from roughkit.experiments import timed

# Where the new process finds the same `roughkit` and `studies` as this one.
IMPORT_FOLDERS = [Path(rk.__file__).parents[1], Path(__file__).parents[2]]

PROGRAM = """
{code}
from studies.benchmark import memory
print(memory.peak_megabytes())
"""


class Finished(NamedTuple):
    seconds: float  # from its start to its end, imports included
    megabytes: float  # its peak memory
    output: str


def in_new_process(code: str, **variables: str) -> Finished:
    """Run Python code, with these further environment variables."""
    command = [sys.executable, "-c", PROGRAM.format(code=code)]
    environment = os.environ | variables
    environment["PYTHONPATH"] = os.pathsep.join(map(str, IMPORT_FOLDERS))
    start = partial(
        subprocess.run, command, capture_output=True, check=True, text=True, env=environment
    )
    seconds, process = timed(start)
    *lines, peak = process.stdout.splitlines()
    return Finished(seconds, float(peak), "\n".join(lines))
