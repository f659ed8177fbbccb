"""Files for a paper: tables under pdfLaTeX, and figures as PDF."""

import re
import shutil
import subprocess
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from matplotlib.colors import to_hex

import roughkit as rk
from roughkit.experiments import Run
from roughkit.experiments.report import export, figures, latex, style
from roughkit.experiments.running.folders import read_record

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
NUMBERS = np.random.default_rng(0).uniform(0, 100, (150, 30))
ODD = [
    "β ≤ 0.3 → γ",
    "[x] <b> $x_1$ a|b #~^\\",
    '* {%} & "q"',
    "年龄 возраст 🙂",
    "Größe ðþ« ą é\u0301",
    "a\n\nb\t\0\u200b",
]
AWKWARD = {
    "odd": pd.DataFrame(dict.fromkeys(ODD, ODD)),
    "wide": pd.DataFrame(NUMBERS[:5]).add_prefix("mean accuracy of method ").assign(p=3e-8),
    "letters": pd.DataFrame({chr(k): [chr(k) * 5] for k in range(33, 127)}),
    "symbols": pd.DataFrame(np.resize(list(latex.ESCAPES), (20, 10))),
    "two_levels": pd.DataFrame(
        NUMBERS[:2, :4], columns=pd.MultiIndex.from_product([ODD[:2], ODD[2:4]])
    ),
    "no_rows": pd.DataFrame(columns=["method", "note"]),
    "nothing": pd.DataFrame(),
}


@pytest.fixture
def results():
    return ROOT / "results"


def typeset(folder, sources, packages="booktabs, graphicx", around="%s"):
    """Fail on an error, an overfull box or a lost character."""
    body = []
    for k, source in enumerate(sources):
        (folder / f"table{k}.tex").write_text(source, encoding="utf-8")
        body.append(around % rf"\input{{table{k}.tex}}" + r"\clearpage")
    preamble = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
    (folder / "paper.tex").write_text("\n".join([preamble, *body, r"\end{document}"]))
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], cwd=folder, capture_output=True, input=b""
    )
    log = (folder / "paper.log").read_text(errors="replace")
    assert done.returncode == 0, log[-1500:]
    assert not re.findall(r"Overfull.*\n.*|Missing character.*", log)


def to_latex(frame):
    table = export.Table(frame)
    return latex.tabular(table.head, table.body)


def published(frame, **how):
    """Publish the table as t in the working folder. Returns the columns that rest on a clock."""
    run = Run("own", output_dir=".")
    run.table("t", frame, **how)
    run.finish()
    return read_record(Path())["timings"]["columns"].get("t.csv")


@needs_tex
@pytest.mark.parametrize("around", ["%s", r"\begin{table}\centering%s\end{table}"])
def test_any_table_is_one_tabular_that_fits_the_line(tmp_path, around):
    sources = [to_latex(frame) for frame in AWKWARD.values()]
    assert all(source.count(r"\begin{tabular}") == 1 for source in sources)
    typeset(tmp_path, sources, around=around)


@needs_tex
def test_a_table_needs_only_booktabs(tmp_path):
    typeset(tmp_path, [to_latex(pd.DataFrame({"method": ["greedy"], "size": [3]}))], "booktabs")


@needs_tex
def test_an_overfull_table_is_noticed(tmp_path):
    with pytest.raises(AssertionError, match="Overfull"):
        typeset(tmp_path, [r"\begin{tabular}{l}" + "wide " * 30 + r"\end{tabular}"])


@needs_tex
def test_committed_tables_fit_an_article(tmp_path, results):
    tables = [path for path in results.glob("*/*.tex") if path.with_suffix(".csv").exists()]
    assert tables
    typeset(tmp_path, (path.read_text(encoding="utf-8") for path in tables))


def test_committed_figures_have_no_type_3_font(results):
    drawn = list(results.glob("*/*.pdf"))
    assert drawn
    assert not [path for path in drawn if b"/Type3" in path.read_bytes()]


