import hashlib
import math
import pickle
import tracemalloc
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from literal import tables, typed

import roughkit as rk
from roughkit.sources import coded_alike, load_test_table

from_frame = rk.DecisionTable.from_frame
SHAPES = {
    "mushroom": (8124, 22, 2, 2480),
    "kr-vs-kp": (3196, 36, 2, 0),
    "house-votes-84": (435, 16, 2, 392),
    "tic-tac-toe": (958, 9, 2, 0),
    "bridges": (106, 11, 7, 65),
    "credit-approval": (690, 15, 2, 67),
    "heart-disease": (303, 13, 5, 6),
    "hepatitis": (155, 19, 2, 167),
    "zoo": (101, 16, 7, 0),
    "dermatology": (366, 34, 6, 8),
    "breast-cancer-wisconsin": (699, 9, 2, 16),
    "car": (1728, 6, 4, 0),
    "letter": (20000, 16, 26, 0),
    "soybean-large": (683, 35, 19, 2337),
    "splice": (3190, 60, 3, 0),
    "weather": (14, 4, 2, 0),
    "decomposition-example": (7, 4, 3, 0),
    "iris": (150, 4, 3, 0),
    "wine": (178, 13, 3, 0),
    "wdbc": (569, 30, 2, 0),
    "sonar": (208, 60, 2, 0),
    "ionosphere": (351, 34, 2, 0),
    "glass": (214, 9, 6, 0),
}


@pytest.mark.parametrize("name", sorted({*SHAPES, *rk.datasets.names()}))
def test_bundled_tables_match_their_catalog(name):
    table, entry = rk.datasets.load(name), rk.datasets.info(name)
    assert (
        len(table),
        len(table.attributes),
        len(table.classes),
        (table.codes < 0).sum(),
    ) == SHAPES[name]
    assert (
        hashlib.sha256((ROOT / "data" / entry["file"]).read_bytes()).hexdigest() == entry["sha256"]
    )
    assert entry["credit"]
    assert list(table.numeric) == entry["numeric"]


def test_heart_disease_has_its_real_costs():
    table = rk.datasets.load("heart-disease").with_costs(rk.datasets.costs("heart-disease"))
    assert table.costs.sum() == pytest.approx(600.57)
    assert "Turney" in rk.datasets.info("heart-disease")["costs"]["credit"]


def test_which_columns_are_numeric():
    n = [7 * k for k in range(12)]
    columns = {
        "many": n,
        "few": [k % 3 for k in n],
        "fraction": [0.5, 1] * 6,
        "coded": pd.Categorical(n),
    }
    columns |= {
        "digits": list(map(str, n[:6])) * 2,
        "objects": pd.Series([*n[:11], None], dtype=object),
        "flag": [True, False] * 6,
    }
    frame = pd.DataFrame(columns | {"nullable": pd.array([*n[:11], None]), "d": list("ab") * 6})
    assert from_frame(frame).numeric == ("many", "fraction", "objects", "nullable")
    assert from_frame(frame, numeric=["digits"]).to_frame()["digits"].tolist() == n[:6] * 2


@pytest.mark.parametrize(
    "values",
    [
        [3, -1, 3, 7],
        [10**12, 0, 5, 5],
        np.array([-100, 100, 0, 0], np.int8),
        ["b", 1, None, 2.5],
        ["NA", "None", None, ""],
    ],
)
def test_values_survive_coding(values):
    back = from_frame(pd.DataFrame({"x": values, "d": list("aabb")})).to_frame()["x"]
    assert [None if pd.isna(value) else value for value in back] == list(values)


