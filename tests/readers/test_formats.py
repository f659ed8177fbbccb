"""Each format is read to the right values, within the limits, and damage gets one line."""

import io
import json
import random
import traceback
import warnings
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
from test_readers import cells, saved, workbook

import roughkit as rk
from roughkit.readers import grid

INPUTS = Path(__file__).parent / "inputs"
EXAMPLES = json.loads((INPUTS / "expected.json").read_text())
pytestmark = pytest.mark.filterwarnings("ignore:line . looks like data")


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples(name):
    want = EXAMPLES[name]
    table = rk.read_table(INPUTS / name, **want["options"])
    assert (len(table), list(table.attributes), table.decision) == (
        want["rows"],
        want["attributes"],
        want["decision"],
    )
    assert list(table.numeric) == want["numbers"]
    assert len(table.classes) == 2
    assert table.to_frame()[want["numbers"]].sum().sum() == pytest.approx(want["sum"])


# Silent misreads


def test_typed_cells_never_pass_through_text(tmp_path):
    rows = [
        [1.125, 1 / 3, "1,2", 0, True],
        [2.25, 0.3, "1,10", 0, False],
        ["3,5", 1e-300, "1,1", 0, True],
    ]
    assert cells(rk.read_table(workbook(tmp_path, [["a", "b", "c", 2024, "d"], *rows]))) == {
        "a": [1.125, 2.25, 3.5],
        "b": [1 / 3, 0.3, 1e-300],
        "c": ["1,2", "1,10", "1,1"],
        "2024": [0, 0, 0],
        "d": ["TRUE", "FALSE", "TRUE"],
    }


def test_lists_in_one_column_do_not_make_thousands_of_another(tmp_path):
    path = saved(tmp_path, 'a,b,d\n1.125,"1,2",p\n2.250,"2,3",q\n')
    with pytest.raises(ValueError, match="line 2: '1.125' in column 'a' is ambiguous"):
        rk.read_table(path)
    assert cells(rk.read_table(path, decimal=".")) == {
        "a": [1.125, 2.25],
        "b": ["1,2", "2,3"],
        "d": ["p", "q"],
    }


def test_padded_measurements_are_numbers_and_padded_codes_can_be(tmp_path):
    path = saved(tmp_path, "a,b,c,d\n0095.45,007,-01.5,p\n0100,012,002.0,q\n")
    assert cells(rk.read_table(path)) == {
        "a": [95.45, 100],
        "b": ["007", "012"],
        "c": [-1.5, 2],
        "d": ["p", "q"],
    }
    assert cells(rk.read_table(path, numeric="b"))["b"] == [7, 12]


def test_only_a_decision_is_named_class(tmp_path):
    path = saved(tmp_path, "p,1,2\nq,1,3\n", "t.data")
    assert list(cells(rk.read_table(path, decision="a1"))) == ["a2", "a3", "a1"]
    assert list(cells(rk.read_table(path, decision="a1", drop="a3"))) == ["a2", "a1"]
    assert list(cells(rk.read_table(path, decision="class"))) == ["a1", "a2", "class"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("'a','d'\n'x y','p'\nO'Brien,q\n", ["x y", "O'Brien"]),
        ("'a', 'd'\n'x, y', 'p'\n'?', 'q'\n", ["x, y", None]),
        ("a,d\n's-Gravenhage,p\n5',q\n", ["'s-Gravenhage", "5'"]),
        ("a d\n'x y' p\n'z' q\n", ["x y", "z"]),
        ('a d\n"x y" p\nz q\n', ["x y", "z"]),
        ('a,d\n"x,y\nz,w,v",p\n"""",q\n', ["x,y\nz,w,v", '"']),
    ],
)
def test_quotes(text, values, tmp_path):
    assert cells(rk.read_table(saved(tmp_path, text))) == {"a": values, "d": ["p", "q"]}


def test_stray_quotes_never_swallow_rows_in_silence(tmp_path):
    with pytest.raises(ValueError, match="line 2.*quotation mark"):
        rk.read_table(saved(tmp_path, 'a,d\n"x,p\ny,q\n"z",p\nx,q\n'))
    with pytest.raises(ValueError, match="one row of lines 2 to 4"):
        rk.read_table(saved(tmp_path, 'a,d\n",p\ny,q\n",p\nx,q\n'))


