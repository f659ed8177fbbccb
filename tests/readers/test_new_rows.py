"""New rows are read in the terms of the rows learnt from."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from test_readers import cells, saved, workbook

import roughkit as rk
from roughkit.readers import read_new_rows, read_test_table

TRAIN = "smoker,gene,dose,code,d\nYes,AA,1.5,01,Ill\nNo,aa,-9,02,Well\nYes,AA,2.5,01,Ill\n"
pytestmark = pytest.mark.filterwarnings("ignore:in column 'gene'")


def learnt(folder, text=TRAIN, name="train.csv", **options):
    """The table, with its notation as saved rules give it back."""
    table = rk.read_table(saved(folder, text, name), **options)
    return replace(table, notation=json.loads(json.dumps(dict(table.notation))))


def new_values(folder, text, like, names=None):
    names = like.attributes if names is None else names
    rows = read_new_rows(saved(folder, text), like, names)
    return {name: [None if pd.isna(v) else v for v in rows.values[name]] for name in names}


def test_a_test_file_takes_the_spellings_and_kinds_of_training(tmp_path):
    like = learnt(tmp_path, missing=-9)
    path = saved(tmp_path, "D,code,dose,gene,smoker\nill.,10,-9.0,Aa,yes\nwell.,11,2,AA,yes\n")
    with pytest.warns(UserWarning, match="'yes' as 'Yes' in smoker"):
        table = read_test_table(path, like)
    assert cells(table) == {
        "smoker": ["Yes", "Yes"],
        "gene": ["Aa", "AA"],
        "dose": [None, 2],
        "code": ["10", "11"],
        "d": ["Ill", "Well"],
    }
    assert table.numeric == ("dose",)


@pytest.mark.parametrize(
    ("train", "test", "wanted"),
    [
        ("0 0:1 1:2 2:3\n1 0:4 2:5\n", "0 1:7\n1 1:8\n", [[0, 0], [7, 8], [0, 0]]),
        ("0 1:1 2:2 3:3\n1 1:4 3:5\n", "0 2:7 9:1\n1 2:8\n", [[0, 0], [7, 8], [0, 0]]),
        ("0 1:1 2:2\n1 1:4 2:5\n", "0 0:9 1:7\n1 2:8\n", [[7, 0], [0, 8]]),
    ],
)
def test_libsvm_features_keep_their_numbers(train, test, wanted, tmp_path):
    table = read_test_table(saved(tmp_path, test), learnt(tmp_path, train))
    assert list(cells(table).values()) == [*wanted, [0, 1]]


def test_every_row_and_cell_stays_as_written(tmp_path):
    text = ",note,dose,note\n007,=1+1,1.50,'x'\n008,,NA,\n009,,,\nTotal,,1.50,\n"
    rows = read_new_rows(saved(tmp_path, text), learnt(tmp_path), ["dose"])
    assert rows.cells.to_csv(index=False, lineterminator="\n") == text
    assert rows.values["dose"].isna().tolist() == [False, True, True, False]
    assert rows.separator == ","


def test_notes_are_left_out_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="left out line 4, as titles or notes"):
        found = new_values(tmp_path, "id,dose\n1,2\n\nSource: us\n", learnt(tmp_path), ["dose"])
    assert found == {"dose": [2]}


def test_a_workbook_of_new_rows(tmp_path):
    path = workbook(tmp_path, [["id", "dose"], [7, 2.5]])
    rows = read_new_rows(path, learnt(tmp_path), ["dose"])
    assert rows.cells.to_numpy().tolist() == [["7", "2.5"]]
    assert rows.values["dose"].tolist() == [2.5]


def test_one_column_or_none_is_enough(tmp_path):
    like = learnt(tmp_path)
    assert new_values(tmp_path, "smoker\nYes\nYes\n", like, ["smoker"]) == {"smoker": ["Yes"] * 2}
    assert len(read_new_rows(saved(tmp_path, "a,b\nx,1\nx,2\n"), like, []).values) == 2


def test_the_decimal_mark_and_the_star_are_those_of_training(tmp_path):
    like = learnt(tmp_path, "a;b;c;d\n1,5;*;x;p\n2,5;/;y;q\n")
    found = new_values(tmp_path, "a;b;c\n1.250;*;*\n980;x;*\n", like)
    assert found == {"a": [1250, 980], "b": ["*", "x"], "c": [None, None]}
    assert new_values(tmp_path, "a,b\n1.250,*\n", like, ["a"]) == {"a": [1.25]}


def test_a_binned_column_holds_numbers(tmp_path):
    like = rk.discretize(learnt(tmp_path))
    assert new_values(tmp_path, "dose,x\n007,u\n-,u\n", like, ["dose"]) == {"dose": [7, None]}


@pytest.mark.parametrize("text", ["x,1\ny,2\n", "?,x,1\n?,y,2\n", ",x,1\n,y,2\n"])
def test_without_a_header_the_decision_may_be_absent(text, tmp_path):
    like = learnt(tmp_path, "p,x,1\nq,y,2\n", "train.data", decision="a1")
    assert new_values(tmp_path, text, like) == {"a2": ["x", "y"], "a3": [1, 2]}
    with pytest.raises(ValueError, match="4 columns with no names.* had 3"):
        new_values(tmp_path, "p,x,1,1\nq,y,2,2\n", like)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("smoker,gene\nYes,AA\n", "no column 'dose'; its columns are 'smoker', 'gene'"),
        ("dose,dose\n1,2\n", "duplicate column name 'dose'"),
        ("dose,x\n1,u\nmuch,u\n", "line 3: column 'dose' holds numbers, but 'much'"),
    ],
)
def test_refusals(text, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        new_values(tmp_path, text, learnt(tmp_path), ["dose"])
