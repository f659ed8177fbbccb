import os
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from roughkit.experiments.units.modules import search_in
from roughkit.experiments.units.workers import end_workers
from roughkit.kernels import QUIET

ROOT = Path(__file__).resolve().parents[1]

matplotlib.use("agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ["PYTHONPATH"] = str(ROOT)
os.environ[QUIET] = "1"


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of `make test`, and run by `make test-slow`")


posix_only = pytest.mark.skipif(os.name != "posix", reason="needs make, a POSIX shell or signals")


def activated():
    """The environment with this interpreter's commands first on the PATH, as a user has them."""
    return os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    }


def roughkit(*arguments, cwd, **options):
    command = [sys.executable, "-m", "roughkit", *map(str, arguments)]
    text = {"encoding": "utf-8", "errors": "replace"}
    return subprocess.run(command, cwd=cwd, capture_output=True, timeout=280, **text, **options)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder. What a test imports from it is forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    search_in({"in this folder": tmp_path})
    yield tmp_path
    end_workers()
    search_in({})
    for name, module in sys.modules.copy().items():
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def cli(here, capsys):
    """The command line in this process: its exit code, output and errors."""
    from roughkit.cli import main

    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture
def cluster(tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "silence_logs": 60,
        "local_directory": str(tmp_path),
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster
