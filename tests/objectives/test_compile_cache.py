"""Numba's disk cache only saves time: no failure of it stops a computation, or changes one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import roughkit as rk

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