def test_two_level_headings(here, capsys):
    runs = pd.DataFrame({"table": list("xxyy"), "size": [1, 3, 5, 5], "seconds": [1, 2, 3, 5]})
    frame = runs.groupby("table").agg(["min", "max"])
    timed = published(
        frame, timings=[("seconds", "max")], bold=frame == 5, deviation=frame.iloc[:, 3:]
    )
    assert timed == ["seconds max", "seconds max sd"]
    assert (
        (here / "t.csv")
        .read_text()
        .startswith("table,size min,size max,seconds min,seconds max,seconds max sd\n")
    )
    top = r"table & \multicolumn{2}{c}{size} & \multicolumn{2}{c}{seconds} \\"
    assert f"{top}\n & min & max & min & max" in (here / "t.tex").read_text()
    assert 'colspan="2" style="text-align:center">size</th>' in capsys.readouterr().out


def test_a_folded_table_keeps_its_title_as_text(here, capsys):
    published(pd.DataFrame({"a": [1]}), folded="a < b")
    assert re.search(
        "<details.*<summary>a &lt; b</summary>.*<table>.*t.csv.*</details>", capsys.readouterr().out
    )


def test_bold_and_deviations_are_for_readers_and_the_csv_stays_plain(here, capsys):
    mean = pd.DataFrame(
        {"A": [93.1, 80.0], "B": [91.0, 85.5]}, pd.Index(["wine", "sonar"], name="table")
    )
    spread = pd.DataFrame({"B": [2.5, 1.0]}, ["sonar", "wine"])
    timed = published(mean, timings=["B"], bold=mean.eq(mean.max(axis=1), axis=0), deviation=spread)
    assert timed == ["B", "B sd"]
    assert (here / "t.csv").read_text() == "table,A,B,B sd\nwine,93.1,91,1\nsonar,80,85.5,2.5\n"
    assert r"sonar & 80.0 & \textbf{85.5$\pm$2.5} \\" in (here / "t.tex").read_text()
    assert "<b>85.5 ± 2.5</b>" in capsys.readouterr().out
    with pytest.raises(ValueError, match="bold column"):
        published(mean, bold=pd.DataFrame({"C": [True]}))


def test_show_gives_the_first_rows_with_a_named_index(capsys):
    export.show(pd.DataFrame({"size": range(9)}, pd.Index(list("abcdefghi"), name="table")), rows=2)
    shown = capsys.readouterr().out
    assert re.findall(r"<td.*?>(.*?)</td>", shown) == ["a", "0", "b", "1"]
    assert "first 2 of 9 rows" in shown


def test_rows_keep_their_labels_in_any_frame_or_series(here):
    published(
        pd.DataFrame({"a": [1, 3], "b": pd.array([None, None], "Float64")}).agg(["min", "max"]),
        timings="a",
    )
    assert (here / "t.csv").read_text().split() == ["index,a,b", "min,1,", "max,3,"]
    published(pd.Series(list("xxy"), name="a").value_counts())
    assert (here / "t.csv").read_text().split() == ["a,count", "x,2", "y,1"]
    assert cells(pd.DataFrame({"a": pd.array([None], "Float64")}, index=[7])) == ["–"]


def cells(frame):
    return re.findall(r"<td.*?>(.*?)</td>", export.Table(frame).html())


def test_columns_of_one_magnitude_share_their_decimals():
    frame = pd.DataFrame({"n": [3], "all": [2000.0], "a": [90.0], "b": [85.25], "share": [1.0]})
    assert cells(frame) == ["3", "2000.0", "90.00", "85.25", "1.0"]
    assert cells(frame[["all", "a"]]) == ["2000", "90"]


