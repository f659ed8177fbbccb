"""From a file to saved rules to decisions on another file, on the command line."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import roughkit as rk
from roughkit.rules import load_rules


def rows_of(name, separator=","):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.fixture
def saved(cli):
    """Rules from a file with semicolons, a decimal comma, and -9 for missing."""
    lines = ["dose;smoker;ward;ill"]
    for row in range(200):
        dose = row % 20 + 0.5
        smoker = ["Yes", "No"][row // 20 % 2]
        ill = "ill" if dose > 10 and smoker == "Yes" else "well"
        lines.append(f"{dose};{smoker};{'AB'[row // 100]};{ill}".replace(".", ","))
    Path("old.csv").write_text("\n".join([*lines, "-9;no;A;well"]))
    code, _, errors = cli("rules", "old.csv", "--missing", "-9", "--save", "r.json", "--folds", 0)
    assert code == 0, errors


def test_rules_gives_each_class_its_figures_and_weights_find_a_rare_one(cli):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 3, (1000, 3)), columns=list("abc"))
    is_rare = (frame["a"] == 0) & (frame["b"] == 0) & (rng.random(1000) < 0.25)
    frame.assign(pay=np.where(is_rare, "<=5", "more")).to_csv("pay.csv", index=False)

    def recall(*options):
        code, out, _ = cli("rules", "pay.csv", *options)
        assert code == 0
        assert f"always guessing the largest class: {1 - is_rare.mean():.1%}" in out
        assert ("add --class-weight balanced" in out) == (not options)
        [cells] = [line.split() for line in out.splitlines() if line.split()[:1] == ["<=5"]]
        assert int(cells[1]) == is_rare.sum()
        return float(cells[4].rstrip("%"))

    assert recall() < 20
    assert recall("--class-weight", "balanced") > 90
    assert recall("--class-weight", "<=5=30") > 90


def test_predict_keeps_every_row_and_its_text_and_reads_it_as_in_training(cli, saved):
    new = [
        ["id", "smoker", "note", "dose"],
        ["007", "yes", "Łódź; NA", "15,50"],
        ["007", "yes", "Łódź; NA", "15,50"],
        ["1e5", "No", "=1+1", "-1,5"],
        ["", "", 'two\n"lines"', "-9"],
        ["x", "Yes", "NA", "2"],
    ]
    with Path("new.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows(new)
    code, out, errors = cli("predict", "r.json", "new.csv", "--out", "out.csv")
    assert code == 0, errors
    written = rows_of("out.csv", ";")
    new[3][2] = "'=1+1"
    assert [row[:4] for row in written] == new
    assert written[0][4:] == ["predicted", "confidence", "rule", "unknown"]
    assert [row[4] for row in written[1:]] == ["ill", "ill", "well", "well", "well"]
    assert [row[7] for row in written[1:]] == ["", "", "", "dose, smoker", ""]
    assert "named in the column unknown: 1" in out


@pytest.mark.parametrize(
    ("text", "predicted"),
    [
        ("smoker,dose\nYes,15.5\n", ["ill"]),
        ("smoker,dose\nYes,15.5\n,\nYes,15.5\n", ["ill", "well", "ill"]),
        ("smoker,dose,note\nYes,15.5,a\nYes,15.5,b\n,,Total\n", ["ill", "ill", "well"]),
        ("Ward list,\n,\nsmoker,dose\nYes,15.5\n,\n", ["ill", "well"]),
        ("Ward list,\n,\nsmoker,dose\nYes,15.5\nNo,1\n", ["ill", "well"]),
        ("smoker,dose,ill\nYes,15.5,\nNo,1,?\n", ["ill", "well"]),
    ],
)
def test_predict_drops_no_row(cli, saved, text, predicted):
    Path("new.csv").write_text(text)
    code, out, errors = cli("predict", "r.json", "new.csv")
    assert code == 0, errors
    assert [row["predicted"] for row in csv.DictReader(out.splitlines())] == predicted


def test_predict_reads_a_workbook(cli, saved):
    pd.DataFrame({"dose": [15.5, 2], "smoker": "Yes"}).to_excel("new.xlsx", index=False)
    _, out, _ = cli("predict", "r.json", "new.xlsx")
    rows = [line.split(",")[:3] for line in out.splitlines()[1:]]
    assert rows == [["15.5", "Yes", "ill"], ["2", "Yes", "well"]]


def test_predict_keeps_a_column_that_has_the_name_of_one_of_its_own(cli, saved):
    Path("new.csv").write_text("smoker,dose,rule\nYes,15.5,mine\n")
    _, out, _ = cli("predict", "r.json", "new.csv")
    [row] = csv.DictReader(out.splitlines())
    assert row["rule"] == "mine"
    assert row["new_rule"].isdigit()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict r.json old.csv --out old.csv --overwrite", "is an input"),
        ("predict r.json old.csv --out few.csv", "add --overwrite"),
        ("predict r.json old.csv --out out.xlsx", "writes CSV"),
        ("predict r.json old.csv --out none/out.csv", "no folder"),
        ("predict r.json few.csv --out out.csv", "no column 'dose'"),
        ("predict old.csv r.json", "holds no saved rules"),
        ("rules old.csv --save old.csv --overwrite", "is an input"),
        ("rules old.csv --save r.json", "add --overwrite"),
        ("rules old.csv --class-weight even", "CLASS=W"),
        ("rules old.csv --class-weight sick=2", "unknown class 'sick'"),
        ("rules old.csv --folds 1", "at least 2"),
        ("rules old.csv --consistency 0.1", "goes with --dominance"),
        ("rules old.csv --dominance --class-weight balanced", "take no --class-weight"),
        ("rules old.csv --dominance --drop ward", "'smoker' has no order"),
        ("rules old.csv --order few.csv", "must hold lines"),
        ("reduct old.csv --dominance --fuzzy", "give only one"),
        ("reduct old.csv --steps 5", "use one of local_search"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_no_file(cli, saved, command, message):
    Path("few.csv").write_text("smoker,ward\nYes,A\n")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    code, _, errors = cli(*command.split())
    assert code == 2
    assert message in errors
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_an_order_file_gives_names_and_values_as_typed(cli):
    rows = ["No,007,size,price,ok"]
    for code in ("007", "010", "x"):
        for price in (10, 20):
            for answer in ("No", "Yes"):
                is_ok = code != "007" and price == 10 and answer == "Yes"
                rows += [
                    f"{answer},{code},{size},{price},{'Yes' if is_ok else 'No'}" for size in "12"
                ]
    Path("t.csv").write_text("\n".join(rows))
    order = "No: [No, Yes]\n007: [007, 010, x]\nsize: [2, 1]\nprice: down\nok: [No, Yes]\n"
    Path("order.yml").write_text(order)

    code, out, errors = cli("reduct", "t.csv", "--dominance", "--order", "order.yml", "--rules")
    assert code == 0, errors
    assert "reduct: No, 007, price" in out
    assert "if 007 ≤ 007 then ok is at most No" in out

    code, out, errors = cli("rules", "t.csv", "--order", "order.yml", "--save", "r.json")
    assert code == 0, errors
    assert str(load_rules("r.json")) in out
    _, out, _ = cli("predict", "r.json", "t.csv")
    decided = list(csv.DictReader(out.splitlines()))
    assert [row["predicted"] for row in decided] == [row["ok"] for row in decided]


def test_reduct_shows_the_best_supported_rules_and_how_to_get_the_rest(cli):
    def rule_lines(option):
        _, out, _ = cli("reduct", "car", option)
        assert ("add --all-rules" in out) == (option == "--rules")
        return [line for line in out.splitlines() if line.startswith("if ")]

    car = rk.datasets.load("car")
    every_rule = str(rk.reduct_rules(car, car.attributes)).splitlines()
    assert rule_lines("--all-rules") == every_rule
    assert rule_lines("--rules") == every_rule[:20]


def test_reduct_reports_merged_spellings(cli, saved):
    _, out, summary = cli("reduct", "old.csv", "--json")
    assert json.loads(out)["spellings"] == {"smoker": {"no": "No"}}
    assert "'no' as 'No' in smoker" in summary


def test_reduct_by_local_search(cli):
    _, out, _ = cli(
        "reduct", "zoo", "--method", "local_search", "--steps", 200, "--seed", 3, "--json"
    )
    found = rk.local_search_reduct(rk.datasets.load("zoo"), steps=200, seed=3)
    assert json.loads(out)["attributes"] == list(found.attributes)


def test_predict_keeps_the_spaces_around_a_cell_and_apply_reads_the_file_alike(saved, cli):
    Path("new.csv").write_text("smoker;note;dose\n yes; padded ;15,5\nYes;None;-9\n")
    assert cli("predict", "r.json", "new.csv", "--out", "out.csv")[0] == 0
    _, first, second = rows_of("out.csv", ";")
    assert first[:4] == [" yes", " padded ", "15,5", "ill"]
    decided = load_rules("r.json").apply("new.csv")
    assert decided["predicted"].tolist() == [first[3], second[3]]
    assert decided["unknown"].tolist() == ["", "dose"]