@pytest.mark.parametrize(
    "text",
    [
        "a b d\n1.5 2 p\n2.25 30 q\n",
        "   a    b  d  \r\n 1.5    2  p\r\n2.25   30  q\r\n\r\n",
        "a\tb d\n1.5\t2 p\n2.25 30\tq\n",
        "a b\td\n1.5 2\tp\n2.25 30\tq\n",
        "a\t\tb\td\n1.5\t2\tp\n2.25\t\t30\tq\n",
        "a b d\n1,5 2 p\n2,25 30 q\n",
        "# measured in May, by hand\na b d\n1.5 2 p\n2.25 30 q\n",
        "a | b | d\n1.5|2|p\n2.25|30|q\n",
        "```csv\na,b,d\n1.5,2,p\n2.25,30,q\n```\n",
    ],
)
def test_separators(text, tmp_path):
    assert cells(rk.read_table(saved(tmp_path, text, "t.txt"))) == {
        "a": [1.5, 2.25],
        "b": [2, 30],
        "d": ["p", "q"],
    }


def test_spaces_within_cells_between_tabs(tmp_path):
    table = rk.read_table(saved(tmp_path, "ward name\td\nward 3\tp\nward 4\tq\n"))
    assert cells(table) == {"ward name": ["ward 3", "ward 4"], "d": ["p", "q"]}
    path = saved(
        tmp_path, "a\tb d\n" + "".join(f"{k % 2}\t{k}.5 {'pq'[k % 2]}\n" for k in range(8))
    )
    with pytest.raises(ValueError, match="8 values in 8 rows, such as '0.5 p'"):
        rk.read_table(path)
    assert list(rk.read_table(path, sep="space").classes) == ["p", "q"]


def test_the_summary_names_counts_that_are_not_binned(tmp_path):
    path = saved(tmp_path, "hits,grade,d\n0,1,p\n0,2,q\n3,3,p\n250,1,q\n")
    assert "whole numbers, not binned: hits, grade" in rk.read_table(path).describe()
    for numeric, binned in [("hits", ("hits",)), ("all", ("hits", "grade"))]:
        table = rk.read_table(path, numeric=numeric)
        assert table.numeric == table.with_numbers().numeric == binned


# Formats that declare their columns

HEAD = (
    "@RELATION t\n@ATTRIBUTE 'a b'\tINTEGER % a note\n"
    "@attribute c {'x, y', 1, \"50%\"}\n@attribute d {p,q}\n@data\n"
)
WANTED = {"a b": [0, 7, None], "c": ["x, y", "50%", "1"], "d": ["p", "q", "q"]}
KEEL = (
    "@relation t\n@attribute d{p,q}\n@attribute id real\n"
    "@attribute a integer[0,7]\n@attribute e {u, v w}\n"
)
RSESLIB = (
    "\\beginheader\n# a note\nmissing_value ?, MISSING\n"
    "id skip\na c, nu\nd dec, nom\nb nominal\n\\endheader\n"
)
ORANGE = "id\td\ta\tb\tnote\tw\nd\tp q\tc\td\tstring\tc\nmeta\tclass\tunit=m\t\t\ti\n"
DECLARED = {
    "arff": (HEAD + "0,'x, y',p % it's so\n% 1,1,p\n007, \"50%\", q\n?,1,q\n", WANTED),
    "tabs.arff": (HEAD + "0\t'x, y'\tp\n7 '50%' q\n?\t1,q\n", WANTED),
    "sparse.arff": (HEAD + "{}\n{0 7, 1 '50%', 2 q}\n{0 ?,1 1,2 q}\n", WANTED),
    "keel.dat": (
        KEEL + "@inputs a, e\n@output d\n@data\np, 1, <null>, v w\nq, 2, 7, u\n",
        {"a": [None, 7], "e": ["v w", "u"], "d": ["p", "q"]},
    ),
    "rseslib.dat": (
        RSESLIB + "1 0 p 1\n# a note\n2\tMISSING q 2\n",
        {"a": [0, None], "b": ["1", "2"], "d": ["p", "q"]},
    ),
    "commas.dat": (
        RSESLIB + "1,0,p,1.\n2,?,q,2.\n",
        {"a": [0, None], "b": ["1", "2"], "d": ["p", "q"]},
    ),
    "prefixes.csv": (
        "C#a,cD#d,mS#note,D#b\n0,p,x,1\n?,q,y,2\n",
        {"a": [0, None], "b": ["1", "2"], "d": ["p", "q"]},
    ),
    "reversed.csv": (
        "C#a,Dc#d,i#note,D#b\n0,p,x,1\n?,q,y,2\n",
        {"a": [0, None], "b": ["1", "2"], "d": ["p", "q"]},
    ),
    "letters.csv": (
        "a,d,note,b\nC,cD,mS,D\n0,p,x,1\n?,q,y,2\n",
        {"a": [0, None], "b": ["1", "2"], "d": ["p", "q"]},
    ),
    "types.tab": ("a\td\ncontinuous\tdiscrete\n0\tp\n?\tq\n", {"a": [0, None], "d": ["p", "q"]}),
    "lers.txt": (
        "! a note\n< x a d >\n[ n a\nd ]\n1 0.5 p\n2 * q\n",
        {"a": [0.5, None], "d": ["p", "q"]},
    ),
    "sparse.libsvm": (
        "+1 1:0.5\n-1 2:1\n1\n",
        {"a1": [0.5, 0, 0], "a2": [0, 1, 0], "class": [1, -1, 1]},
    ),
    "orange.tab": (
        ORANGE + "1\tp\t0\t1.5\tx\t1\n\n2\tq\t~\n",
        {"a": [0, None], "b": ["1.5", None], "d": ["p", "q"]},
    ),
}


