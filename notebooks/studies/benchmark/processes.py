"""The time and memory of a new Python process, which no earlier work has warmed up or filled."""

import os
import subprocess
import sys
import time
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


class Message(NamedTuple):
    seconds: float  # from the start of its process
    text: str


def in_new_process(code: str, **variables: str) -> Finished:
    """Run Python code, with these further environment variables."""
    command = [sys.executable, "-c", PROGRAM.format(code=code)]
    environment = _environment(variables)
    start = partial(
        subprocess.run, command, capture_output=True, check=True, text=True, env=environment
    )
    seconds, process = timed(start)
    *lines, peak = process.stdout.splitlines()
    return Finished(seconds, float(peak), "\n".join(lines))


def first_message(code: str, **variables: str) -> Message:
    """The first line that Python code writes on standard error. The process is then ended."""
    command = [sys.executable, "-c", code]
    began = time.perf_counter()
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=_environment(variables)
    ) as process:
        assert process.stderr is not None
        line = process.stderr.readline()
        seconds = time.perf_counter() - began
        process.kill()
    return Message(seconds, line)


def _environment(variables: dict[str, str]) -> dict[str, str]:
    search_path = os.pathsep.join(map(str, IMPORT_FOLDERS))
    return os.environ | variables | {"PYTHONPATH": search_path}
