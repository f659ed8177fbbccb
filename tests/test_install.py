"""The kit outside its checkout, and the files that describe its environment."""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from conftest import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
NEEDS = PROJECT["dependencies"] + sum(PROJECT["optional-dependencies"].values(), [])


def test_environment_yml_follows_pyproject():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    listed = {
        entry.replace("matplotlib-base", "matplotlib").replace("_", "-")
        for entry in [*conda, *pip["pip"]]
    }
    assert listed == {*NEEDS, f"python{PROJECT['requires-python']}", "pip", "-e ."}


def test_the_lock_satisfies_pyproject_and_names_no_host():
    lock = (ROOT / "requirements.lock").read_text("utf-8")
    assert "://" not in lock
    for need in map(Requirement, NEEDS):
        pins = re.findall(rf"(?m)^{need.name}==(\S+)", lock)
        assert pins, need
        assert all(pin in need.specifier for pin in pins), need


def test_what_is_imported_is_declared_and_the_reverse():
    nodes = [
        node
        for path in (ROOT / "roughkit").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
    ]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    modules |= {
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    }
    owners, tops = packages_distributions(), {module.partition(".")[0] for module in modules}
    imported = {
        canonicalize_name(owners.get(top, [top])[0]) for top in tops - sys.stdlib_module_names
    }
    declared = {Requirement(need).name for need in PROJECT["dependencies"]}
    assert imported - {"distributed"} == declared - {
        "ipykernel",
        "jupyterlab",
    }  # an extra; and two that are started


@pytest.mark.slow
def test_the_wheel_runs_a_notebook_from_an_empty_folder(tmp_path):
    """The new environment borrows this one's libraries, so that the test needs no network."""

    def call(*command, cwd=tmp_path):
        clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    call(sys.executable, "-m", "venv", "--without-pip", "env")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "env"})
    python, site = shutil.which("python", path=paths["scripts"]), Path(paths["purelib"])
    call(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-index",
        "--no-deps",
        *tmp_path.glob("*.whl"),
    )
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    (empty := tmp_path / "empty").mkdir()
    found = call(
        python,
        "-c",
        "import roughkit as rk; print(len(rk.datasets.load('zoo'))); print(rk.__file__)",
        cwd=empty,
    )
    assert found.splitlines()[0] == "101"
    assert Path(found.splitlines()[1]).is_relative_to(site)
    small = [
        "-p",
        "datasets",
        "weather",
        "-p",
        "repeats",
        "1",
        "-p",
        "bias_tables",
        "2",
        "-p",
        "n_jobs",
        "1",
    ]
    call(
        shutil.which("roughkit", path=paths["scripts"]),
        "run",
        "compatibility_tree",
        *small,
        cwd=empty,
    )
    [claims] = empty.glob("runs/compatibility_tree/*/claims.csv")
    assert 'A3 (humidity), and ID3 picks A1 (outlook).",fitted' in claims.read_text("utf-8")


@pytest.mark.skipif(os.name != "posix", reason="uses /dev/null as an unwritable home")
def test_it_works_where_no_cache_can_be_written(tmp_path):
    copy = shutil.copytree(
        ROOT / "roughkit", tmp_path / "roughkit", ignore=shutil.ignore_patterns("__pycache__")
    )
    (copy / "kernels/__pycache__").touch()  # a file in the folder's place stops even root
    script = (
        "import roughkit as rk, pandas; frame = pandas.DataFrame([[0, 0], [1, 1]]); "
        "print(rk.dependency(rk.DecisionTable.from_frame(frame)))"
    )
    nowhere = {
        "HOME": "/dev/null",
        "XDG_CACHE_HOME": "/dev/null",
        "PYTHONPATH": str(tmp_path),
        "NUMBA_CACHE_DIR": "",
    }
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | nowhere,
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("1.0\n", "")