@pytest.mark.parametrize("name", DECLARED)
def test_declarations_hold(name, tmp_path):
    text, wanted = DECLARED[name]
    table = rk.read_table(saved(tmp_path, "\ufeff" + text.replace("\n", "\r\n"), f"t.{name}"))
    assert cells(table) == wanted
    assert table.numeric == (next(iter(wanted)),)


def test_one_of_several_outputs_is_chosen(tmp_path):
    path = saved(tmp_path, KEEL + "@inputs a\n@outputs d, e\n@data\np, 1, 0, u\n", "t.dat")
    with pytest.raises(ValueError, match="several outputs, 'd', 'e'"):
        rk.read_table(path)
    table = rk.read_table(path, decision="e")
    assert cells(table) == {"a": [0], "e": ["u"]}
    assert "left out 'd', 'id'" in table.describe()


def test_a_plain_table_may_end_in_tab(tmp_path):
    assert len(rk.read_table(saved(tmp_path, "a\td\nc\td\nx\tc\n", "t.tab"))) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "0,1,p\n0,1,p, {2}\n", "line 7 ends in a row weight"),
        (HEAD + "{0 1}, {0.5}\n", "line 6 ends in a row weight"),
        (HEAD + "{3 1}\n", "line 6: a sparse row"),
        (HEAD + "0,1\n", "line 6 has 2 values where 3"),
        (HEAD + "0,1,p\n0,2,p\n", "line 7: '2' is not a declared value of 'c'"),
        (HEAD + "x,1,p\n", "line 6: column 'a b' holds numbers, but 'x'"),
        (HEAD, "no rows of data"),
        ("@relation t\n@data\n{}\n", "declares no attribute"),
        ("@relation t\n@attribute bag relational\n", "line 2: expected"),
        (KEEL + "@inputs z\n", "line 6: 'z' is not a declared attribute"),
        ("a\tw\td\ncontinuous\tc\td\n\tweight\tclass\n1\t1\tp\n", "'w' holds row weights"),
        ("\\beginheader\na numeric\nd decision nominal\n1 p\n", "line 4: expected .endheader"),
        ("1 1:0.5 3000000:2\n-1 2:1\n", "more than 100,000 columns"),
        ("< a a d >\n[ size mood ]\nbig red calm\n", "LERS"),
    ],
)
def test_refusals(text, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        rk.read_table(saved(tmp_path, text, "t.dat"))


# MATLAB

X, Y = np.array([[1.125, 0], [np.nan, 1 / 3], [0, 0]]), np.array([[1], [2], [1]])


def matlab(folder, **arrays):
    scipy.io.savemat(folder / "t.mat", arrays, do_compression=True)
    return folder / "t.mat"


@pytest.mark.parametrize(
    "arrays",
    [
        {"gnd": Y.astype(np.uint8), "fea": X, "k": 3, "title": "trial"},
        {"fea": scipy.sparse.csc_array(X), "gnd": scipy.sparse.csc_array(Y * 1.0)},
        {"fea": X.T, "gnd": Y.T},
        {"data": np.hstack([X, Y])},
        {"set": {"X": X, "y": Y}},
        {"X": X, "y": Y, "names": np.array(["u", "v"], object)},
    ],
)
def test_matlab(arrays, tmp_path):
    table = rk.read_table(matlab(tmp_path, **arrays))
    assert cells(table) == {"a1": [1.125, None, 0], "a2": [0, 1 / 3, 0], "class": [1, 2, 1]}


def test_matlab_labels_may_be_text(tmp_path):
    for labels in (np.array(["p", "qq", "p"], object), np.array(["p", "qq", "p"])):
        assert cells(rk.read_table(matlab(tmp_path, X=X, y=labels)))["class"] == ["p", "qq", "p"]


def test_matlab_never_guesses_between_arrays(tmp_path):
    path = matlab(tmp_path, X=X, Y=Y, Z=Y + 5)
    with pytest.raises(ValueError, match=r"X \(3x2\), Y \(3\), Z \(3\).*--sheet X,Y"):
        rk.read_table(path)
    assert list(rk.read_table(path, sheet="X,Z").classes) == [6, 7]
    with pytest.raises(ValueError, match="sheet must name a matrix"):
        rk.read_table(path, sheet="Y,X")
    with pytest.raises(ValueError, match="several arrays"):
        rk.read_table(matlab(tmp_path, X=X, Y=np.ones(7)))
    with pytest.raises(ValueError, match="version 7.3"):
        rk.read_table(saved(tmp_path, b"MATLAB 7.3 MAT-file".ljust(600), "t.mat"))


def test_fold_numbers_are_no_labels(tmp_path):
    assert list(rk.read_table(matlab(tmp_path, X=X, Y=Y, fold=Y + 5)).classes) == [1, 2]
    with pytest.raises(ValueError, match="several arrays could serve.*fold"):
        rk.read_table(matlab(tmp_path, data=np.hstack([X, Y]), fold=Y + 5))


def test_damage_that_crashes_the_matlab_parser(tmp_path):
    content = bytearray((INPUTS / "one_array.mat").read_bytes())
    content[176] = 0  # the type of the array's numbers
    with pytest.raises(ValueError, match="not a readable MATLAB file"):
        rk.read_table(saved(tmp_path, bytes(content), "t.mat"))


# Workbooks


def ods(folder, *rows):
    """The example, with these rows in place of its own."""
    with (
        zipfile.ZipFile(INPUTS / "sheet.ods") as old,
        zipfile.ZipFile(folder / "t.ods", "w") as new,
    ):
        for name in old.namelist():
            text = old.read(name).decode()
            if name == "content.xml":
                text = (
                    text[: text.index("<table:table-row")]
                    + "".join(rows)
                    + text[text.index("</table:table>") :]
                )
            new.writestr(name, text)
    return folder / "t.ods"


def row(*cells, times=1):
    return (
        f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'
    )


def cell(text, more=""):
    content = f"<text:p>{text}</text:p>"
    return f'<table:table-cell office:value-type="string" {more}>{content}</table:table-cell>'


def test_ods_merges_repeats_and_formulas(tmp_path):
    padding = '<table:table-cell table:number-columns-repeated="16000"/>'
    rows = [
        row(cell("a"), cell("d"), padding),
        row(cell("x", 'table:number-rows-spanned="2"'), cell("p")),
        row("<table:covered-table-cell/>", cell("q")),
        row(cell("p", 'table:number-columns-repeated="2"'), times=2),
    ]
    assert cells(rk.read_table(ods(tmp_path, *rows, row(padding, times=10**6)))) == {
        "a": [*"xxpp"],
        "d": [*"pqpp"],
    }
    with pytest.raises(ValueError, match="line 6: the formula in column 2 has no saved value"):
        rk.read_table(
            ods(tmp_path, *rows, row(cell("x"), '<table:table-cell table:formula="of:=1+1"/>'))
        )


def test_an_earlier_ods_sheet_gives_its_formulas_but_no_merges(tmp_path):
    then = '</table:table><table:table table:name="data">'
    table = [
        row(cell("a"), cell("d")),
        row(cell("x"), cell("p")),
        row("<table:table-cell/>", cell("q")),
    ]
    notes = [row(cell("Notes")), row(cell("tall", 'table:number-rows-spanned="2"'))]
    assert (rk.read_table(ods(tmp_path, *notes, then, *table)).codes[:, 0] < 0).tolist() == [
        False,
        True,
    ]
    unsaved = row('<table:table-cell table:formula="of:=1+1"/>')
    with pytest.raises(ValueError, match="line 3: the formula in column 1"):
        rk.read_table(ods(tmp_path, *notes, unsaved, then, *table))
    with pytest.raises(
        ValueError, match="line 4: the formula in column 1 has no saved value, in sheet 'data'"
    ):
        rk.read_table(ods(tmp_path, *notes, then, *table, unsaved))


def test_a_table_of_unsaved_formulas_is_not_passed_over(tmp_path):
    path = workbook(
        tmp_path, [["a", "d"], [1, "p"], [2, "q"]], before=[["a", "class"], [1, "=A2"], [2, "=A3"]]
    )
    with pytest.raises(ValueError, match="formula in B2 has no saved value, in sheet 'Sheet'"):
        rk.read_table(path)


def test_a_row_without_a_decision_is_no_empty_line(tmp_path):
    text = "a,b,class\nx,1,y\nx,2,\nz,1,n\nz,2,y\nx,1,y\nz,2,y\n"
    with pytest.warns(UserWarning, match="left out 1 of 6"):
        assert len(rk.read_table(saved(tmp_path, text))) == 5
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="line 5 looks like a total"):
        rk.read_table(saved(tmp_path, text.replace("x,2,", "\nx,2,")))


