"""Values on their way from the command line, a file or make to a notebook."""

import os
import shlex
import shutil
import subprocess
import warnings
from pathlib import Path

import pandas as pd
import pytest
from conftest import ROOT, posix_only

import roughkit as rk
from roughkit.experiments.running.inputs import load_tables
from roughkit.experiments.running.notebook import papers
from roughkit.experiments.running.parameters import check_parameters
from roughkit.experiments.running.plans import make_plan
from roughkit.experiments.running.records import public
from roughkit.experiments.running.settings import Settings
from roughkit.experiments.running.yaml_values import gather
from roughkit.experiments.units import modules

DEFAULTS = {
    "flip": True,
    "count": 3,
    "step": 0.5,
    "column": "a",
    "columns": ["a"],
    "shares": [0, 0.5],
    "free": None,
    "decision": None,
    "read_options": None,
    "costs": None,
    "class_weight": None,
    "output_dir": None,
    "datasets": ["zoo"],
    "thetas": [0],
    "seed": 0,
    "folds": 5,
    "binning": "mdl",
    "label_noise": [0],
    "epsilon": 0,
    "radius": 0.1,
    "options": {},
    "measure": "dependency",
    "relation": None,
    "methods": ["all"],
    "repeats": 1,
    "n_jobs": 1,
    "rows": [10],
}


def checked(given):
    [(name, value)] = given.items()
    return repr(check_parameters({name: value}, DEFAULTS)[name])  # so that 1, 1.0 and True differ


