"""The pages in a real browser: the committed ones, and one rendered now."""

import shutil

import nbformat
import pytest
from conftest import ROOT

from roughkit.experiments.pages import notebook_page

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SIZES = "tag => [...document.querySelectorAll(tag)].map(e => e.naturalHeight ?? e.getBoundingClientRect().height)"


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
def test_figures_and_formulas_show_and_nothing_is_fetched(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")
    results, fresh = ROOT / "results", tmp_path / "fresh.html"
    fresh.write_text(notebook_page(nbformat.read(results / "compatibility_tree/compatibility_tree.ipynb", 4)))
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page, asked = browser.new_page(offline=True), []
        page.on("request", lambda request: asked.append(request.url))
        for path in [fresh, results / "index.html", *results.glob("*/*.html")]:
            asked.clear()
            page.goto(path.as_uri())
            images, formulas = page.evaluate(SIZES, "img"), page.evaluate(SIZES, "math")
            assert images and min(images) > 100
            for width in (380, 1200):
                page.set_viewport_size({"width": width, "height": 800})
                assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert "$" not in page.inner_text("body")
            if path.name == "index.html":
                assert all(url.startswith(results.as_uri()) for url in asked)
                assert all((results / link.get_attribute("href")).exists() for link in page.locator("a").all())
            else:
                assert asked == [path.as_uri()] and formulas and min(formulas) > 4
        page.goto(fresh.as_uri())
        assert max(page.evaluate(SIZES, "mfrac")) > 30  # laid out as a fraction, not as a line of text
