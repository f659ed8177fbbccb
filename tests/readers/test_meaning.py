"""Cells keep their meaning, and each remedy that a message offers works."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_readers import cells, saved, workbook

import roughkit as rk
from roughkit.readers import grid, values

FOLDER = Path(__file__).parent / "inputs" / "meaning"
EXAMPLES = json.loads((FOLDER / "expected.json").read_text())
# The examples that are refused, and the options that then read them.
REMEDIES = {
    "class_first_sorted.data": {"decision": "a1"},
    "decision_recoded.csv": {"drop": "stage"},
    "thousands.csv": {"decimal": ","},
}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def column_file(folder, texts, sep=","):
    rows = "".join(f"{text}{sep}{'pq'[k % 2]}\n" for k, text in enumerate(texts))
    return saved(folder, f"a{sep}d\n{rows}")


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples(name):
    want = EXAMPLES[name]
    if name in REMEDIES:
        with pytest.raises(ValueError, match=f"{name}: .*{want['or_a_refusal_naming']}"):
            rk.read_table(FOLDER / name)
    table = rk.read_table(FOLDER / name, **REMEDIES.get(name, {}))
    assert len(table) == want["rows"]
    assert list(table.attributes) == want["attributes"]
    assert table.decision == want["decision"]
    assert len(table.classes) == want["classes"]
    assert table.complete
    for attribute, count in want.get("values", {}).items():
        assert len(set(cells(table)[attribute])) == count
    for attribute, largest in want.get("largest", {}).items():
        assert max(cells(table)[attribute]) == largest


# Spellings

SPELLINGS = st.sampled_from(
    [
        *["yes", "Yes", "YES", "yes.", "ｙｅｓ", "no", "No", "unknown", "Unknown", "A.", "A", "a"],
        *["AA", "Aa", "aa", "AaBbCc", "aabbcc", "x²", "x2", "N/A", "NA", "None", "-", "+", "*"],
        *["NaN", "#N/A", "..", "..."],
    ]
)


@given(st.lists(SPELLINGS, min_size=1, max_size=12))
def test_values_that_differ_never_become_one_without_a_report(tmp_path, texts):
    table = rk.read_table(column_file(tmp_path, ["other", *texts]), header=True, decision="d")
    merged = table.spellings.get("a", {})
    for text, value in zip(texts, cells(table)["a"][1:], strict=True):
        assert value in (merged.get(text, text), None)
        if value != text:
            assert repr(text) in table.describe()


@given(st.lists(SPELLINGS, max_size=8))
@settings(max_examples=30)
def test_other_cells_never_merge_genotypes(tmp_path, texts):
    table = rk.read_table(column_file(tmp_path, ["AA", "Aa", "aa", *texts]), decision="d")
    assert cells(table)["a"][:3] == ["AA", "Aa", "aa"]


def test_each_group_of_spellings_is_decided_by_itself(tmp_path):
    path = column_file(tmp_path, ["AA", "Aa", "Unknown", "unknown", "unknown", "AA."])
    with pytest.warns(UserWarning, match="'AA' and 'Aa' differ only in letter case"):
        table = rk.read_table(path)
    assert table.spellings == {"a": {"Unknown": "unknown", "AA.": "AA"}}
    assert len(set(cells(rk.read_table(path, keep="a"))["a"])) == 5


# Missing cells and numbers


@pytest.mark.parametrize(
    ("texts", "wanted"),
    [
        (["x", "NaN", "#N/A", "N/A", "Nan"], ["x", None, None, "N/A", "Nan"]),
        (["+", "-", "*", "+"], ["+", "-", "*", "+"]),
        (["+", "x", "*", "+"], ["+", "x", None, "+"]),
    ],
)
def test_marks_for_missing(texts, wanted, tmp_path):
    assert cells(rk.read_table(column_file(tmp_path, texts)))["a"] == wanted


@pytest.mark.parametrize("mark", ["#N/A", "N/A", "n/a", "NaN", "nan"])
def test_a_mark_for_missing_is_no_class(mark, tmp_path):
    with pytest.warns(UserWarning, match="left out 1 of 4 rows"):
        table = rk.read_table(saved(tmp_path, f"a,d\nx,p\ny,q\nx,{mark}\ny,p\n"))
    assert list(table.classes) == ["p", "q"]


@pytest.mark.parametrize("sep", [";", "\t"])
def test_a_point_that_may_mark_thousands(sep, tmp_path):
    path = column_file(tmp_path, ["1.250", "980"], sep)
    with pytest.raises(ValueError, match="line 2: '1.250' .* set decimal"):
        rk.read_table(path)
    assert cells(rk.read_table(path, decimal=","))["a"] == [1250, 980]
    assert cells(rk.read_table(path, decimal="."))["a"] == [1.25, 980]
    path = column_file(tmp_path, ["1.250", "980", "0.5"], sep)
    assert cells(rk.read_table(path))["a"] == [1.25, 980, 0.5]


def test_padded_numbers_are_announced_and_may_be_kept_as_codes():
    with pytest.warns(UserWarning, match="'length' as numbers.*keep"):
        assert rk.read_table(FOLDER / "padded_numbers.csv").numeric == ("length",)
    table = rk.read_table(FOLDER / "padded_numbers.csv", keep="length")
    assert cells(table)["length"][0] == "0520"


def test_the_summary_names_digits_that_stay_text(tmp_path):
    path = column_file(tmp_path, ["0040", "0120", "0040"])
    assert "digits kept as text in 'a'" in rk.read_table(path).describe()
    assert cells(rk.read_table(path, numeric="a"))["a"] == [40, 120, 40]


PLAIN = ["0", "-0.0", "1", "-2", "980", "1.5", "1.50", "0.125", "1.250", "1e3", "", "?", "NA", "-9"]
ODD = ["007", "+1", "1,5", "1,250", "1.234.567", "$1.250", "*", "-", "x", "1234567890123456789"]
COLUMN = st.one_of(
    st.lists(st.sampled_from(PLAIN), min_size=3, max_size=3),
    st.lists(st.sampled_from(PLAIN + ODD), min_size=3, max_size=3),
)


def outcome(path, **options):
    try:
        table = rk.read_table(path, header=True, decision="d", missing=-9, **options)
    except ValueError as error:
        return str(error)
    return repr(cells(table)), table.describe()


@given(st.lists(COLUMN, min_size=1, max_size=3), st.sampled_from(",;\t"))
@settings(max_examples=150)
def test_the_short_way_for_plain_numbers_changes_nothing(tmp_path, monkeypatch, columns, sep):
    path = tmp_path / "t.csv"
    frame = pd.DataFrame(dict(zip("abc", columns, strict=False))).assign(d=list("pqp"))
    frame.to_csv(path, sep=sep, index=False)
    short = outcome(path, sep=sep)
    with monkeypatch.context() as patch:
        patch.setattr(values, "read_plain_columns", lambda body: {})
        assert outcome(path, sep=sep) == short


@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ","), ("\t", ".")])
def test_a_wide_table_of_measurements(sep, decimal, tmp_path):
    numbers = np.random.default_rng(0).normal(size=(6, grid.LEAST_WIDE + 1))
    numbers[2, 500] = np.nan
    frame = pd.DataFrame(numbers).add_prefix("g").assign(site=list("uuvvuu"), d=list("pqpqpq"))
    frame.to_csv(tmp_path / "t.csv", sep=sep, decimal=decimal, na_rep="NA", index=False)
    table = rk.read_table(tmp_path / "t.csv")
    assert table.attributes == tuple(frame.columns[:-1])
    assert list(table.classes) == ["p", "q"]
    np.testing.assert_array_equal(table.to_frame()[list(table.numeric)], numbers)


def test_the_limit_on_columns(tmp_path):
    path = saved(tmp_path, ("1," * 100_000 + "p\n") * 2)
    with pytest.raises(ValueError, match="more than 100,000 columns"):
        rk.read_table(path, sep=",")


# Rows and columns


def test_a_list_of_all_combinations_keeps_its_last_column(tmp_path):
    rows = [f"{k >> 3},{k >> 2 & 1},{k >> 1 & 1},{k & 1},{int(k % 3 == 0)}\n" for k in range(16)]
    assert rk.read_table(saved(tmp_path, "".join(rows), "t.data")).decision == "class"


def test_a_recoded_decision_may_be_kept():
    assert "stage" in rk.read_table(FOLDER / "decision_recoded.csv", keep="stage").attributes


def test_in_few_rows_a_column_can_match_the_decision_by_chance(tmp_path):
    assert rk.read_table(column_file(tmp_path, "xy" * 10)).attributes == ("a",)
    with pytest.raises(ValueError, match="'a' repeats the decision"):
        rk.read_table(column_file(tmp_path, "xy" * 20))
    with pytest.raises(ValueError, match="'a' repeats the decision"):
        rk.read_table(saved(tmp_path, "a,d\n" + "0,well\n" * 490 + "1,ill\n" * 10))


def test_a_grade_is_no_total_but_a_row_of_means_is(tmp_path):
    rows = "a,b,d\n" + "Good,10,p\nPoor,30,q\n" * 3
    assert len(rk.read_table(saved(tmp_path, rows + "Average,35,p\n"))) == 7
    with pytest.raises(ValueError, match="line 8 looks like a total"):
        rk.read_table(saved(tmp_path, rows + "Average,20,p\n"))
    assert len(rk.read_table(saved(tmp_path, rows + "Average,20,p\nGood,10,p\n"))) == 8


def test_a_refusal_names_the_other_sheets(tmp_path):
    notes = [["made by", "the lab"], ["on", "Monday"], ["at", "noon"], ["in", "May"], ["to", "try"]]
    path = workbook(tmp_path, [["a", "d"], ["x", "p"], ["y", "q"]], before=notes)
    with pytest.raises(ValueError, match="also has 'data', which sheet selects"):
        rk.read_table(path)
    for sheet in ("data", 1, "1"):
        assert rk.read_table(path, sheet=sheet).attributes == ("a",)


STRAY = "a,d\n0.5,p\nlow,q\n0.7,p\n0.5,q\n"
MIXED_BLANKS = "a\tb\td\n" + "".join(f"{k}.5 mg\t{k % 2}\t{'pq'[k % 2]}\n" for k in range(6))
ARFF = "@relation t\n@attribute a {x,y}\n@attribute d {p,q}\n@data\nx,p\nz,q\n"
WEIGHTS = "a\tw\td\ncontinuous\tc\td\n\tweight\tclass\n1\t1\tp\n"


@pytest.mark.parametrize(
    ("content", "message", "options", "first"),
    [
        (STRAY, "list it in missing", {"missing": "low"}, 0.5),
        (STRAY, "name the column in keep", {"keep": "a"}, "0.5"),
        (MIXED_BLANKS, "name the column in keep", {"keep": "a"}, "0.5 mg"),
        (ARFF, "list it in missing", {"missing": "z"}, "x"),
        ("a:d\nx:p\ny:q\n", "name the separator with sep", {"sep": ":"}, "x"),
        ("a\td\n1,234\tp\n567\tq\n", "set decimal", {"decimal": "."}, 1234),
        ("a\td\n1,234\tp\n567\tq\n", "set decimal", {"decimal": ","}, 1.234),
        ("a;d, e\n" + "x;p, u\ny;q, v\n" * 9, "set sep", {"sep": ";"}, "x"),
        (
            'a\tb\td\n"x y"\t1\tp\nx\t2 q\n',
            "'space'",
            {"sep": "space"},
            "x y",
        ),
        ("a,d\nx,0.1\ny,0.7\nx,2.3\n", "another column as the decision", {"decision": "a"}, "x"),
    ],
)
def test_an_option_that_a_refusal_offers_works(content, message, options, first, tmp_path):
    path = saved(tmp_path, content)
    with pytest.raises(ValueError, match=message):
        rk.read_table(path)
    assert cells(rk.read_table(path, **options))["a"][0] == first


@pytest.mark.parametrize(
    ("content", "message", "old", "new"),
    [
        ("a,d\nx,p\ny,z,q\nx,p\nx,q\n", "quote any cell", "y,z", '"y,z"'),
        ("a,b,d\nx,1,p\ny,q\nx,1,p\nx,2,q\n", "complete that line", "y,q", "y,,q"),
        ("in,in,out\na,b,d\nx,1,p\ny,2,q\n", "delete any row of roles", "in,in,out\n", ""),
        ("a,a,d\nx,1,p\ny,2,q\n", "rename the column", "a,a", "a,b"),
        ('a,d\n"x,p\ny,q\n', "quotation mark", '"', ""),
        (WEIGHTS, "flag it as ignore", "weight", "ignore"),
        (ARFF.replace("z,q", "y,q,{2}"), "remove them", ",{2}", ""),
    ],
)
def test_an_edit_that_a_refusal_offers_works(content, message, old, new, tmp_path):
    with pytest.raises(ValueError, match=message):
        rk.read_table(saved(tmp_path, content))
    assert rk.read_table(saved(tmp_path, content.replace(old, new))).decision == "d"


def test_the_remedies_for_a_header_and_an_encoding(tmp_path):
    path = saved(tmp_path, "x,p\nx,q\ny,p\n")
    with pytest.warns(UserWarning, match="header=True"):
        assert rk.read_table(path).decision == "class"
    with warnings.catch_warnings(action="error"):
        assert rk.read_table(path, header=True).decision == "p"
    path = saved(tmp_path, "a,d\né,p\ny,q\n".encode("cp1252"))
    with pytest.raises(ValueError, match="name the right encoding"):
        rk.read_table(path, encoding="utf-8")
    assert cells(rk.read_table(path, encoding="cp1252"))["a"] == ["é", "y"]