def plan(name="own", **given):
    return make_plan(name, Settings(Path(f"{name}.ipynb")), given, {})


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        *[("flip", word, False) for word in ("False", "false", "no", "0")],
        *[
            (name, word, word)
            for name in ("column", "decision")
            for word in ("No", "007", "Sample #1", "1.50", "on")
        ],
        ("count", "7", 7),
        ("step", "-1e-3", -0.001),
        ("step", "1", 1.0),
        (
            "columns",
            "[No, 007, Sample #1, NULL, 2020-01-01]",
            ["No", "007", "Sample #1", "NULL", "2020-01-01"],
        ),
        ("columns", "a, 1e3", ["a", "1e3"]),
        ("shares", "0.1", [0.1]),
        ("shares", "[]", []),
        ("shares", "[1, 1e-2]", [1, 0.01]),
        ("free", "False", False),
        ("free", "007", "007"),
        ("free", "-1e-3", -0.001),
        (
            "options",
            "{prune: no, lam: -1e-3, include: [No, 7]}",
            {"prune": False, "lam": -0.001, "include": ["No", "7"]},
        ),
        (
            "read_options",
            "{missing: [NULL, -999.0], drop: No}",
            {"missing": ["NULL", "-999.0"], "drop": "No"},
        ),
        (
            "read_options",
            "{header: no, sheet: 2, numeric: null}",
            {"header": False, "sheet": 2, "numeric": None},
        ),
        ("costs", "{No: 1, 007: 2.5}", {"No": 1, "007": 2.5}),
        ("datasets", "[{table: t.csv, decision: Yes}]", [{"table": "t.csv", "decision": "Yes"}]),
        ("decision", "null", None),
        ("output_dir", "1.10", "1.10"),
        ("thetas", "-1e-3", [-0.001]),
        ("seed", "12345678901234567891", 12345678901234567891),
        ("label_noise", "0.1", [0.1]),
        ("folds", "loo", "loo"),
        ("read_options", "{missing: [None, null]}", {"missing": ["None", "null"]}),
        ("costs", "{label: 1}", {"label": 1}),
        ("class_weight", "{No: 1, 007: 5}", {"No": 1, "007": 5}),
        ("options", "{orders: {On: [No, Yes]}}", {"orders": {"On": ["No", "Yes"]}}),
        ("options", "{1: 0.5, '2': 1}", {1: 0.5, "2": 1}),
        (
            "methods",
            "{label: 7, options: {keep: 7, include: 7}}",
            [{"label": "7", "options": {"keep": 7, "include": "7"}}],
        ),
    ],
)
def test_values_arrive_as_typed(name, typed, meant, here):
    (here / "p.yml").write_text(f"# a comment\r\n{name}: {typed}  # another\r\n")
    assert (
        checked(gather(None, [(name, typed)])) == checked(gather(here / "p.yml", [])) == repr(meant)
    )
    assert checked({name: meant}) == repr(meant)  # the kernel checks it again


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("seed: 3 #1", 3),
        ("datasets:\n  - zoo #1\n  - car #2", ["zoo", "car"]),
        ("decision: class #the last", "class"),
        ("decision: NULL", None),
        ("decision:", None),
        ("free: no", False),
        ("free: '3'", "3"),
        ("count: 1_000", 1000),
        (
            "options: {a: &x {k: 1}, b: {<<: *x, j: off}}",
            {"a": {"k": 1}, "b": {"k": 1, "j": False}},
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_parameter_files_keep_their_meaning(line, meant, encoding, here):
    (here / "p.yml").write_text(f"format: 1\n{line}\n", encoding=encoding)
    assert checked(gather(here / "p.yml", [])) == repr(meant)


@pytest.mark.parametrize(
    ("name", "typed", "message"),
    [
        ("flip", "perhaps", "flip must be a valid boolean, not 'perhaps'"),
        ("count", "2.5", "count must be a valid integer, not 2.5"),
        ("shares", "[0, half]", "shares must be a valid .*, not 'half'"),
        ("label_noise", "[0, 2]", "label_noise must be less than or equal to 1, not 2"),
        ("epsilon", "[0, 0.1]", "epsilon must be a valid number"),
        ("radius", "nan", "radius must be a finite number"),
        ("binning", "[mdl, none]", "unknown binning"),
        ("folds", "None", "folds must be a valid integer"),
        ("datasets", "[]", "datasets must have at least 1 item"),
        ("repeats", "1000000000", "repeats must be less than or equal to 10000"),
        ("folds", "1000000000", "folds must be less than or equal to 10000"),
        ("rows", "1e9", "rows must be less than or equal to 5000000"),
        ("n_jobs", "1000000000", "n_jobs must be less than or equal to 256"),
        ("free", "{[]: 1}", "free is not valid YAML"),
        pytest.param("free", "[" * 3000 + "]" * 3000, "nested 20 deep", id="brackets"),
        ("free", "[&a [*a]]", "nested 20 deep"),
    ],
)
def test_a_value_unlike_its_default_is_refused(name, typed, message):
    with pytest.raises(ValueError, match=message):
        checked(gather(None, [(name, typed)]))


def test_nested_aliases_are_refused_before_they_are_expanded(here):
    lines = [f"a{k}: &a{k} [{', '.join([f'*a{k - 1}'] * 9)}]" for k in range(1, 12)]
    (here / "p.yml").write_text("\n".join(["a0: &a0 [x]", *lines]))
    with pytest.raises(ValueError, match="p.yml may hold 100,000 values"):
        gather(here / "p.yml", [])


def test_one_value_in_an_edited_cell_makes_a_list_where_the_kits_notebook_has_one(here):
    assert plan("cost_sensitive", binning="mdl").parameters == {"binning": ["mdl"]}


def test_a_changed_file_of_the_same_name_gets_another_folder(here):
    folders = []
    for text in ("a,d\nx,p\nx,q\n", "a,d\nx,p\ny,q\n", "a,d\nx,p\nx,q\n"):
        (here / "t.csv").write_text(text)
        folders.append(plan(datasets="t.csv", n_jobs=len(folders) + 1).folder)
    assert folders[0] == folders[2] != folders[1]


def test_test_rows_are_coded_like_the_training_rows(here):
    (here / "train.csv").write_text("d;doors;x\np;2;1,5\nq;more;2,5\np;4;2,5\n")
    (here / "test.csv").write_text("d;x;doors\nq;7;4\nq;7;5\n")
    found = plan(
        datasets={
            "table": "train.csv",
            "test": "test.csv",
            "decision": "d",
            "costs": {"doors": 1, "x": 9},
        }
    )
    train, test = found.inputs.tables["train"], found.inputs.test_tables["train"]
    assert test.to_frame().to_numpy().tolist() == [["4", 7, "q"], ["5", 7, "q"]]
    assert len(train) == 3
    assert test.codes[0, 0] == train.codes[2, 0]
    assert test.decision_codes[0] == train.decision_codes[1]
    assert test.numeric == train.numeric == ("x",)
    assert test.costs.tolist() == [1, 9]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/Ann Lee/secret/t.csv", "t.csv"),
        ("No such file: '/home/ann/x.txt' in /opt/mine.py:3", "No such file: 'x.txt' in mine.py:3"),
        ("C:\\Users\\Ann Lee\\mine.py:select", "mine.py:select"),
        ("'C:\\\\Users\\\\ann\\\\t.csv'", "'t.csv'"),
        *[
            (same, same)
            for same in [
                "data/a/t.csv",
                "~/a/t.csv",
                "tcp://node:1/x/y",
                "a / b / c",
                "$\\a\\b$",
                "/day",
            ]
        ],
    ],
)
def test_the_users_folders_are_never_shown(text, shown, here):
    assert public([text, here / "t.csv"]) == [shown, "t.csv"]


