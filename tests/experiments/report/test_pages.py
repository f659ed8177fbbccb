"""The pages in real browsers, offline: the committed ones, and those of an awkward notebook."""

import copy
import json
import shutil
import subprocess
import time
from base64 import b64encode
from pathlib import Path
from urllib.parse import unquote, urldefrag, urlsplit

import nbformat
import pytest
from conftest import ROOT, roughkit
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from roughkit.experiments.report import export, pages
from roughkit.experiments.report.claims import VERDICTS
from roughkit.experiments.running.folders import records_in

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
FIREFOX = next(filter(None, map(shutil.which, ["firefox-esr", "firefox"])), None)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
FIREFOX_QUIET = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
}
PHONE = 390
DESK = 1200
PAPER = 700

SETUP = """
import pandas as pd
from roughkit.experiments import Finding
from roughkit.experiments import Run
from roughkit.experiments import claim
from roughkit.experiments import curves
run = Run("odd")
"""
WORK = """
rows = [(x, x * k, f"m{k}", t) for x in (1, 2) for k in (1, 2) for t in "abc"]
runs = pd.DataFrame(rows, columns=[*"xymt"])
figure = curves(runs, x="x", y="y", hue="m", panel="t", xlabel="x", ylabel="y")
run.figure("β #1", figure, 'A "caption" <b> [x](y).', main=True)
figure = curves(runs, x="y", y="x", hue="m", xlabel="y", ylabel="x")
run.figure("away", figure, "A folded figure.", folded="More")
run.table("wide 100%", pd.DataFrame({f"column {k}": [1234.5 * k] for k in range(30)}))
run.table("prose", pd.DataFrame({"<i>": ["word " * 40], "name": ["x" * 200], "n": [1]}))
run.table("unshown", runs, rows=0)

@claim("X1", "It <b>works</b> | *well*", basis="reading", published="99 in all")
def found():
    return Finding("98", False)

run.finish(claims=[found()])
"""
LOOK = """
const all = selector => [...document.querySelectorAll(selector)];
const box = e => e.getBoundingClientRect();
const width = document.documentElement.clientWidth;
return {
    width: window.innerWidth,
    overflow: document.documentElement.scrollWidth - width,
    cut: all("th, td").filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent),
    images: all("img").map(e => [e.currentSrc, box(e).width, e.naturalWidth, e.alt]),
    formulas: all("math").map(e => box(e).height),
    links: all("a[href]").map(e => e.href),
    ids: all("[id]").map(e => e.id),
};
"""


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    cells = [new_markdown_cell("# Odd & new\n\n$\\frac{a}{b}$ and `$x$`"), new_code_cell(SETUP)]
    cells += [new_markdown_cell("## What *β* does\n\n$$\\sum_i x_i$$"), new_code_cell(WORK)]
    about = {
        "roughkit": {"summary": "It proposes little."},
        "kernelspec": {"name": "python3", "display_name": "Python"},
    }
    about["language_info"] = {"name": "python"}
    nbformat.write(new_notebook(cells=cells, metadata=about), folder / "odd.ipynb")
    done = roughkit("run", "odd.ipynb", "--out", "out", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "out"


@pytest.fixture(params=["fresh", pytest.param("committed", marks=pytest.mark.slow)])
def results(request):
    return request.getfixturevalue("fresh") if request.param == "fresh" else ROOT / "results"


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")
    if not CHROMIUM:
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page(offline=True)

        def visit(url, width, media="screen"):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(media=media)
            page.goto(url)
            return page.evaluate(f"() => {{{LOOK}}}")

        yield visit


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    marionette = pytest.importorskip("marionette_driver.marionette", reason="needs the dev extra")
    if not FIREFOX:
        pytest.skip("needs Firefox on the PATH")
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text(
        "".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in FIREFOX_QUIET.items())
    )
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            while not (port.exists() and port.read_text()):
                assert process.poll() is None, "Firefox did not start"
                time.sleep(0.1)
            browser = marionette.Marionette(port=int(port.read_text()))
            browser.start_session()

            def visit(url, width):
                # Its window cannot be as narrow as a phone, but a frame can.
                (profile / "frame.html").write_text(
                    f'<iframe src="{url}" width="{width}" height="800"></iframe>'
                )
                browser.navigate((profile / "frame.html").as_uri())
                browser.switch_to_frame(0)
                return browser.execute_script(LOOK)

            yield visit
            browser.delete_session()
        finally:
            process.terminate()