def test_a_spreadsheet_runs_no_cell_and_numbers_stay_numbers():
    written = export.csv_bytes(
        pd.DataFrame({"=a": ["=1+1", "-1+cmd", "@x", "-", -1e-05, -np.inf, "-3"]})
    )
    assert written.decode().split() == [
        "'=a",
        "'=1+1",
        "'-1+cmd",
        "'@x",
        "-",
        "-1e-05",
        "-inf",
        "-3",
    ]


def test_tiny_numbers_are_written_as_in_print():
    frame = pd.DataFrame({"p": [0.25, 1e-5, 0.0], "lead": [0.25, -1e-5, 1e-5]})
    assert cells(frame) == ["0.2500", "0.2500", "1×10⁻⁵", "0.0000", "0.0000", "0.0000"]
    assert latex.latex_text("1×10⁻⁵") == r"1$\times$10$^{-5}$"


def test_many_methods_keep_distinct_looks_and_their_labels():
    def looks(runs):
        figure = figures.curves(runs, x="x", y="y", hue="method", xlabel="x", ylabel="y")
        plt.close(figure)
        return {
            line.get_label(): (to_hex(line.get_color()), line.get_marker())
            for line in figure.axes[0].lines
        }

    runs = pd.DataFrame({"method": [f"m{k}" for k in range(20)], "x": 1, "y": range(20)})
    figures.begin_figures()
    style.label_methods({"m7": "Ours"})
    first, later = looks(runs), looks(runs[::-3])
    assert first["Ours"] == ("#0072b2", "o")
    assert len({colour for colour, _ in first.values()}) == 20
    assert len(later) == 7
    assert later.items() <= first.items()


def test_figures_are_numbered_by_name_and_embed_true_type(tmp_path, capsys):
    runs = pd.DataFrame({"x": [1, 2, 3], "y": 1, "method": "m", "table": list("abc")})
    figures.begin_figures()
    for name, folded in [("f", ""), ("g", "Away"), ("f", "")]:
        figure = figures.scatter(runs, x="x", y="y", hue="method", xlabel="x", ylabel="y")
        figures.save_figure(
            tmp_path / f"{name}.pdf", tmp_path / f"{name}.png", figure, "A caption.", folded
        )
    numbers = re.findall(r">Figure (\d\. \w+)", capsys.readouterr().out)
    assert numbers == ["1. A", "2. Away", "1. A"]
    assert b"/FontFile2" in (tmp_path / "f.pdf").read_bytes()
    assert b"/Type3" not in (tmp_path / "f.pdf").read_bytes()


def test_a_tree_saved_by_its_user_has_no_type_3_font(tmp_path):
    with plt.rc_context({"pdf.fonttype": 3}):
        figure = rk.RoughTreeClassifier().fit([["a"], ["b"]], [0, 1]).plot()
        figure.savefig(tmp_path / "tree.pdf")
    plt.close(figure)
    assert b"/Type3" not in (tmp_path / "tree.pdf").read_bytes()


def test_a_run_and_its_figures_leave_matplotlibs_settings_alone(here):
    plt.close(plt.figure())  # pyplot chooses its backend at the first figure
    before = dict(plt.rcParams)
    run = Run("own", output_dir=".")
    runs = pd.DataFrame({"x": [1, 2], "y": 1, "method": "m"})
    figure = figures.curves(runs, x="x", y="y", hue="method", xlabel="x", ylabel="y")
    run.figure("f", figure, "A caption.")
    run.finish()
    assert dict(plt.rcParams) == before
    assert figure.get_constrained_layout()


def test_the_style_ends_with_its_block_even_after_an_error():
    with plt.rc_context({"axes.grid": False, "interactive": False}):
        with pytest.raises(ZeroDivisionError), style.figure_style():
            assert plt.rcParams["axes.grid"]
            plt.rcParams["interactive"] = True  # as Jupyter does at the first figure
            raise ZeroDivisionError
        assert not plt.rcParams["axes.grid"]
        assert plt.rcParams["interactive"]
