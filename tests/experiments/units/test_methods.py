"""Entries of `methods`, and the `compare` notebook."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import roughkit
from sklearn.feature_selection import SelectKBest, mutual_info_classif

import roughkit as rk
from roughkit.experiments import Run, resolve_methods, rng_for
from roughkit.experiments.units.sweeps import sweep

from studies.compare import experiment

FAULTY = """
import os
def everything(table, relation): print("a stray print"); return table.attributes
def nothing(table, relation): return []
def raises(table, relation): return 1 / 0
def misspells(table, relation): return ["nose"]
def crashes(table, relation): os._exit(3) if len(table) == 14 else None
def hangs(table, relation): return sum(range(10**13)) if len(table) == 14 else table.attributes
"""


def compared(methods, **changes):
    given = {
        "datasets": ["iris"],
        "alphas": [0],
        "repeats": 1,
        "folds": None,
        "binning": "quantile",
        "costs": None,
    }
    given |= {"cost_distribution": "uniform"}
    run = Run(
        "compare",
        methods=methods,
        **given | {"cost_range": [10, 100], "time_limit": 60, "seed": 0} | changes,
    )
    checked = experiment.checked_methods(run)
    cases = experiment.make_cases(run)
    optima = experiment.find_optima(run, cases, checked)
    answers = experiment.try_methods(run, cases, checked)
    return experiment.beside_optima(answers, optima).set_index("method")


def selected(entries, dataset="wine", seed=0):
    def unit(method, code):
        return [code.select(rk.datasets.load(dataset), "quantile", rng_for(seed), 60)]

    return sweep(
        unit, [{"method": m.label, "code": m} for m in resolve_methods(entries)]
    ).set_index("method")


@pytest.mark.parametrize(
    "entry, message",
    [
        ("gredy", "did you mean 'greedy'"),
        ("mine.py", "write it like mine.py:name"),
        ("absent.py:f", "no such file absent.py"),
        ("mine.py:nothin", "did you mean 'nothing'"),
        ("broken.py:f", "SyntaxError.*broken.py, line 1"),
        ({"function": "forward", "option": {}}, "did you mean 'options'"),
        ({"function": "forward", "options": {"epsilon": 2}}, r"epsilon must be .* in \[0, 1\]"),
        ({"function": "forward", "options": {"measure": "entrpy"}}, "did you mean 'entropy'"),
        ({"function": "forward", "options": {"radius": 0.1}}, "unknown option of forward 'radius'"),
        ({"function": "forward", "relation": "neighbourhood"}, "arguments from options.*'radius'"),
        (
            {"function": "forward", "relation": "neighbourhood", "grid": {"radius": [0.1, -1]}},
            "radius must be",
        ),
        ({"function": "forward", "relation": "fuzzy", "binning": "mdl"}, "works on raw numbers"),
        ({"function": "forward", "relation": "mine.py:os"}, "is no relation"),
        ({"function": "forward", "size": 3}, "give its size to evaluate"),
        ({"function": "genetic", "grid": {"seed": range(10**9)}}, "count of a grid's settings"),
        ({"function": "forward", "grid": {"epsilon": 0.1}}, "a list of values for epsilon"),
        ({"function": "all", "options": {"epsilon": 0.1}}, "all does not support epsilon"),
        (
            {"function": "decomposition", "relation": "fuzzy"},
            "does not support relation; .* forward",
        ),
        (
            {"function": "decomposition", "options": {"epsilon": 0.1}},
            "does not support epsilon; .* forward",
        ),
    ],
)
def test_a_bad_entry_is_refused_before_any_work(entry, message, here):
    (here / "mine.py").write_text(FAULTY)
    (here / "broken.py").write_text("def f(:")
    with pytest.raises(ValueError, match=message):
        compared([entry])


def test_a_selector_gets_the_options_that_also_set_the_goal():
    entries = [
        {"function": rk.ReductSelector, "label": e, "options": {"epsilon": e}} for e in (0.01, 0.5)
    ]
    strict, lenient = selected(entries)["attributes"]
    assert len(strict) > len(lenient) > 0
    assert (
        len(selected([{"function": SelectKBest(k=2), "measure": "entropy"}])["attributes"].item())
        == 2
    )


def test_what_each_kind_of_entry_is_given(here):
    def alone(table, k=2):
        return table.attributes[:k]

    def sees_numbers(table, rng, relation):
        return table.numeric[:1] if relation == rk.Neighbourhood(0.2) and rng.random() < 1 else []

    def own_measure(table, measure):
        return {"first": table.attributes[:1]}[measure]

    best = {
        "function": "sklearn.feature_selection:SelectKBest",
        "options": {"k": 2},
        "label": "by name",
    }
    near = {
        "function": sees_numbers,
        "relation": "neighbourhood",
        "options": {"radius": 0.2, "epsilon": 0.1},
    }
    own = {"function": own_measure, "options": {"measure": "first"}}
    runs, wine = (
        selected(["all", alone, near, own, SelectKBest(k=2), best]),
        rk.datasets.load("wine"),
    )
    frame, names = wine.to_frame(), wine.attributes
    two = tuple(SelectKBest(k=2).fit(frame.iloc[:, :-1], frame.iloc[:, -1]).get_feature_names_out())
    assert runs["attributes"].tolist() == [names, names[:2], names[:1], names[:1], two, two]


@pytest.mark.slow
def test_random_methods_are_seeded_by_the_unit():
    def careless(table):
        return np.random.permutation(table.attributes)[:5]  # noqa: NPY002

    entries = ["genetic", "ant_colony", careless, SelectKBest(mutual_info_classif, k=20)]
    first, again, other = (selected(entries, "sonar", seed)["attributes"] for seed in (0, 0, 1))
    assert first.equals(again)
    assert (first != other)[:3].all()


@pytest.mark.slow
def test_each_method_meets_the_optimum_of_its_own_goal(here):
    (here / "mine.py").write_text("def wrong(own, counts): return own < counts.max(axis=1)\n")
    wine = rk.datasets.load("wine")
    goals = {
        "plain": ({}, {}),
        "entropy": (
            {"options": {"measure": "entropy", "epsilon": 0.3}},
            {"measure": "entropy", "epsilon": 0.3},
        ),
        "ziarko": (
            {"options": {"measure": 0.8, "epsilon": 0.2}},
            {"measure": rk.Ziarko(0.8), "epsilon": 0.2},
        ),
        "include": (
            {"options": {"include": wine.attributes[2]}},
            {"include": [wine.attributes[2]]},
        ),
        "near": (
            {"relation": "neighbourhood", "options": {"radius": 0.1}},
            {"relation": rk.Neighbourhood(0.1)},
        ),
        "fuzzy": ({"relation": "fuzzy"}, {"relation": rk.FuzzySimilarity()}),
    }
    entries = [
        {"function": "forward", "label": label, **entry} for label, (entry, _) in goals.items()
    ]
    entries += [
        {"function": "optimal", "label": "own measure", "options": {"measure": "mine.py:wrong"}}
    ]
    entries += [
        {"function": lambda table: table.attributes[1:], "options": {"include": wine.attributes[0]}}
    ]
    runs = compared(entries, datasets=["wine"], cost_range=[1, 1])
    for label, (_, goal) in goals.items():
        table = wine if "relation" in goal else rk.discretize(wine)
        expected = len(rk.forward_reduct(table, **goal)), len(rk.optimal_reduct(table, **goal))
        assert runs.loc[label, ["status", "minimal", "size", "optimum"]].tolist() == [
            "ok",
            True,
            *expected,
        ]
    assert runs.loc["own measure", "excess"] == 0
    assert runs.loc["<lambda>", "status"] == "invalid"
    assert runs.loc["entropy", "goal"] == "entropy within ε = 0.3"
    assert runs["optimum"].nunique() > 2


def test_unbinned_numbers_get_a_warning_and_no_accuracy(here):
    with pytest.warns(UserWarning, match="each number of iris is a category"):
        runs = compared(["greedy"], datasets=["iris", "zoo"], binning="none", folds=2)
    assert runs["accuracy"].isna().tolist() == [True, False]
    assert "no accuracy" in runs["note"].iloc[0]


@pytest.mark.slow
def test_compare_records_every_kind_of_failure(here):
    (here / "mine.py").write_text(FAULTY)
    own = [
        f"mine.py:{name}"
        for name in ["everything", "nothing", "raises", "misspells", "crashes", "hangs"]
    ]
    methods = [
        {"function": "greedy", "label": "=1+1 $x_1$"},
        "decomposition",
        "information_gain.py:weighted_gain",
    ]
    given = {
        "datasets": ["weather", "bridges"],
        "alphas": [0.5],
        "repeats": 1,
        "folds": 2,
        "time_limit": 2,
    }
    (here / "p.yml").write_text(yaml.safe_dump({"methods": methods + own, "n_jobs": 1, **given}))
    done = roughkit("run", "compare", "-f", "p.yml", "--out", "out", cwd=here)
    assert done.returncode == 0, done.stderr
    out = here / "out" / "compare"
    runs = pd.read_csv(out / "runs.csv").set_index(["dataset", "method"])
    assert runs.loc["weather", "status"].tolist() == ["ok"] * 4 + [
        "invalid",
        "error",
        "error",
        "error",
        "timed out",
    ]
    assert runs.loc[("bridges", "decomposition"), "status"] == "not applicable"
    assert (
        runs.loc[("weather", "raises"), "note"]
        == "ZeroDivisionError: division by zero (mine.py, line 5)"
    )
    checks = runs.loc[("bridges", "everything"), ["keeps dependency", "same region", "minimal"]]
    assert checks.tolist() == [True, True, False]
    valid = runs[runs["status"] == "ok"]
    assert np.allclose(valid["excess"], 100 * (valid["cost"] / valid["optimum"] - 1))
    assert valid["accuracy"].between(1, 100).all()
    assert r"{\char36}x\_1{\char36} &" in (out / "summary.tex").read_text("utf-8")
    assert "No test of significance" in (out / "compare.html").read_text("utf-8")
    assert "ZeroDivisionError" in json.loads((out / "run.json").read_text("utf-8"))["summary"]


def test_a_function_and_its_relation_both_get_an_option_that_both_name(here):
    def both(table, relation, radius=9):
        return table.attributes[2::-1] if radius == relation.radius == 0.2 else []

    runs = selected([{"function": both, "relation": "neighbourhood", "options": {"radius": 0.2}}])
    assert (
        runs["attributes"].item() == rk.datasets.load("wine").attributes[2::-1]
    )  # in the method's own order


def test_a_grid_may_hold_lists_of_unequal_length():
    [method] = resolve_methods([{"function": "forward", "grid": {"include": [["a"], ["a", "b"]]}}])
    assert [variant.options["include"] for variant in method.variants()] == [["a"], ["a", "b"]]


MODELS = """
import numpy as np
import roughkit as rk

