"""What the manual shows exists and explains itself, and each layer keeps to its job."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
from functools import reduce
from graphlib import TopologicalSorter

import nbformat
import pytest
from conftest import ROOT

import roughkit as rk
from roughkit import experiments
from roughkit.cli import _parser

PACKAGE = ROOT / "roughkit"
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
    script = "import sys, roughkit; "
    script += (
        "print({'matplotlib', 'sklearn', 'papermill', 'dask', 'distributed'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
        == "set()\n"
    )


def layers_of_the_manual():
    """Each module or folder in the table of layers, with the number of its row."""
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    table = re.search(r"(?ms)^\| Layer \| Job \|\n.*?\n(.*?)\n\n", page)[1]
    layers = {}
    for number, row in enumerate(table.splitlines()):
        for name in re.findall(r"`(.*?)`", row.split("|")[1]):
            layers[PACKAGE / name] = number
    return layers


def imported_files(path):
    """The package's files that this one imports, at its top or in a function."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("roughkit") for alias in node.names), path
        if not isinstance(node, ast.ImportFrom):
            continue
        assert not (node.module or "").startswith("roughkit"), path
        if node.level:
            module = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                files = [
                    module / f"{alias.name}.py",
                    module / alias.name / "__init__.py",
                    module.with_suffix(".py"),
                    module / "__init__.py",
                ]
                yield next(file for file in files if file.exists())


def test_each_layer_imports_only_from_itself_and_those_above_it():
    layers = layers_of_the_manual()
    assert all(path.exists() for path in layers)

    def layer(file):
        places = [place for place in (file, *file.parents) if place in layers]
        assert places, f"{file} is in no layer"
        return layers[places[0]]

    for path in PACKAGE.rglob("*.py"):
        for imported in imported_files(path):
            assert layer(imported) <= layer(path), f"{path} imports {imported}"


def test_no_files_import_each_other():
    graph = {path: set(imported_files(path)) - {path} for path in PACKAGE.rglob("*.py")}
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)


def test_editors_see_the_names_that_experiments_loads_lazily():
    source = (PACKAGE / "experiments/__init__.py").read_bytes()
    block = next(node for node in ast.parse(source).body if isinstance(node, ast.If))
    shown = {alias.name: line.module for line in block.body for alias in line.names}
    assert shown == experiments._HOMES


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
