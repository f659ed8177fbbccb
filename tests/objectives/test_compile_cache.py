"""Numba's disk cache only saves time: no failure of it stops a computation, or changes one."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from numba.core.compiler_lock import global_compiler_lock

import roughkit as rk
from roughkit.kernels import QUIET, clock
from roughkit.kernels.notice import NOTICE

pytest.importorskip("resource", reason="a limit on the size of files stands for a full disk")

ROOM_FOR_INDEX_ONLY = 3000  # bytes: a function's index is smaller, and its code is larger
PROGRAM = """
from roughkit.kernels import kernel

@kernel
def answer():
    return {value}

print(answer(), "cached" if answer.stats.cache_hits else "compiled")
"""


def run(folder, code, largest_file=None):
    """What Python prints for this code, with its compile cache in the folder."""
    if largest_file is not None:
        limits = (largest_file, largest_file)
        code = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, {limits}); {code}"
    environment = os.environ | {
        "NUMBA_CACHE_DIR": str(folder / "cache"),
        "PYTHONPATH": str(Path(rk.__file__).parents[1]),
    }
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_a_full_cache_does_not_stop_a_reduct(tmp_path):
    command = "from roughkit.cli import main; "
    command += "raise SystemExit(main(['reduct', 'weather', '--method', 'decomposition']))"
    assert "reduct: outlook, humidity, wind" in run(tmp_path, command, largest_file=0)
    assert not list(tmp_path.rglob("*.nbc"))


def test_a_half_written_cache_never_serves_older_code(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM.format(value=1))
    assert run(tmp_path, "import program") == "1 compiled"
    program.write_text(PROGRAM.format(value=22))
    assert run(tmp_path, "import program", ROOM_FOR_INDEX_ONLY) == "22 compiled"
    assert run(tmp_path, "import program") == "22 compiled"


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_written_anew(tmp_path, damaged):
    (tmp_path / "program.py").write_text(PROGRAM.format(value=1))
    run(tmp_path, "import program")
    [file] = tmp_path.rglob(damaged)
    file.write_bytes(b"")
    assert run(tmp_path, "import program") == "1 compiled"
    assert run(tmp_path, "import program") == "1 cached"


TWO_KERNELS = """
import contextlib, io, os, numpy as np
from roughkit.kernels import blocks, packing
os.environ[{name!r}] = {quiet!r}
with contextlib.redirect_stderr(io.StringIO()) as errors:
    blocks.choose(np.zeros((3, 1)), True, True)
    packing.lay_out(np.ones(1, np.int64), np.empty(1, packing.FIELD))
print(errors.getvalue())
"""


def test_compiling_is_announced_once_and_loading_never(tmp_path):
    code = TWO_KERNELS.format(name=QUIET, quiet="")
    assert run(tmp_path, code) == NOTICE
    assert run(tmp_path, code) == ""


def test_a_quiet_process_does_not_announce_it(tmp_path):
    assert run(tmp_path, TWO_KERNELS.format(name=QUIET, quiet="1")) == ""


def test_the_clock_stands_still_for_every_thread_while_one_compiles():
    with ThreadPoolExecutor(1) as other_thread, global_compiler_lock:
        stopped_at = clock()
        time.sleep(0.05)
        assert other_thread.submit(clock).result() == stopped_at
    time.sleep(0.05)
    assert clock() > stopped_at