def test_each_table_can_have_its_own_options(here):
    (here / "t.csv").write_text("id,d,a\n1,p,x\n2,q,y\n")
    (here / "c.csv").write_text("id,1\na,7\n")
    own = {"table": "t.csv", "decision": "d", "drop": "id", "costs": "c.csv"}
    tables, _, priced = load_tables({"datasets": ["zoo", own]})
    assert (tables["t"].attributes, tables["t"].costs.tolist(), set(tables["zoo"].costs)) == (
        ("a",),
        [7],
        {1},
    )
    assert priced == {"t"}
    with pytest.raises(ValueError, match="zoo: the costs do not match.*price one table alone"):
        load_tables({"datasets": ["zoo", "car"], "costs": "c.csv"})


def test_tables_from_a_cell(here):
    frame = pd.DataFrame({"id": [1, 2], "d": ["p", "q"], "a": ["x", "y"]})
    ready = rk.datasets.load("weather").with_costs([1, 2, 3, 4])
    entries = [frame, ready, {"table": frame, "name": "mine", "decision": "d", "drop": "id"}]
    tables, _, priced = load_tables(check_parameters({"datasets": entries}, {}))
    assert [(name, table.decision) for name, table in tables.items()][::2] == [
        ("table 1", "a"),
        ("mine", "d"),
    ]
    assert tables["table 2"] is ready
    assert tables["mine"].attributes == ("a",)
    assert priced == {"table 2"}
    folders = [plan(datasets=table).folder for table in (frame, frame.copy(), frame[::-1])]
    assert folders[0] == folders[1] != folders[2]
    for options, message in [
        ({"table": frame, "sep": ";"}, "for a DataFrame"),
        ({"table": ready, "drop": "x"}, "read"),
    ]:
        with pytest.raises(ValueError, match=message):
            load_tables({"datasets": [options]})


def test_files_are_found_beside_the_notebook_first(here):
    (here / "sub").mkdir()
    for name in ("both.csv", "sub/both.csv", "root.csv"):
        (here / name).touch()
    modules.search_in(Settings(here / "sub/own.ipynb").searched_folders())
    with pytest.warns(
        UserWarning, match="read the one beside the notebook, not the one in the project's folder"
    ):
        assert modules.locate("both.csv") == here / "sub/both.csv"
    with warnings.catch_warnings(action="error"):
        assert modules.locate("root.csv") == here / "root.csv"
    assert (
        next(iter(Settings(ROOT / "notebooks/compare.ipynb").searched_folders().values())) == here
    )


def make(*arguments, cwd=ROOT, **environment):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("MAKE")
    } | environment
    done = subprocess.run(
        ["make", *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def command_of(*arguments, **options):
    words = shlex.split(make("-n", "PYTHON=python", *arguments, **options).splitlines()[-1])
    return words[words.index("run") + 1 :]


@posix_only
def test_make_passes_names_as_typed_and_ignores_the_shells_variables():
    names = ["No", "007", "Sample #1", "mass [kg]", "$HOME", "two  spaces"]
    _, name, typed, _ = command_of("your_data", "DROP=" + ", ".join(names))
    assert checked(gather(None, [(name, typed)])) == repr({"drop": names})
    exported = dict.fromkeys(
        ["DATA", "OUT", "PARAMS", "DECISION", "COSTS", "DROP", "READY"], "leak"
    )
    assert command_of("your_data", **exported) == ["--fresh", "--out", "results", "your_data"]
    assert "leak" not in make("-n", "verify", PYTHON="leak")


@posix_only
def test_make_knows_every_notebook(here):
    shutil.copy(ROOT / "Makefile", here)
    shutil.copytree(ROOT / "notebooks", here / "notebooks")
    shutil.copy(ROOT / "notebooks/template/NAME.ipynb", here / "notebooks/mine.ipynb")
    listed = dict(line.split(maxsplit=1) for line in make("help", cwd=here).splitlines() if line)
    assert listed["mine"] == "Does greedy search find a smallest reduct?"
    assert "compare" in listed
    assert command_of("mine", "OUT=o", cwd=here) == ["--out", "o", "mine"]
    assert command_of(papers()[0], "OUT=o") == ["--out", "o", "--fresh", papers()[0]]


@posix_only
def test_make_clean_keeps_the_users_results(here):
    shutil.copy(ROOT / "Makefile", here)
    for folder in ("runs/.cache", "runs/mine/0123", "roughkit/__pycache__", "tests", "notebooks"):
        (here / folder).mkdir(parents=True)
    make("clean", cwd=here)
    assert (here / "runs/mine/0123").exists()
    assert not [
        *here.glob("runs/.cache"),
        *here.rglob("__pycache__"),
    ]


@posix_only
def test_new_pins_rebuild_the_peers(here):
    shutil.copy(ROOT / "Makefile", here)
    shutil.copytree(ROOT / "notebooks", here / "notebooks")
    (here / ".venv-peer").mkdir()
    make("-t", "benchmark", "PYTHON=python", cwd=here)
    assert "install" not in make("-n", "benchmark", "PYTHON=python", cwd=here)
    assert "newer==2" in make("-n", "benchmark", "PYTHON=python", "PEERS=newer==2", cwd=here)