def gauss(width=0.08):
    return rk.Pairwise(lambda x, y: np.exp(-((x - y) ** 2) / width), combine="product")

relation = gauss()

@rk.row_loss(monotone=True)
def enemy(related, own, labels):
    return (related * (own != labels)).max(axis=1)

@rk.subset_loss()
def last(table, attributes):
    return float(table.numeric[-1] not in attributes)  # a binned table has no numeric attribute
"""


@pytest.mark.slow
@pytest.mark.parametrize("where", ["serial", "parallel", "cluster"])
def test_users_models_from_a_file_and_from_a_cell(where, here, request):
    (here / "mine.py").write_text(MODELS)
    exec(MODELS, cell := {"__name__": "__main__"})
    entries = []
    for source, names in [("file", {name: f"mine.py:{name}" for name in cell}), ("cell", cell)]:
        goals = [
            {"relation": names["relation"], "measure": names["enemy"], "options": {"epsilon": 0.3}},
            {"relation": names["gauss"], "options": {"width": 0.01, "epsilon": 0.1}},
            {"options": {"measure": names["last"]}},
        ]
        entries += [
            {"function": "forward", "label": f"{source} {k}", **goal}
            for k, goal in enumerate(goals)
        ]
    how = (
        {"scheduler": request.getfixturevalue("cluster").scheduler_address}
        if where == "cluster"
        else {}
    )
    runs = compared(entries, cost_range=[1, 1], n_jobs=2 if where == "parallel" else 1, **how)
    iris = rk.datasets.load("iris")
    goals = [
        {"relation": cell["relation"], "measure": cell["enemy"], "epsilon": 0.3},
        {"relation": cell["gauss"](0.01), "epsilon": 0.1},
        {"measure": cell["last"]},
    ]
    sizes = [
        ["ok", len(rk.forward_reduct(iris, **goal)), len(rk.optimal_reduct(iris, **goal))]
        for goal in goals
    ]
    assert runs[["status", "size", "optimum"]].to_numpy().tolist() == 2 * sizes
    assert (
        runs["goal"].iloc[0] == "enemy within ε = 0.3 under Pairwise(<lambda>, combine='product')"
    )


def test_a_grid_tunes_a_relation_that_a_function_builds(here):
    (here / "mine.py").write_text(MODELS)
    [method] = resolve_methods(
        [{"function": "forward", "relation": "mine.py:gauss", "grid": {"width": [1, 0.01]}}]
    )
    assert [
        variant.goal()["relation"].alike(0, 0.1) for variant in method.variants()
    ] == pytest.approx(np.exp([-0.01, -1]))


def test_a_subset_loss_gets_bins_only_if_its_entry_asks(here):
    (here / "mine.py").write_text(MODELS)
    entry = {"function": "forward", "measure": "mine.py:last"}
    raw, binned = resolve_methods([entry, entry | {"binning": "mdl", "label": "binned"}])
    assert [
        len(method.prepare(rk.datasets.load("iris"), "quantile").numeric)
        for method in (raw, binned)
    ] == [4, 0]


def test_a_misspelt_option_of_a_users_function_stops_before_any_work(here):
    (here / "mine.py").write_text(
        "def beam(table, width=2): ...\ndef loose(table, **options): ...\n"
    )
    for function in ("mine.py:beam", lambda table, width=2: None):
        resolve_methods([{"function": function, "options": {"width": 3, "epsilon": 0.1}}])
        with pytest.raises(ValueError, match="'widht'; did you mean 'width'"):
            resolve_methods([{"function": function, "grid": {"widht": [3]}}])
    assert resolve_methods([{"function": "mine.py:loose", "options": {"widht": 3}}])[0].options == {
        "widht": 3
    }


def test_a_grid_tunes_the_arguments_of_a_measure():
    @rk.subset_loss
    def size_gap(table, attributes, wanted=1):
        return max(0, wanted - len(attributes))

    [method] = resolve_methods(
        [{"function": "forward", "measure": size_gap, "grid": {"wanted": [2, 3]}}]
    )
    answers = [
        variant.select(rk.datasets.load("iris"), "mdl", rng_for(0), 60)
        for variant in method.variants()
    ]
    assert [len(answer["attributes"]) for answer in answers] == [2, 3]


def test_a_users_method_proves_nothing():
    def nothing(table):
        return []

    def boasts(table):
        return rk.optimal_reduct(table, epsilon=1)  # empty, and optimal for another goal

    weather = rk.datasets.load("weather")
    assert boasts(weather).optimal
    for method in resolve_methods([nothing, boasts]):
        row = method.select(weather, "none", rng_for(0), 60)
        assert row["status"] == "ok"
        assert row["attributes"] == ()
        assert row["lower_bound"] is None
    [exact] = resolve_methods(["optimal"])
    assert exact.select(weather, "none", rng_for(0), 60)["lower_bound"] == 3


def test_a_goal_is_built_once_for_a_check_and_once_for_a_search():
    built = []

    def near(radius):
        built.append(radius)
        return rk.Neighbourhood(radius)

    [method] = resolve_methods(
        [{"function": "forward", "relation": near, "options": {"radius": 0.1}}]
    )
    assert built == [0.1]
    assert method.select(rk.datasets.load("iris"), "mdl", rng_for(0), 60)["status"] == "ok"
    assert built == [0.1, 0.1]


@pytest.mark.parametrize(
    "entry, expected",
    [
        ({}, False),
        ({"binning": "none"}, False),
        ({"measure": "entropy"}, False),
        ({"relation": "fuzzy"}, True),
        ({"relation": "neighbourhood", "grid": {"radius": [0.1, 0.2]}}, True),
        ({"measure": rk.subset_loss(lambda table, attributes: 0)}, True),
    ],
)
def test_takes_numbers(entry, expected):
    [method] = resolve_methods([{"function": "forward", **entry}])
    assert method.takes_numbers is expected


def test_local_search_meets_the_optimum_and_passes_over_an_alpha_that_it_cannot_use(here):
    runs = compared(["local_search"], datasets=["zoo", "bridges"], alphas=[0, 0.5])
    runs = runs.set_index(["dataset", "alpha"])
    assert runs["status"].tolist() == ["ok", "ok", "ok", "not applicable"]
    assert runs["excess"].dropna().tolist() == [0, 0, 0]
    assert runs.loc[("bridges", 0.5), "note"].endswith("it needs an α of 0 or 1")


def test_local_search_gets_its_seed_from_the_unit():
    entry = {"function": "local_search", "options": {"steps": 3}}
    answers = [selected([entry], "sonar", seed)["attributes"].item() for seed in (0, 0, 1, 2)]
    assert answers[0] == answers[1]
    assert len(set(answers)) > 1


def test_dominance_is_compared_on_unbinned_numbers_and_its_errors_name_the_column(here):
    orders = {"class": ["benign", "malignant"]}
    table = rk.datasets.load("wdbc").take(slice(0, None, 5))
    entries = [
        {"function": name, "relation": "dominance", "options": {"orders": orders}}
        for name in ("forward", "optimal", "local_search")
    ]
    entries += [{"function": "greedy", "relation": rk.Dominance(orders | {"mean radios": "up"})}]
    runs = compared(entries, datasets=[{"table": table, "name": "x"}], cost_range=[1, 1], folds=2)
    assert runs["status"].tolist() == ["ok", "ok", "ok", "error"]
    assert runs["optimum"]["forward"] == len(
        rk.optimal_reduct(table, relation=rk.Dominance(orders))
    )
    assert runs["goal"]["forward"] == "dependency under Dominance"
    assert runs["minimal"][:3].all()
    assert runs["accuracy"][:3].notna().all()
    assert "'mean radios'" in runs["note"]["greedy"]
    assert resolve_methods(entries)[0].prepare(table, "quantile").cuts == {}
    with pytest.raises(ValueError, match="works on raw numbers"):
        resolve_methods([entries[0] | {"binning": "mdl"}])
    with pytest.raises(ValueError, match="order for 'price'"):
        resolve_methods([entries[0] | {"options": {"orders": {"price": "dwon"}}}])
