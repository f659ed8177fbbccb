"""Rules against their definitions, written with sets and loops."""

import math
import operator
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from literal import tables, typed

import roughkit as rk
from roughkit.experiments import cross_validate
from roughkit.rules.beam import BeamSearch
from roughkit.rules.candidates import Candidates

from_frame = rk.DecisionTable.from_frame
NOISY = [
    "hepatitis",
    "heart-disease",
    "credit-approval",
    "breast-cancer-wisconsin",
    "house-votes-84",
    "dermatology",
]
SIGNS = {"=": operator.eq, "≠": operator.ne, "≤": operator.le, ">": operator.gt}


@st.composite
def larger_tables(draw, numeric=False):
    """Enough rows for the indexes to branch, and for a short rule to pay."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, m = rng.integers(30, 150), rng.integers(2, 8)
    cells = rng.integers(rng.integers(1, 30 if numeric else 5, m), size=(n, m)).astype(float)
    labels = (cells[:, 0] > cells[:, 0].mean()) + (cells[:, -1] == 0) * rng.integers(3)
    labels = np.where(rng.random(n) < rng.choice([0, 0.1, 1]), rng.integers(3, size=n), labels)
    cells[rng.random((n, m)) < rng.choice([0, 0.2])] = np.nan
    return from_frame(pd.DataFrame(cells).add_prefix("a").assign(d=labels))


any_tables = tables() | larger_tables()


def rows_of(table):
    """Each row as the set of its known (attribute, value) pairs."""
    return [
        {(a, v) for a, v in row.items() if v == v}
        for row in table.to_frame().iloc[:, :-1].to_dict("records")
    ]


def labels_of(table):
    return table.classes[table.decision_codes].tolist()


def parsed(rules):
    """Each printed rule's conditions, as (attribute, sign, number), and its line of figures."""
    for rule in rules.to_frame().itertuples():
        tests = [test.split() for test in rule.conditions.split(" and ")][: rule.length]
        yield [(name, sign, float(value)) for name, sign, value in tests], rule


def as_sets(rules):
    return {frozenset((name, value) for name, _, value in tests) for tests, _ in parsed(rules)}


def meets(row, tests):
    return [
        name in dict(row) and SIGNS[sign](dict(row)[name], value) for name, sign, value in tests
    ]


def matched(rows, rule):
    return {i for i, row in enumerate(rows) if set(rule) <= row}


@given(any_tables)
def test_reduct_rules_are_their_definition(table):
    rows, labels, expected, covered = rows_of(table), labels_of(table), set(), set()
    for row, _ in Counter(map(frozenset, rows)).most_common():
        first, block = rows.index(row), matched(rows, row)
        own = {i for i, label in enumerate(labels) if label == labels[first]}
        if first not in covered:
            for test in sorted(row):
                row = (
                    row - {test}
                    if matched(rows, row - {test}) <= (own if block <= own else block)
                    else row
                )
            expected.add(row)
            covered |= matched(rows, row) if block <= own else set()
    assert as_sets(rk.reduct_rules(table, table.attributes)) == expected


@given(any_tables)
def test_lem2_is_its_definition(table):
    rows, labels, expected = rows_of(table), labels_of(table), set()
    for label in set(labels):
        own = {i for i in range(len(rows)) if labels[i] == label}
        lower = {i for i in own if matched(rows, rows[i]) <= own}
        for goal, allowed in [
            (lower, own),
            (own - lower, set().union(*(matched(rows, rows[i]) for i in own))),
        ]:
            rules = []
            while wanted := goal.difference(*(matched(rows, rule) for rule in rules)):
                rule = []
                while not matched(rows, rule) <= allowed:
                    tests = Counter(test for i in wanted for test in rows[i] if test not in rule)
                    rule.append(
                        min((-k, len(matched(rows, [test])), test) for test, k in tests.items())[-1]
                    )
                    wanted &= matched(rows, rule)
                for test in list(rule):
                    if matched(rows, set(rule) - {test}) <= allowed:
                        rule.remove(test)
                rules.append(frozenset(rule))
            for rule in list(rules):
                if not goal.difference(*(matched(rows, other) for other in rules if other != rule)):
                    rules.remove(rule)
            expected |= set(rules)
    assert as_sets(rk.lem2_rules(table)) == expected


