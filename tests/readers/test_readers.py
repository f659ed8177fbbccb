import json

import openpyxl
import pandas as pd
import pytest

import roughkit as rk
from roughkit.readers import grid

ROWS = [
    ["größe", "colour", "dose", "Class"],
    [1.5, "None", 1, "café"],
    [2.25, "NA", 2, "thé"],
    ["NA", "?", 1, "café"],
    [1200.5, "red", "", "thé"],
]
CLEAN = "\n".join(",".join(map(str, row)) for row in ROWS) + "\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = {
    "größe": [1.5, 2.25, None, 1200.5],
    "colour": ["None", "NA", None, "red"],
    "dose": [1, 2, 1, None],
    "Class": ["café", "thé", "café", "thé"],
}
ARFF = """% a note
@relation t
@attribute 'größe' integer
@attribute colour string
@attribute dose {1,2}
@attribute Class {café,thé}
@data
"""


def cells(table):
    return {
        name: [None if pd.isna(v) else v for v in column]
        for name, column in table.to_frame().items()
    }


def saved(folder, content, name="t.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def workbook(folder, rows, before=()):
    book = openpyxl.Workbook()
    for row in before:
        book.active.append(row)
    page = book.create_sheet("data")
    for row in rows:
        page.append([cell if cell != "" else None for cell in row])
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


FORMS = {
    **{encoding: CLEAN.encode(encoding) for encoding in ["utf-8", "utf-8-sig", "utf-16", "cp1252"]},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": SEMICOLONS,
    "thousands": SEMICOLONS.replace("1200", "1.200"),
    "quoted thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "separator line": "sep=;\n" + SEMICOLONS,
    "spaces": CLEAN.replace(",", " , "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "title": "Trial, spring\n\n" + CLEAN,
    "padded title": "Trial,,,\n" + CLEAN,
    "note below": CLEAN + "\nSource: the lab\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "row labels": "".join(
        f"{label},{line}\n" for label, line in zip(["", *"0123"], CLEAN.splitlines(), strict=True)
    ),
    "full-width digits": CLEAN.replace("2.25", "２．２５"),
}


@pytest.mark.parametrize("form", FORMS)
def test_ways_of_saving_text(form, tmp_path):
    table = rk.read_table(saved(tmp_path, FORMS[form], "t.txt"), decision="class")
    assert cells(table) == EXPECTED
    assert table.numeric == ("größe",)


def test_workbooks(tmp_path):
    path = workbook(tmp_path, [["Trial"], [], *(["", *row] for row in ROWS)], before=[["Read me"]])
    assert cells(rk.read_table(path)) == cells(rk.read_table(path, sheet="data")) == EXPECTED
    with pytest.raises(ValueError, match="did you mean 'data'"):
        rk.read_table(path, sheet="date")
    with pytest.raises(ValueError, match="line 6: the formula in A6 has no saved value"):
        rk.read_table(workbook(tmp_path, [*ROWS, ["=1+1", "red", 1, "thé"]]))


def test_a_cell_merged_downwards_holds_for_all_its_rows(tmp_path):
    rows = [
        ["Trial"],
        ["site", "dose", "d"],
        ["north", 1, "p"],
        [None, 2],
        [None, 3, "q"],
        [None, 4, "p"],
    ]
    book = openpyxl.load_workbook(path := workbook(tmp_path, rows))
    for span in ["A1:C1", "A3:A5", "C3:C4"]:
        book["data"].merge_cells(span)
    book.save(path)
    assert cells(rk.read_table(path)) == {
        "site": ["north"] * 3 + [None],
        "dose": [1, 2, 3, 4],
        "d": list("ppqp"),
    }


def test_arff(tmp_path):
    text = ARFF + "1.5,None,1,café\n2.25,NA,2,thé\n?,?,1,café\n1200.5,red,?,thé\n"
    assert cells(rk.read_table(saved(tmp_path, text, "t.arff"))) == EXPECTED | {
        "dose": ["1", "2", "1", None]
    }


def test_plain_text_is_reported_as_ascii(tmp_path):
    assert "encoding ascii" in rk.read_table(saved(tmp_path, "a,d\nx,p\ny,q\n")).describe()


def test_gbk(tmp_path):
    table = rk.read_table(saved(tmp_path, "天气,温度,打球\n晴,高,否\n雨,低,是\n".encode("gbk")))
    assert cells(table) == {"天气": ["晴", "雨"], "温度": ["高", "低"], "打球": ["否", "是"]}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("płeć,ból\nmężczyzna,żaden\nkobieta,częsty\n", "cp1250"),
        ("давление,боль\nвысокое,да\nнизкое,нет\n", "cp1251"),
    ],
)
def test_polish_and_russian(text, encoding, tmp_path):
    assert cells(rk.read_table(saved(tmp_path, text.encode(encoding)))) == cells(
        rk.read_table(saved(tmp_path, text))
    )