def test_hidden_sheets_are_read_only_by_name(tmp_path):
    book = openpyxl.load_workbook(
        path := workbook(tmp_path, [["a", "d"], [1, "p"]], before=[["old", "d"], [1, "p"]])
    )
    with pytest.warns(UserWarning, match="also has 'data'"):
        assert rk.read_table(path).attributes == ("old",)
    book["Sheet"].sheet_state, book.active = "hidden", 1
    book.save(path)
    assert (rk.read_table(path).attributes, rk.read_table(path, sheet=0).attributes) == (
        ("a",),
        ("old",),
    )


@pytest.mark.parametrize("name", ["t.xls", "t.mat"])
def test_text_under_another_suffix(name, tmp_path):
    assert cells(rk.read_table(saved(tmp_path, "a\td\nx\tp\n", name))) == {"a": ["x"], "d": ["p"]}


def test_a_stray_far_cell_is_refused_in_its_own_sheet(tmp_path):
    book = openpyxl.load_workbook(
        path := workbook(tmp_path, [["a", "d"], [1, "p"], [2, "q"]], before=[["Notes"]])
    )
    book["Sheet"]["ZZ60000"] = "x"
    book.save(path)
    with pytest.raises(ValueError, match="delete its stray cells, or name your table's sheet"):
        rk.read_table(path)
    assert len(rk.read_table(path, sheet="data")) == 2