def many_values():
    """More rules on one column than rows in a batch, so that prediction looks them up."""
    cells = np.random.default_rng(0).integers([90, 3, 2], size=(500, 3)).astype(float)
    return from_frame(
        pd.DataFrame(cells).add_prefix("a").assign(d=(cells[:, 0] + cells[:, 1]) % 3), numeric=()
    )


@given(any_tables, st.sampled_from([rk.reduct_rules, rk.lem2_rules]))
@example(many_values(), rk.reduct_rules)
def test_exact_rules_state_true_figures_and_vote_as_documented(table, learn):
    train = table.take(slice(None, None, 2))
    rules, labels = learn(train, table.attributes), labels_of(train)
    listed = list(parsed(rules))
    for tests, rule in listed:
        met = [i for i, row in enumerate(rows_of(train)) if all(meets(row, tests))]
        right = sum(labels[i] == rule.decision for i in met)
        assert (rule.support, rule.confidence, rule.coverage) == (
            right,
            right / len(met),
            right / labels.count(rule.decision),
        )
        assert rules.rows(train, rule.Index).tolist() == met
    for row, predicted, deciding in zip(
        rows_of(table), rules.predict(table), rules.deciding_rule(table), strict=True
    ):
        ranks = [
            1 + (r.confidence == 1) if all(meets(row, t)) else np.mean(meets(row, t))
            for t, r in listed
        ]
        voters = [
            rule for (_, rule), rank in zip(listed, ranks, strict=True) if rank == max(ranks) > 0
        ]
        votes = [
            sum(r.support for r in voters if r.decision == c) if voters else labels.count(c)
            for c in table.classes
        ]
        assert predicted == np.argmax(votes)
        assert deciding == next(
            (r.Index for r in voters if r.decision == table.classes[predicted]), -1
        )


def bits(labels):
    return -sum(k * math.log2(k / len(labels)) for k in Counter(labels).values())


@given(
    any_tables | larger_tables(numeric=True),
    st.sampled_from([None, 1, 2]),
    st.sampled_from([None, "balanced"]),
)
def test_a_short_list_does_what_it_prints(table, cap, class_weight):
    rules = rk.short_rules(table, max_length=cap, class_weight=class_weight)
    rows = rows_of(table)
    labels = labels_of(table)
    weights = {label: 1 / labels.count(label) if class_weight else 1 for label in labels}
    left = list(range(len(table)))
    for tests, rule in parsed(rules):
        met = [i for i in left if all(meets(rows[i], tests))]
        counts = Counter(labels[i] for i in met)
        right = counts[rule.decision]
        most = max(count * weights[label] for label, count in counts.items())
        assert right * weights[rule.decision] == pytest.approx(most)
        assert (rule.support, rule.confidence, rule.coverage) == (
            right,
            right / len(met),
            right / labels.count(rule.decision),
        )
        assert rule.rows_left == len(left)
        assert rules.rows(table, rule.Index).tolist() == met
        assert (rules.deciding_rule(table)[met] == rule.Index).all()
        assert (table.classes[rules.predict(table)[met]] == rule.decision).all()
        if tests:
            # Under weights, a rule found for one class may go to a heavier one with fewer rows.
            assert max(counts.values()) >= 3 or len(table) <= 30
            assert len(tests) <= (cap or 6)
        for test in tests:
            others = [other for other in tests if other != test]
            assert sum(all(meets(rows[i], others)) for i in left) > len(met)
        left = [i for i in left if i not in met]
    assert not left
    assert not tests