def test_files_without_a_header(tmp_path):
    text, expected = (
        "x,1,p\ny,2,q\nx,3,p\n",
        {"a1": list("xyx"), "a2": [1, 2, 3], "class": list("pqp")},
    )
    assert cells(rk.read_table(saved(tmp_path, text, "t.data"))) == expected
    assert cells(rk.read_table(saved(tmp_path, text), header=False)) == expected
    with pytest.warns(UserWarning, match="line 1 looks like data"):
        assert cells(rk.read_table(saved(tmp_path, text))) == expected


def test_options(tmp_path):
    table = rk.read_table(
        saved(tmp_path, CLEAN),
        missing=["None", 2],
        numeric=["dose"],
        drop="größe",
        decision="CLASS",
    )
    assert cells(table) == {
        "colour": [None, "NA", None, "red"],
        "dose": [1, None, 1, None],
        "Class": EXPECTED["Class"],
    }
    assert table.numeric == ("dose",)


def test_codes_with_leading_zeros_stay_apart(tmp_path):
    assert cells(rk.read_table(saved(tmp_path, "code,d\n01,p\n1,q\n001,p\n")))["code"] == [
        "01",
        "1",
        "001",
    ]


@pytest.mark.parametrize(
    "values",
    [["None", "1", "2", "1"], ["1.1", "1.10"] * 2, ["$5", "€5", "5%", "$5"], ["--5", "5"] * 2],
)
def test_classes_are_never_dropped_or_merged(values, tmp_path):
    assert (
        cells(rk.read_table(saved(tmp_path, "a,d\n" + "".join(f"x,{v}\n" for v in values))))["d"]
        == values
    )


def test_a_sparse_first_row_is_no_title(tmp_path):
    assert len(rk.read_table(saved(tmp_path, "1,,,,p\n2,1,1,1,q\n1,2,2,2,p\n"), header=False)) == 3


def test_titles_and_totals_as_wide_as_the_table(tmp_path):
    rows = "".join(f"{'xy'[k % 2]},{k % 3},{'pq'[k % 2]}\n" for k in range(8))
    for text in (f"Hospital A, ward 3, 2024\n\na,b,d\n{rows}", f"a,b,d\n\n{rows}"):
        table = rk.read_table(saved(tmp_path, text))
        assert (table.attributes, len(table)) == (("a", "b"), 8)
    with pytest.raises(ValueError, match="line 11 looks like a total"):
        rk.read_table(saved(tmp_path, f"a,b,d\n{rows}\nTotal,7,6\n"))


def test_commas_inside_cells_of_two_columns(tmp_path):
    text = "City, State\tClass\n" + "Austin, TX\ta\nReno, NV\tb\n" * 9
    assert list(rk.read_table(saved(tmp_path, text, "t.tsv")).classes) == ["a", "b"]
    with pytest.raises(ValueError, match="could be the separator"):
        rk.read_table(saved(tmp_path, text.replace("\t", ";")))