def path_of(url):
    assert url.startswith("file:"), f"{url} needs a network"
    return Path(unquote(urlsplit(url).path))


@pytest.mark.parametrize("width", [PHONE, DESK])
@pytest.mark.parametrize("browser", ["chromium", pytest.param("firefox", marks=pytest.mark.slow)])
def test_every_link_leads_somewhere_and_every_page_is_readable(request, results, browser, width):
    visit, index = request.getfixturevalue(browser), results / "index.html"
    seen, waiting = {}, [index]
    while waiting:
        if (path := waiting.pop()) not in seen:
            seen[path] = visit(path.as_uri(), width)
            waiting += [
                path_of(url) for url in seen[path]["links"] if path_of(url).suffix == ".html"
            ]
    assert set(seen) == {index, *results.glob("*/*.html")}
    for path, page in seen.items():
        assert (page["width"], page["overflow"], page["cut"]) == (width, 0, []), path
        assert all(height > 4 for height in page["formulas"])
        for source, shown, natural, alt in page["images"]:
            assert alt
            assert natural
            assert source.startswith("data:") or path_of(source).is_file()
            assert width == PHONE or shown / natural > 0.6, (
                f"text of 9 points is under 9 pixels high: {alt}"
            )
        for url in page["links"]:
            assert path_of(url).is_file(), f"{path} links to {url}"
            if place := urldefrag(url).fragment:
                assert {place, unquote(place)} & set(seen[path_of(url)]["ids"])
        if path != index:
            assert {index, *path.parent.iterdir()} <= set(map(path_of, page["links"]))


def test_print_loses_no_column(results, chromium):
    for path in [results / "index.html", *results.glob("*/*.html")]:
        page = chromium(path.as_uri(), PAPER, "print")
        assert (page["overflow"], page["cut"]) == (0, []), path


def test_a_page_offers_files_beside_their_figure_and_sets_formulas(fresh):
    page = (fresh / "odd/odd.html").read_text(encoding="utf-8")
    body, _, _ = page.partition('<h2 id="page-files">')
    assert 'href="%CE%B2%20%231.pdf"' in body
    assert 'href="wide%20100%25.tex"' in body
    assert "<title>Odd &amp; new</title>" in page
    assert ">What β does</a>" in page
    assert "<mfrac>" in page
    assert "<code>$x$</code>" in page
    assert "<script" not in page


def test_a_run_without_an_index_has_no_link_to_one(fresh, tmp_path):
    pages.write_page(nbformat.read(fresh / "odd/odd.ipynb", 4), tmp_path, "odd", indexed=False)
    assert "index.html" not in (tmp_path / "odd.html").read_text(encoding="utf-8")


def page_of(folder, *cells, results=None):
    notebook = new_notebook(cells=list(cells))
    pages.link_runs(notebook, results)
    pages.write_page(notebook, folder, "mine", indexed=bool(results))
    return notebook, (folder / "mine.html").read_text(encoding="utf-8")