def test_small_files_that_claim_a_huge_area(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "t.xlsx")
    columns = "".join(f"@attribute a{j} real\n" for j in range(10_000))
    for path, cause in [
        (tmp_path / "t.xlsx", "stray"),
        (
            ods(tmp_path, row(cell("x", 'table:number-columns-repeated="16000"'), times=10**6)),
            "stray",
        ),
        (matlab(tmp_path, X=scipy.sparse.csc_array((10**6, 10**4))), "more than [0-9,]+"),
        (saved(tmp_path, f"{columns}@data\n" + "{}\n" * 30_000, "t.arff"), "more than [0-9,]+"),
    ]:
        with pytest.raises(ValueError, match=f"{cause} cells"):
            rk.read_table(path)
    monkeypatch.setattr(grid, "MOST_UNPACKED_BYTES", 10_000)
    with pytest.raises(ValueError, match="bytes once unpacked"):
        rk.read_table(matlab(tmp_path, X=np.zeros((100, 100))))


# Damage


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        start, other = (chance.randrange(len(content) + 1) for _ in range(2))
        piece = chance.choice(
            [b"", content[other : other + 9], bytes([chance.choice(b"'\"{}%,\t\n \\@?#09\xff\0")])]
        )
        content[start : start + chance.choice([0, 1, len(piece), len(piece), 9, len(content)])] = (
            piece
        )
    return bytes(content)


def damaged_within(content, chance):
    """An archive that is whole, of parts that are not."""
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(result := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            hit = name.endswith(("content.xml", "sheet1.xml"))
            new.writestr(name, damaged(old.read(name), chance) if hit else old.read(name))
    return result.getvalue()


@pytest.mark.parametrize(
    "name", [*EXAMPLES, *(f"t.{name}" for name in DECLARED if "libsvm" not in name)]
)
def test_a_damaged_file_is_read_or_refused_in_one_line(name, tmp_path):
    whole = (INPUTS / name).read_bytes() if name in EXAMPLES else DECLARED[name[2:]][0].encode()
    chance, refusals = random.Random(name), []
    for k in range(3 if name.endswith(".mat") else 25):  # each of those starts SciPy anew
        path = saved(
            tmp_path,
            (damaged_within if whole[:2] == b"PK" and k % 2 else damaged)(whole, chance),
            name,
        )
        try:
            with warnings.catch_warnings(action="ignore"):
                rk.read_table(path).describe()
        except ValueError as error:
            origin = traceback.extract_tb(error.__context__.__traceback__)[
                -1
            ]  # ours, not one that slipped through
            assert origin.line.startswith("raise"), (k, error)
            assert "roughkit" in Path(origin.filename).parts[-3:], (k, error)
            refusals.append(str(error))
    assert refusals
    assert not any("\n" in refusal for refusal in refusals)