def test_identifiers_and_rows_without_a_decision_are_left_out(cli, here):
    saved(here, "id,answer,d\n" + "".join(f"{k},{k % 2},{'pq?'[k % 3]}\n" for k in range(12)))
    with (
        pytest.warns(UserWarning, match="left out 4 of 12"),
        pytest.warns(UserWarning, match="left out 'id'"),
    ):
        assert rk.read_table("t.csv").attributes == ("answer",)
    _, out, errors = cli("reduct", "t.csv", "--json")
    assert json.loads(out)["left_out"] == ["id"]
    assert "left out as identifiers: id" in errors
    assert json.loads(cli("reduct", "t.csv", "--json", "--keep", "ID")[1])["attributes"] == ["id"]


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (
            "Class,a,b\np,x,u\nq,y,v\n",
            "'b', may not be the decision: .* 'Class'",
            {"decision": "b"},
        ),
        (
            "a,d,remarks\n" + "x,p,checked\ny,q,checked\n" * 2,
            "only value is 'checked'",
            {"decision": "d"},
        ),
        (
            "a,d,notes\n" + "x,p,\ny,q,\n" * 3 + "x,p,late\ny,q,ill\n",
            "missing in 6 of 8",
            {"decision": "d"},
        ),
        ("a,d,n\nx,p,1\ny,q,2\nx,p,3\ny,q,4\n", "4 values in 4 rows", {"decision": "d"}),
        ("p,y,n\nq,n,?\np,y,y\nq,n,n\n", "missing in 1 of 4", {"decision": "a1"}),
        ("1,0,1\n2,1,0\n3,1,1\n" * 2, "'a1' looks like a class", {"decision": "class"}),
        ("a,b,d\n" + "x,1,1\nx,2,2\n" * 10, "'b' repeats the decision", {"keep": "b"}),
        ("a,d\n0.5,p\n<0.1,q\n0.7,p\n0.5,q\n", "line 3: .* '<0.1' is not one", {"keep": "a"}),
        (
            "a,d\n" + "".join(f"{k}.5 mg,{k % 2}\n" for k in range(6)),
            "measurements within text",
            {"keep": "a"},
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:line 1 looks like data")
def test_what_is_probably_not_meant_is_refused_until_it_is_said(text, message, remedy, tmp_path):
    with pytest.raises(ValueError, match=message):
        rk.read_table(saved(tmp_path, text))
    assert (
        "assumed" not in rk.read_table(saved(tmp_path, text), **remedy).describe()
        or "keep" in remedy
    )


SIX = "a,b,d\n" + "x,1,0\ny,2,1\n" * 3


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,d\nx,p\n*,q\ny,p\n", ["x", None, "y"]),
        ("a,d\n1.5,p\n*,q\n2,p\n", [1.5, None, 2]),
        ("a,d\n*,p\n**,q\n***,p\n", ["*", "**", "***"]),
        ('"a","d"\n"NA","p"\nNA,"q"\n"x,NA,y","p"\n', ["NA", None, "x,NA,y"]),
        ('"a" "d"\n"r1" "x y" "p"\n"r2" NA "q"\n', ["x y", None]),
        (
            "a,d\nYes,p\nyes,q\nno,p\nNO,q\nyes,p\nyes.,q\n",
            ["yes", "yes", "no", "no", "yes", "yes"],
        ),
        ("a,d\nclay,p\nｃｌａｙ,q\nclay,p\n", ["clay"] * 3),
        ("a,d\nAa,p\nAA,q\naa,p\n", ["Aa", "AA", "aa"]),
        ("a,d\nAABBCC,p\nAaBbCc,q\naabbcc,p\n", ["AABBCC", "AaBbCc", "aabbcc"]),
        ("a,d\nx,p\ny,q\na,d\nx,p\n", ["x", "y", "x"]),
    ],
)
@pytest.mark.filterwarnings("ignore:in column 'a'")
def test_what_cells_mean(text, values, tmp_path):
    assert cells(rk.read_table(saved(tmp_path, text)))["a"] == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (SIX + "Total,3,1\n", "line 8 looks like a total"),
        (SIX + "wszystkie,9,3\n", "line 8 looks like a total"),
        (SIX + "\na,rows,share\nx,3,half\ny,3,half\n", "line 9 .* second table"),
        ("Condition,Condition,Decision\n" + SIX, "delete any row of roles"),
        ("Conditions,,Decision\n" + SIX, "delete any row of roles"),
        ("a,b,d\n", "no rows below the header on line 1"),
        (
            "Title\n\na,b,d\n1,2,p\n\n1,q\n2,2,p\n3,2,p\n",
            "line 6 has 2 cells where the other rows have 3",
        ),
        ('a,b,d\n"two\nlines",2,p\n1,2,3,q\n2,2,p\n', "line 4 has 4 cells"),
        ("\na,a,d\n1,2,p\n", "line 2: duplicate column name 'a'"),
        ('a,b,d\n1,2,p\n1,2,"q\n2,2,p\n3,1,q\n', "line 3.*quotation mark"),
        ("a,d\nx,0.1\ny,0.7\nz,2.3\n", "decision 'd' is continuous"),
        ("a\td\n1,234\tp\n567\tq\n", "line 2: '1,234' in column 'a' is ambiguous"),
        (
            "a,d\n1.5,p\n2.5,q\n3..5,p\n4.5,q\n5.5,p\n",
            "line 4: column 'a' holds numbers, but '3..5'",
        ),
        ("a,d\n" + "x,p\n" * 200 + "y\0,q\n", "line 202 holds a NUL"),
        (b"\xd0\xcf\x11\xe0" + bytes(range(256)), "not a text file"),
    ],
)
def test_refusals_name_the_cause_and_the_place(content, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        rk.read_table(saved(tmp_path, content))


@pytest.mark.parametrize(
    ("limit", "what"),
    [("MOST_ROWS", "rows"), ("MOST_COLUMNS", "columns"), ("MOST_UNPACKED_BYTES", "bytes")],
)
def test_limits(limit, what, tmp_path, monkeypatch):
    monkeypatch.setattr(grid, limit, 3)
    with pytest.raises(ValueError, match=f"more than 3 {what}"):
        rk.read_table(workbook(tmp_path, ROWS) if "BYTES" in limit else saved(tmp_path, CLEAN))


@pytest.mark.parametrize(
    "text",
    [
        "a,1.5\nb,2\n",
        "attribute,cost\na,1.5\nb,2\n",
        "\ufeffa;1,5\r\nb;2\r\n",
        "a\t$1.50\nb\t$2.00",
        "# format: 1\na,1.5\nb,2\n",
        "# format: 1,\na,1.5\nb,2\n",
    ],
)
def test_cost_files(text, tmp_path):
    assert rk.read_costs(saved(tmp_path, text)) == {"a": 1.5, "b": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1\nb,-2\n", "line 2: the cost of 'b'"),
        ("a,1\nb,x\n", "line 2"),
        ("a,1\na,2\n", "second cost"),
        ("# format: 2\na,1\n", "newer roughkit"),
    ],
)
def test_bad_cost_files(text, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        rk.read_costs(saved(tmp_path, text))


def test_reduct_command(cli, here):
    saved(here, "a,b,d\n0,0,p\n1,1,q\n0,0,p\n")
    saved(here, "a,5\nb,2\n", "costs.csv")
    code, out, errors = cli("reduct", "t.csv", "--costs", "costs.csv", "--json")
    answer = json.loads(out)
    assert [answer[key] for key in ("attributes", "cost", "dependency", "optimal", "rows")] == [
        ["b"],
        2,
        1,
        True,
        3,
    ]
    assert code == 0
    assert "encoding" in errors
    assert "classes p (2), q (1)" in errors
    assert "if a = 0 then d = p" in cli("reduct", "t.csv", "--rules", "--method", "greedy")[1]


def test_every_answer_names_its_binning(cli):
    assert "proven optimal, with binning mdl" in cli("reduct", "iris")[1]
    assert (
        json.loads(cli("reduct", "iris", "--discretize", "none", "--json")[1])["binning"] == "none"
    )
    assert "binning quantile:3" in repr(rk.forward_reduct(rk.discretize(rk.datasets.load("iris"))))


def test_reduct_command_within_a_budget(cli):
    answer = json.loads(cli("reduct", "weather", "--budget", "2", "--json")[1])
    assert (answer["attributes"], answer["optimal"]) == (["outlook", "humidity"], True)
    assert "nothing within the budget" in cli("reduct", "weather", "--budget", "0.5")[1]
    assert "leave out --method" in cli("reduct", "weather", "--budget", "2", "--epsilon", "0.1")[2]


def test_fuzzy_rules_fit_seven_rows(cli, here):
    saved(here, "x,y,d\n0.1,5,p\n0.2,1,p\n0.3,4,p\n2.1,1,q\n2.2,5,q\n4.5,4,p\n4.6,1,p\n")
    rules = json.loads(cli("reduct", "t.csv", "--fuzzy", "--rules", "--json")[1])["rules"]
    assert sum(rule["support"] for rule in rules) == 7


def test_reduct_command_explains_surprises(cli, here):
    saved(here, "a,b,d\n0,0,p\n\n0,1,p\n1,0,q\n?,?,r\n")
    out = cli("reduct", "t.csv")[1]
    assert "has 0 rows. With missing as a value of its own it would have 4" in out
    assert "line 6 (2 of 2 cells missing)" in out
    assert "The reduct is empty" in out
    assert "reduct: a\n" in cli("reduct", "t.csv", "--on-missing", "drop")[1]
    saved(here, "x,d\n0.1,p\n0.2,q\n0.3,p\n0.4,q\n")
    out = cli("reduct", "t.csv")[1]
    assert "1 before binning and 0 after" in out
    assert "one bin, so their numbers tell no rows apart: x" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["none.csv"], "no such file"),
        (["t.csv", "--decision", "clas"], "did you mean 'Class'"),
        (["t.csv", "--alpha", "2"], "alpha must be"),
        (["t.csv", "--method", "decomposition"], "--on-missing drop"),
        (["t.csv", "--bins", "3"], "unrecognized arguments"),
    ],
)
def test_reduct_command_refuses_in_one_line(arguments, message, cli, here):
    saved(here, CLEAN)
    code, out, errors = cli("reduct", *arguments)
    assert (code, out, errors.count("\n")) == (2, "", 1)
    assert message in errors