@given(larger_tables())
def test_the_search_finds_the_condition_that_saves_most_bits(table):
    rows = rows_of(table)
    labels = table.decision_codes.tolist()
    values = Counter(name for name, _ in set().union(*rows))
    tests = [
        (a, sign, v) for a, v in set().union(*rows) for sign in ("=≠" if values[a] > 2 else "=")
    ]

    def saved(test, label):
        members = [(meets(row, [test])[0], y == label) for row, y in zip(rows, labels, strict=True)]
        inside = [is_member for met, is_member in members if met]
        outside = [is_member for met, is_member in members if not met]
        if sum(inside) < 3 or not outside or np.mean(inside) <= np.mean(outside):
            return 0
        on_attribute = sum(other[0] == test[0] for other in tests)
        price = 0.6 * math.log2(len(table.attributes) * on_attribute)
        return max(0, bits(inside + outside) - bits(inside) - bits(outside) - price)

    candidates = Candidates(table, np.ones(len(table.classes)))
    search = BeamSearch(candidates, max_length=1, price_share=0.6)
    for label in set(labels):
        found = search.best_rule(candidates.all_rows, np.bincount(labels), label)
        most = max(saved(test, label) for test in tests)
        assert (found.saving if found else 0) == pytest.approx(most, abs=1e-6)


@pytest.mark.parametrize(
    "table",
    [
        rk.datasets.load("weather"),
        rk.datasets.load("decomposition-example"),
        rk.datasets.load("iris").take(slice(None, None, 5)),
        typed("000>0 100>0 001>1 101>1 010>1 110>1 011>0 111>0"),
    ],
)
def test_a_small_clean_table_gets_short_rules_that_fit_it(table):
    rules = rk.short_rules(table)
    assert (rules.predict(table) == table.decision_codes).all()
    assert len(rules) <= 5


def test_ordered_rules_display_as_ordered():
    rules = rk.short_rules(rk.datasets.load("iris"))
    assert rules.to_frame()["clause"].tolist() == ["if", *["else if"] * (len(rules) - 2), "else"]
    iris = rk.datasets.load("iris")
    rows_left = len(iris) - len(rules.rows(iris, 0))
    assert f"among the {rows_left} rows left" in str(rules).splitlines()[1]
    assert "Read them in order" in rules._repr_html_()


def test_short_rules_find_a_planted_rule_under_noise_and_none_in_noise_alone():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": np.arange(600) % 10 / 2, "colour": rng.choice(list("rgb"), 600), "z": rng.random(600)}
    )
    wrong = rng.random(600) < 0.1
    truth = (frame["x"] > 2.5) & (frame["colour"] != "g")
    rules = rk.short_rules(table := from_frame(frame.assign(d=truth ^ wrong)))
    assert (rules.predict(table) == truth).all()
    assert rules.to_frame()["length"].sum() == 2
    assert rules.to_frame()["conditions"].tolist() == ["x > 2.75 and colour ≠ g", "otherwise"]
    assert str(rk.short_rules(from_frame(frame.assign(d=wrong)))).startswith("always d = False")


