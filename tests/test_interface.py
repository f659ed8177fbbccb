"""What the manual shows exists and explains itself, and each layer keeps to its job."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
from functools import reduce

import nbformat
import pytest
from conftest import ROOT

import roughkit as rk
from roughkit import experiments
from roughkit.cli import _parser

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
MODULES = [
    "roughkit",
    "roughkit.datasets",
    "roughkit.experiments",
    "roughkit.trees",
    "roughkit.measures",
]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in map(importlib.import_module, MODULES)
    for name in module.__all__
}
MANUAL = "\n".join(
    page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
)
# Users get these from the kit, and never call their constructors.
BUILT_BY_THE_KIT = [
    "DecisionTable",
    "Reduct",
    "Rules",
    "Tree",
    "Approximation",
    "Node",
    "Relation",
    "Bireduct",
    "Claim",
    "Fold",
    "RankTest",
]


def test_the_names_in_the_manual_exist(here):
    owners = {"rk": rk, "run": experiments.Run("own")}
    shown = set(re.findall(r"(?<![\w./])(rk|run)\.(?!json|NAME)([\w.]*\w)", MANUAL))
    assert len(shown) > 30
    for owner, name in shown - {("run", "module")}:
        reduce(getattr, name.split(".")[: 1 if owner == "run" else 2], owners[owner])


def test_the_names_in_the_reference_exist():
    tables = re.findall(
        r"(?ms)^\| For \| Names \|.*?\n\n", (ROOT / "docs/interface.md").read_text(encoding="utf-8")
    )
    shown = set(re.findall(r"`([\w.]+)[`(]", "".join(tables)))
    table = rk.datasets.load("weather")
    owners = [rk, experiments, table, experiments.Fold(0, table, table, table, table)]
    assert len(shown) > 50
    for name in shown:
        *path, last = name.removeprefix("rk.").split(".")
        assert any(
            hasattr(reduce(lambda a, b: getattr(a, b, None), path, owner), last) for owner in owners
        ), name


def test_the_commands_in_the_manual_exist():
    commands = _parser()._subparsers._group_actions[0].choices
    shown = re.findall(
        r"(?m)(?:^ *|`)roughkit ([a-z]+)( [^`#\n]*)?(?=[`#\n])", MANUAL.replace("\nroughkit is", "")
    )
    assert len(shown) > 15
    for command, rest in shown:
        assert set(re.findall(r" (--?[a-z][\w-]*)", rest)) <= set(
            commands[command]._option_string_actions
        ), rest
    targets = re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text(encoding="utf-8"))
    assert set(re.findall(r"`make ([a-z_-]+)", MANUAL)) <= {
        *targets,
        "my_paper",
        *(path.stem for path in NOTEBOOKS),
    }


def callables():
    for title, thing in PUBLIC.items():
        if not getattr(thing, "__module__", "").startswith("roughkit") or not callable(thing):
            continue
        if title.rpartition(".")[2] not in BUILT_BY_THE_KIT and Exception not in getattr(
            thing, "__mro__", ()
        ):
            yield pytest.param(thing, id=title)
        for name, member in (
            inspect.getmembers(thing, inspect.isroutine) if isinstance(thing, type) else ()
        ):
            # A relation's `related` is explained once, in the protocol.
            inherited = name == "related" and thing is not rk.Relation
            if (
                name[0] != "_"
                and not inherited
                and (getattr(member, "__module__", None) or "").startswith("roughkit")
            ):
                yield pytest.param(member, id=f"{title}.{name}")


@pytest.mark.parametrize("function", list(callables()))
def test_every_argument_is_under_parameters(function):
    section = re.search(
        r"(?s)Parameters\n-+\n(.*?)(\n\n\w[\w ]*\n-+\n|$)", inspect.getdoc(function) or ""
    )
    heads = re.findall(r"(?m)^(\S[^:\n]*)", section[1]) if section else []
    assert set(inspect.signature(function).parameters) - {"self"} <= set(
        re.findall(r"\w+", " ".join(heads))
    )


def test_notebooks_and_their_modules_use_only_what_is_public():
    public = {*PUBLIC, *MODULES}
    sources = {
        path: path.read_text(encoding="utf-8") for path in (ROOT / "notebooks").rglob("*.py")
    }
    for path in (ROOT / "notebooks").rglob("*.ipynb"):
        sources[path] = "\n".join(
            c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code"
        )
    for path, source in sources.items():
        nodes = list(ast.walk(ast.parse(source)))
        imports = [
            n for n in nodes if isinstance(n, ast.ImportFrom) and n.module.startswith("roughkit")
        ]
        names = {"rk": "roughkit"} | {
            a.asname or a.name: f"{n.module}.{a.name}" for n in imports for a in n.names
        }
        attributes = [n for n in nodes if isinstance(n, ast.Attribute)]
        uses = {
            f"{names[n.value.id]}.{n.attr}"
            for n in attributes
            if getattr(n.value, "id", "") in names
        }
        uses = {use for use in uses if use.rpartition(".")[0] in MODULES and not use.endswith("__")}
        assert not {*names.values(), *uses} - public, path
        private = {
            n.attr
            for n in attributes
            if re.match("_[a-z]", n.attr) and getattr(n.value, "id", "") != "self"
        }
        assert private <= {"_replace", "_asdict", "_fields"}, path  # a named tuple's are public


def test_the_package_names_no_notebook():
    for path in (ROOT / "roughkit" / "experiments").rglob("*.py"):
        texts = {
            n.value
            for n in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(n, ast.Constant)
        }
        assert not texts & {notebook.stem for notebook in NOTEBOOKS} - {"numeric", "costs"}, (
            path
        )  # also options


def test_importing_loads_nothing_heavy():
    script = "import sys, roughkit; print({'matplotlib', 'sklearn', 'papermill', 'dask', 'distributed'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
        == "set()\n"
    )


def test_imports_point_one_way():
    layers = [
        "_checks _calling _bundle kernels",
        "_coding table relations measures objectives approximations textbook",
        "readers datasets sources binning",
        "reducts trees rules preparation drawing",
        "estimators",
        "experiments",
        "cli __main__ __init__",
    ]
    layer = {name: k for k, names in enumerate(layers) for name in names.split()}
    layer |= {
        "__version__": 0,
        **dict.fromkeys(["FuzzySimilarity", "Neighbourhood", "Pairwise"], 1),
    }
    for path in (ROOT / "roughkit").rglob("*.py"):
        parts = path.relative_to(ROOT / "roughkit").with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                for name in [node.module] if node.module else [alias.name for alias in node.names]:
                    assert layer[name.partition(".")[0]] <= layer[parts[0]], (path, name)


@pytest.mark.parametrize(
    ("folder", "unknown"),
    [
        (
            "units",
            {
                "report",
                "running",
                "IPython",
                "nbformat",
                "papermill",
                "jupyter_client",
                "matplotlib",
            },
        ),
        (
            "report",
            {"units", "running", "subprocess", "psutil", "joblib", "pydantic", "yaml", "papermill"},
        ),
    ],
)
def test_units_know_no_notebooks_and_reports_no_processes_or_parameters(folder, unknown):
    for path in (ROOT / "roughkit/experiments" / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
                assert not unknown & {name.partition(".")[0] for name in names}, path