def test_derived_tables_keep_costs_and_labels_and_stay_read_only():
    frame = pd.DataFrame(
        {"x": ["?", None, "q"], "y": [1.5, 2, 3], "d": [0, 1, 1]}, index=["r", "s", "t"]
    )
    table = from_frame(frame).with_costs({"y": 2, "x": 5})
    derived = pickle.loads(pickle.dumps(table.dropna().select(["y", "x"]).take([1])))
    assert (list(derived.index), derived.costs.tolist(), derived.numeric) == (["t"], [2, 5], ("y",))
    assert not (
        derived.codes.flags.writeable
        or derived.decision_codes.flags.writeable
        or derived.costs.flags.writeable
    )
    assert table.missing_as_value().to_frame()["x"].tolist() == ["?", "??", "q"]
    assert table.drop("x").attributes == ("y",)


def test_numbers_are_numbers_to_a_numeric_relation_unless_declared_nominal():
    frame = pd.DataFrame(
        {"grade": [1, 2, 9, 10], "ward": pd.Categorical([1, 2, 9, 10]), "d": list("aabb")}
    )
    table, near = from_frame(frame), rk.Neighbourhood(0.2)
    assert (table.numeric, table.with_numbers().numeric) == ((), ("grade",))
    assert from_frame(table.to_frame()).with_numbers().numeric == ("grade",)
    assert from_frame(frame, numeric=[]).with_numbers().numeric == ()
    assert rk.discretize(table.with_numbers()).with_numbers().numeric == ()
    assert [near.related(table, [name], 0).sum() for name in table.attributes] == [2, 1]

    class Mine:
        numeric = monotone = True

        def related(self, table, attributes, row):
            assert table.numeric == ("grade",)
            return near.related(table, attributes, row)

    assert rk.dependency(table, ["grade"], relation=Mine()) == 1


def test_grades_of_a_bundled_table_are_numbers_to_a_neighbourhood():
    table, near = rk.datasets.load("breast-cancer-wisconsin").dropna(), rk.Neighbourhood(0.25)
    nominal = from_frame(table.to_frame(), numeric=[])
    assert [len(rk.optimal_reduct(t, relation=near)) for t in (nominal, table)] == [4, 8]


def test_unbinned_measurements_are_refused_unless_they_are_meant():
    iris = rk.datasets.load("iris")
    learners = [partial(rk.find_reduct, method=method) for method in rk.METHODS]
    learners += [
        rk.core,
        rk.all_reducts,
        rk.bireducts,
        rk.lem2_rules,
        partial(rk.reduct_rules, attributes=None),
    ]
    for learn in [*learners, partial(rk.trees.grow_tree, criterion="gain_ratio")]:
        with pytest.raises(ValueError, match="'sepal length'.* are not binned"):
            learn(iris)
    for meant in (rk.prepare(iris, "none"), from_frame(iris.to_frame(), numeric=[])):
        assert len(rk.optimal_reduct(meant.take(slice(None)))) == 3
    assert len(rk.reduct_rules(rk.datasets.load("heart-disease"), "sex")) == 10