def machines(usual_class):
    """4,000 rows. The faults are three in ten of one group, and there are none elsewhere."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(list("pqrs"), size=(4000, 6)), columns=list("abcdef"))
    in_group = (X["a"] == "p") & (X["b"] == "q")
    is_fault = in_group & (rng.random(len(X)) < 0.3)
    return X, np.where(is_fault, "fault", usual_class(X)), in_group


@pytest.mark.parametrize(
    "usual_class",
    [
        lambda X: "ok",
        lambda X: np.where(X["a"] == "p", "idle", "ok"),
        lambda X: np.where(X["a"] == "s", "idle", "ok"),
        lambda X: np.where(X["c"] == "s", "idle", "ok"),
    ],
)
def test_a_rule_says_where_a_rare_class_lives_though_it_is_a_minority_there(usual_class):
    X, y, in_group = machines(usual_class)
    model = rk.CoveringRuleClassifier().fit(X, y)
    chance_of_fault = model.predict_proba(X)[:, 0]
    assert (model.predict(X) == usual_class(X)).mean() > 0.99
    assert chance_of_fault[in_group].min() > 0.15
    assert chance_of_fault[~in_group].max() == 0


@pytest.mark.parametrize("class_weight", ["balanced", {"fault": 10}])
def test_class_weights_change_the_decision_and_leave_the_figures_plain(class_weight):
    X, y, in_group = machines(lambda X: "ok")
    model = rk.CoveringRuleClassifier(class_weight=class_weight).fit(X, y)
    faults = (y == "fault").sum()
    assert ((model.predict(X) == "fault") == in_group).all()
    assert model.rules_["conditions"].tolist() == ["a = p and b = q", "otherwise"]
    assert model.rules_["support"].tolist() == [faults, (~in_group).sum()]
    assert model.rules_["confidence"].tolist() == [faults / in_group.sum(), 1]


def test_equal_class_weights_change_nothing_however_large():
    table = rk.datasets.load("wine")
    weights = dict.fromkeys(table.classes, 1000)
    assert str(rk.short_rules(table, class_weight=weights)) == str(rk.short_rules(table))


def test_class_weights_change_only_the_votes_of_lem2():
    table = typed("0>p 0>p 0>q 1>p 1>p 1>p")
    plain = rk.lem2_rules(table)
    weighted = rk.lem2_rules(table, class_weight="balanced")
    assert str(weighted) == str(plain)
    assert plain.predict(table).tolist() == [0, 0, 0, 0, 0, 0]
    assert weighted.predict(table).tolist() == [1, 1, 1, 0, 0, 0]


def test_a_sharp_border_is_found_though_no_quantile_lies_near_it():
    frame = pd.DataFrame({"x": np.arange(1000) / 10})
    rules = rk.short_rules(from_frame(frame.assign(y=frame["x"] >= 99)))
    assert sorted(rules.to_frame()["support"]) == [10, 990]
    assert rules.header.cuts["x"] == (98.95,)


def test_two_stray_rows_do_not_choose_the_default():
    rules = rk.short_rules(typed("0>p " * 40 + "1>q " * 30 + "?>r " * 2))
    assert rules.to_frame()["decision"].iloc[-1] != "r"


def test_a_hundred_classes_each_get_their_rule():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(10, size=(3000, 4)), columns=list("abcd"))
    table = from_frame(frame.assign(y=10 * frame["a"] + frame["b"]), numeric=[])
    rules = rk.short_rules(table)
    assert (rules.predict(table) == table.decision_codes).all()
    assert len(rules) == 100


@pytest.mark.parametrize(
    "learn", [rk.short_rules, lambda table: rk.lem2_rules(rk.prepare(table, "mdl"))]
)
def test_rules_read_another_table_by_names_and_values(learn):
    table = rk.datasets.load("hepatitis")
    rules, frame = (
        pickle.loads(pickle.dumps(learn(table))),
        table.to_frame().astype(object).iloc[:9],
    )
    other = from_frame(frame.iloc[:, ::-1], decision="class")
    assert rules.predict(other).tolist() == rules.predict(table)[:9].tolist()
    with pytest.raises(ValueError, match="unknown attribute"):
        rules.predict(table.select([]))
    with pytest.raises(ValueError, match="rule must be a whole number"):
        rules.rows(table, len(rules))


def test_a_binned_table_must_have_the_rules_own_cuts():
    raw = from_frame(pd.DataFrame({"x": [0.5, 1, 2, 3, 4, None], "d": list("aabbba")}))
    binned = rk.discretize(raw, cuts={"x": [1.5]})
    rules = rk.reduct_rules(binned.missing_as_value(), "x")
    assert (
        rules.predict(binned.dropna()).tolist()
        == rules.predict(raw.dropna()).tolist()
        == [0, 0, 1, 1, 1]
    )
    with pytest.raises(ValueError, match="binned by other cuts"):
        rules.predict(rk.discretize(raw, cuts={"x": [1.5, 2.5]}))


def test_rules_use_only_the_given_attributes():
    table = typed("000>p 011>q " * 9)
    assert rk.lem2_rules(table, "c").to_frame()["conditions"].tolist() == ["c = 0", "c = 1"]
    assert rk.short_rules(table, ["c", "a"]).to_frame()["conditions"].tolist() == [
        "c = 0",
        "otherwise",
    ]
    assert len(rk.short_rules(table, [])) == 1
    assert len(rk.lem2_rules(table, [])) == 2


@pytest.mark.parametrize(
    "cuts", [["1000000000.003", "1000000000.006"], ["0.100000000003", "0.100000000004"]]
)
def test_close_cuts_print_apart(cuts):
    low, high = map(float, cuts)
    table = from_frame(pd.DataFrame({"x": [0, high, 2e9], "d": list("abc")}), numeric="x")
    rules = rk.reduct_rules(rk.discretize(table, cuts={"x": [low, high]}), "x").to_frame()
    assert rules["conditions"].tolist() == [
        f"x ≤ {cuts[0]}",
        f"{cuts[0]} < x ≤ {cuts[1]}",
        f"x > {cuts[1]}",
    ]


@pytest.mark.parametrize(("name", "count"), [("zoo", 10), ("tic-tac-toe", 23), ("car", 246)])
def test_lem2_on_known_tables(name, count):
    table = rk.datasets.load(name)
    rules = rk.lem2_rules(table)
    assert len(rules) == count
    assert (rules.predict(table) == table.decision_codes).all()


def held_out(learn, name, noise=0):
    """Mean accuracy and rules over ten folds."""

    def score(fold):
        rules = learn(fold.train)
        yield {"accuracy": fold.accuracy(rules.predict(fold.test)), "rules": len(rules)}

    table = rk.datasets.load(name)
    if name == "heart-disease":
        table = from_frame(table.to_frame().assign(num=table.decision_codes > 0))
    return pd.DataFrame(cross_validate(score, table, name, folds=10, label_noise=noise)).mean()


def test_held_out_accuracy_on_tic_tac_toe():
    assert held_out(rk.lem2_rules, "tic-tac-toe")["accuracy"] >= 98
    assert held_out(rk.short_rules, "tic-tac-toe")["accuracy"] >= 97


@pytest.mark.slow
@pytest.mark.parametrize(("noise", "least"), [(0, 86), (0.1, 85.5)])
def test_held_out_accuracy_of_short_rules(noise, least):
    mean = sum(held_out(rk.short_rules, name, noise) for name in NOISY) / len(NOISY)
    assert mean["accuracy"] >= least
    assert mean["rules"] <= 10


@pytest.mark.parametrize(
    "learn", [rk.lem2_rules, lambda table: rk.trees.grow_tree(table, "gain_ratio", prune=False)]
)
@pytest.mark.parametrize(
    ("seen", "new"),
    [
        (["2", "4", "more"], [2, 4]),
        (["2", "4", "more"], [2.0, 4.0]),
        ([True, False], ["TRUE", "FALSE"]),
    ],
)
def test_a_value_is_known_whatever_type_its_column_has(learn, seen, new):
    def table(values):
        return rk.DecisionTable.from_frame(
            pd.DataFrame({"a": values, "d": [*"pqr"][: len(values)]})
        )

    assert learn(table(seen)).predict(table(new)).tolist() == [0, 1]
    model = rk.RoughTreeClassifier(prune=False).fit(
        pd.DataFrame({"a": seen}), [*"pqr"][: len(seen)]
    )
    assert model.predict(pd.DataFrame({"a": new})).tolist() == ["p", "q"]


def test_rules_of_raw_numbers_refuse_bins():
    iris = rk.datasets.load("iris")
    with pytest.raises(ValueError, match="binned by other cuts"):
        rk.lem2_rules(rk.prepare(iris, "none")).predict(rk.discretize(iris))