def test_a_folded_table_links_its_files_inside_the_fold(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(
        export, "display", lambda data, metadata, raw: shown.append((data, metadata))
    )
    export.show_html("<table></table>", "", ["t.csv", "t.tex"], folded="More")
    [(data, metadata)] = shown
    for name in ("t.csv", "t.tex"):
        (tmp_path / name).touch()
    output = new_output("display_data", data, metadata=metadata)
    pages.write_page(new_notebook(cells=[new_code_cell(outputs=[output])]), tmp_path, "own", False)
    page = (tmp_path / "own.html").read_text("utf-8")
    fold = page.partition('<details class="folded">')[2].partition("</details>")[0]
    assert '<a href="t.csv">CSV</a>' in fold
    assert '<a href="t.tex">LaTeX</a>' in fold
    assert "Saved as" not in page


def test_only_a_cell_tagged_show_code_is_unfolded(tmp_path):
    _, page = page_of(
        tmp_path, new_code_cell("folded"), new_code_cell("lesson", metadata={"tags": ["show-code"]})
    )
    assert (
        page.index(">folded<")
        < page.index("</details>")
        < page.index('<div class="code">')
        < page.index(">lesson<")
    )


def test_verdicts_stand_out(fresh):
    for page in ("index.html", "odd/odd.html"):
        assert '<b class="verdict not-reproduced">not reproduced</b>' in (fresh / page).read_text(
            encoding="utf-8"
        )


def test_a_link_to_a_notebook_leads_to_its_run_or_becomes_text(tmp_path):
    (tmp_path / "noise").mkdir()
    (tmp_path / "noise/noise.ipynb").touch()
    text = "See [labels](noise.ipynb) and [prices](costs.ipynb)."
    notebook, page = page_of(tmp_path, new_markdown_cell(text), results=tmp_path)
    assert notebook.cells[0].source == "See [labels](../noise/noise.ipynb) and prices."
    assert '<a href="../noise/noise.html">labels</a> and prices.' in page
    assert "See labels and prices." in page_of(tmp_path, new_markdown_cell(text))[1]


@pytest.mark.parametrize("name", ["index.html", "README.md"])
def test_the_index_explains_itself(fresh, name):
    text = (fresh / name).read_text(encoding="utf-8")
    wanted = [
        "Odd &amp; new",
        "It proposes little.",
        "99 in all",
        "&nbsp;†" if name == "README.md" else "†</td>",
        *VERDICTS,
    ]
    assert [words for words in wanted if words not in text] == []
    assert "It &lt;b&gt;works" in text
    assert 'href="y"' not in text


def test_the_index_takes_a_first_release_record_and_skips_a_broken_one(tmp_path):
    record = {
        "format": 1,
        "notebook": "old",
        "summary": "All well.",
        "main_figures": {},
        "files": ["old.html"],
    }
    for name, text in {"old": json.dumps(record), "broken": "{"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "run.json").write_text(text)
    (tmp_path / "old/old.html").touch()
    pages.write_index(tmp_path, records_in(tmp_path))
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert 'href="old/old.html"' in page
    assert "All well." in page
    assert "broken" not in page


def test_the_index_leaves_its_records_as_they_were(fresh):
    records = records_in(fresh)
    before = copy.deepcopy(records)
    pages.write_index(fresh, records)
    assert records == before


def test_a_page_links_its_figures_and_the_notebook_holds_them(fresh):
    page = (fresh / "odd/odd.html").read_text(encoding="utf-8")
    assert '<img src="%CE%B2%20%231.png"' in page
    assert '<img src="away.png"' in page
    assert "base64" not in page
    notebook = (fresh / "odd/odd.ipynb").read_text(encoding="utf-8")
    for name in ("β #1.png", "away.png"):
        assert b64encode((fresh / "odd" / name).read_bytes()).decode() in notebook


def test_an_image_that_no_file_holds_stays_in_the_page(tmp_path):
    (tmp_path / "f.png").write_bytes(b"as it was saved later")
    shown = b64encode(b"as it was shown").decode()
    files = {"roughkit": {"files": ["f.png"]}}
    output = new_output("display_data", {"image/png": shown}, metadata=files)
    _, page = page_of(tmp_path, new_code_cell("draw()", outputs=[output]))
    assert f'<img src="data:image/png;base64,{shown}"' in page


def test_unchanged_figures_give_unchanged_bytes(fresh, tmp_path):
    # Another process, at another time and in another folder.
    shutil.copy(fresh.parent / "odd.ipynb", tmp_path)
    done = roughkit("run", "odd.ipynb", "--out", "out", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    for name in ("β #1.png", "β #1.pdf", "away.png", "away.pdf", "odd.html", "odd.ipynb"):
        again = (tmp_path / "out/odd" / name).read_bytes()
        assert again == (fresh / "odd" / name).read_bytes(), name