@pytest.mark.parametrize(
    ("name", "values", "first", "is_label"),
    [
        ("who", [f"person {k}" for k in range(12)], False, True),
        ("who", ["frog", *(f"animal {k}" for k in range(30)), "frog"], False, True),
        ("row", [*range(1, 8), *range(20, 27)], False, True),
        ("row", np.arange(12.0), False, True),
        ("row", np.random.default_rng(0).permutation(50)[:40], False, True),
        ("PatientID", [1003, 88, 517, 9100], False, True),
        ("U", ["x1", "x2", "x3"], True, True),
        ("plot", list("abcdef"), True, True),
        ("colour", list("abcdef"), False, False),
        ("colour", list("abcd"), True, False),
        ("income", [20_000 + 137 * k for k in range(60)], True, False),
        ("age", [21, 23, 24, 28, 29, 30], True, False),
        ("acid", [3, 9, 5, 7], False, False),
        ("dose", np.arange(12) + 0.5, True, False),
        ("year", np.arange(1980, 2020), True, False),
        ("rok", np.random.default_rng(0).permutation(120) + 1900, True, False),
        ("age", np.random.default_rng(0).permutation(50)[:32], True, False),
        ("Alter", np.random.default_rng(0).permutation(50)[:32] + 20, True, False),
        ("Alter", np.arange(20, 52), True, False),
        ("height", np.random.default_rng(0).permutation(50)[:32] + 150, True, False),
        ("row", np.arange(1001, 1041), True, True),
        ("row", np.random.default_rng(0).permutation(100) + 500, True, True),
        ("Unnamed: 0", np.arange(21, 101), True, True),
        ("patient_id", [f"P{k // 2}" for k in range(40)], True, True),
        ("subjectID", np.arange(120) // 6, False, True),
        ("ward_id", np.arange(40) % 5, False, False),
        ("shop_id", np.arange(400) % 20, False, False),
        ("town", [f"T{k // 2}" for k in range(40)], True, False),
        ("id", [None, 17, 38, None, None, 3, 25, None], True, True),
        ("who", [None, None, None, *"abcdefghijkl"], False, True),
        ("Sample code number", [10034, 10001, 10071, 10054], True, True),
        ("Invoice No", 500 + np.arange(20) ** 2, False, True),
        ("copy number", np.random.default_rng(0).permutation(20) ** 2, False, False),
    ],
)
def test_identifiers_are_left_out_unless_kept(name, values, first, is_label, recwarn):
    frame = pd.DataFrame({"a": 0, "d": np.arange(len(values)) % 2})
    frame.insert(0 if first else 1, name, values)
    table = from_frame(frame)
    assert table.left_out == ((name,) if is_label else ())
    assert (name in table.attributes) != is_label
    assert (f"identifiers: {name}" in table.describe()) == bool(recwarn) == is_label
    assert table.with_costs({"a": 2, name: 1}).drop(name).costs.tolist() == [2]
    assert name in from_frame(frame, keep=[name]).attributes


def test_a_table_with_no_decision_keeps_distinct_rows_apart():
    frame = pd.DataFrame({"a": list("xxyyy"), "b": list("pqpqq"), "c": list("uuvvv")})
    table = from_frame(frame, decision=False)
    assert set(rk.all_reducts(table)) == {("a", "b"), ("b", "c")}
    assert rk.core(table) == ("b",)
    assert set(rk.all_reducts(table.drop("b"))) == {("a",), ("c",)}
    assert table.to_frame().astype(str).equals(frame)
    assert "decision: none" in table._repr_html_()
    with pytest.raises(ValueError, match="needs a decision"):
        rk.lem2_rules(table)


def test_rows_without_a_decision_are_counted():
    with pytest.warns(UserWarning, match="left out 1 of 3 rows"):
        assert len(typed("0>0 1>? 1>1")) == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rk.datasets.load("mushrom"), "did you mean 'mushroom'"),
        (lambda: rk.datasets.costs("zoo"), "no test costs .* only for 'heart-disease'"),
        (lambda: from_frame(pd.DataFrame({"x": [1, 2, 3], "d": [0.1, 0.5, 0.7]})), "continuous"),
        (
            lambda: from_frame(pd.DataFrame([[1, 2, 3]], columns=list("xxd"))),
            "duplicate column name 'x'",
        ),
        (lambda: from_frame(pd.DataFrame({"x": [[1]], "d": [1]})), "no single value"),
        (lambda: typed("01>0", [1, -2]), "cost of 'b' must be .* at least 0"),
        (lambda: typed("01>0", [1, np.inf]), "cost of 'b'"),
        (lambda: typed("01>0", [1e308, 1e308]), "too large"),
        (lambda: typed("01>0", [1]), "one cost for each of the 2"),
        (lambda: typed("01>0", {"a": 1, "c": 2}), "unknown attribute 'c'"),
        (lambda: typed("01>0", {"a": 1}), "no cost for 'b'"),
        (lambda: typed("0?>0").dropna(), "every row has a missing cell"),
        (
            lambda: rk.discretize(typed("01>0"), bins=10**9),
            r"bins must be a whole number in \[1, 1000\]",
        ),
        (lambda: rk.discretize(typed("01>0"), method="mld"), "did you mean 'mdl'"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_binning():
    table = from_frame(pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 10.5, None], "d": list("aaabbbbb")}))
    binned = rk.discretize(table)
    assert binned.cuts == {"x": (3, 5)}
    assert binned.numeric == ()
    assert binned.codes[:, 0].tolist() == [0, 0, 0, 1, 1, 2, 2, -1]
    assert rk.discretize(table, method="uniform", bins=2).cuts == {"x": (5.75,)}
    other = from_frame(pd.DataFrame({"x": [-9, 5, 99], "d": list("aab")}))
    assert rk.discretize(other, cuts=binned.cuts).codes[:, 0].tolist() == [0, 1, 2]


