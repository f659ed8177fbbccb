"""Pages to read offline, from the templates beside this file.

A results folder holds a folder for each run. Each run gets a web page of its executed notebook,
and the results folder gets an index of them all.
"""

import re
import uuid
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import mistune
import pandas as pd
from jinja2 import Environment, PackageLoader, select_autoescape
from latex2mathml.converter import convert
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from .claims import VERDICTS
from .export import data_url

# A page that we may overwrite has this mark within its first bytes.
MARK = "<!-- Written by roughkit run, which will overwrite it. -->"
MARK_WITHIN = 200

# [text](noise.ipynb), as a notebook's author writes it.
NOTEBOOK_LINK = re.compile(r"\[(?P<text>[^][]+)\]\((?P<name>[\w-]+)\.ipynb\)")
# ](../noise/noise.ipynb), the end of that link after `link_runs`.
RUN_LINK = re.compile(r"\]\(\.\./(?P<name>[\w-]+)/(?P=name)\.ipynb\)")
# The level, id and text of a title or a section's heading, as Jupyter's Markdown writes it.
HEADING = re.compile(r'<h([12]) id="(.*?)">(.*?)<a class="anchor-link"')


def link_runs(notebook: NotebookNode, results: Path | None) -> None:
    """Point each link such as [text](noise.ipynb) at that notebook's run in `results`.

    Where there is no such run, only the link's text stays. The notebook is changed in place.
    """

    def relinked(link: re.Match[str]) -> str:
        run = f"{link['name']}/{link['name']}.ipynb"
        if results and (results / run).exists():
            return f"[{link['text']}](../{run})"
        return link["text"]

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = NOTEBOOK_LINK.sub(relinked, cell.source)


def write_page(notebook: NotebookNode, folder: Path, name: str, indexed: bool) -> None:
    """Write NAME.html. It links to the folder's files and, if `indexed`, to the index above.

    Code is folded, except in a cell with the tag `show-code` or `listing`.
    """
    prose = [_markdown_html(cell.source) for cell in notebook.cells if cell.cell_type == "markdown"]
    page = _render(
        "notebook.html",
        cells=notebook.cells,
        headings=HEADING.findall("".join(prose)),
        files=sorted(path.name for path in folder.iterdir() if path.suffix != ".html"),
        name=name,
        indexed=indexed,
    )
    page = _link_images(page, folder)
    (folder / f"{name}.html").write_bytes(page.encode("utf-8"))


def _link_images(page: str, folder: Path) -> str:
    """Replace each image that the page holds by a link, if the folder has the very same image.

    Any other stays in the page, such as a plot that a cell showed and did not save.
    """
    for png in sorted(folder.glob("*.png")):
        page = page.replace(f'src="{data_url(png)}"', f'src="{quote(png.name)}"')
    return page


def write_index(results: Path, records: Mapping[Path, Mapping[str, Any]]) -> None:
    """Write README.md and index.html. `records` has the content of run.json for each run's folder.

    The papers come first, by their numbers, and then the other runs by name.
    """
    runs = [_index_entry(folder, record) for folder, record in records.items()]
    papers = [run for run in runs if run.get("paper")]
    others = [run for run in runs if not run.get("paper")]
    papers.sort(key=lambda run: (run["paper"], run["name"]))
    others.sort(key=lambda run: run["name"])

    readme = _render("index.md", runs=papers + others, html=False)
    body = mistune.html(_render("index.md", runs=papers + others, html=True))
    _write_unless_users(results / "README.md", readme)
    _write_unless_users(results / "index.html", _render("page.html", body=body))


def _index_entry(folder: Path, record: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of a run's record, with its `name`, the `files` that still exist, and any `claims`."""
    files = [file for file in record["files"] if (folder / file).exists()]
    entry = {**record, "name": folder.name, "files": files}
    if "claims.csv" in files:
        claims = pd.read_csv(folder / "claims.csv", dtype=str, keep_default_na=False)
        entry["claims"] = claims.to_dict("records")
    return entry


def _write_unless_users(path: Path, text: str) -> None:
    """Write a page, unless a file of that name lacks our mark and so is the user's own."""
    if path.exists() and MARK.encode() not in path.read_bytes()[:MARK_WITHIN]:
        return
    # A rename is one step, so a run that ends at the same time never meets half a page.
    draft = path.with_name(f".{uuid.uuid4().hex}")
    draft.write_bytes(text.encode("utf-8"))
    draft.replace(path)


def _render(template: str, **values: Any) -> str:
    """Fill in a template, with the filters and names that all of them may use."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        markdown=_markdown_html,
        python=_python_html,
        strip_ansi=strip_ansi,
        text=_escape_markdown,
    )
    templates.globals.update(
        mark=MARK,
        verdicts=VERDICTS,
        code_style=HtmlFormatter().get_style_defs(".highlight"),
    )
    return templates.get_template(template).render(**values) + "\n"


class _MathML(IPythonRenderer):
    """Jupyter's Markdown, with formulas as MathML, which a browser shows without a script."""

    def inline_math(self, body: str) -> str:
        return convert(body)

    def block_math(self, body: str) -> str:
        return f'<span class="formula">{convert(body, display="block")}</span>'


def _markdown_html(source: str) -> str:
    """A Markdown cell as HTML. A link to another run's notebook leads to that run's page."""
    source = RUN_LINK.sub(r"](../\g<name>/\g<name>.html)", source)
    return MarkdownWithMath(renderer=_MathML(escape=False)).render(source)


def _python_html(source: str) -> str:
    """Code as coloured HTML."""
    return highlight(source, PythonLexer(), HtmlFormatter())


def _escape_markdown(text: str) -> str:
    """Plain text as one line of Markdown, in which no sign is taken for markup."""
    text = escape(text, quote=False)
    text = re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", text)
    return text.replace("\n", " ")
