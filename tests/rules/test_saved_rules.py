"""Applying rules to new rows, saving them, and loading them."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import roughkit as rk
from roughkit.rules import load_rules
from roughkit.rules.conditions import Condition
from roughkit.rules.model import RuleList
from roughkit.rules.union_rules import UnionRule, union_rules

RELEASED = Path(__file__).parents[1] / "released" / "rules"


def mixed_frame(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "weight": rng.normal(70, 10, rows).round(1),
            "town": rng.choice(["Łódź", "007", "No"], rows).astype(object),
            "grade": rng.integers(1, 4, rows),
            "smoker": rng.random(rows) < 0.5,
        }
    )
    ill = (frame["weight"] > 74) | ((frame["town"] == "007") & frame["smoker"])
    frame["ill"] = np.where(ill ^ (rng.random(rows) < 0.05), "yes", "no")
    frame.loc[::11, "weight"] = np.nan
    frame.loc[::7, "town"] = None
    return frame


def cars():
    frame = pd.DataFrame(
        {
            "price": [30.5, 20.0, 10.0, 20.0],
            "safety": ["low", "med", "high", "high"],
            "class": ["bad", "fair", "good", "good"],
        }
    )
    orders = {"safety": ("none", "low", "med", "high"), "class": ("bad", "fair", "good")}
    table = replace(rk.DecisionTable.from_frame(frame), orders=orders)
    high, _, med = range(3)  # the codes go by the alphabet
    found = [
        UnionRule((Condition(1, high, "≥"), Condition(0, 1, "≤")), "≥", 2),
        UnionRule((Condition(1, med, "≥"),), "≥", 1),
        UnionRule((Condition(0, 2, "≥"),), "≤", 0),
        UnionRule((Condition(1, med, "≤"), Condition(0, 1, "≥")), "≤", 1),
    ]
    return union_rules(table, found)


def weighted_list(weights):
    table = rk.DecisionTable.from_frame(pd.DataFrame({"x": list("ab"), "y": ["fault", "ok"]}))
    counts = np.array([[3, 7], [0, 90]])
    return RuleList(table, [(Condition(0, 0),), ()], counts, counts.sum(axis=0), weights)


LEARNERS = {
    "short": rk.short_rules,
    "always": lambda table: rk.short_rules(table, []),
    "reduct": lambda table: rk.reduct_rules(rk.discretize(table), table.attributes),
    "lem2": lambda table: rk.lem2_rules(rk.discretize(table)),
    "tree": lambda table: rk.trees.grow_tree(rk.discretize(table), "gain_ratio").rules(),
    "unbinned": lambda table: rk.reduct_rules(rk.prepare(table, "none"), table.attributes),
    "missing as value": lambda table: rk.lem2_rules(rk.prepare(table, "mdl", "value")),
}


@pytest.mark.parametrize("learner", LEARNERS)
def test_loaded_rules_read_and_decide_as_the_saved_ones(learner, tmp_path):
    rules = LEARNERS[learner](rk.DecisionTable.from_frame(mixed_frame()))
    rules.save(tmp_path / "rules.json")
    loaded = load_rules(tmp_path / "rules.json")
    new = mixed_frame(seed=1)
    assert str(loaded) == str(rules)
    pd.testing.assert_frame_equal(loaded.apply(new), rules.apply(new))

    table = rk.DecisionTable.from_frame(new)
    pd.testing.assert_frame_equal(loaded.apply(table), rules.apply(new))
    predicted = rules.header.classes[rules.predict(table)]
    assert rules.apply(new)["predicted"].tolist() == predicted.tolist()
    assert rules.apply(new)["rule"].tolist() == rules.deciding_rule(table).tolist()
    assert loaded.apply(new.iloc[:0]).shape == (0, 4)

    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "rules.json").read_bytes()


def test_apply_finds_columns_by_name_and_names_what_a_row_lacks():
    rules = rk.lem2_rules(rk.discretize(rk.DecisionTable.from_frame(mixed_frame())))
    new = mixed_frame(12).set_axis(list("aabcdefghijk"))
    decided = rules.apply(new.iloc[:, ::-1].assign(note="x").drop(columns="ill"))
    pd.testing.assert_frame_equal(decided, rules.apply(new))
    assert list(decided) == ["predicted", "confidence", "rule", "unknown"]
    assert decided.index.equals(new.index)
    assert decided["unknown"].tolist() == ["weight, town", *[""] * 6, "town", "", "", "", "weight"]
    with pytest.raises(ValueError, match="test 'weight', which these rows lack"):
        rules.apply(new.drop(columns="weight"))
    with pytest.raises(ValueError, match="duplicate column name 'town'"):
        rules.apply(pd.concat([new, new["town"]], axis=1))
    with pytest.raises(ValueError, match="expected a DataFrame"):
        rules.apply([1, 2])
    with pytest.warns(UserWarning, match="did not have 'Lodz' in town"):
        rules.apply(new.assign(town="Lodz"))


def test_a_missing_cell_meets_the_rules_that_learnt_it_as_a_value():
    frame = pd.DataFrame({"x": ["a", "a", "b", None], "y": ["no", "no", "no", "yes"]})
    rules = rk.lem2_rules(rk.DecisionTable.from_frame(frame).missing_as_value())
    assert rules.apply(frame)["predicted"].tolist() == frame["y"].tolist()


def test_weights_decide_and_the_figures_stay_plain(tmp_path):
    new = pd.DataFrame({"x": ["a", "b"]})
    plain = weighted_list(None)
    assert str(plain).splitlines()[0].endswith("confidence 0.7, coverage 0.0722; fault 0.3)")
    assert plain.apply(new)["predicted"].tolist() == ["ok", "ok"]

    weighted_list(np.array([10, 0.5])).save(tmp_path / "rules.json")
    decided = load_rules(tmp_path / "rules.json").apply(new)
    assert decided["predicted"].tolist() == ["fault", "ok"]
    assert decided["confidence"].tolist() == [0.3, 1]


def test_dominance_rules_hold_for_values_that_training_lacked(tmp_path):
    rules = cars()
    assert [line.split("  (")[0] for line in str(rules).splitlines()] == [
        "if safety ≥ high and price ≤ 20 then class is at least good",
        "if safety ≥ med then class is at least fair",
        "if price ≥ 30.5 then class is at most bad",
        "if safety ≤ med and price ≥ 20 then class is at most fair",
    ]
    assert rules.to_frame()["support"].tolist() == [2, 3, 1, 2]
    new = pd.DataFrame(
        {
            "price": [20, 20.001, 30.499, 30.5, 19.999, 99],
            "safety": ["high", "high", "med", "none", "none", "high"],
        }
    )
    decided = rules.apply(new)
    assert decided["predicted"].tolist() == ["good", "fair", "fair", "bad", "fair", "bad"]
    assert decided["rule"].tolist() == [0, 1, 1, 2, -1, 2]
    assert decided["confidence"].tolist() == [1, 1 / 2, 1, 1, 1 / 3, 1 / 2]
    with pytest.raises(ValueError, match="'safety' holds a value that its order lacks.* row 3 "):
        rules.apply(new.replace("med", "mid"))

    rules.save(tmp_path / "rules.json")
    loaded = load_rules(tmp_path / "rules.json")
    assert str(loaded) == str(rules)
    pd.testing.assert_frame_equal(loaded.apply(new), decided)


def test_intervals_and_numbers_come_back_as_names_values_and_classes(tmp_path):
    numbers = pd.Series([1, 2, 6, 7])
    frame = pd.DataFrame({0: pd.cut(numbers, [0, 5, 9], right=False), 1: pd.cut(numbers, 2)})
    rules = rk.lem2_rules(rk.DecisionTable.from_frame(frame))
    rules.save(tmp_path / "rules.json")
    decided = load_rules(tmp_path / "rules.json").apply(frame)
    assert decided["predicted"].tolist() == frame[1].tolist()


def test_what_json_cannot_hold_is_refused_and_spoils_no_file(tmp_path):
    frame = pd.DataFrame({"day": pd.to_datetime(["2020-01-01", "2021-01-01"] * 2), "y": [0, 1] * 2})
    rules = rk.lem2_rules(rk.DecisionTable.from_frame(frame))
    path = tmp_path / "rules.json"
    path.write_text("old")
    with pytest.raises(ValueError, match="cannot save Timestamp"):
        rules.save(path)
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "newer than this roughkit"),
        ('"format": 1', '"form": 1', "holds no saved rules"),
        ('"notation": {}\n}', "", "not JSON"),
        ('"list"', '"forest"', "kind: "),
        ('["x", "=", "a"]', '["z", "=", "a"]', "unknown attribute 'z'"),
        ('["x", "=", "a"]', '["x", "=", "c"]', "no value or cut of 'x'"),
        ('"if": []', '"if": [["x", "=", "b"]]', "last rule"),
        ('"ok", "rows": [3, 7]', '"fault", "rows": [3, 7]', "does not fit its rows"),
        ("[3, 7]", "[3]", "each of the 2 classes"),
        ("[3, 7]", "[-3, 7]", "rules.0.rows"),
        ('["a", "b"]', '["a", "a"]', "repeated"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(old, new, message, tmp_path):
    path = tmp_path / "rules.json"
    weighted_list(None).save(path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ValueError, match=message):
        load_rules(path)


def test_the_file_holds_only_what_the_rules_test(tmp_path):
    table = rk.discretize(rk.DecisionTable.from_frame(mixed_frame()))
    rk.reduct_rules(table, ["smoker"]).save(tmp_path / "rules.json")
    saved = json.loads((tmp_path / "rules.json").read_bytes())
    assert saved["attributes"] == [{"name": "smoker", "values": [False, True]}]


@pytest.mark.parametrize("kind", ["list", "voting", "dominance"])
def test_a_released_file_still_decides_as_it_did(kind):
    """Never rewrite these samples: users hold files like them."""
    decided = load_rules(RELEASED / f"{kind}.json").apply(pd.read_csv(RELEASED / "rows.csv"))
    expected = pd.read_csv(RELEASED / f"{kind}.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(decided, expected, check_dtype=False)