def test_a_cut_can_part_infinity_from_the_rest():
    table = from_frame(
        pd.DataFrame(
            {"x": [-np.inf] * 20 + [0.5, 1.5] * 10 + [np.inf] * 20, "d": np.repeat(list("abc"), 20)}
        )
    )
    assert rk.dependency(rk.discretize(table, method="mdl")) == 1


def test_mdl_gives_the_known_cuts_of_iris_and_none_for_noise():
    from sklearn.datasets import load_iris

    frame = load_iris(as_frame=True).frame
    frame.insert(0, "noise", np.random.default_rng(0).random(150))
    cuts = rk.discretize(from_frame(frame), method="mdl").cuts
    assert list(cuts.values()) == [(), (5.55, 6.15), (2.95, 3.35), (2.45, 4.75), (0.8, 1.75)]


def test_mdl_gives_wekas_cuts_of_glass():
    cuts = rk.discretize(rk.datasets.load("glass"), method="mdl").cuts
    weka = {
        "RI": (1.517335, 1.517985),
        "Na": (14.065,),
        "Mg": (2.695,),
        "Al": (1.39, 1.775),
        "Si": (),
        "Fe": (),
    }
    assert {name: cuts[name] for name in weka} == weka


def literal_mdl(rows):
    """Fayyad and Irani's cuts of (number, class) pairs."""

    def entropy(part):
        return -sum(
            k / len(part) * math.log2(k / len(part)) for k in Counter(c for _, c in part).values()
        )

    def parts(cut):
        return [row for row in rows if row[0] <= cut], [row for row in rows if row[0] > cut]

    def after(cut):
        return round(sum(len(part) * entropy(part) for part in parts(cut)) / len(rows), 9)

    cut = min(
        ((a + b) / 2 for a, b in pairwise(sorted({x for x, _ in rows}))), key=after, default=None
    )
    if cut is None:
        return []
    k, k1, k2 = (len({c for _, c in part}) for part in (rows, *parts(cut)))
    delta = (
        math.log2(3**k - 2)
        - k * entropy(rows)
        + k1 * entropy(parts(cut)[0])
        + k2 * entropy(parts(cut)[1])
    )
    if entropy(rows) - after(cut) <= (math.log2(len(rows) - 1) + delta) / len(rows):
        return []
    return [*literal_mdl(parts(cut)[0]), cut, *literal_mdl(parts(cut)[1])]


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 6)), min_size=1, max_size=80),
    st.integers(0, 8),
)
def test_mdl_is_its_definition(draws, spacing):
    rows = [(label * spacing + jitter, label) for label, jitter in draws]
    table = from_frame(pd.DataFrame(rows, columns=["x", "d"]), numeric="x")
    assert list(rk.discretize(table, method="mdl").cuts["x"]) == literal_mdl(rows)


def test_mdl_holds_no_count_for_each_value_and_class():
    x = np.arange(20_000)
    table = from_frame(pd.DataFrame({"x": x, "d": pd.Categorical(x // 20)}))
    rk.discretize(table.take([0, 99]), method="mdl")
    tracemalloc.start()
    cuts, peak = rk.discretize(table, method="mdl").cuts["x"], tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(cuts) == 999
    assert peak < 5e6  # such counts would take 160 MB


@given(tables(), st.integers(0, 2))
def test_the_discernibility_discretiser_is_its_definition(table, categorical):
    table = replace(table, numeric=table.attributes[categorical:])
    rows = table.to_frame().astype(float).to_numpy()
    left = [
        (x, y)
        for x, y in combinations(rows, 2)
        if x[-1] != y[-1]
        and not any(abs(x - y)[:-1][:categorical] > 0)  # a missing cell separates nothing
    ]
    cuts = {name: [] for name in table.numeric}
    candidates = [
        (j, (a + b) / 2)
        for j in table.columns(cuts)
        for a, b in pairwise(np.unique(rows[:, j]))
        if not np.isnan(b)
    ]

    def unseparated(j, cut):
        return [(x, y) for x, y in left if not (x[j] - cut) * (y[j] - cut) < 0]

    while candidates and len(
        unseparated(*(best := min(candidates, key=lambda c: len(unseparated(*c)))))
    ) < len(left):
        cuts[table.attributes[best[0]]].append(best[1])
        left = unseparated(*best)
    binned = rk.discretize(table, method="discernibility")
    assert binned.cuts == {name: tuple(sorted(points)) for name, points in cuts.items()}
    assert rk.dependency(binned) == rk.dependency(table)


@pytest.mark.parametrize(("name", "count"), [("iris", 7), ("wine", 6), ("wdbc", 10)])
def test_the_discernibility_discretiser_needs_as_many_cuts_as_roughsets(name, count):
    binned = rk.discretize(rk.datasets.load(name), method="discernibility")
    assert (rk.dependency(binned), sum(map(len, binned.cuts.values()))) == (1, count)


@pytest.mark.parametrize("two", ["2", "2.0"])
def test_a_number_in_one_file_is_its_text_in_the_other(two):
    train = from_frame(pd.DataFrame({"doors": [two, "more", two], "d": list("pqp")}))
    test = from_frame(pd.DataFrame({"doors": [2, 3], "d": list("pq")}))
    train, test = coded_alike(train, test)
    assert train.to_frame()["doors"].tolist() == [two, "more", two]
    assert test.to_frame()["doors"].tolist() == [two, "3"]


@pytest.mark.parametrize(("text", "value"), [("2.5", 2.5), ("2.50", 2.5), ("TRUE", True)])
@pytest.mark.parametrize("step", [1, -1])
def test_fractions_and_truth_values_are_their_texts_too(text, value, step):
    columns = [[text, "more"], [value, value]]
    both = [from_frame(pd.DataFrame({"x": x, "d": x}), numeric=[]) for x in columns]
    with_texts, with_others = coded_alike(*both[::step])[::step]
    assert with_others.to_frame()["x"].tolist() == [text, text]
    assert with_others.decision_codes[0] == with_texts.decision_codes[0]


@pytest.mark.parametrize("method", ["quantile", "uniform", "mdl"])
def test_columns_are_binned_together_as_they_are_alone(method, monkeypatch):
    rng = np.random.default_rng(0)
    labels = np.arange(40) % 2
    numbers = rng.normal(3 * labels[:, None], size=(40, 12)).round(1)
    numbers[:, :8][rng.random((40, 8)) < 0.1] = np.nan
    numbers[:, 0] = np.nan
    numbers[:, 1] = 2.5
    numbers[0, 2] = np.inf
    table = from_frame(pd.DataFrame(numbers).assign(d=labels), numeric=range(12))
    monkeypatch.setattr("roughkit._coding.CELLS_PER_BATCH", 200)
    binned = rk.discretize(table, method=method)
    for j in table.attributes:
        alone = rk.discretize(table.select([j]), method=method)
        assert binned.cuts[j] == alone.cuts[j]
        expected = pd.cut(numbers[:, j], [-np.inf, *alone.cuts[j], np.inf])
        assert binned.categories[j].right.tolist() == [*alone.cuts[j], np.inf]
        assert binned.codes[:, j].tolist() == expected.codes.tolist()


def test_quantile_bins_keep_a_column_whose_values_tie_at_the_top():
    frame = pd.DataFrame({"x": [0.5, 1.5] + [9.5] * 8, "same": 2.5, "d": list("aabbbbbbbb")})
    binned = rk.discretize(from_frame(frame))
    assert binned.cuts == {"x": (5.5,), "same": (2.5,)}
    assert rk.dependency(binned) == 1


@pytest.mark.parametrize(
    ("x", "decisions", "binning", "advice"),
    [
        (np.arange(9) + 0.5, "aaababaaa", "mdl", "Try quantile binning."),
        (np.arange(9) + 0.5, "ababababa", "mdl", "Try discernibility binning"),
        (np.arange(9) + 0.5, "ababababa", "quantile", "Try discernibility binning"),
        ([0.5, 1.5, 2.5, None, None], "abaab", "quantile", "A missing cell matches any value"),
    ],
)
def test_the_advice_on_an_empty_reduct_is_one_that_works(x, decisions, binning, advice):
    frame = pd.DataFrame({"x": x, "d": list(decisions)})
    raw = from_frame(frame)
    table = rk.prepare(raw, binning)
    last_note = rk.explain(raw, table, rk.optimal_reduct(table))[-1]
    assert advice in last_note
    if advice.startswith("Try"):
        assert len(rk.optimal_reduct(rk.prepare(raw, advice.split()[1]))) == 1
    else:
        assert "binning" not in last_note
        assert len(rk.optimal_reduct(rk.prepare(raw, binning, "drop"))) == 1


@pytest.mark.parametrize(
    ("method", "reason"), [("budget", "time ran out"), ("mine", "the method chose no attribute")]
)
def test_an_unproven_empty_answer_is_not_blamed_on_the_table(method, reason):
    table = rk.datasets.load("weather")
    found = rk.Reduct((), cost=0, dependency=0, method=method, relation=None, optimal=False)
    [note] = rk.explain(table, table, found)
    assert reason in note


@pytest.mark.filterwarnings("ignore:.*read .yes. as")
@pytest.mark.parametrize("read", [str, rk.read_table, pd.read_csv])
def test_test_rows_are_spelt_as_the_training_rows(read, tmp_path):
    train_file = tmp_path / "train.csv"
    test_file = tmp_path / "test.csv"
    train_file.write_text("smokes,ill\n" + "Yes,Sick\nNo,Well\n" * 5 + "yes,sick\n")
    test_file.write_text("smokes,ill\n" + "yes,sick\nNo,Well\n" * 5 + "Yes,Sick\n")
    train = rk.read_table(train_file)
    train, test = coded_alike(train, load_test_table(read(test_file), train, {}))
    assert test.categories[0].tolist() == ["No", "Yes"]
    assert test.codes.tolist() == train.codes.tolist()
    assert test.decision_codes.tolist() == train.decision_codes.tolist()


def test_a_libsvm_test_file_may_lack_the_first_and_last_features(tmp_path):
    (tmp_path / "train.svm").write_text("1 1:1 2:5\n-1 2:7 3:1\n1 2:5\n")
    (tmp_path / "test.svm").write_text("1 2:5\n-1 2:7\n")
    train = rk.read_table(tmp_path / "train.svm")
    train, test = coded_alike(train, load_test_table(tmp_path / "test.svm", train, {}))
    assert test.to_frame().astype(int).to_numpy().tolist() == [[0, 5, 0, 1], [0, 7, 0, -1]]
